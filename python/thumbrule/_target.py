"""The outcome, and the other values that come beside a table with one for each row."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from ._job import Array, Block, Labels, block
from ._messages import ThumbruleError
from ._source import Source, factorize, spelling


@dataclass
class Target:
    name: str
    values: Array

    @classmethod
    def of(cls, source: Source, y: Any) -> "Target":
        """`y` is the values, or the name of a column of `source`."""
        if y is None:
            raise ThumbruleError("this requires y to be passed, but the target y is None")
        if isinstance(y, str):
            alike = [column for column in source.names if column.lower() == y.lower()]
            column = alike[0] if len(alike) == 1 else y
            return cls(column, per_row(source.column(column), source, "y"))
        values = per_row(y, source, "y")
        name = getattr(y, "name", None)
        name = name if isinstance(name, str) and name else "y"
        # Where X holds the outcome too, that column is the target and so no predictor.
        if name in source.positions and not _same(values, per_row(source.column(name), source, "")):
            name = unused_name("y", source.positions)
        return cls(name, values)

    def column(self, as_classes: bool) -> tuple[Block | Labels, Array | None]:
        """The target for the core, with its sorted classes unless it goes as numbers."""
        values = self.values
        if values.dtype.kind == "c":
            raise ThumbruleError("Complex data not supported")
        if values.dtype.kind in "fiu" and not as_classes:
            return block(self.name, values), None
        codes, distinct = factorize(values)
        fractions = values.dtype.kind == "f" and not all(v.is_integer() for v in distinct)
        if fractions and (len(distinct) > 2 or np.isinf(distinct).any()):
            raise ThumbruleError(
                "Unknown label type: continuous. Say which values of y are the event, "
                f'as in positive="> {np.median(distinct):.3g}"'
            )
        levels = [spelling(value) for value in distinct]
        return Labels(self.name, levels, codes), sorted_classes(distinct, values.dtype)


def sorted_classes(distinct: list[Any], dtype: Any = object) -> Array:
    if np.dtype(dtype).kind == "O" and not any(isinstance(value, str) for value in distinct):
        dtype = None
    try:
        return np.sort(np.array(distinct, dtype=dtype))
    except TypeError:
        raise ThumbruleError("Unknown label type: y mixes text with other values") from None


def per_row(values: Any, source: Source, what: str) -> Array:
    """One value for each row of `source`, matched by position as in scikit-learn."""
    if type(values).__module__.startswith("pyarrow"):
        values = values.to_pandas()  # or NumPy would give a dictionary's nulls one of its labels
    elif isinstance(values, pd.Series | pd.DataFrame) and isinstance(source.data, pd.DataFrame):
        _check_order(source.data.index, values.index, what)
    if isinstance(values, list | tuple) and any(isinstance(value, str) for value in values):
        values = np.array(values, dtype=object)  # or NumPy would turn a blank into "nan"
    elif isinstance(values, pd.Series) and not isinstance(values.dtype, np.dtype):
        values = values.to_numpy(object if values.hasnans else None)
    array = np.asarray(values)
    if array.ndim != 1:
        array = column_or_1d(array, warn=True)
    if len(array) != source.rows:
        raise ThumbruleError(f"X has {source.rows} rows, but {what} has {len(array)}")
    return array


def _check_order(own: pd.Index, other: pd.Index, what: str) -> None:
    if len(own) != len(other) or own.equals(other):
        return
    if own.nlevels == other.nlevels and own.isin(other).all() and other.isin(own).all():
        raise ThumbruleError(
            f"X and {what} have the same index in another order, and rows are matched by position; "
            f"pass {what}.loc[X.index], or {what}.to_numpy() if the positions are right"
        )


def unused_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _same(left: Array, right: Array) -> bool:
    (codes, distinct), (other_codes, others) = factorize(left), factorize(right)
    return distinct == others and np.array_equal(codes, other_codes)
