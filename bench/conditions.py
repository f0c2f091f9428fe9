"""The search's own conditions as 0/1 columns, for a peer."""

from typing import Any

import numpy as np
import pandas as pd
from common import Table
from numpy.typing import NDArray

Bits = NDArray[np.int32]


def cells_of(table: Table) -> pd.DataFrame:
    return pd.read_csv(
        table.path, dtype={table.target: str}, float_precision="round_trip", low_memory=False
    )


def meets(frame: pd.DataFrame, condition: dict[str, Any]) -> NDArray[np.bool_]:
    """Whether each row meets one of the plain conditions."""
    cells = frame[condition["column"]]
    match condition["test"]:
        case {"above": cut}:
            met = cells > cut
        case {"at_most": cut}:
            met = cells <= cut
        case {"is": level}:
            met = cells == level
        case {"equals": code}:
            met = cells == float(code)
        case {"is_not": level}:
            met = cells.notna() & (cells != level)
        case "present":
            met = cells.notna()
        case _:
            met = cells.isna()
    return np.asarray(met)


def splits_of(table: Table, conditions: list[dict[str, Any]]) -> tuple[Bits, Bits]:
    """One 0/1 column for each distinct split that the conditions make, and the events."""
    frame = cells_of(table)
    answers = (meets(frame, condition) for condition in conditions)
    columns = [met ^ met[0] for met in answers]
    events = (frame[table.target] == table.positive).to_numpy(np.int32)
    return np.ascontiguousarray(np.unique(columns, axis=0).T, np.int32), events
