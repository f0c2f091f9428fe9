"""Gene tables as arrays, and the ways of choosing their columns that the experiments compare."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from common import TABLES, thumbrule
from sklearn.feature_selection import f_classif
from sklearn.preprocessing import scale
from splits import Floats, Rows


@dataclass(frozen=True)
class Samples:
    """Rows of expression values, with their classes as numbers."""

    genes: Floats
    classes: Rows

    @classmethod
    def read(cls, name: str) -> "Samples":
        table = TABLES[name]
        frame = pl.read_csv(table.path, infer_schema_length=None).drop(table.drop)
        classes = np.unique(frame[table.target].to_list(), return_inverse=True)[1]
        return cls(frame.drop(table.target).to_numpy().astype(np.float32), classes)

    def rows(self, rows: Rows) -> "Samples":
        return Samples(self.genes[rows], self.classes[rows])

    def write(self, path: Path) -> Path:
        """The columns are named column_0, column_1, ..."""
        labels = pl.Series("class", [f"c{number}" for number in self.classes])
        pl.DataFrame(self.genes, orient="row").hstack([labels]).write_csv(path)
        return path


def select(train: Path, *options: str) -> dict[int, Any]:
    """The confidence of each column that `thumbrule select` keeps, by position."""
    found = thumbrule(
        "select", train, "--target", "class", "--folds", "0", "--resamples", "0", *options
    )
    return {
        int(kept["name"].removeprefix("column_")): kept["confidence"] for kept in found["features"]
    }


def relevance(train: Samples) -> Floats:
    return np.nan_to_num(f_classif(train.genes.astype(np.float64), train.classes)[0])


def anova(train: Samples, size: int) -> list[int]:
    return np.argsort(-relevance(train))[:size].tolist()


def mrmr(train: Samples, size: int) -> list[int]:
    """The FCQ form: ANOVA's F over the mean absolute correlation with the genes chosen so far."""
    worth = relevance(train)
    standard = scale(train.genes.astype(np.float64)).astype(np.float32)
    chosen = [int(worth.argmax())]
    redundancy = np.zeros(len(worth))
    while len(chosen) < size:
        redundancy += np.abs(standard[:, chosen[-1]].copy() @ standard / len(standard)).clip(
            min=0.001
        )
        quotient = worth / redundancy
        quotient[chosen] = -np.inf
        chosen.append(int(quotient.argmax()))
    return chosen[:size]
