"""Selection and the tree from memory, beside one Gram product in NumPy and beside Birch."""

import json
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from common import BUILT, print_table, run, seconds
from sklearn.cluster import Birch
from sklearn.preprocessing import minmax_scale
from threadpoolctl import threadpool_limits

from thumbrule import PatternClustering

PAPER = (897, 58_056)


def ours(job: str, rows: int, columns: int) -> Any:
    return json.loads(run(BUILT / "examples/time_patterns", job, str(rows), str(columns)).output)


def noise(rows: int, columns: int) -> np.ndarray:
    """Drawn as the cells of the Rust example are, without its few planted columns."""
    random = np.random.default_rng(0)
    return sum(2 * random.random((rows, columns), dtype=np.float32) - 1 for _ in range(3))


def wide() -> Iterator[list[object]]:
    table = noise(*PAPER)
    gram = min(seconds(lambda: table @ table.T) for _ in range(3))
    yield ["NumPy's f32 Gram product", gram, 1.0, ""]
    for job, name in [("select", "select, 100 orders"), ("discover", "discover, five folds")]:
        done = ours(job, *PAPER)
        memory = done["peak_bytes"] / done["table_bytes"]
        yield [name, done["seconds"], done["seconds"] / gram, memory]


def long() -> Iterator[list[object]]:
    for rows in [100_000, 1_000_000]:
        table = minmax_scale(noise(rows, 30))
        # At this radius Birch keeps few clusters, which is its fastest.
        birch = Birch(threshold=float(np.sqrt(table.var(axis=0).sum())), n_clusters=None)
        theirs, tree = seconds(partial(birch.fit, table)), ours("tree", rows, 30)["seconds"]
        yield [f"{rows:,} x 30", tree, theirs, theirs / tree]


def cpu_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        job()
    return time.process_time() - start


def settled() -> Iterator[list[object]]:
    """Five blobs in 30 columns, with their rules and stability."""
    random = np.random.default_rng(0)
    for rows in [5_000, 100_000, 2_000_000]:
        table = noise(rows, 30) + random.normal(0, 3, (5, 30))[random.integers(0, 5, rows)]
        birch = Birch(threshold=float(np.sqrt(table.var(axis=0).sum())), n_clusters=None)
        fits = [partial(model.fit, table) for model in (PatternClustering(n_jobs=1), birch)]
        yield [f"{rows:,} x 30", *map(cpu_seconds, fits)]


if __name__ == "__main__":
    header = ["Job", "Seconds", "Gram products", "Peak memory, in f32 tables"]
    print_table("897 x 58,056, generated, all cores", header, wide())
    print_table("The tree, in seconds", ["Table", "thumbrule", "Birch", "Ratio"], long())
    print_table("Settled patterns, in CPU seconds", ["Table", "thumbrule", "Birch"], settled())
