"""The exact search against other exact solvers, on the same cuts, one thread each."""

import multiprocessing
import os
import time
from collections.abc import Callable, Iterator
from statistics import geometric_mean

import numpy as np
import pandas as pd
import pysubgroup
from common import RACE, TABLES, print_table, short, time_search
from conditions import Bits, splits_of
from pycontree import ConTree
from pystreed import STreeDInstanceCostSensitiveClassifier

Solver = Callable[[Bits, Bits, float], object]

# A peer is stopped after this many seconds.
PATIENCE = {
    "STreeD": float(os.environ.get("STREED_SECONDS", "1200")),
    "ConTree": 10,
    "pysubgroup": 10,
}


def streed(splits: Bits, events: Bits, f1: float) -> object:
    """One cost-sensitive solve at the known best F1: its fastest use. F1 itself takes several."""
    solver = STreeDInstanceCostSensitiveClassifier(max_depth=4, max_num_nodes=4, time_limit=10**5)
    return solver.fit(splits, np.c_[(2 - f1) * events, f1 * (1 - events)])


def contree(splits: Bits, events: Bits, _f1: float) -> object:
    """Depth two, so three splits, and accuracy: a smaller problem than ours."""
    return ConTree(max_depth=2).fit(splits.astype(float), events)


def subgroups(splits: Bits, events: Bits, _f1: float) -> object:
    """Four conditions joined by AND alone: one of our sixteen shapes."""
    frame = pd.DataFrame(np.c_[events, splits].astype(bool)).add_prefix("c")
    space = [pysubgroup.EqualitySelector(name, v) for name in frame.columns[1:] for v in (0, 1)]
    target = pysubgroup.BinaryTarget("c0", True)
    task = pysubgroup.SubgroupDiscoveryTask(
        frame, target, space, qf=pysubgroup.WRAccQF(), result_set_size=1, depth=4
    )
    return pysubgroup.DFS(pysubgroup.BitSetRepresentation).execute(task)


def time_peer(solver: Solver, problem: tuple[Bits, Bits, float]) -> float:
    start = time.process_time()
    solver(*problem)
    return time.process_time() - start


def race(streed_ratios: list[float]) -> Iterator[list[object]]:
    solvers: dict[str, Solver] = {"STreeD": streed, "ConTree": contree, "pysubgroup": subgroups}
    for name in RACE:
        ours = time_search(TABLES[name], options={"top": 1}, list_conditions=True, runs=5)
        splits, events = splits_of(TABLES[name], ours["conditions"])
        assert splits.shape[1] == ours["splits"]
        problem = (splits, events, max(filter(None, ours["scores"])))
        row: list[object] = [name, ours["seconds"]]
        for peer, solver in solvers.items():
            limit = PATIENCE[peer]
            with multiprocessing.get_context("fork").Pool(1) as pool:
                try:
                    seconds, mark = pool.apply_async(time_peer, (solver, problem)).get(limit), ""
                except multiprocessing.TimeoutError:
                    seconds, mark = limit, "+"
            row.append(short(seconds) + mark)
            if peer == "STreeD":
                streed_ratios.append(seconds / ours["seconds"])
                row.append(short(streed_ratios[-1]) + mark)
        yield row


if __name__ == "__main__":
    ratios: list[float] = []
    print_table(
        "Seconds to a proof; + means stopped without one",
        ["Table", "thumbrule", "STreeD", "Ratio", "ConTree", "pysubgroup"],
        race(ratios),
    )
    print(f"\nGeometric mean of the ratios to STreeD: at least {geometric_mean(ratios):.0f}.")
