"""Held-out F1 of the paper's conditions against other models of four conditions."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import peers
from common import RACE, ROOT, TABLES, WORK, print_table, run
from imodels import FastRiskScoreClassifier, FIGSClassifier
from peers import Matrices, Scores
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.tree import DecisionTreeClassifier
from splits import EVENT, Floats, Split, build, evaluate, find_rules, kept, lead, mean, read

FOLDS = 5
REPEATS = 2
CUTS = 9
FASTER_RISK = ["FasterRisk", "FasterRisk, best F1 of its pool"]
OURS = ["thumbrule --plain, recommended", "thumbrule --plain, always four"]


def cuts_of(column: Floats, weights: Floats) -> Floats:
    """Much like thumbrule's: weighted quantiles in which no value fills more than one bin."""
    known = ~np.isnan(column)
    values, places = np.unique(column[known], return_inverse=True)
    if len(values) <= CUTS + 1:
        return values[:-1]
    mass = np.bincount(places, weights[known])
    for _ in range(CUTS):
        mass = mass.clip(max=mass.sum() / (CUTS + 1))
    shares = np.arange(1, CUTS + 1) / (CUTS + 1)
    return np.unique(np.quantile(values, shares, weights=mass, method="inverted_cdf"))


def conditions(data: Matrices) -> Matrices:
    """0/1 columns for the risk scores: above each cut and, with blanks, at most it and blank."""
    weights = 1 / np.bincount(data.events)[data.events]
    cuts = [cuts_of(column, weights) for column in data.train.T]
    has_blanks = np.isnan(data.train).any(axis=0)

    def answers(cells: Floats) -> Floats:
        met = []
        for column, own, blanks in zip(cells.T[:, :, None], cuts, has_blanks, strict=True):
            met += [column > own, column <= own, np.isnan(column)] if blanks else [column > own]
        return np.hstack(met).astype(float)

    every = data.changed(answers).distinct()
    return every.changed(lambda cells: cells[:, every.train.std(axis=0) > 0])


def best_weighted(data: Matrices, model: Any) -> Scores:
    """Trees do not aim at F1, so they get three weights for the events and keep the best."""
    odds = 1 / data.events.mean() - 1
    weights = (np.where(data.events, odds**power, 1.0) for power in (0, 0.5, 1))
    tried = (peers.tuned_in_place(data, model, sample_weight=weight) for weight in weights)
    return max(tried, key=lambda scores: scores["train"])


def cart(data: Matrices) -> Scores:
    return best_weighted(data, DecisionTreeClassifier(max_leaf_nodes=5, random_state=0))


def figs(data: Matrices) -> Scores:
    """It takes no blanks, so each column comes with them lowest and with them highest."""
    sides = data.changed(
        lambda cells: np.hstack([np.nan_to_num(cells, nan=end) for end in (-1e9, 1e9)])
    )
    return best_weighted(sides.distinct(), FIGSClassifier(max_rules=4, random_state=0))


def fast_risk_score(data: Matrices, items: int = 4) -> Scores:
    model = FastRiskScoreClassifier(k=items, max_points=5, binarize=False)
    return peers.tuned_in_place(conditions(data), model)


def faster_risk_python() -> Path:
    """FasterRisk pins old releases of NumPy, pandas and scikit-learn."""
    home = WORK / "fasterrisk"
    python = home / "bin" / "python"
    if not any(home.glob("lib/*/site-packages/fasterrisk")):
        run(sys.executable, "-m", "venv", home)
        run(python, "-m", "pip", "install", "fasterrisk==0.1.10")
    return python


def faster_risk(data: Matrices) -> dict[str, float]:
    """It returns a pool of models in order of log loss. The first is its own choice."""
    data = conditions(data)
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        problem, answer = Path(folder, "problem.npz"), Path(folder, "points.npy")
        np.savez(problem, conditions=data.train, events=data.events)
        run(faster_risk_python(), ROOT / "bench" / "fasterrisk_fit.py", problem, answer)
        pool = np.load(answer)

    def scores(points: Floats) -> Scores:
        train, test = data.train @ points, data.test @ points
        return peers.scores(data, train, test, peers.best_threshold(data.events, train)[1])

    best = max(map(scores, pool), key=lambda scored: scored["train"])
    return dict(zip(FASTER_RISK, [scores(pool[0])["test"], best["test"]], strict=True))


PEERS: dict[str, Callable[[Matrices], Scores]] = {
    "CART": cart,
    "FIGS": figs,
    "FastRiskScore": fast_risk_score,
    "XGBoost, unlimited": lambda data: peers.tuned_in_folds(data, peers.xgboost()),
    "Always yes": peers.always_yes,
}


def ours(split: Split) -> dict[str, Any]:
    with split.files() as (train, test):
        outcome = find_rules(train, "--test", test, "--plain")
        largest = [size["rules"][0] for size in outcome["sizes"] if size["rules"]][-1]
        scores = [outcome["held_out"]["score"], evaluate(largest, test)["score"]]
    return dict(zip(OURS, scores, strict=True)) | {"size": outcome["recommended"]["size"]}


def folds_of(name: str) -> Iterator[tuple[str, Split]]:
    frame = read(TABLES[name])
    folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=REPEATS, random_state=0)
    for fold, (train, test) in enumerate(folds.split(frame, frame[EVENT])):
        yield f"quality/{name}/{fold}", Split(frame, train, test)


def peer_scores(key: str, split: Split) -> dict[str, float]:
    data = Matrices.of(split)
    scores = {peer: kept(f"{key}/{peer}", fit, data)["test"] for peer, fit in PEERS.items()}
    return scores | kept(f"{key}/FasterRisk", faster_risk, data)


def race() -> Iterator[list[object]]:
    tables = [
        [
            peer_scores(key, split) | kept(f"{key}/{build()}", ours, split)
            for key, split in folds_of(name)
        ]
        for name in RACE
    ]

    def of(method: str) -> list[list[float]]:
        return [[fold[method] for fold in folds] for folds in tables]

    for method in [*OURS, *FASTER_RISK, *PEERS]:
        leads = ["" if method == own else lead(of(own), of(method)) for own in OURS]
        yield [method, *map(mean, of(method)), mean(of(method)), *leads]
    sizes = [*of("size"), of("size")]
    yield ["Conditions recommended", *(f"{np.mean(size):.1f}" for size in sizes), "", ""]


if __name__ == "__main__":
    print_table(
        f"Held-out F1, {REPEATS} rounds of {FOLDS} folds",
        ["Method", *RACE, "Mean", "Lead of recommended", "Lead of four"],
        race(),
    )
