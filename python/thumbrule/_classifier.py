"""The user's own labels, beside the text that a model knows them by."""

import re
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from . import _core
from ._base import Predictor
from ._job import Array, Block, Frame, Labels
from ._meta import check_not_scored
from ._source import Source, missing_codes, spelling
from ._target import Target, per_row, sorted_classes


def is_plain(positive: object, y: Array) -> bool:
    """Whether `y` holds labels, and not numbers that `positive` sets a condition on."""
    return not (
        isinstance(positive, str) and re.search("[<>=]", positive) and y.dtype.kind in "fiu"
    )


class Classifier(ClassifierMixin, Predictor):
    def _adopt_with(self, model: _core.Model, classes: Array | None = None) -> Self:
        """`classes` are the labels of y, where there is one."""
        self._adopt(model)
        known: list[str] = self._outline["classes"]["labels"]
        if self._is_recoded():
            self.classes_ = sorted_classes(known)
        else:
            self.classes_ = _typed(known) if classes is None else classes[~self._coded(classes)]
        spelt = [spelling(label) for label in self.classes_]
        places = {label.lower(): at for at, label in enumerate(spelt)}
        places |= {label: at for at, label in enumerate(spelt)}
        # A tree that has seen one of "no" and "yes" knows the other too, which then has no place.
        self._places = [places.get(label, places.get(label.lower(), -1)) for label in known]
        return self

    def _coded(self, labels: Array) -> Array:
        """Which labels are missing codes that the model took for blanks."""
        codes = {code.strip() for code in missing_codes(self.missing_code)}
        codes -= set(self._outline["classes"]["labels"])
        if not codes:
            return np.zeros(len(labels), dtype=bool)
        return np.array([spelling(label) in codes for label in labels], dtype=bool)

    def _is_recoded(self) -> bool:
        """Whether the classes are an event and the rest, rather than the labels of y."""
        return bool(self._outline["classes"]["by"] != "label")

    def _labels(self, places: Array) -> Array:
        if self._is_recoded():
            check_not_scored(self.classes_)
        classes: Array = self.classes_
        if classes.dtype.kind in "fiub" and classes.tolist() == list(range(len(classes))):
            return places.astype(classes.dtype)
        return np.asarray(classes.take(places))

    def _in_class_order(self, shares: Array) -> Array:
        if self._is_recoded():
            check_not_scored(self.classes_)
        ordered = np.zeros((len(shares), len(self.classes_)))
        for own, place in enumerate(self._places):
            if place >= 0:
                ordered[:, place] = shares[:, own]
        ordered /= ordered.sum(axis=1, keepdims=True)
        return ordered

    def _takes_labels(self) -> bool:
        return bool(self._outline["classes"]["by"] != "condition")

    def _outcome(self, values: Array) -> Block | Labels:
        return Target(self._outline["target"], values).column(self._takes_labels())[0]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy over the rows that have a target. A row without an answer counts as wrong."""
        answers = self.predict(X)
        source = Source(X)
        target = Target.of(source, y)
        if self._is_recoded():
            frame = Frame([], source.rows)
            frame.add(self._outcome(target.values))
            codes = np.array(self._model.encode(frame))
            known = codes < len(self._places)
            truth = self.classes_[np.take(self._places, codes[known])]
        else:
            known = ~pd.isna(target.values) & ~self._coded(target.values)
            truth = target.values[known]
        weights = None if sample_weight is None else per_row(sample_weight, source, "sample_weight")
        return float(
            np.average(
                answers[known] == truth, weights=weights if weights is None else weights[known]
            )
        )


def _typed(labels: list[str]) -> Array:
    """Saved labels as the whole numbers or truth values that they spell, or else as text."""
    if set(labels) <= {"False", "True"}:
        return sorted_classes([label == "True" for label in labels])
    if all(re.fullmatch(r"(0|-?[1-9]\d{0,17})", label) for label in labels):
        return sorted_classes([int(label) for label in labels])
    return sorted_classes(labels)
