"""Times the Python package, and prints JSON. Run it on a quiet machine with a release build.

    python bench/python_speed.py FOLDER [fit] [predict] [interrupt] [cluster]

FOLDER holds bankruptcy.csv, which only `cluster` needs.
"""

import json
import signal
import statistics
import sys
import threading
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import thumbrule
from thumbrule import PatternClustering, PatternSelector, RuleClassifier, _core
from thumbrule._session import Session

FORMS = {
    "numpy by rows": np.ascontiguousarray,
    "numpy by columns": np.asfortranarray,
    "pandas": lambda X: pd.DataFrame(X, columns=[f"x{i}" for i in range(X.shape[1])]),
    "polars": lambda X: pl.DataFrame(X, [f"x{i}" for i in range(X.shape[1])], orient="row"),
}


def seconds(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def by_hand(a, b, c, d):
    return ((a > 0) & (b <= 0)) | ((c > 0) & (d > 0))


def planted(rows, columns, dtype=np.float64):
    X = np.random.default_rng(0).standard_normal((rows, columns), dtype)
    return X, by_hand(*X[:, :8:2].T).astype(np.int64)


def overhead(model, X, y, runs):
    """`fit` beside the library's own call within it, which starts once it has a table."""
    pairs = [(seconds(lambda: model.fit(X, y)), model.result_._found.seconds) for _ in range(runs)]
    return {
        "fit_seconds": statistics.median(whole for whole, _ in pairs),
        "ratio": statistics.median(whole / rust for whole, rust in pairs),
        "extra_ms": 1000 * statistics.median(whole - rust for whole, rust in pairs),
    }


def fit(_):
    wide = planted(897, 58_056, np.float32)
    cases = {
        "rules, 100 x 8": (RuleClassifier(reference="none"), planted(100, 8), 50),
        "rules, 200,000 x 20": (RuleClassifier(reference="none"), planted(200_000, 20), 1),
        "clustering, 200,000 x 20": (PatternClustering(), planted(200_000, 20), 3),
        "selection, 897 x 58,056": (PatternSelector(), wide, 1),
    }
    return {
        case: {name: overhead(model, form(X), y, runs) for name, form in FORMS.items()}
        for case, (model, (X, y), runs) in cases.items()
    }


def predict(_):
    """A million rows, against the same rule by hand: its bare mask, and that mask as labels."""
    X, y = planted(1_000_000, 20)
    own_cuts = {f"x{i}": [0] for i in range(20)}
    results = {}
    for name, form in FORMS.items():
        table = form(X)
        model = RuleClassifier(cut=own_cuts, folds=0).fit(form(X[:2000]), y[:2000])
        assert np.array_equal(model.predict(table), y)
        is_array = isinstance(table, np.ndarray)
        columns = [table[:, i] if is_array else table[f"x{i}"].to_numpy() for i in (0, 2, 4, 6)]
        calls = {
            "predict_ms": lambda model=model, table=table: model.predict(table),
            "rule_predict_ms": lambda rule=model.rule_, table=table: rule.predict(table),
            "numpy_labels_ms": lambda columns=columns: by_hand(*columns).astype(np.int64),
            "numpy_mask_ms": lambda columns=columns: by_hand(*columns),
        }
        runs = [{key: seconds(call) for key, call in calls.items()} for _ in range(21)]
        times = {key: 1000 * statistics.median(run[key] for run in runs) for key in calls}
        results[name] = {**times, "ratio": times["predict_ms"] / times["numpy_labels_ms"]}
    return results


def interrupt(_):
    """Seconds from Ctrl-C to the exception."""
    X, y = planted(2000, 400)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(2, signal.raise_signal, [signal.SIGINT]).start()
    started = time.perf_counter()
    try:
        RuleClassifier(search="exact").fit(X, y ^ (X[:, 9] > 0))
    except KeyboardInterrupt:
        return {"seconds": time.perf_counter() - started - 2}
    raise AssertionError("the fit ended before it was interrupted")


def cluster(folder):
    from distributed import Client, LocalCluster

    table = thumbrule.read_table(Path(folder) / "bankruptcy.csv")
    model, times, results = RuleClassifier(search="exact", folds=0, n_jobs=1), {}, []
    for workers in (1, 2):
        shape = {"n_workers": workers, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
        with LocalCluster(host="127.0.0.1", **shape) as local, Client(local) as client:
            model.set_params(executor=client.get_executor())
            times[workers] = seconds(lambda: model.fit(table, "class"))
        results.append(model.result_.to_dict())
    assert results[0] == results[1]
    speed = {"one_worker": times[1], "two_workers": times[2], "speed_up": times[1] / times[2]}
    return {**speed, **balance(model, table)}


def balance(model, table):
    """Times every shard of a split on one thread, as if each had a core of its own."""
    lesson = model._rules_lesson(table, "class", None, None, None)
    job, one = lesson.job(model._rules_options(lesson), model.metric), Session(1)
    started = time.perf_counter()
    warm = _core.warm(job, one)[0]
    figures = {"quick_search": time.perf_counter() - started}
    for cores in (100, 1000):
        parts, times = [], []
        for index in range(cores):
            started = time.perf_counter()
            parts.append(_core.prove(job, one, warm, (index, cores)))
            times.append(time.perf_counter() - started)
        merge = seconds(lambda parts=parts: _core.merge(parts, [], one))
        figures[f"{cores} shards"] = {
            "mean": statistics.mean(times),
            "slowest": max(times),
            "merge": merge,
            "projected_without_network": figures["quick_search"] + max(times) + merge,
        }
    return figures


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    warnings.simplefilter("ignore", thumbrule.ThumbruleWarning)
    parts = {part.__name__: part for part in (fit, predict, interrupt, cluster)}
    print(json.dumps({name: parts[name](sys.argv[1]) for name in sys.argv[2:] or parts}, indent=2))
