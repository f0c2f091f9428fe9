"""Training and test rows that every method shares, and scores that are kept between runs."""

import hashlib
import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import COMMAND, WORK, Table, thumbrule
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

EVENT = "event"

Floats = NDArray[np.floating[Any]]
Rows = NDArray[np.intp]


def read(table: Table) -> pd.DataFrame:
    """The predictors, and a 0/1 column EVENT."""
    frame = pd.read_csv(table.path, dtype={table.target: str})
    events = (frame[table.target] == table.positive).astype(int).rename(EVENT)
    return frame.drop(columns=[table.target, *table.drop]).join(events)


@dataclass(frozen=True)
class Split:
    """One division of a table that has an EVENT column."""

    frame: pd.DataFrame
    train: Rows
    test: Rows
    groups: Rows | None = None

    @contextmanager
    def files(self) -> Iterator[tuple[Path, Path]]:
        with scratch_files() as (train, test):
            self.frame.iloc[self.train].to_csv(train, index=False)
            self.frame.iloc[self.test].to_csv(test, index=False)
            yield train, test


def suite_splits(path: Path) -> Iterator[Split]:
    """Five folds, and more rounds of them the shorter the table."""
    frame = pd.read_csv(path).rename(columns={"y": EVENT})
    for seed in range(3 if len(frame) < 800 else 2 if len(frame) < 2100 else 1):
        folds = StratifiedKFold(5, shuffle=True, random_state=seed)
        yield from (Split(frame, train, test) for train, test in folds.split(frame, frame[EVENT]))


@contextmanager
def scratch_files() -> Iterator[tuple[Path, Path]]:
    """Places for a training table and a test table."""
    WORK.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        yield Path(folder, "train.csv"), Path(folder, "test.csv")


def find_rules(train: Path, *options: str | Path) -> Any:
    return thumbrule("rules", train, "--target", EVENT, "--reference", "none", *options)[
        "outcomes"
    ][0]


def evaluate(rule: dict[str, Any], test: Path) -> Any:
    return thumbrule("evaluate", test, "--target", EVENT, "--rule", rule["text"])


@cache
def build() -> str:
    """Part of the key of every score from the command, so that a new build is measured anew."""
    return hashlib.sha256(COMMAND.read_bytes()).hexdigest()[:12]


def kept(key: str, measure: Callable[..., Any], *arguments: object) -> Any:
    """Measures once. Delete bench/work/scores after changing a method or a table."""
    path = WORK / "scores" / f"{key}.json"
    if not path.exists():
        text = json.dumps(measure(*arguments))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return json.loads(path.read_text())


def mean(values: Any) -> str:
    return f"{np.mean(values):.3f}"


def lead(ours: Any, theirs: Any) -> str:
    """The mean paired difference and its standard error."""
    gaps = np.subtract(ours, theirs).ravel()
    return f"{gaps.mean():+.3f} ± {gaps.std(ddof=1) / np.sqrt(len(gaps)):.3f}"
