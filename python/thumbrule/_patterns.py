"""The tree of patterns, as a classifier and as a clustering."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._base import Predictor, Tables
from ._classifier import Classifier, is_plain
from ._job import Array, Block, Labels, Path
from ._messages import warn
from ._reading import data_frame
from ._results import Result
from ._source import Source
from ._target import Target, sorted_classes


class _Tree(Predictor):
    _result: Result | None = None

    def _grow(self, tables: Tables, stream: bool) -> _core.Model:
        with self._session() as session:
            job = tables.job(tables.options(stream=stream))
            found, (model,) = _core.find_patterns(job, session)
        self._remember_columns(tables)
        self._result = Result(found)
        warn(found.notes)
        return model

    def _extend(self, source: Source, target: Block | Labels | None) -> None:
        frame = self._inputs(source)
        if target is not None:
            frame.add(target)
        notes = self._model.extend(frame, self._session())
        self._result = None
        warn(notes)

    def _answer(self, source: Source) -> dict[str, Any]:
        answers = self._model.answer_tree(self._inputs(source), self._session())
        warn(answers["notes"])
        return answers

    def _prediction(self, answers: dict[str, Any]) -> Any:
        return answers["numbers"] if len(answers["numbers"]) else answers["pattern"]

    def explain(self, X: Any) -> pd.DataFrame:
        """Each row's `prediction`, `pattern`, that pattern's rows, and if it is `unfamiliar`."""
        source = self._source(X)
        answers = self._answer(source)
        shown = {
            name: answers[name] for name in ("pattern", "pattern_rows", "unfamiliar", "blanks")
        }
        columns = {"prediction": self._prediction(answers), **shown}
        return pd.DataFrame(columns, index=getattr(source.data, "index", None))

    def save(self, path: Path) -> None:
        """Writes the model's file, which `load` and the command both open."""
        super().save(path)
        if self._outline["streamed"]:
            warn(["A streamed tree holds the training rows; guard it as you do the table."])

    @property
    def result_(self) -> Result:
        """Everything that was found."""
        check_is_fitted(self)
        self._result = self._result or Result(self._model.describe(self._session()))
        return self._result

    @property
    def patterns_(self) -> pd.DataFrame:
        """Each pattern's rows, label, telling columns, rule and stability, the largest first."""
        rows = [
            {
                **one,
                **(one["rule"] or {}),
                "rule": one["rule"] and one["rule"]["text"],
                "telling": {tell["column"]: tell["value"] for tell in one["telling"]},
            }
            for one in self.result_["patterns"]
        ]
        columns = ["rows", "label", "telling", "rule", "precision", "recall", "stability"]
        return pd.DataFrame(rows, columns=columns).rename_axis("pattern")

    @property
    def centres_(self) -> pd.DataFrame:
        """Each pattern's mean or commonest level in every column."""
        check_is_fitted(self)
        return data_frame(self._model.centres(self._session())).rename_axis("pattern")

    @property
    def outliers_(self) -> pd.DataFrame:
        """The rows that are like no other, by position from 0."""
        columns = ["row", "pattern", "depth", "columns"]
        outliers = pd.DataFrame(self.result_["outliers"], columns=columns)
        return outliers.assign(row=outliers["row"] - 1, pattern=outliers["pattern"] - 1)


@dataclass(kw_only=True, eq=False, repr=False)
class PatternClassifier(Classifier, _Tree):
    """Finds the patterns of each class, and names a row's class by the groups nearest to it.

    Parameters
    ----------
    stream : bool, default=False
        Make the paper's single pass in the rows' order. The model then keeps every row.

    The others are as for `RuleClassifier`.
    """

    positive: str | float | None = None
    stream: bool = False

    def fit(self, X: Any, y: Any, groups: Any = None, test: Any = None) -> Self:
        """Learns the rows, and scores the tree on unseen rows."""
        tables = self._labelled(X, y, groups, test)
        return self._adopt_with(self._grow(tables, self.stream), tables.classes)

    def _labelled(self, X: Any, y: Any, groups: Any = None, test: Any = None) -> Tables:
        source = Source(X)
        target = Target.of(source, y)
        plain = is_plain(self.positive, target.values)
        return self._tables(
            source, target, as_classes=plain, positive=self.positive, groups=groups, test=test
        )

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Streams more rows, on the scale of the first. New classes need no notice."""
        known = [] if classes is None else list(classes)
        if not self.__sklearn_is_fitted__():
            tables = self._labelled(X, y)
            tables.validation["folds"] = 0
            model, seen = self._grow(tables, stream=True), tables.classes
        else:
            source = self._source(X)
            values = Target.of(source, y).values
            self._extend(source, self._outcome(values))
            model, known = self._model, [*known, *self.classes_]
            seen = None if self._is_recoded() else Target("", values).column(True)[1]
        return self._adopt_with(model, seen if seen is None else sorted_classes([*{*known, *seen}]))

    def _prediction(self, answers: dict[str, Any]) -> Array:
        return self._labels(np.take(self._places, answers["classes"]))

    def predict(self, X: Any) -> Array:
        """Each row's label."""
        return self._prediction(self._answer(self._source(X)))

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the groups' votes or, in a stream, of the row's pattern."""
        shares = self._answer(self._source(X))["shares"]
        return self._in_class_order(shares.reshape(-1, len(self._places)))


@dataclass(kw_only=True, eq=False, repr=False)
class PatternClustering(ClusterMixin, _Tree):
    """A table's typical rows and outliers. It finds the number of patterns itself.

    Parameters
    ----------
    target : str, optional
        A numeric column of X to describe each pattern by, and for `explain` to predict.
    stream : bool, default=False
        Make the paper's single pass in the rows' order. The model then keeps every row.

    The others are as for `RuleClassifier`.
    """

    target: str | None = None
    stream: bool = False

    def fit(self, X: Any, y: Any = None, groups: Any = None, test: Any = None) -> Self:
        """Finds the patterns. `y` is ignored."""
        return self._start(X, self.stream, groups, test)

    def _start(self, X: Any, stream: bool, groups: Any = None, test: Any = None) -> Self:
        source = Source(X)
        target = None if self.target is None else Target.of(source, self.target)
        self._adopt(self._grow(self._tables(source, target, groups=groups, test=test), stream))
        # Kept here, since a pickled model has no rows to tell them from.
        self._row_patterns = self._model.row_patterns(self._session())
        return self

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Streams more rows, on the scale of the first. This may renumber the patterns."""
        if not self.__sklearn_is_fitted__():
            return self._start(X, stream=True)
        source, name = self._source(X), self._outline["target"]
        self._extend(source, None if name is None else Target.of(source, name).column(False)[0])
        return self._adopt(self._model)

    def predict(self, X: Any) -> Array:
        """Each row's pattern, numbered from 0 with the largest first."""
        return np.asarray(self._answer(self._source(X))["pattern"])

    @property
    def labels_(self) -> Array:
        """The pattern of every row learned so far."""
        check_is_fitted(self)
        if self._outline["streamed"]:
            return self._model.row_patterns(self._session())
        if not hasattr(self, "_row_patterns"):
            raise AttributeError("a saved model holds no rows, and so no labels_; use predict")
        return self._row_patterns
