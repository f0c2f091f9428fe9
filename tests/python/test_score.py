import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

import thumbrule
from thumbrule import RuleClassifier, ScoreClassifier, ThumbruleError


def patients(rows, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.integers(20, 90, rows),
            "smoker": random.choice(["yes", "no"], rows),
            "pulse": np.where(random.random(rows) < 0.1, np.nan, random.normal(80, 15, rows)),
        }
    )
    odds = (X.age - 70) / 15 + (X.smoker == "yes") + (X.pulse > 95) - 1
    return X, (random.random(rows) < 1 / (1 + np.exp(-odds))).astype(int)


def test_a_score_adds_up_its_items_and_its_risks_are_calibrated(tmp_path):
    model = ScoreClassifier().fit(*patients(3000, 0))
    X, y = patients(20_000, 1)
    items = model.items_.itertuples()
    points = sum(item.points * thumbrule.Rule.parse(item.text).predict(X) for item in items)
    assert np.array_equal(model.points(X), points)
    assert np.array_equal(model.predict(X), points >= model.threshold_)
    risks = model.predict_proba(X)[:, 1]
    assert roc_auc_score(y, risks) == pytest.approx(roc_auc_score(y, points))
    by_fifth = pd.DataFrame({"y": y, "risk": risks}).groupby(pd.qcut(points, 5)).mean()
    assert (by_fifth.y - by_fifth.risk).abs().mean() < 0.025
    fresh = model.evaluate(X, y)["outcomes"][0]
    assert fresh["auc"]["score"] == pytest.approx(roc_auc_score(y, risks))
    assert fresh["brier"]["score"] == pytest.approx(brier_score_loss(y, risks))
    assert model.bands_.rows.sum() == 3000 and model.bands_.risk.is_monotonic_increasing
    model.save(tmp_path / "score.json")
    loaded = thumbrule.load(tmp_path / "score.json")
    assert isinstance(loaded, ScoreClassifier) and loaded.items_.equals(model.items_)
    assert loaded.explain(X[:50]).equals(model.explain(X[:50]))


def test_two_floors_give_tiers():
    X, y = patients(3000, 2)
    model = ScoreClassifier(min_sensitivity=0.9, min_specificity=0.9, reference="none").fit(X, y)
    assert model.explain(X).tier.value_counts().to_dict() == model.tiers_.rows.to_dict()
    assert model.result_["outcomes"][0]["reference"] is None


def test_a_rule_is_set_beside_a_score_and_a_black_box():
    X, y = patients(600, 3)
    reference = RuleClassifier().fit(X, y).result_["outcomes"][0]["reference"]
    own = ScoreClassifier().fit(X, y).result_["outcomes"][0]
    assert reference["score"] == own["held_out"]
    assert reference["black_box"] == own["reference"]["black_box"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"items": 13}, "items must be"), ({"max_points": 0}, "max_points"), ({"form": "x"}, "form")],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ThumbruleError, match=cause):
        ScoreClassifier(**options).fit(*patients(50, 4))
