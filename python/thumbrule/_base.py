"""What the estimators share: the roles of columns, matching them by name, and display."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._job import Array, Frame, Job, Names, Path, block, listed, to_json
from ._messages import ThumbruleError, check_choice
from ._meta import renumbered
from ._results import Result
from ._session import Session
from ._source import Source, column_of, labels, missing_codes, spelling
from ._target import Target, per_row, unused_name


@dataclass
class Tables:
    """The tables of one fit, and the options that name their columns."""

    frame: Frame
    test: Frame | None
    data: dict[str, Any]
    validation: dict[str, Any]
    features: list[str]
    named: bool
    classes: Array | None

    def options(self, **more: object) -> dict[str, Any]:
        return {"data": self.data, "validation": self.validation, **more}

    def job(self, options: dict[str, Any], metric: str | None = None) -> Job:
        return Job(self.frame, self.test, to_json(options), metric)


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(BaseEstimator):
    drop: Names = None
    keep: Names = None
    category: Names = None
    missing_code: str | float | Iterable[str | float] | None = None
    censored: Literal["limit", "blank"] | None = None
    group: str | None = None
    time: str | None = None
    folds: int = 5
    repeats: int = 1
    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = None
    verbose: bool | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _session(self) -> Session:
        return Session.of(self.n_jobs, self.verbose)

    def _tables(
        self,
        source: Source,
        target: Target | None,
        *,
        as_classes: bool = False,
        positive: object = None,
        groups: Any = None,
        weights: Any = None,
        test: Any = None,
        only: Iterable[str] | None = None,
    ) -> Tables:
        """With `only`, those columns must be there, and faults in the others do not matter."""
        check_choice("censored", self.censored, None, "limit", "blank")
        name = target and target.name
        features = [feature for feature in source.names if feature != name]
        if target and positive is not None:
            positive = renumbered(positive, target.values)
        codes, categories = missing_codes(self.missing_code), set(listed(self.category))
        for column in [*categories, *filter(None, map(column_of, codes))]:
            source.position(column)
        data = {
            "name": "Table",
            "target": name,
            "positive": _event(positive),
            "drop": listed(self.drop),
            "keep": listed(self.keep),
            "group": self.group,
            "time": self.time,
            "missing_codes": codes,
            "censored": self.censored,
        }
        reading = {
            "missing_codes": codes,
            "censored": self.censored,
            "unused": data["drop"],
            "label_columns": listed(self.group),
        }
        if only is not None:
            reading["needed"] = [source.names[source.position(column)] for column in only]
        frame, classes = source.frame(features, categories, reading=reading), None
        if target:
            outcome, classes = target.column(as_classes)
            frame.add(outcome)
        if groups is not None:
            data["group"] = group = unused_name("groups", frame.names)
            frame.add(labels(group, per_row(groups, source, "groups")))
        unseen = None
        if test is not None:
            unseen = _test_frame(test, source, target, as_classes, categories, reading)
        if weights is not None:
            data["weight"] = weight = unused_name("sample_weight", frame.names)
            frame.add(block(weight, per_row(weights, source, "sample_weight").astype(float)))
            if unseen:
                unseen.add(block(weight, np.ones(unseen.rows)))
        validation = {"folds": self.folds, "repeats": self.repeats, "seed": self._seed()}
        return Tables(frame, unseen, data, validation, features, source.named, classes)

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _remember_columns(self, tables: Tables) -> None:
        self._features = tables.features
        self.n_features_in_ = len(tables.features)
        if tables.named:
            self.feature_names_in_ = np.array(tables.features, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _source(self, X: Any) -> Source:
        """New rows. Columns go by name where both tables have names, and else by position."""
        check_is_fitted(self)
        source = Source(X)
        if hasattr(self, "_features") and not (source.named and hasattr(self, "feature_names_in_")):
            if len(source.names) != self.n_features_in_:
                raise ThumbruleError(
                    f"X has {len(source.names)} features, but {type(self).__name__} is "
                    f"expecting {self.n_features_in_} features as input."
                )
            source.name_by_position(self._features)
        return source

    def _shown(self) -> Result | None:
        result: Result | None = getattr(self, "result_", None)
        return result

    def report(self, path: Path) -> None:
        """Writes what the fit found as one HTML page, which opens offline."""
        check_is_fitted(self)
        result = self._shown()
        if result is None:
            raise ThumbruleError("a saved model holds no evidence; use evaluate(X, y).report(path)")
        result.report(path)

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        """In a notebook, a fitted estimator shows what it found."""
        result = self._shown()
        if result is None:
            return super()._repr_mimebundle_(**kwargs)
        return {"text/plain": repr(result), "text/html": result._repr_html_()}


def _event(positive: object) -> str | None:
    if isinstance(positive, list | tuple | set | np.ndarray):
        return ",".join(map(spelling, positive))
    return None if positive is None else spelling(positive)


def _test_frame(
    test: Any,
    training: Source,
    target: Target | None,
    as_classes: bool,
    categories: set[str],
    reading: dict[str, Any],
) -> Frame:
    if target is None:
        raise ThumbruleError("test needs a target to score")
    X, y = test if isinstance(test, tuple) else (test, target.name)
    source = Source(X)
    features = [name for name in training.names if name != target.name]
    if not (source.named and training.named):
        if len(source.names) != len(features):
            raise ThumbruleError(f"test has {len(source.names)} columns, and X {len(features)}")
        source.name_by_position(features)
    present = [name for name in features if name in source.positions]
    frame = source.frame(present, categories, reading=reading)
    frame.add(Target(target.name, Target.of(source, y).values).column(as_classes)[0])
    return frame


class Predictor(Estimator):
    """An estimator with a model that the command can open."""

    def _adopt(self, model: _core.Model) -> Self:
        self._model = model
        self._outline: dict[str, Any] = json.loads(model.outline())
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _inputs(self, source: Source) -> Frame:
        """The columns that the model needs, as the kinds that it knows."""
        kinds = dict(self._outline["kinds"])
        numbers = {name for name, kind in kinds.items() if kind == "number"}
        frame = source.frame(list(kinds), kinds.keys() - numbers, numbers)
        # Among numbers, as in an array made of a data frame, truth values turn into 0 and 1.
        truths = set(self._outline["truths"])
        for name, levels, *_ in frame.texts:
            if name in truths and set(levels) <= {"0", "1"}:
                levels[:] = [str(level == "1") for level in levels]
        return frame

    def save(self, path: Path) -> None:
        """Writes the model's file, which `load` and the command both open."""
        check_is_fitted(self)
        self._model.save(path)
