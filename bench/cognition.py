"""The three experiments and Table 1 of Knowledge Discovery using Unsupervised Cognition."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from common import GENES, print_table, thumbrule
from genes import Samples, anova, mrmr, select
from minisom import MiniSom
from sklearn.decomposition import PCA
from sklearn.metrics import euclidean_distances
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.preprocessing import StandardScaler
from splits import Floats, build, kept, mean, scratch_files

STAND_IN = "stand-in"
PAPER = ("--confidence", "0.5")
SPLITS = dict.fromkeys(GENES, 10) | {STAND_IN: 2}

Reduction = Callable[[Floats], Floats]
Trial = dict[str, dict[str, float]]


def stand_in() -> Samples:
    """897 × 58,056 in three classes. Every gene follows 20 factors that have nothing to do with
    the class, and 3,000 also follow a noisy sign of it."""
    random = np.random.default_rng(0)
    classes = np.repeat([0, 1, 2], [540, 290, 67])
    signs = np.eye(3)[classes] + random.normal(0, 0.3, (897, 3))
    genes = random.standard_normal((897, 58_056), np.float32)
    genes += (
        random.standard_normal((897, 20), np.float32)
        @ random.standard_normal((20, 58_056), np.float32)
        / 5
    )
    genes[:, :3000] += signs @ random.normal(0, 0.7, (3, 3000))
    return Samples((genes + 8).round(1), classes)


def tree_scores(train: Samples, test: Samples, reduce: Reduction) -> dict[str, float]:
    """The tree's accuracy after a reduction. With no column left, the commonest class answers."""
    train, test = (Samples(reduce(part.genes), part.classes) for part in (train, test))
    scores: dict[str, float] = {"columns": train.genes.shape[1]}
    if not scores["columns"]:
        commonest = np.bincount(train.classes).argmax()
        return scores | {
            "train": np.mean(train.classes == commonest),
            "test": np.mean(test.classes == commonest),
        }
    with scratch_files() as (learned, unseen):
        for part, path in {"train": train.write(learned), "test": test.write(unseen)}.items():
            # Without --group none, the training rows are refused as a test table.
            options = ["--target", "class", "--test", path, "--group", "none", "--stream"]
            found = thumbrule("patterns", learned, *options)
            scores[part] = found["performance"]["score"]["score"]
    return scores


def only(columns: list[int]) -> Reduction:
    return lambda genes: genes[:, columns]


def selections(train: Samples) -> dict[str, Reduction]:
    """ANOVA and mRMR keep as many columns as confidence 0.5 does."""
    with scratch_files() as (path, _):
        once, usual = select(train.write(path), "--orders", "1", *PAPER), select(path, *PAPER)
    return {
        "One order": only(list(once)),
        "Confidence 1": only([column for column, confidence in usual.items() if confidence == 1]),
        "Confidence 0.5": only(list(usual)),
        "ANOVA": only(anova(train, len(usual))),
        "mRMR": only(mrmr(train, len(usual))),
    }


def projections(train: Samples) -> dict[str, Reduction]:
    """Of standardised columns. A SOM's dimensions are the distances to its units."""
    scaler = StandardScaler()
    standard = scaler.fit_transform(train.genes)
    pca = PCA(min(100, len(standard) - 1), iterated_power=3, random_state=0).fit(standard)

    def components(count: int) -> Reduction:
        return lambda genes: pca.transform(scaler.transform(genes))[:, :count]

    def distances(width: int, height: int) -> Reduction:
        som = MiniSom(width, height, standard.shape[1], sigma=0.8, random_seed=0)
        som.random_weights_init(standard)
        som.train(standard, max(500, len(standard)))
        units = som.get_weights().reshape(width * height, -1)
        return lambda genes: euclidean_distances(scaler.transform(genes), units)

    linear = {f"PCA {count}": components(count) for count in (2, 10, 100)}
    return linear | {"SOM 2": distances(1, 2), "SOM 9": distances(3, 3)}


def trial(train: Samples, test: Samples) -> Trial:
    reductions = {"All columns": lambda genes: genes} | selections(train) | projections(train)
    trees = {method: tree_scores(train, test, reduce) for method, reduce in reductions.items()}
    return trees | {"Commonest class": tree_scores(train, test, only([]))}


def trials(name: str) -> Iterator[Trial]:
    """Each split also gives its training rows in an order of its own."""
    samples = stand_in() if name == STAND_IN else Samples.read(name)
    splits = StratifiedShuffleSplit(SPLITS[name], test_size=0.2, random_state=0)
    for split, rows in enumerate(splits.split(samples.genes, samples.classes)):
        yield kept(f"cognition/{name}/{split}/{build()}", trial, *map(samples.rows, rows))


def summary(
    results: dict[str, list[Trial]], figure: Callable[[Any], float], show: Callable[[Any], str]
) -> Iterator[list[object]]:
    for method in results[STAND_IN][0]:
        values = {name: [figure(split[method]) for split in own] for name, own in results.items()}
        real = [values[name] for name in GENES]
        yield [method, *map(show, real), show(real), show(values[STAND_IN])]


def main() -> None:
    results = {name: list(trials(name)) for name in SPLITS}
    header = ["Reduction", *GENES, "Mean", STAND_IN]
    for title, figure, show in [
        ("Held-out accuracy of the tree", lambda scores: scores["test"], mean),
        ("Training accuracy", lambda scores: scores["train"], mean),
        ("Columns", lambda scores: scores["columns"], lambda counts: f"{np.mean(counts):,.0f}"),
        (
            "Splits with no column left",
            lambda scores: not scores["columns"],
            lambda empty: str(np.sum(empty)),
        ),
    ]:
        print_table(title, header, summary(results, figure, show))


if __name__ == "__main__":
    main()
