"""Patterns against known kinds, on noise, and as a classifier. The number is never given."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from common import NAMES, TABLES, Table, print_table
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import scale

from thumbrule import PatternClassifier, PatternClustering

Labelled = tuple[pd.DataFrame, Any]
Random = np.random.Generator
DRAWS = 20


def read(table: Table) -> Labelled:
    frame = pd.read_csv(table.path).drop(columns=list(table.drop))
    return frame.drop(columns=table.target), frame[table.target]


def frame(cells: Any) -> pd.DataFrame:
    return pd.DataFrame(cells).add_prefix("x")


def bundled(load: Callable[..., Any]) -> Labelled:
    cells, kinds = load(return_X_y=True)
    return frame(cells), kinds


def six() -> dict[str, Labelled]:
    penguins, species = read(TABLES["penguins"])
    cells, kinds = datasets.make_blobs(600, 8, centers=5, random_state=0)
    return {
        "iris": bundled(datasets.load_iris),
        "wine": bundled(datasets.load_wine),
        "breast cancer": bundled(datasets.load_breast_cancer),
        "penguins, 4 measures": (penguins.drop(columns=["island", "sex", "year"]), species),
        "tissue": read(Table("tissue.csv.gz", "y", "")),
        "5 blobs": (frame(cells), kinds),
    }


def others() -> dict[str, Labelled]:
    return {
        "penguins, all columns": read(TABLES["penguins"]),
        "digits": bundled(datasets.load_digits),
        "body": read(Table("suite/body.csv.gz", "y", "")),
        **{name: read(TABLES[name]) for name in ["mushroom", "spambase", "heart", "khan", "golub"]},
    }


def blobs(random: Random) -> Labelled:
    """2 to 10 kinds of unequal size and spread, in 2 to 30 columns."""
    count = int(random.integers(2, 11))
    cells, kinds = datasets.make_blobs(
        random.integers(20, 300, count).tolist(),
        int(random.choice([2, 3, 5, 10, 30])),
        cluster_std=random.uniform(0.5, 2, count),
        random_state=random.integers(2**31),
    )
    return frame(cells), kinds


def slanted(random: Random) -> Labelled:
    table, kinds = blobs(random)
    return frame(table.to_numpy() @ random.normal(size=(table.shape[1],) * 2)), kinds


def levels(random: Random, rows: int, columns: int) -> pd.DataFrame:
    counts = random.integers(2, 6, columns)
    return frame(np.array(list("abcde"))[random.integers(0, counts, (rows, columns))])


def among_noise(random: Random) -> Labelled:
    table, kinds = blobs(random)
    numbers, labels = frame(random.normal(size=(len(table), 10))), levels(random, len(table), 4)
    return pd.concat([table, numbers.add_prefix("n"), labels.add_prefix("c")], axis=1), kinds


def categories(random: Random) -> Labelled:
    """Each kind has its own answers to 12 questions, and gives another a quarter of the time."""
    count, rows = int(random.integers(2, 6)), int(random.integers(200, 1500))
    kinds = random.integers(0, count, rows)
    table = levels(random, count + rows, 12)
    own, other = table.iloc[kinds].to_numpy(), table.iloc[count:].to_numpy()
    return frame(np.where(random.random(own.shape) < 0.75, own, other)), kinds


def moons(random: Random) -> Labelled:
    cells, kinds = datasets.make_moons(500, noise=0.07, random_state=random.integers(2**31))
    return frame(cells), kinds


NOISE: dict[str, Callable[[Random, tuple[int, int]], Any]] = {
    "normal": lambda random, shape: random.normal(size=shape),
    "uniform": lambda random, shape: random.random(shape),
    "log-normal": lambda random, shape: random.lognormal(size=shape),
    "counts": lambda random, shape: random.poisson(2, shape),
    "categories": lambda random, shape: levels(random, *shape).to_numpy(),
    "correlated normal": lambda random, shape: (
        random.normal(size=shape) + random.normal(size=(shape[0], 1))
    ),
}


def labels(table: pd.DataFrame, stream: bool = False) -> Any:
    return PatternClustering(stream=stream).fit(table).labels_


def k_means(table: pd.DataFrame) -> Any:
    cells = np.nan_to_num(scale(pd.get_dummies(table).to_numpy(float)))
    fits = [KMeans(count, n_init=1, random_state=0).fit_predict(cells) for count in range(2, 13)]
    return max(fits, key=lambda fit: silhouette_score(cells, fit, sample_size=500, random_state=0))


def scores(tables: list[Labelled]) -> list[float]:
    methods = [labels, lambda table: labels(table, stream=True), k_means]
    return [
        float(np.mean([adjusted_rand_score(kinds, method(table)) for table, kinds in tables]))
        for method in methods
    ]


def agreement() -> Iterator[list[object]]:
    first = {name: scores([table]) for name, table in six().items()}
    random = np.random.default_rng(0)
    rows = first | {"Mean of those six": np.mean(list(first.values()), axis=0).tolist()}
    rows |= {name: scores([table]) for name, table in others().items()}
    for draw in [blobs, slanted, among_noise, categories, moons]:
        rows[f"{draw.__name__}, {DRAWS} draws"] = scores([draw(random) for _ in range(DRAWS)])
    return ([name, *(f"{score:.2f}" for score in own)] for name, own in rows.items())


def noise() -> Iterator[list[object]]:
    random = np.random.default_rng(1)
    shapes = [(rows, columns) for rows in [30, 100, 500, 3000] for columns in [1, 2, 5, 20, 400]]
    for name, draw in NOISE.items():
        alone = [not labels(frame(draw(random, shape))).any() for shape in shapes]
        yield [name, f"{sum(alone)} of {len(alone)}"]


def accuracy() -> Iterator[list[object]]:
    for name in [name for name in NAMES if name != "diabetes"]:
        fits = [PatternClassifier(stream=on).fit(*read(TABLES[name])) for on in (False, True)]
        scored = [fit.result_["performance"]["score"]["score"] for fit in fits]
        yield [name, *scored, *(len(fit.patterns_) for fit in fits)]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header = ["Table", "thumbrule", "Streamed", "k-means by silhouette"]
    print_table("Adjusted Rand index", header, agreement())
    print_table("Tables of noise with one pattern", ["Cells", "Tables"], noise())
    header = ["Table", "Accuracy", "Streamed", "Patterns", "Streamed"]
    print_table("With a target", header, accuracy())
