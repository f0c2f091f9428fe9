"""The options and shapes that strain the exact search, each against plain F1 on a like table."""

from collections.abc import Iterator
from typing import Any

import generated
import numpy as np
import polars as pl
from common import GENES, TABLES, WORK, Table, print_table, time_search

USUAL = (5000, 24)
LOANS = Table("lending_club.csv.gz", "Class", "bad")


def written(name: str, frame: pl.DataFrame) -> Table:
    frame.write_csv(WORK / name)
    return Table(str(WORK / name), "y", "1")


def limited(metric: object, **floors: float) -> dict[str, Any]:
    return {"options": {"metric": metric, "floors": floors}}


def corners() -> Iterator[list[object]]:
    usual, cancer = generated.table("numeric", *USUAL), TABLES["breast cancer"]
    wide, short = generated.table("numeric", 2000, 100), generated.table("numeric", 1000, 30)
    copy = generated.frame("numeric", 2000, 100).with_columns(copy=pl.col("y"))
    weights = np.random.default_rng(0).uniform(0.1, 3, USUAL[0])
    weighted = generated.frame("numeric", *USUAL).with_columns(w=weights)
    cost = {"cost": {"false_alarm": 1, "miss": 0.001}}
    cases: list[tuple[str, Table, Table, dict[str, Any]]] = [
        (
            "breast cancer: a floor, and a steep cost",
            cancer,
            cancer,
            limited(cost, min_sensitivity=0.95),
        ),
        ("breast cancer: a cap of 10%", cancer, cancer, limited("precision", max_flagged=0.1)),
        ("breast cancer: the same under F1", cancer, cancer, limited("f1", max_flagged=0.1)),
        ("loans: a cap of 2%", LOANS, LOANS, limited("precision", max_flagged=0.02)),
        ("loans: sensitivity 0.95", LOANS, LOANS, limited("specificity", min_sensitivity=0.95)),
        ("a cap of 2%", usual, usual, limited("precision", max_flagged=0.02)),
        ("precision 0.9", usual, usual, limited("sensitivity", min_precision=0.9)),
        ("MCC", usual, usual, limited("mcc")),
        ("real weights", usual, written("weighted.csv", weighted), {"weight": "w"}),
        ("ten times the rows", usual, generated.table("numeric", 50_000, 24), {}),
        *((shape, usual, generated.table(shape, *USUAL), {}) for shape in generated.SHAPES[1:]),
        ("2,000 x 100: a copy of the target", wide, written("copy.csv", copy), {}),
        ("1,000 x 30: the top 10,000", short, short, {"options": {"top": 10_000}}),
    ]
    for name, plain, table, job in cases:
        base, own = time_search(plain, runs=2), time_search(table, runs=2, **job)
        yield [name, own["seconds"], own["seconds"] / base["seconds"], own["estimated_seconds"]]


def genes() -> Iterator[list[object]]:
    for name in GENES:
        if name != "tox171":
            found = time_search(TABLES[name], options={"max_conditions": 3})
            yield [name, found["splits"], found["seconds"], found["estimated_seconds"]]


if __name__ == "__main__":
    print_table(
        "Proofs on one thread; 5,000 x 24 unless named",
        ["Case", "Seconds", "Against plain F1", "Estimate"],
        corners(),
    )
    print_table(
        "Three conditions on one thread", ["Table", "Splits", "Seconds", "Estimate"], genes()
    )
