"""Point scores: held-out quality, the race with FastRiskScore, floors, noise and scale."""

import resource
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from common import COMMAND, Table, print_table, run, thumbrule, time_search
from conditions import cells_of, meets, splits_of
from imodels import FastRiskScoreClassifier
from imodels.algebraic.risk_score.fast_risk_score import calibrate
from splits import EVENT, Split, build, kept, mean, scratch_files, suite_splits

TABLES = Path(sys.argv[1]).resolve()
SUITE = {
    path.name.split(".")[0]: Table(str(path), "y", "1") for path in sorted(TABLES.glob("suite/*"))
}
INJURIES = {
    "abdominal_injury": Table("clinical/abdominal_injury.csv.gz", "outcome", "1"),
    "neck_injury": SUITE["neck_injury"],
    "head_injury": SUITE["head_injury"],
}


def score(path: Path, *options: str | Path, target: str = EVENT) -> Any:
    question = ["--target", target, "--positive", "1", "--threads", "1"]
    return thumbrule("score", path, *question, *options)["outcomes"][0]


def held_out(table: Table) -> list[float]:
    def tested(split: Split) -> list[float]:
        with split.files() as (train, test):
            found = score(train, "--test", test, "--group", "none")
        other = found["reference"]
        figures = [found["held_out"], found["auc"], other["black_box"], other["black_box_auc"]]
        return [*(figure["score"] for figure in figures), len(found["items"])]

    return list(np.mean([tested(split) for split in suite_splits(table.path)], axis=0))


def quality() -> None:
    def rows() -> Iterator[list[str]]:
        every = []
        for name, table in SUITE.items():
            every.append(kept(f"score/{name}-{build()}", held_out, table))
            yield [name, *map(mean, every[-1][:4]), f"{every[-1][4]:.1f}"]
        means = np.mean(every, axis=0)
        yield ["Mean", *(f"{figure:.4f}" for figure in means[:4]), f"{means[4]:.1f}"]

    header = ["Table", "F1", "AUC", "Black box F1", "Black box AUC", "Items"]
    print_table("Held-out quality of the default score", header, rows())


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def race() -> None:
    """The peer is handed our conditions as a matrix; our time includes learning them."""

    def lap(table: Table) -> list[float]:
        job = {"score": {"max_points": 5, "pairs": False, "penalty": 0}, "list_conditions": True}
        # The CPU time of 20 more fits, so that both sides are timed alike on a busy machine.
        spent = [children_seconds()]
        for runs in (1, 21):
            ours = time_search(table, runs=runs, **job)
            spent.append(children_seconds())
        seconds = np.diff(spent, 2)[0] / 20
        matrix, events = splits_of(table, ours["conditions"])
        peer, cells = (
            FastRiskScoreClassifier(k=8, max_points=5, binarize=False),
            matrix.astype(float),
        )
        times = []
        for _ in range(4):
            start = time.process_time()
            peer.fit(cells, events)
            times.append(time.process_time() - start)
        frame = cells_of(table)
        totals = sum(points * meets(frame, rule["condition"]) for points, rule in ours["items"])
        return [
            1e3 * seconds,
            1e3 * min(times),
            calibrate(totals, events)[2],
            peer.train_loss_,
        ]

    laps = {name: lap(table) for name, table in SUITE.items()}
    rows = [[name, a, b, b / a, f"{c:.4f}", f"{d:.4f}"] for name, (a, b, c, d) in laps.items()]
    losses = [f"{loss:.4f}" for loss in np.mean(list(laps.values()), axis=0)[2:]]
    rows.append(["Mean", "", "", geometric_mean(b / a for a, b, *_ in laps.values()), *losses])
    header = ["Table", "Our ms", "FastRiskScore ms", "Times faster", "Our loss", "Its loss"]
    print_table("One fit of 8 single conditions with up to 5 points", header, rows)


def floors() -> None:
    def row(name: str, form: str) -> list[str]:
        table, options = INJURIES[name], ["--min-sensitivity", "0.95", "--reference", "none"]
        runs = [
            score(table.path, *options, "--form", form, "--seed", str(seed), target=table.target)
            for seed in range(5)
        ]
        shares = ("sensitivity", "specificity")
        figures = [[run["performance"][share]["score"] for run in runs] for share in shares]
        return [name, form, *map(mean, figures), f"{sum(of >= 0.95 for of in figures[0])} of 5"]

    rows = (row(name, form) for name in INJURIES for form in ("points", "any"))
    header = ["Table", "Form", "Sensitivity", "Specificity", "Seeds that keep the floor"]
    print_table("A sensitivity floor of 0.95, on unseen rows", header, rows)


def generated(rows: int, strength: float, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    cells = random.normal(size=(rows, 20)).round(3)
    events = cells[:, :6].sum(axis=1) * strength + random.logistic(size=rows) > 1
    return pd.DataFrame(cells).add_prefix("x").assign(**{EVENT: events.astype(int)})


def noise() -> None:
    def row(rows: int) -> list[object]:
        found = []
        for seed in range(40):
            with scratch_files() as (path, _):
                generated(rows, 0, seed).to_csv(path, index=False)
                found.append(score(path, "--reference", "none"))
        aucs = [of["auc"]["score"] for of in found if "auc" in of]
        return [rows, mean(aucs), sum(of["verdict"] in ("holds", "barely_better") for of in found)]

    print_table("40 tables of noise", ["Rows", "Mean AUC", "Called better"], map(row, [100, 1000]))


def scale() -> None:
    def row(rows: int) -> list[object]:
        with scratch_files() as (path, _):
            generated(rows, 0.7, 0).to_csv(path, index=False)
            command = [COMMAND, "score", path, "--target", EVENT, "--threads", "1", "--reference"]
            alone, whole = (run(*command, reference) for reference in ("none", "auto"))
        return [rows, alone.cpu_seconds, whole.cpu_seconds, whole.peak_bytes / 1e6]

    header = ["Rows", "CPU seconds", "With the black box", "Peak MB"]
    print_table("20 columns, with validation", header, map(row, [2000, 20_000, 200_000]))


if __name__ == "__main__":
    for part in (quality, race, floors, noise, scale):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part()
