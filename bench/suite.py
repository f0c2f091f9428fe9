"""Held-out F1 of the default conditions on the tables in TABLES/suite, beside small peers.

Further arguments, such as --search quick, go to the command.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from common import print_table
from peers import Matrices, Scores
from quality import cart, fast_risk_score
from splits import Split, build, evaluate, find_rules, kept, mean, suite_splits

OPTIONS = sys.argv[2:]
OURS = ["Recommended", "Always four"]
PEERS: dict[str, Callable[[Matrices], Scores]] = {
    "FastRiskScore, 8 items": partial(fast_risk_score, items=8),
    "FastRiskScore, 4 items": fast_risk_score,
    "CART, 4 splits": cart,
}


def ours(split: Split) -> list[float]:
    """The scores of OURS, the recommended size, and whether that rule has a derived column."""
    with split.files() as (train, test):
        outcome = find_rules(
            train, "--test", test, "--positive", "1", "--reference", "none", *OPTIONS
        )
        largest = [size["rules"][0] for size in outcome["sizes"] if size["rules"]][-1]
        scores = [outcome["held_out"]["score"], evaluate(largest, test)["score"]]
    return [*scores, outcome["recommended"]["size"], outcome["plain"] is not None]


def figures(key: str, split: Split) -> list[float]:
    own = kept(f"{key}/{build()}{''.join(OPTIONS)}", ours, split)
    data = Matrices.of(split)
    return [*own, *(kept(f"{key}/{peer}", fit, data)["test"] for peer, fit in PEERS.items())]


def suite() -> Iterator[list[object]]:
    def row(name: str, all_figures: list[list[float]]) -> list[object]:
        first, four, size, derives, *peers = np.transpose(all_figures)
        return [
            name,
            *map(mean, [first, four, *peers]),
            f"{size.mean():.1f}",
            f"{derives.mean():.0%}",
        ]

    means = []
    for path in sorted(Path(sys.argv[1], "suite").glob("*.csv.gz")):
        name = path.name.removesuffix(".csv.gz")
        folds = [
            figures(f"suite/{name}/{at}", split) for at, split in enumerate(suite_splits(path))
        ]
        means.append(np.mean(folds, axis=0))
        yield row(name, folds)
    yield row("Mean", means)


if __name__ == "__main__":
    print_table("Held-out F1", ["Table", *OURS, *PEERS, "Conditions", "Derived"], suite())
