"""The experiments of Human Knowledge Models, and its Figs 3, 4 and 6."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import hkm_figures
import numpy as np
import pandas as pd
import peers
from catboost import CatBoostClassifier
from common import TABLES, print_table
from imodels import RuleFitClassifier, SkopeRulesClassifier
from peers import Matrices, Scores, tuned_in_folds, tuned_in_place
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve
from sklearn.model_selection import GroupShuffleSplit, StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from splits import EVENT, Split, build, evaluate, find_rules, kept, mean, read

TOP = 200
# Each set, with its number of splits.
SETS = {
    "water": 20,
    "covid by row": 20,
    "covid by patient": 20,
    "bankruptcy": 10,
    "with product": 10,
    "NIM": 20,
}
PROVEN = ["water", "NIM"]

Peer = Callable[[Matrices], Scores]
Results = dict[str, dict[str, list[Scores]]]


def nim() -> pd.DataFrame:
    """2,000 positions of ten heaps of 1 to 10. The first player wins half of them."""
    heaps = np.random.default_rng(0).integers(1, 11, size=(40_000, 10))
    frame = pd.DataFrame(heaps).add_prefix("heap")
    frame[EVENT] = (np.bitwise_xor.reduce(heaps, axis=1) != 0).astype(int)
    return frame.groupby(EVENT).head(1000)


def table_of(name: str) -> pd.DataFrame:
    if name == "NIM":
        return nim()
    if name == "with product":
        return read(TABLES["bankruptcy"]).eval("product = Attr32 * Attr33")
    return read(TABLES["covid_icu" if name.startswith("covid") else name])


def splits_of(name: str) -> Iterator[tuple[str, Split]]:
    frame, groups, kind = table_of(name), None, StratifiedShuffleSplit
    if name == "covid by patient":
        covid = TABLES["covid_icu"]
        groups, kind = pd.read_csv(covid.path)[covid.drop[0]].to_numpy(), GroupShuffleSplit
    for seed in range(SETS[name]):
        rows = kind(1, test_size=0.2, random_state=seed).split(frame, frame[EVENT], groups)
        yield f"hkm/{name}/{seed}", Split(frame, *next(rows), groups)


def on_four_columns(peer: Peer, data: Matrices) -> Scores:
    """The four with the most gain in a short boosting run."""
    ranker = peers.xgboost(
        n_estimators=10, max_depth=3, learning_rate=0.4, importance_type="total_gain"
    )
    best = np.argsort(-ranker.fit(data.train, data.events).feature_importances_)[:4]
    return peer(data.changed(lambda cells: cells[:, best]))


def tree(data: Matrices) -> Scores:
    trees = (DecisionTreeClassifier(min_samples_leaf=leaf, random_state=0) for leaf in (10, 40))
    return tuned_in_folds(data, *trees)


def skope(data: Matrices) -> Scores:
    """It keeps any rule that is more precise than chance."""
    model = SkopeRulesClassifier(precision_min=data.events.mean(), n_estimators=5, random_state=0)
    return tuned_in_place(data.filled(), model)


def rulefit(data: Matrices) -> Scores:
    return tuned_in_place(
        data.filled(), RuleFitClassifier(n_estimators=30, alpha=3, max_rules=None, random_state=0)
    )


def logistic(data: Matrices) -> Scores:
    """On ranks, since a few extreme ratios would otherwise decide the fit."""
    steps = (
        QuantileTransformer(n_quantiles=50, random_state=0),
        StandardScaler(),
        LogisticRegression(C=0.1),
    )
    return tuned_in_place(data.filled(), make_pipeline(*steps))


def forest(**settings: Any) -> RandomForestClassifier:
    return RandomForestClassifier(random_state=0, **settings)


def catboost(**settings: Any) -> CatBoostClassifier:
    return CatBoostClassifier(
        border_count=32, thread_count=1, verbose=False, allow_writing_files=False, **settings
    )


STUMPS = {"n_estimators": 4, "max_depth": 1}
PEERS: dict[str, Peer] = {
    "Always yes": peers.always_yes,
    "Decision tree, 4 columns": partial(on_four_columns, tree),
    "Skope-Rules, 4 columns": partial(on_four_columns, skope),
    "RuleFit, 4 columns": partial(on_four_columns, rulefit),
    "Logistic regression, 4 columns": partial(on_four_columns, logistic),
    "Random forest, 4 stumps": partial(
        on_four_columns, lambda data: tuned_in_place(data, forest(**STUMPS))
    ),
    "XGBoost, 4 stumps": lambda data: tuned_in_place(
        data, peers.xgboost(**STUMPS, learning_rate=0.8)
    ),
    "CatBoost, 4 stumps": lambda data: tuned_in_place(data, catboost(**STUMPS, learning_rate=0.8)),
    "Decision tree": tree,
    "Skope-Rules": skope,
    "RuleFit": rulefit,
    "Logistic regression": logistic,
    "Random forest": lambda data: tuned_in_folds(
        data, forest(n_estimators=50, max_samples=0.5, min_samples_leaf=2)
    ),
    "XGBoost": lambda data: tuned_in_folds(data, peers.xgboost()),
    "CatBoost": lambda data: tuned_in_folds(
        data, catboost(n_estimators=100, max_depth=5, learning_rate=0.15)
    ),
}


def ours(split: Split, search: str) -> Scores:
    """The best rule in training of up to four conditions, as in the paper."""
    with split.files() as (train, test):
        outcome = find_rules(train, "--test", test, "--folds", "0", "--search", search, "--plain")
    return {"train": outcome["recommended"]["score"], "test": outcome["held_out"]["score"]}


def experiment(name: str) -> dict[str, list[Scores]]:
    results: dict[str, list[Scores]] = {method: [] for method in ["thumbrule", *PEERS]}
    search = "exact" if name in PROVEN else "quick"
    for key, split in splits_of(name):
        results["thumbrule"].append(kept(f"{key}/{build()}", ours, split, search))
        data = Matrices.of(split)
        for peer, fit in PEERS.items():
            results[peer].append(kept(f"{key}/{peer}", fit, data))
    return results


def landscape(split: Split) -> dict[str, list[list[float]]]:
    """Held-out recall and precision of the best rules of each size, and XGBoost's curve."""
    points = {}
    with split.files() as (train, test):
        options = ["--folds", "0", "--search", "quick", "--top", str(TOP), "--plain"]
        for size in find_rules(train, *options)["sizes"]:
            counts = pd.DataFrame(evaluate(rule, test) for rule in size["rules"])
            shares = [counts.tp / (counts.tp + counts[wrong]) for wrong in ("fn", "fp")]
            points[str(size["size"])] = [share.tolist() for share in shares]
    data = Matrices.of(split)
    risks = peers.xgboost().fit(data.train, data.events).predict_proba(data.test)[:, 1]
    precision, recall, _ = precision_recall_curve(data.test_events, risks)
    return points | {"XGBoost": [recall.tolist(), precision.tolist()]}


def summary(
    results: Results, figure: Callable[[Scores], float], methods: list[str]
) -> Iterator[list[object]]:
    for method in methods:
        yield [method, *(mean(list(map(figure, results[name][method]))) for name in SETS)]


def main() -> None:
    results = {name: experiment(name) for name in SETS}
    header, methods = ["Method", *SETS], ["thumbrule", *PEERS]
    print_table(
        "Held-out F1, mean of the 80/20 splits",
        header,
        summary(results, lambda split: split["test"], methods),
    )
    untuned = summary(results, lambda split: split["untuned"], ["Decision tree", "XGBoost"])
    print_table("The same at a threshold of 0.5", header, untuned)
    print_table(
        "Stability: the gap from training F1, as a share of it",
        header,
        summary(results, hkm_figures.gap, methods),
    )
    hkm_figures.distributions(results)
    hkm_figures.stability(results)
    firsts = {name: next(splits_of(name)) for name in SETS if name.startswith("covid")}
    hkm_figures.landscapes(
        {
            name: kept(f"{key}/top-{build()}", landscape, split)
            for name, (key, split) in firsts.items()
        }
    )


if __name__ == "__main__":
    main()
