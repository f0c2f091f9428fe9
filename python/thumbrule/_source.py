"""Arrays and data frames, as columns that the core can read."""

import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from ._core import check_column, split_codes
from ._job import Array, Block, Frame, Labels, block, listed, matrix, to_json
from ._messages import ThumbruleError

# Past this many columns, asking a data frame for each costs more than a copy of them all.
_WIDE = 200
_EXACT_INTEGERS = 2**53
_NUMBERS = {"floating", "integer", "mixed-integer-float", "decimal", "empty"}


class Source:
    """A table of the user's. Without names of their own, its columns are x0, x1 and so on."""

    def __init__(self, X: Any) -> None:
        self.data = data = _table(X)
        self.rows, width = data.shape
        own = [] if isinstance(data, np.ndarray) else list(data.columns)
        self.named = bool(own) and own != list(range(width))
        self.names = [str(name) for name in own] if self.named else [f"x{i}" for i in range(width)]
        self.positions = dict(zip(self.names, range(width), strict=True))
        if len(self.positions) < width:
            repeated = Counter(self.names).most_common(1)[0][0]
            raise ThumbruleError(f'two columns are named "{repeated}"; rename one')

    def name_by_position(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self.positions = dict(zip(names, range(len(names)), strict=True))

    def position(self, name: str) -> int:
        if name not in self.positions:
            check_column(name, self.names)
        return self.positions[name]

    def column(self, name: str) -> Any:
        position = self.position(name)
        if isinstance(self.data, pd.DataFrame):
            return self.data[self.data.columns[position]]
        return self.data[:, position]

    def take(self, names: Sequence[str]) -> Any:
        """These columns, in a table of the same kind."""
        positions = [self.position(name) for name in names]
        table = self.data.iloc if isinstance(self.data, pd.DataFrame) else self.data
        return table[:, positions]

    def frame(
        self,
        names: Sequence[str],
        categories: Collection[str] = (),
        numbers: Collection[str] = (),
        reading: Mapping[str, Any] | None = None,
    ) -> Frame:
        """The columns `names`, of which some must be read as `categories` or as `numbers`."""
        frame, declared = Frame(list(names), self.rows), []
        frame.numbers = self._blocks([name for name in names if name not in categories])
        if sum(len(part.names) for part in frame.numbers) == len(names):
            return frame
        done = {name for part in frame.numbers for name in part.names}
        for name in (name for name in names if name not in done):
            values = self.column(name)
            dates = None if name in categories else _seconds(values)
            measured = None if name in categories else _numbers(values, name in numbers)
            if dates is not None:
                frame.dates.append(block(name, dates))
            elif measured is not None:
                frame.numbers.append(block(name, measured))
            else:
                frame.texts.append(labels(name, values))
                if name in categories or _is_categorical(values):
                    declared.append(name)
        if frame.texts:
            typed = {text.name for text in frame.texts}
            options = {**(reading or {}), "category": declared}
            codes = options.get("missing_codes", [])
            options["missing_codes"] = [c for c in codes if column_of(c) in (None, *typed)]
            frame.reading = to_json(options)
        return frame

    def _blocks(self, names: list[str]) -> list[Block]:
        """Those of the columns that can be handed over together."""
        data = self.data
        if isinstance(data, np.ndarray):
            if data.dtype.kind not in "fiub":
                return []
            positions = [self.position(name) for name in names]
            if len(names) < data.shape[1] and data.dtype not in ("f8", "f4", "i8"):
                data, positions = data[:, positions], list(range(len(names)))
            return [Block(names, positions, matrix(data))]
        if len(names) < _WIDE:
            return []
        dtypes = list(data.dtypes)
        if len(names) == len(dtypes) and dtypes.count(dtypes[0]) == len(dtypes):
            by_dtype = {dtypes[0]: names}
        else:
            by_dtype = defaultdict(list)
            for name in names:
                by_dtype[dtypes[self.position(name)]].append(name)
        return [
            Block(alike, list(range(len(alike))), matrix(self._values(alike)))
            for dtype, alike in by_dtype.items()
            if _is_plain_number(dtype) and len(alike) >= _WIDE // 2
        ]

    def _values(self, names: list[str]) -> Any:
        return (self.data if names == self.names else self.take(names)).to_numpy()


def missing_codes(given: object) -> list[str]:
    """The codes of the parameter, in which text may list several."""
    return [code for entry in listed(given) for code in split_codes(entry)]


def column_of(missing_code: str) -> str | None:
    """The column that a code such as ``age=-999`` is for."""
    return missing_code.rpartition("=")[0] or None


def _table(X: Any) -> Any:
    if _is_polars(X, "LazyFrame"):
        X = X.collect()
    elif isinstance(X, Mapping) and not hasattr(X, "toarray"):
        X = pd.DataFrame(X)
    elif hasattr(X, "column_names") and hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame) or _is_polars(X, "DataFrame"):
        return X
    if isinstance(X, np.ma.MaskedArray):
        X = np.where(np.ma.getmaskarray(X), np.nan, X.data)
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub":
        return X
    return check_array(X, dtype=None, ensure_all_finite=False)


