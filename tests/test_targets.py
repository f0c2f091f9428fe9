"""Targets that scikit-learn, pandas and Arrow hand over in ways that could mislead."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.model_selection import cross_val_predict, cross_val_score

from thumbrule import RuleClassifier, ThumbruleError

pytestmark = pytest.mark.filterwarnings("ignore::thumbrule.ThumbruleWarning")

X = np.random.default_rng(0).normal(size=(120, 2))


def rule(positive):
    return RuleClassifier(positive=positive, folds=0, max_conditions=1, n_jobs=1)


def test_an_index_in_another_order_is_refused():
    frame = pd.DataFrame(X, columns=["a", "b"])
    y, shuffled = frame.a > 0, frame.sort_values("a")
    with pytest.raises(ThumbruleError, match="same index in another order"):
        rule(None).fit(shuffled, y)
    assert rule(None).fit(shuffled, y.loc[shuffled.index]).score(frame, y) > 0.95
    assert rule(None).fit(frame, y.set_axis(y.index + 1000)).score(frame, y) > 0.95


def test_nulls_in_a_dictionary_are_blanks():
    y = pa.chunked_array([pa.array(["no", "yes", None] * 40).dictionary_encode()])
    assert rule(None).fit(X, y).result_["data"]["rows"] == 80


@pytest.mark.parametrize(("event", "other"), [(1, 2), (1, 0), ("z", "a")])
def test_positive_names_the_same_label_inside_other_estimators(event, other):
    y = np.where(X[:, 0] > 0.5, event, other)
    alone = str(rule(event).fit(X, y).rule_)
    for ensemble in (
        BaggingClassifier(rule(event), 1, bootstrap=False),
        VotingClassifier([("r", rule(event))]),
    ):
        assert str(ensemble.fit(X, y).estimators_[0].rule_) == alone
    shares = cross_val_predict(rule(event), X, y, cv=2, method="predict_proba")
    assert (np.unique(y)[shares.argmax(axis=1)] == y).mean() > 0.9


def test_an_event_against_the_rest_misleads_no_scorer():
    y = np.select([X[:, 0] > 0.5, X[:, 1] > 0], ["z", "b"], "c")
    assert cross_val_score(rule("z"), X, y, cv=2).mean() > 0.9
    with pytest.raises(ThumbruleError, match="leave out scoring"):
        cross_val_score(rule("z"), X, y, cv=2, scoring="accuracy", error_score="raise")
    with pytest.raises(ThumbruleError, match="renumbered"):
        BaggingClassifier(rule("z"), 1).fit(X, y)
