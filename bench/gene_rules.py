"""`discover` on four gene tables, and on generated counts from a second laboratory."""

from collections.abc import Iterator

import numpy as np
from common import TABLES, print_table, thumbrule
from genes import Samples
from splits import scratch_files

OPTIONS = ["--metric", "balanced-accuracy", "--resamples", "0", "--search", "quick"]
DRAWS = 5


def tables() -> Iterator[list[object]]:
    """The command's own held-out figures, over three rounds of five folds."""
    for name in ["golub", "alon", "singh", "all_bcrabl"]:
        table = TABLES[name]
        drop = [part for column in table.drop for part in ("--drop", column)]
        question = [table.path, "--target", table.target, "--repeats", "3", *drop]
        (outcome,) = thumbrule("discover", *question, *OPTIONS)["rules"]["outcomes"]
        scores = [outcome["held_out"], outcome["reference"]["score"]]
        yield [name, *(f"{own['score']:.3f}" for own in scores), outcome["recommended"]["text"]]


def counts(levels: np.ndarray, depth: float, random: np.random.Generator) -> Samples:
    """Negative binomial. In one class, ten genes are four times as high and ten a quarter."""
    classes = np.arange(100) % 2
    change = np.r_[np.full(10, 4.0), np.full(10, 0.25), np.ones(len(levels) - 20)]
    means = depth * random.lognormal(0, 0.5, (100, 1)) * levels * change ** classes[:, None]
    return Samples(random.poisson(random.gamma(5, means / 5)).astype(np.float32), classes)


def laboratories() -> Iterator[list[object]]:
    random = np.random.default_rng(0)
    for draw in range(DRAWS):
        levels = random.lognormal(4, 1.5, 2000)
        own, deeper = counts(levels, 1, random), counts(levels, 4, random)
        scores = []
        with scratch_files() as (train, test):
            for cohort in [deeper, Samples(np.log2(deeper.genes + 1), deeper.classes)]:
                question = [own.write(train), "--target", "class", "--test", cohort.write(test)]
                found = thumbrule("discover", *question, *OPTIONS, "--reference", "none")
                scores.append(found["rules"]["outcomes"][0]["held_out"]["score"])
        kept = [int(of["name"].removeprefix("column_")) for of in found["select"]["features"]]
        yield [draw, *scores, f"{sum(at < 20 for at in kept)} of {len(kept)}"]


if __name__ == "__main__":
    print_table("Balanced accuracy", ["Table", "Rule", "Score", "The rule"], tables())
    header = ["Draw", "Four times as deep", "And its logarithm", "Planted among the kept"]
    print_table("Generated counts", header, laboratories())
