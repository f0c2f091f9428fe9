"""On pure noise a held-out figure should average 0.5, and its interval should cover that."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from common import print_table
from splits import EVENT, build, find_rules, kept, lead, mean, scratch_files

DRAWS = 100
# Subjects, near-copies of each, columns, and --group.
CASES = {
    "60 × 5,000": (60, 1, 5000, "none"),
    "40 subjects × 5 near-copies": (40, 5, 50, "subject"),
    "The same with --group none": (40, 5, 50, "none"),
}


def noise(subjects: int, copies: int, columns: int, seed: int) -> pl.DataFrame:
    """Half of the subjects are events."""
    random = np.random.default_rng(seed)
    subject = np.arange(subjects).repeat(copies)
    cells = random.normal(size=(subjects, columns))[subject]
    cells += random.normal(0, 0.1, cells.shape)
    labels = pl.DataFrame({"subject": subject, EVENT: random.permutation(subjects)[subject] % 2})
    return pl.DataFrame(cells.round(3), orient="row").hstack(labels)


def trial(case: str, seed: int) -> dict[str, Any]:
    subjects, copies, columns, group = CASES[case]
    table = noise(subjects, copies, columns, seed)
    with scratch_files() as (path, _):
        (table.drop("subject") if group == "none" else table).write_csv(path)
        outcome = find_rules(
            path, "--metric", "balanced-accuracy", "--search", "quick", "--group", group
        )
    claims = outcome["performance"]["beats_baseline"]
    return outcome["held_out"] | {"training": outcome["recommended"]["score"], "claims": claims}


def rows() -> Iterator[list[object]]:
    for number, case in enumerate(CASES):
        draws = pl.DataFrame(
            kept(f"noise/{number}/{seed}/{build()}", trial, case, seed) for seed in range(DRAWS)
        )
        covered = ((draws["low"] <= 0.5) & (draws["high"] >= 0.5)).sum()
        scores = [draws[figure].to_numpy() for figure in ("training", "score")]
        yield [case, *map(mean, scores), lead(scores[1], 0.5), covered, draws["claims"].sum()]


if __name__ == "__main__":
    print_table(
        f"Balanced accuracy on {DRAWS} tables of noise",
        [
            "Table",
            "Training",
            "Held out",
            "Less 0.5",
            "95% interval covers 0.5",
            "Said to beat chance",
        ],
        rows(),
    )
