"""Ten-gene panels into logistic regression: thumbrule, ANOVA and mRMR on the same folds.

Usage: python bench/panel.py TABLES [THUMBRULE] [--repeats N] [--seed N]
Prints the mean held-out balanced accuracy of each method on each table.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from common import COMMAND, GENES, TABLES, Table, print_table, run
from numpy.typing import NDArray
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

TARGET = "class"
SIZE = 10

Floats = NDArray[np.float64]


def mrmr(genes: Floats, relevance: Floats) -> list[int]:
    """The FCQ form: ANOVA's F over the mean absolute correlation with the genes chosen so far."""
    standard = StandardScaler().fit_transform(genes)
    chosen = [int(relevance.argmax())]
    redundancy = np.zeros(len(relevance))
    while len(chosen) < SIZE:
        redundancy += np.abs(standard.T @ standard[:, chosen[-1]] / len(genes)).clip(min=0.001)
        quotient = relevance / (redundancy / len(chosen))
        quotient[chosen] = -np.inf
        chosen.append(int(quotient.argmax()))
    return chosen


def thumbrule_panel(command: Path, lines: list[str]) -> list[str]:
    """The names that `thumbrule select --size` keeps from these lines of CSV."""
    with tempfile.TemporaryDirectory() as folder:
        training = Path(folder, "training.csv")
        training.write_text("\n".join(lines))
        options = f"--target {TARGET} --size {SIZE} --folds 0 --resamples 0 --json".split()
        output = run(command.resolve(), "select", training, *options).output
    return [feature["name"] for feature in json.loads(output)["features"]]


def compare(source: Table, command: Path, splits: RepeatedStratifiedKFold) -> dict[str, float]:
    """Each method chooses its genes from the training rows of each fold."""
    table = pd.read_csv(source.path).drop(columns=list(source.drop))
    header, *lines = table.to_csv(index=False).splitlines()
    labels = table.pop(TARGET).to_numpy()
    genes = table.to_numpy(np.float64)
    scores = defaultdict(list)
    for train, test in splits.split(genes, labels):
        relevance = np.nan_to_num(f_classif(genes[train], labels[train])[0])
        names = thumbrule_panel(command, [header, *(lines[row] for row in train)])
        panels = {
            "thumbrule": [table.columns.get_loc(name) for name in names],
            "ANOVA": np.argsort(-relevance)[:SIZE].tolist(),
            "mRMR": mrmr(genes[train], relevance),
        }
        for method, panel in panels.items():
            model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
            model.fit(genes[np.ix_(train, panel)], labels[train])
            answers = model.predict(genes[np.ix_(test, panel)])
            scores[method].append(balanced_accuracy_score(labels[test], answers))
    return {method: float(np.mean(folds)) for method, folds in scores.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="the folder of public tables")
    parser.add_argument("command", type=Path, nargs="?", default=COMMAND, help="the executable")
    parser.add_argument("--repeats", type=int, default=6, help="rounds of five folds")
    parser.add_argument("--seed", type=int, default=2, help="0 and 1 were used to tune the panel")
    options = parser.parse_args()
    splits = RepeatedStratifiedKFold(
        n_splits=5, n_repeats=options.repeats, random_state=options.seed
    )
    scores = pd.DataFrame({name: compare(TABLES[name], options.command, splits) for name in GENES})
    scores["mean"] = scores.mean(axis="columns")
    title = "Ten genes into logistic regression: held-out balanced accuracy"
    print_table(title, ["Table", *scores.index], scores.T.itertuples())


if __name__ == "__main__":
    main()
