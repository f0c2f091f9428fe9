import subprocess
import sys

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def clinic():
    """Ill exactly when old and a smoker, so the right rule is known."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "age": random.choice([40, 50, 60, 70, 80], 400),
            "smoker": random.choice(["yes", "no"], 400),
            "pulse": random.normal(70, 10, 400).round(1),
            "ward": random.choice(["east", "west", "north"], 400),
        }
    )
    ill = (table.age > 60) & (table.smoker == "yes")
    return table, pd.Series(np.where(ill, "ill", "well"), name="outcome")


@pytest.fixture
def genes():
    """Only the first five of 60 columns differ between the classes."""
    random = np.random.default_rng(1)
    y = np.arange(120) % 2
    X = random.normal(size=(120, 60))
    X[:, :5] += 3 * y[:, None]
    return pd.DataFrame(X.round(3), columns=[f"g{i}" for i in range(60)]), pd.Series(y, name="y")


@pytest.fixture
def thumbrule_output(tmp_path):
    """Runs the package's command in a scratch folder."""

    def run(*args):
        line = [sys.executable, "-m", "thumbrule", *map(str, args)]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
