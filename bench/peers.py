"""Other classifiers, each with the threshold that is best for F1 on the training rows."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.metrics import f1_score, precision_recall_curve
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, cross_val_predict
from splits import EVENT, Floats, Rows, Split
from xgboost import XGBClassifier

INNER_FOLDS = 3

Scores = dict[str, float]

warnings.filterwarnings("ignore", module="sklearn|imodels")


@dataclass(frozen=True)
class Matrices:
    """A split as numbers. `groups` are those of the training rows."""

    train: Floats
    test: Floats
    events: Rows
    test_events: Rows
    groups: Rows | None

    @classmethod
    def of(cls, split: Split) -> "Matrices":
        """Categories are one-hot, and blanks stay."""
        cells = pd.get_dummies(split.frame.drop(columns=EVENT)).to_numpy(np.float64)
        events = split.frame[EVENT].to_numpy()
        train, test = split.train, split.test
        groups = None if split.groups is None else split.groups[train]
        return cls(cells[train], cells[test], events[train], events[test], groups)

    def changed(self, change: Callable[[Floats], Floats]) -> "Matrices":
        return replace(self, train=change(self.train), test=change(self.test))

    def distinct(self) -> "Matrices":
        """Without columns that repeat another on the training rows."""
        first = {column.tobytes(): at for at, column in enumerate(self.train.T)}
        return self.changed(lambda cells: cells[:, sorted(first.values())])

    def filled(self) -> "Matrices":
        """Medians for blanks, and columns that say where the blanks were."""
        return self.changed(
            SimpleImputer(strategy="median", add_indicator=True).fit(self.train).transform
        ).distinct()


def best_threshold(events: Rows, risks: Floats) -> tuple[float, float]:
    """The best F1, and a threshold for `>` that gives it. It may say yes to every row."""
    precision, recall, cuts = precision_recall_curve(events, risks)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
    best = int(f1[:-1].argmax())
    return float(f1[best]), (float(cuts[best - 1]) + float(cuts[best])) / 2 if best else -np.inf


def scores(data: Matrices, train: Floats, test: Floats, threshold: float) -> Scores:
    return {
        "train": float(f1_score(data.events, train > np.float64(threshold))),
        "test": float(f1_score(data.test_events, test > np.float64(threshold))),
    }


def always_yes(data: Matrices) -> Scores:
    return scores(data, np.ones(len(data.events)), np.ones(len(data.test_events)), 0)


def fitted_scores(model: Any, data: Matrices, threshold: float | None = None) -> Scores:
    train, test = (model.predict_proba(cells)[:, 1] for cells in (data.train, data.test))
    if threshold is None:
        threshold = best_threshold(data.events, train)[1]
    untuned = scores(data, train, test, 0.5)["test"]
    return scores(data, train, test, threshold) | {"untuned": untuned}


def tuned_in_place(data: Matrices, model: Any, **fitting: Any) -> Scores:
    """For a model too small to learn its rows by heart: its own risks set the threshold."""
    return fitted_scores(model.fit(data.train, data.events, **fitting), data)


def tuned_in_folds(data: Matrices, *models: Any) -> Scores:
    """Folds within the training rows choose among the models, and set the threshold."""
    kind = StratifiedKFold if data.groups is None else StratifiedGroupKFold
    folds = list(
        kind(INNER_FOLDS, shuffle=True, random_state=0).split(data.train, data.events, data.groups)
    )

    def trial(model: Any) -> tuple[float, float, Any]:
        risks = cross_val_predict(model, data.train, data.events, cv=folds, method="predict_proba")
        return *best_threshold(data.events, risks[:, 1]), model

    _, threshold, model = max(map(trial, models), key=lambda tried: tried[0])
    return fitted_scores(clone(model).fit(data.train, data.events), data, threshold)


def xgboost(**changes: Any) -> XGBClassifier:
    settings = {"n_estimators": 100, "max_depth": 5, "learning_rate": 0.1, "max_bin": 64}
    return XGBClassifier(**settings | {"subsample": 0.8, "n_jobs": 1} | changes)
