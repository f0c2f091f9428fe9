"""Seeded tables of the shapes that stress a search in different ways."""

import numpy as np
import polars as pl
from common import WORK, Table

SHAPES = ["numeric", "categorical", "half blank", "1% events", "separable", "noise"]


def frame(shape: str, rows: int, columns: int, seed: int = 11) -> pl.DataFrame:
    """Predictors x0, x1, ... and a 0/1 outcome y that rests on the first six, unless noise."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, columns)).round(4)
    risk = values[:, :6].sum(axis=1) + 2 * random.normal(size=rows)
    if shape == "noise":
        risk = random.normal(size=rows)
    events = risk > np.quantile(risk, 0.99 if shape == "1% events" else 0.7)
    if shape == "separable":
        events = (values[:, 0] > 0) & (values[:, 1] > -0.5)
    if shape == "half blank":
        values[random.random(values.shape) < 0.5] = np.nan
    table = pl.DataFrame(values, schema=[f"x{i}" for i in range(columns)], nan_to_null=True)
    if shape == "categorical":
        table = table.select(pl.all().cut([-1.2, -0.4, 0.3, 1.1], labels=list("cadbe")))
    return table.with_columns(y=events.astype(int))


def table(shape: str, rows: int, columns: int) -> Table:
    """The same as a file, written once."""
    path = WORK / f"{shape.replace(' ', '-')}-{rows}x{columns}.csv"
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        frame(shape, rows, columns).write_csv(path.with_suffix(".part"))
        path.with_suffix(".part").rename(path)
    return Table(str(path), "y", "1")
