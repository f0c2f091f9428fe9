"""Every public table through the command, with default options and all cores."""

import json
from collections.abc import Iterator

from common import COMMAND, TABLES, print_table, run

# These targets are asked as they stand; the rest already have two classes.
ALL_CLASSES = {"penguins", "khan", "tox171"}


def rows() -> Iterator[list[object]]:
    for name, table in TABLES.items():
        question = [table.path, "--target", table.target, "--json"]
        if name not in ALL_CLASSES:
            question += ["--positive", table.positive]
        rules = run(COMMAND, "rules", *question)
        result = json.loads(rules.output)
        proven = min(outcome["search"]["proven_up_to"] for outcome in result["outcomes"])
        jobs = ["score"] * (name not in ALL_CLASSES) + ["patterns", "select", "discover"]
        others = ["–"] * (name in ALL_CLASSES) + [
            run(COMMAND, job, *question).seconds for job in jobs
        ]
        size = f"{result['rows']:,} x {result['data']['columns']:,}"
        yield [name, size, proven, rules.seconds, rules.peak_bytes / 1e6, *others]


if __name__ == "__main__":
    print_table(
        "Seconds with default options, reading and validation included",
        [
            "Table",
            "Size",
            "Sizes proven",
            "rules",
            "Peak MB",
            "score",
            "patterns",
            "select",
            "discover",
        ],
        rows(),
    )
