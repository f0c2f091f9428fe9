import multiprocessing
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from thumbrule import (
    PatternClassifier,
    PatternClustering,
    PatternSelector,
    RuleClassifier,
    ScoreClassifier,
)

ESTIMATORS = [
    RuleClassifier(
        max_conditions=2, folds=2, reference="none"
    ),  # smaller than the defaults only to be quick
    ScoreClassifier(items=3, folds=2, reference="none"),
    PatternClassifier(),
    PatternClustering(),
    PatternSelector(size=1),
]


def name(estimator):
    return type(estimator).__name__


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [*ESTIMATORS[:4], PatternSelector()], ids=name)
def test_scikit_learn_accepts_the_estimator(estimator):
    checks = check_estimator(estimator, on_fail=None)
    failed = {c["check_name"]: c["exception"] for c in checks if c["status"] == "failed"}
    if isinstance(estimator, RuleClassifier):
        # Random folds make weights differ from repeated rows.
        failed.pop("check_sample_weight_equivalence_on_dense_data", None)
    assert len(checks) > 40
    assert failed == {}


def test_a_rule_may_say_yes_at_a_rate_under_a_half():
    x = np.repeat([0.0, 1.0], 100)[:, None]
    y = np.r_[np.zeros(100), np.arange(100) < 30].astype(int)
    model = RuleClassifier().fit(x, y)
    assert model.predict([[1.0]]) == [1]
    assert model.predict_proba([[1.0]])[0, 1] == pytest.approx(0.3, abs=0.01)


def test_a_pipeline_keeps_the_names_of_columns(genes):
    X, y = genes
    pipeline = make_pipeline(PatternSelector(size=3), RuleClassifier()).fit(X, y)
    assert set(pipeline[-1].rule_.columns) <= {"g0", "g1", "g2", "g3", "g4"}
    assert pipeline.score(X[X.columns[::-1]], y) > 0.95
    linear = make_pipeline(PatternSelector(size=3), LogisticRegression())
    assert cross_val_score(linear, X.to_numpy(), y, cv=3).mean() > 0.9


def test_a_grid_search_runs_in_other_processes(clinic):
    search = GridSearchCV(RuleClassifier(folds=0), {"max_conditions": [1, 2]}, n_jobs=2, cv=3)
    search.fit(*clinic)
    assert search.best_params_ == {"max_conditions": 2}
    assert search.best_score_ == 1


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=name)
def test_a_pickle_keeps_the_model_and_its_result(estimator, clinic):
    X, y = clinic
    model = clone(estimator).fit(X, y)
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(model))))
    method = "transform" if hasattr(model, "transform") else "predict"
    assert np.array_equal(getattr(copy, method)(X), getattr(model, method)(X))
    assert repr(copy.result_) == repr(model.result_)
    assert copy.result_.to_dict() == model.result_.to_dict()


def fit_all(X, y):
    fitted = [clone(estimator).fit(X, y) for estimator in ESTIMATORS]
    return [repr(model.result_) for model in fitted], list(fitted[0].predict(X))


def test_fits_work_after_a_fork(clinic):
    before = fit_all(*clinic)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fit_all, clinic).get(timeout=120) == before
