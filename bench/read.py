"""Time and peak memory of reading CSV, beside polars."""

import sys
from collections.abc import Iterator

import generated
from common import BUILT, print_table, run

POLARS = """
import sys, time, polars
start = time.perf_counter()
polars.read_csv(sys.argv[1])
print(time.perf_counter() - start)
"""


def compare() -> Iterator[list[object]]:
    for rows, columns in [(1_000_000, 30), (897, 58_056)]:
        path = generated.table("numeric", rows, columns).path
        row: list[object] = [f"{rows:,} x {columns:,}"]
        for reader in [[BUILT / "examples/read"], [sys.executable, "-c", POLARS]]:
            runs = [run(*reader, path) for _ in range(3)]
            row.append(min(float(done.output.split()[0]) for done in runs))
            row.append(runs[0].peak_bytes / (4 * rows * columns))
        yield row


if __name__ == "__main__":
    header = ["Table", "thumbrule (s)", "Peak memory", "polars (s)", "Peak memory"]
    print_table("Reading CSV on all cores; memory in multiples of the f32 size", header, compare())
