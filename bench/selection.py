"""Default `select` on every public table, and on noise."""

from collections.abc import Iterator

import numpy as np
from common import TABLES, print_table, thumbrule
from genes import Samples, select
from splits import scratch_files

DRAWS = 40


def tables() -> Iterator[list[object]]:
    for name, table in TABLES.items():
        drop = [part for column in table.drop for part in ("--drop", column)]
        found = thumbrule("select", table.path, "--target", table.target, "--resamples", "0", *drop)
        kept = f"{len(found['features'])} of {found['data']['columns']:,}"
        scores = [f"{found[when]['score']:.3f}" for when in ("before", "after")]
        yield [name, kept, found["basis"], *scores, found["comparison"]["verdict"]]


def noise() -> Iterator[list[object]]:
    """Log-normal cells, and a fifth of the rows in the rarer class."""
    random = np.random.default_rng(0)
    for rows, columns in [(60, 2000), (200, 50), (1000, 10)]:
        empty = 0
        for _ in range(DRAWS):
            classes = (np.arange(rows) % 5 == 0).astype(int)
            samples = Samples(random.lognormal(size=(rows, columns)).astype(np.float32), classes)
            with scratch_files() as (path, _):
                empty += not select(samples.write(path))
        yield [f"{rows:,} × {columns:,}", f"{empty} of {DRAWS}"]


if __name__ == "__main__":
    header = ["Table", "Kept", "Basis", "All columns", "Kept columns", "Verdict"]
    print_table("Held-out accuracy", header, tables())
    print_table("Tables of noise where nothing is kept", ["Table", "Draws"], noise())
