"""Rules and scores for an event by five years, beside a Cox model on the same rows."""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter, KaplanMeierFitter
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from thumbrule import RuleClassifier, ScoreClassifier

HORIZON = 1826
REPEATS = 3
FOLDER = Path(sys.argv[1]) / "clinical"


def auc(rows: pd.DataFrame, event: int, risk: np.ndarray) -> float:
    """At the horizon, with inverse-probability-of-censoring weights."""
    kept = KaplanMeierFitter().fit(rows.time, rows.status == 0)
    weights = 1 / kept.predict(np.minimum(rows.time, HORIZON) - 0.5).to_numpy()
    weights[(rows.status == 0) & (rows.time < HORIZON)] = 0
    events = (rows.status == event) & (rows.time <= HORIZON)
    return float(roc_auc_score(events, risk, sample_weight=weights))


def cox(train: pd.DataFrame, test: pd.DataFrame, event: int) -> np.ndarray:
    """Linear in every column, with blanks at the training median."""
    both = pd.get_dummies(pd.concat([train, test]), drop_first=True, dtype=float)
    both = both.fillna(both[: len(train)].median()).assign(status=both.status == event)
    model = CoxPHFitter(penalizer=0.01).fit(both[: len(train)], "time", "status")
    return np.asarray(model.predict_partial_hazard(both[len(train) :]))


def compare(train: pd.DataFrame, test: pd.DataFrame, event: int, **more: int) -> list[float]:
    options = {"follow_up": "time", "horizon": HORIZON, "positive": event, "reference": "none"}
    models = [kind(**options, **more) for kind in (RuleClassifier, ScoreClassifier)]
    risks = []
    for model in models:
        place = list(map(str, model.fit(train, "status").classes_)).index(str(event))
        risks.append(model.predict_proba(test)[:, place])
    return [auc(test, event, risk) for risk in [*risks, cox(train, test, event)]]


def breast() -> list[float]:
    """Recurrence or death, as gbsg records it. Size takes rotterdam's three classes."""
    train, test = pd.read_csv(FOLDER / "rotterdam.csv"), pd.read_csv(FOLDER / "gbsg.csv")
    train["status"] = train.recur | train.death
    train["time"] = train.rtime.where(train.recur == 1, train.dtime)
    train["size"] = train["size"].map({"<=20": 1, "20-50": 2, ">50": 3})
    test = test.assign(time=test.rfstime, size=np.digitize(test["size"], [20, 50], right=True) + 1)
    columns = ["age", "meno", "size", "grade", "nodes", "pgr", "er", "hormon", "time", "status"]
    return compare(train[columns], test[columns], 1)


def liver() -> list[float]:
    """Death with transplant competing: the mean over repeated folds."""
    table = pd.read_csv(FOLDER / "pbc.csv").drop(columns="id")
    splitters = [StratifiedKFold(5, shuffle=True, random_state=seed) for seed in range(REPEATS)]
    splits = [split for splitter in splitters for split in splitter.split(table, table.status)]
    scores = [
        compare(table.iloc[train], table.iloc[test], 2, competing=1) for train, test in splits
    ]
    return list(np.mean(scores, axis=0))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| AUC at five years | Rule | Score | Cox |\n| --- | --- | --- | --- |")
    for name, figures in (("rotterdam, tested on gbsg", breast()), ("pbc", liver())):
        print(f"| {name} |", " | ".join(f"{figure:.3f}" for figure in figures), "|")
