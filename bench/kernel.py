"""The exact search by itself: subsets a second, threads, long tables and shards."""

import json
from collections.abc import Iterator
from math import comb

import generated
from common import COMMAND, PROVABLE, TABLES, print_table, run, time_search


def throughput() -> Iterator[list[object]]:
    for shape in ["numeric", "noise"]:
        table = generated.table(shape, 2000, 70)
        for instructions in ["AVX-512", "AVX2", "NEON"]:
            if one := time_search(table, instructions=instructions, runs=2):
                two = time_search(table, instructions=instructions, runs=2, threads=2)
                rate = comb(one["splits"], 4) / one["seconds"] / 1e9
                yield [shape, instructions, one["seconds"], rate, one["seconds"] / two["seconds"]]


def public_tables() -> Iterator[list[object]]:
    for name in PROVABLE:
        exact, quick = time_search(TABLES[name]), time_search(TABLES[name], quick=True)
        best, found = (max(filter(None, search["scores"])) for search in (exact, quick))
        scores = [f"{best:.3f}", exact["seconds"], "yes" if found == best else f"{found:.3f}"]
        yield [name, exact["splits"], *scores, quick["seconds"]]


def long_tables() -> Iterator[list[object]]:
    for rows in [100_000, 1_000_000]:
        path = generated.table("numeric", rows, 20).path
        options = ["--target", "y", "--search", "exact", "--folds", "0", "--plain", "--json"]
        done = run(COMMAND, "rules", path, *options)
        assert json.loads(done.output)["outcomes"][0]["proven"]
        yield [f"{rows:,} x 20", done.seconds, done.cpu_seconds, done.peak_bytes / 1e6]


if __name__ == "__main__":
    print_table(
        "2,000 rows x 70 numeric columns",
        ["Outcome", "Instructions", "Seconds", "Billion subsets a second", "Two threads"],
        throughput(),
    )
    print_table(
        "Public tables, one thread, top 20",
        ["Table", "Splits", "Best F1", "Proof (s)", "Quick finds it", "Quick (s)"],
        public_tables(),
    )
    print_table(
        "Long tables, through the command",
        ["Table", "Seconds", "CPU seconds", "Peak MB"],
        long_tables(),
    )
