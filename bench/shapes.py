"""Every command and estimator on generated tables of many shapes, beside a peer or a floor."""

import warnings
from collections.abc import Iterator
from functools import partial

import generated
import numpy as np
from common import COMMAND, WORK, print_table, run, seconds
from sklearn.cluster import Birch
from sklearn.feature_selection import f_classif
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import minmax_scale
from sklearn.tree import DecisionTreeClassifier

import thumbrule

TINY, USUAL = (100, 8), (5000, 24)
TABLES = [
    ("numeric", *TINY),
    ("numeric", *USUAL),
    ("numeric", 50_000, 24),
    ("numeric", 5000, 240),
    ("numeric", 100, 2000),
    ("numeric", 100, 20_000),
    *((shape, *USUAL) for shape in generated.SHAPES[1:]),
]
COMMANDS = ["inspect", "rules", "score", "patterns", "select", "discover", "follow-up"]
COMMANDS += ["predict", "evaluate", "export"]


def commands() -> Iterator[list[object]]:
    model = WORK / "model.json"
    for shape, rows, columns in TABLES:
        path = generated.table(shape, rows, columns).path
        question, timed = [path, "--target", "y"], WORK / "follow-up.csv"
        months = np.random.default_rng(0).exponential(10, rows)
        generated.frame(shape, rows, columns).with_columns(months=months).write_csv(timed)
        jobs = [
            ["inspect", path],
            ["rules", *question, "--save", model],
            *([job, *question] for job in ("score", "patterns", "select", "discover")),
            ["rules", timed, "--target", "y", "--follow-up", "months", "--horizon", "10"],
            ["predict", model, path],
            ["evaluate", *question, "--model", model],
            ["export", model, "--to", "sql"],
        ]
        yield [f"{shape}, {rows:,} x {columns:,}", *(run(COMMAND, *job).seconds for job in jobs)]


def estimators() -> Iterator[list[object]]:
    for shape, rows, columns in TABLES:
        frame = generated.frame(shape, rows, columns)
        table, y = frame.drop("y"), frame["y"].to_numpy()
        coded = table.to_dummies() if shape == "categorical" else table.fill_null(0)
        x = minmax_scale(coded.to_numpy())
        tree = DecisionTreeClassifier(max_leaf_nodes=5)
        # A radius that gives a few dozen clusters; the default gives one a row on wide tables.
        birch = Birch(threshold=0.9 * np.sqrt(x.var(axis=0).sum()), n_clusters=None)
        jobs = [
            partial(thumbrule.RuleClassifier().fit, table, y),
            partial(thumbrule.ScoreClassifier().fit, table, y),
            lambda tree=tree, x=x, y=y: (cross_val_score(tree, x, y), tree.fit(x, y)),
            partial(thumbrule.PatternClassifier().fit, table, y),
            partial(thumbrule.PatternClustering().fit, table),
            partial(birch.fit, x),
            partial(thumbrule.PatternSelector().fit, table, y),
            partial(f_classif, x, y),
        ]
        yield [f"{shape}, {rows:,} x {columns:,}", *map(seconds, jobs)]


if __name__ == "__main__":
    warnings.simplefilter("ignore", thumbrule.ThumbruleWarning)
    print_table(
        "Commands with default options, in seconds; inspect only reads, so it is the floor",
        ["Table", *COMMANDS],
        commands(),
    )
    print_table(
        "Estimators' fit beside scikit-learn's nearest tool, in seconds",
        [
            "Table",
            *("RuleClassifier", "ScoreClassifier", "Greedy tree, 5 folds"),
            *("PatternClassifier", "PatternClustering", "Birch"),
            *("PatternSelector", "ANOVA"),
        ],
        estimators(),
    )
