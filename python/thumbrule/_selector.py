"""The few columns that matter, as a transformer."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._base import Estimator
from ._job import Array
from ._messages import warn
from ._results import Result
from ._source import Source
from ._target import Target


@dataclass(kw_only=True, eq=False, repr=False)
class SelectionOptions:
    size: int | None = None
    orders: int = 100
    min_correlation: float | None = None
    max_p: float | None = None
    confidence: float | None = None
    order_rows: int = 2000
    resamples: int = 20

    def _selection(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in fields(SelectionOptions)}


def feature_table(features: list[dict[str, Any]]) -> pd.DataFrame:
    columns = ["name", "confidence", "correlation", "class", "level", "stability", "substitutes"]
    columns += ["row_correlation", "row_class", "row_level", "fdr"]
    rows = [{**one, "substitutes": [s["name"] for s in one["substitutes"]]} for one in features]
    return pd.DataFrame(rows, columns=columns).set_index("name")


@dataclass(kw_only=True, eq=False, repr=False)
class PatternSelector(SelectorMixin, SelectionOptions, Estimator):
    """Keeps the columns that tell about the target, and none if it is noise.

    Without a size or a threshold, validation chooses between the columns that correlate with the
    target over the table's patterns, and panels of several sizes.

    Parameters
    ----------
    size : int, optional
        Keep a panel of exactly this many columns that do not repeat each other.
    orders : int, default=100
        How many shuffled orders of the rows get a tree.
    min_correlation, max_p : float, optional
        What a column must reach in an order to pass (0.6 and 0.01).
    confidence : float, optional
        The share of the orders in which a kept column passes (0.5).
    order_rows : int, default=2000
        Each order of a longer table learns a sample of this many rows; 0 for all.
    folds, resamples : int, default=0
        When set, measure accuracy before and after, and each column's stability.

    The others are as for `RuleClassifier`.

    Attributes
    ----------
    result_ : Result
    confidence_, correlation_, row_correlation_, fdr_ : ndarray
        For every column of X; NaN for one that was left out. The first two are over the patterns.
    """

    positive: str | float | None = None
    folds: int = 0
    resamples: int = 0

    def fit(self, X: Any, y: Any = None, groups: Any = None, test: Any = None) -> Self:
        """Selects columns for classes or for a number. `y` may name a column of X."""
        source = Source(X)
        target = Target.of(source, y)
        tables = self._tables(source, target, positive=self.positive, groups=groups, test=test)
        job = tables.job(tables.options(selection=self._selection()))
        with self._session() as session:
            found, _ = _core.select(job, session)
        self._remember_columns(tables)
        self.result_ = Result(found)
        names, figures = found.candidates()
        all_figures = np.full((self.n_features_in_, 4), np.nan)
        all_figures[pd.Index(tables.features).get_indexer(names)] = np.reshape(figures, (-1, 4))
        self.confidence_, self.correlation_, self.row_correlation_, self.fdr_ = all_figures.T
        kept = {feature["name"] for feature in self.result_["features"]}
        self._support = np.array([name in kept for name in tables.features])
        warn([*found.notes, *filter(None, [self.result_["reason"]])])
        return self

    @property
    def features_(self) -> pd.DataFrame:
        """The kept columns with their evidence, in the order of the screen."""
        return feature_table(self.result_["features"])

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self._support

    def transform(self, X: Any) -> Any:
        """The kept columns, unchanged, in a table of the kind that was given."""
        source = self._source(X)
        return source.take([self._features[at] for at in np.flatnonzero(self._support)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