def _is_polars(value: object, kind: str = "Series") -> bool:
    return "polars" in sys.modules and isinstance(value, getattr(sys.modules["polars"], kind))


def _is_plain_number(dtype: Any) -> bool:
    if isinstance(dtype, np.dtype):
        return dtype.kind in "fiu"
    return _is_polars(dtype, "DataType") and (dtype.is_float() or dtype.is_integer())


def _is_categorical(values: Any) -> bool:
    return str(values.dtype).lower().startswith(("categor", "enum", "dictionary", "bool"))


def _seconds(values: Any) -> Array | None:
    if _is_polars(values):
        if str(values.dtype.base_type()) not in ("Date", "Datetime"):
            return None
        moments = values.to_numpy()
    elif values.dtype.kind == "M":
        moments = pd.DatetimeIndex(values)
        moments = (moments.tz_convert(None) if moments.tz else moments).to_numpy()
    else:
        return None
    return np.asarray((moments - np.datetime64(0, "s")) / np.timedelta64(1, "s"))


def _numbers(values: Any, expected: bool) -> Array | None:
    """The column as numbers, unless it holds labels. Truth values are labels unless `expected`."""
    if _is_polars(values):
        return _polars_numbers(values, expected)
    kind = values.dtype.kind
    if kind == "c":
        raise ThumbruleError("Complex data not supported")
    if kind == "m":
        return np.asarray(pd.TimedeltaIndex(values).total_seconds())
    if kind in "iu" and not expected and _too_long(values):
        return None
    if kind in "fiu" and isinstance(values.dtype, np.dtype):
        return np.asarray(values)
    if kind == "O" and values.dtype == object:
        kind = "f" if pd.api.types.infer_dtype(values, skipna=True) in _NUMBERS else kind
    if kind not in "fiu" and not (kind == "b" and expected):
        return None
    narrow = kind == "f" and getattr(values.dtype, "itemsize", 8) == 4
    dtype = np.float32 if narrow else np.float64
    return np.asarray(pd.Series(values, copy=False).to_numpy(dtype, na_value=np.nan))


def _polars_numbers(values: Any, expected: bool) -> Array | None:
    kind = str(values.dtype.base_type())
    if kind in ("Decimal", "Null") or (kind == "Boolean" and expected):
        values = values.cast(float)
    if values.dtype.is_integer() and not expected and _too_long(values.drop_nulls()):
        return None
    measures = values.dtype.is_numeric() or kind == "Duration"
    return _numbers(values.to_numpy(), True) if measures else None


def _too_long(integers: Any) -> bool:
    """Whether a float would merge some of these, as it does long account numbers."""
    known = integers.dropna() if isinstance(integers, pd.Series) and integers.hasnans else integers
    known = known.to_numpy() if hasattr(known, "to_numpy") else known
    return bool(len(known) and max(int(known.max()), -int(known.min())) > _EXACT_INTEGERS)


def factorize(values: Any) -> tuple[Array, list[Any]]:
    """Each row's position among the distinct values, or -1 for a blank; and those values."""
    if _is_polars(values):
        values = values.fill_nan(None) if values.dtype.is_float() else values
        distinct = values.drop_nulls().unique()
        numbers = range(len(distinct))
        integers = sys.modules["polars"].Int32
        codes = values.replace_strict(distinct, list(numbers), default=-1, return_dtype=integers)
        return codes.fill_null(-1).to_numpy(), distinct.to_list()
    try:
        codes, distinct = pd.factorize(values)
    except TypeError as error:
        problem = f"each argument must be a string, a number or a blank ({error})"
        raise TypeError(problem) from None
    return codes.astype(np.int32), list(distinct)


def labels(name: str, values: Any) -> Labels:
    codes, distinct = factorize(values)
    levels = [spelling(value) for value in distinct]
    return Labels(name, levels, np.ascontiguousarray(codes), _order(values))


def _order(values: Any) -> list[str] | None:
    """The levels of an ordered categorical of pandas, or of an Enum of polars."""
    dtype = getattr(values, "dtype", None)
    if dtype is None or not (_is_polars(dtype, "Enum") or getattr(dtype, "ordered", False)):
        return None
    return [spelling(level) for level in dtype.categories]


def spelling(value: object) -> str:
    """A label as text. A blank makes pandas hold whole numbers as floats, which changes nothing."""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return value.decode() if isinstance(value, bytes) else str(value)
