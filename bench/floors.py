"""How often a sensitivity floor holds on fresh rows, and how often noise passes for a finding."""

import warnings

import numpy as np

from thumbrule import RuleClassifier

STUDIES = 60
FLOOR = 0.95
# How far the events lie from the others in six normal columns, in standard deviations.
LEAN = np.array([1.05, 0.9, 0.7, 0.55, 0.4, 0.25])


def draw(seed: int, events: int, others: int) -> tuple[np.ndarray, np.ndarray]:
    y = np.arange(events + others) < events
    return np.random.default_rng(seed).normal(size=(len(y), len(LEAN))) + np.outer(y, LEAN), y


def floors() -> None:
    X, y = draw(STUDIES, 20_000, 10_000)
    for events in (100, 500):
        for name, folds in (("bound in training", 0), ("default", 5)):
            model = RuleClassifier(min_sensitivity=FLOOR, folds=folds, reference="none")
            said = [model.fit(*draw(s, events, 3 * events)).predict(X) for s in range(STUDIES)]
            met = np.mean([answers[y].mean() >= FLOOR for answers in said])
            specificity = np.mean([1 - answers[~y].mean() for answers in said])
            print(f"{events} events, {name}: met in {met:.0%}, specificity {specificity:.2f}")


def noise() -> None:
    for rows, classes, runs in ((12, 2, 1000), (80, 4, 400)):
        y, passed = np.arange(rows) % classes, 0
        for seed in range(runs):
            X = np.random.default_rng(seed).normal(size=(rows, 4))
            found = RuleClassifier(reference="none").fit(X, y).result_
            passed += found["verdict"] in ("holds", "barely_better")
        print(f"noise, {rows} rows of {classes} classes: passes in {passed / runs:.1%}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    floors()
    noise()
