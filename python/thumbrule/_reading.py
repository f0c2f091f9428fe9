"""Files as data frames, read as the command reads them."""

import pathlib
import warnings
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd

from . import _core
from ._job import Array, Names, Path, listed, to_json
from ._messages import ThumbruleError, ThumbruleWarning, warn
from ._session import Session
from ._source import missing_codes

_STATISTICS_FORMATS = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def read_table(
    path: Path,
    *,
    sheet: str | int | None = None,
    transpose: bool = False,
    labels: Path | None = None,
    category: Names = None,
    drop: Names = None,
    missing_code: str | float | Iterable[str | float] | None = None,
    censored: Literal["limit", "blank"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    skip_footer: int | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Reads delimited text, a workbook, Parquet, Arrow, ARFF or a GEO series matrix.

    The parameters are the command's options for reading. Stata, SPSS and SAS files need
    ``thumbrule[stats]``. ``attrs["notes"]`` of the result lists every guess that was made.
    """
    options = {
        "sheet": None if sheet is None else str(sheet),
        "transpose": transpose,
        "labels": labels,
        "category": listed(category),
        "unused": listed(drop),
        "missing_codes": missing_codes(missing_code),
        "censored": censored,
        "decimal": decimal,
        "date_order": date_order,
        "delimiter": delimiter,
        "encoding": encoding,
        "header": header,
        "skip_rows": skip_rows,
        "skip_footer": skip_footer,
    }
    text, remarks = None, list[str]()
    if reader := _STATISTICS_FORMATS.get(pathlib.Path(path).suffix.lower()):
        text, labelled, remarks = _statistics_file(path, reader, encoding)
        options |= {"delimiter": ",", "decimal": "point", "encoding": "utf-8", "header": True}
        options |= {"skip_rows": 0, "skip_footer": 0, "category": [*listed(category), *labelled]}
    columns, notes = _core.read_table(path, text, to_json(options), Session.of(n_jobs))
    notes += [(remark, True) for remark in remarks]
    warn(note for note, important in notes if important)
    table = data_frame(columns)
    for name in listed(drop):
        if name not in table:
            _core.check_column(name, list(table))
    table = table.drop(columns=listed(drop)) if drop is not None else table
    table.attrs["notes"] = [note for note, _ in notes]
    return table


def inspect(path: Path, **options: Any) -> pd.DataFrame:
    """How `read_table` reads a file: each column's kind and blanks. Every guess is a warning."""
    with warnings.catch_warnings(action="ignore", category=ThumbruleWarning):
        table = read_table(path, **options)
    warn(table.attrs["notes"])
    kinds = {"f": "number", "M": "date"}
    names = [kinds.get(t.kind, "category" if t == "category" else "text") for t in table.dtypes]
    return pd.DataFrame({"kind": names, "missing": table.isna().sum()}).rename_axis("name")


def _statistics_file(
    path: Path, reader: str, encoding: str | None
) -> tuple[str, list[str], list[str]]:
    """The file as CSV, so that the options apply as to any other; its categories; and notes."""
    try:
        import pyreadstat
    except ImportError:
        raise ImportError(f"reading {path} needs: pip install 'thumbrule[stats]'") from None
    pathlib.Path(path).open("rb").close()
    try:
        table, meta = getattr(pyreadstat, reader)(
            str(path), **({"encoding": encoding} if encoding else {})
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ThumbruleError(f"{path}: {error}") from None
    # Widened, a single-precision 1.2 would be written as 1.2000000477.
    singles = [name for name, kind in meta.readstat_variable_types.items() if kind == "float"]
    table = table.astype({name: np.float32 for name in singles if table[name].dtype.kind == "f"})
    # A few labels on a measurement, such as 99 for "refused", do not make it a category.
    labelled = {
        name: names
        for name, names in meta.variable_value_labels.items()
        if table[name].dropna().isin(list(names)).all()
    }
    for name, names in labelled.items():
        table[name] = table[name].map(names)
    notes = [
        f'Column "{name}" keeps its numbers, since only some have labels: {names}.'
        for name, names in meta.variable_value_labels.items()
        if name not in labelled
    ]
    return table.to_csv(index=False), list(labelled), notes


def data_frame(columns: list[tuple[str, str, Array, list[str]]]) -> pd.DataFrame:
    return pd.DataFrame({column[0]: _cells(*column[1:]) for column in columns})


def _cells(kind: str, values: Array, levels: list[str]) -> Any:
    if kind == "number":
        return values
    if kind == "date":
        return pd.to_datetime(np.round(values * 1e3), unit="ms")
    cells = pd.Categorical.from_codes(values, pd.Index(levels))
    return cells if kind == "category" else np.asarray(cells)
