import pickle
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from sklearn.base import clone

import thumbrule
from thumbrule import RuleClassifier, ThumbruleError

EXACT = {"search": "exact", "folds": 2, "max_conditions": 3}


@pytest.fixture(scope="module")
def problem():
    random = np.random.default_rng(0)
    # Wide and weak enough that the quick search leaves a proof to share out.
    X = random.normal(size=(200, 190))
    y = X[:, :6].sum(axis=1) + 4 * random.normal(size=200) > 1
    return X, y, RuleClassifier(**EXACT).fit(X, y).result_.to_dict()


@pytest.mark.parametrize("kind", ["threads", "processes"])
def test_any_executor_gives_the_single_run(kind, problem):
    X, y, expected = problem
    spawned = {"mp_context": get_context("spawn")}
    with ThreadPoolExecutor(3) if kind == "threads" else ProcessPoolExecutor(2, **spawned) as pool:
        model = clone(RuleClassifier(**EXACT, executor=pool))
        with mock.patch.object(pool, "submit", wraps=pool.submit) as submit:
            assert model.fit(X, y).result_.to_dict() == expected
        assert submit.call_count == (3 if kind == "threads" else 2)
    assert pickle.loads(pickle.dumps(model)).rule_ == model.rule_


def test_a_cluster_gives_the_single_run_although_a_worker_is_killed(problem, tmp_path):
    X, y, expected = problem
    killed = tmp_path / "killed"

    class DieOnce(WorkerPlugin):
        """Kills the first worker to start a second shard, and lists who receives the table."""

        def setup(self, worker):
            self.name_, self.shards = worker.name, 0

        def transition(self, key, start, finish, **_):
            if key.startswith("thumbrule-table") and finish == "memory":
                with open(tmp_path / "received", "a") as log:
                    print(self.name_, file=log)
            self.shards += key.startswith("_prove") and finish == "executing"
            if self.shards == 2:
                try:
                    killed.touch(exist_ok=False)
                except FileExistsError:
                    return
                signal.raise_signal(signal.SIGKILL)

    shape = {"n_workers": 2, "threads_per_worker": 1, "processes": True}
    cluster = LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", **shape)
    with cluster, Client(cluster) as client:
        client.register_plugin(DieOnce())
        model = RuleClassifier(**EXACT, executor=client.get_executor(), shards=12).fit(X, y)
    assert killed.exists()
    assert model.result_.to_dict() == expected
    # Once for each worker, and for the one that may have replaced the dead.
    assert len((tmp_path / "received").read_text().split()) <= 3


def test_shards_merge_in_python_and_in_the_command(problem, tmp_path, thumbrule_output):
    X, y, expected = problem
    paths = [tmp_path / f"{part}.json" for part in (1, 2, 3)]
    for part, path in enumerate(paths, 1):
        RuleClassifier(**EXACT).save_shard(path, (part, 3), X, y)
    merged = thumbrule.merge(reversed(paths))
    assert merged.result_.to_dict() == expected
    assert merged.score(X, y) > 0.6
    assert repr(merged.result_).startswith(thumbrule_output("merge", *paths).rstrip())
    with pytest.raises(ThumbruleError, match="shard 3/3 is missing"):
        thumbrule.merge(paths[:2])


ENDLESS = """
import signal, threading, time, numpy as np, thumbrule
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).normal(size=(2000, 400))
model = thumbrule.RuleClassifier(search="exact", verbose=True)
ticks = []
threading.Timer(0.5, lambda: ticks.append(time.monotonic())).start()
try:
    model.fit(X, X[:, :50].sum(axis=1) > 0)
except KeyboardInterrupt:
    print("interrupted", len(ticks), hasattr(model, "classes_"))
"""


def test_a_long_fit_shows_progress_and_stops_on_ctrl_c():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ENDLESS], **pipes) as fit:
        try:
            assert b" search [" in fit.stderr.read(20)
            fit.send_signal(signal.SIGINT)
            assert fit.communicate(timeout=60)[0] == b"interrupted 1 False\n"
        finally:
            fit.kill()


def test_the_package_installs_the_command():
    command = Path(sys.executable).with_name("thumbrule")
    printed = subprocess.check_output([command, "--version"], text=True)
    assert printed == f"thumbrule {thumbrule.__version__}\n"
    assert subprocess.run([command, "rules"], capture_output=True).returncode == 2
