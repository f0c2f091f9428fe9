import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest

import thumbrule
from thumbrule import Rule, RuleClassifier, ThumbruleError, ThumbruleWarning


@pytest.fixture
def noisy(clinic, tmp_path):
    X, y = clinic
    y = y.mask(np.arange(400) % 9 == 0, "ill")
    X.assign(outcome=y).to_csv(tmp_path / "Table", index=False)
    return X, y


def test_the_planted_rule_is_found_and_shown(clinic):
    model = RuleClassifier().fit(*clinic)
    assert model.rule_ == Rule.parse(str(model.rule_))
    assert (model.rule_.columns, model.rule_.label) == (("age", "smoker"), "ill")
    assert model.rule_ in model.rules_
    assert model.rule_table_.text.tolist() == [str(rule) for rule in model.rules_]
    assert model.sizes_.set_index("size").held_out[2] == 1
    assert model.performance_.set_index("figure").value["sensitivity"] == 1
    assert "smoker = &quot;yes&quot;" in model._repr_mimebundle_()["text/html"]


OPTIONS = [
    ("", {}),
    ("--metric f2 --min-precision 0.5", {"metric": "f2", "min_precision": 0.5}),
    ("--cuts 4 --top 3 --seed 7", {"cuts": 4, "top": np.int64(3), "random_state": 7}),
    ("--cut age=55 --direction pulse=low", {"cut": {"age": [55]}, "direction": {"pulse": "low"}}),
    ("--cost age=2 --budget 1", {"cost": {"age": 2}, "budget": 1}),
    ("--require ward --drop pulse", {"require": "ward", "drop": ["pulse"]}),
    ("--derive r=age/pulse --missing omit", {"derive": "r=age/pulse", "missing": "omit"}),
    ("--plain --derive none", {"plain": True, "derive": "none"}),
    ("--compare age>50 --shuffles 3", {"compare": "age>50", "shuffles": 3}),
    ("--positive well --folds 3 --repeats 2", {"positive": "well", "folds": 3, "repeats": 2}),
]


@pytest.mark.parametrize(("options", "parameters"), OPTIONS, ids=[o for o, _ in OPTIONS])
def test_parameters_mean_what_the_options_do(options, parameters, noisy, thumbrule_output):
    printed = thumbrule_output("rules", "Table", "--target", "outcome", "--json", *options.split())
    assert RuleClassifier(**parameters).fit(*noisy).result_.to_dict() == json.loads(printed)


def test_the_screen_and_model_file_are_those_of_the_command(noisy, thumbrule_output, tmp_path):
    X, y = noisy
    screen = thumbrule_output(
        "rules", "Table", "--target", "outcome", "--save", "theirs.json", "--report", "theirs.html"
    )
    model = RuleClassifier(full_report=True).fit(X, y)
    model.save(tmp_path / "ours.json")
    assert repr(model.result_).startswith(screen.rstrip())
    assert (tmp_path / "ours.json").read_bytes() == (tmp_path / "theirs.json").read_bytes()
    pickle.loads(pickle.dumps(model)).report(tmp_path / "ours.html")
    assert (tmp_path / "ours.html").read_bytes() == (tmp_path / "theirs.html").read_bytes()
    assert model.export("sql") == thumbrule_output("export", "ours.json", "--to", "sql")
    theirs = pd.read_csv(io.StringIO(thumbrule_output("predict", "ours.json", "Table")))
    ours = thumbrule.load(tmp_path / "theirs.json").explain(X)
    assert ours.prediction.tolist() == theirs.prediction.tolist()
    assert ours.why.tolist() == theirs.why.tolist()
    assert np.allclose(ours.rate, theirs.rate, atol=0.001)


def test_probabilities_are_the_rates_of_answer_patterns(noisy):
    X, y = noisy
    model = RuleClassifier(max_conditions=2).fit(X, y)
    observed = (y == "ill").groupby([X.age > 60, X.smoker]).transform("mean")
    assert np.allclose(model.predict_proba(X)[:, 0], observed, atol=0.02)


@pytest.mark.parametrize("labels", [(0, 1), (-1, 10), (False, True), (0.5, 1.5), ("a", "B")])
def test_predictions_are_the_users_own_labels(labels, clinic):
    X, y = clinic
    y = np.where(y == "ill", labels[1], labels[0])
    predicted = RuleClassifier().fit(X, y).predict(X)
    assert predicted.dtype == y.dtype
    assert np.array_equal(predicted, y)


def test_several_classes_follow_an_ordered_list(clinic):
    X, _ = clinic
    y = np.select([X.age > 70, X.age > 50], [10, 9], 2)
    model = RuleClassifier().fit(X, y)
    assert np.array_equal(model.predict(X), y)
    assert np.array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], y)
    assert model.evaluate(X, y).score == 1
    one = RuleClassifier(positive=9).fit(X, y)
    assert (list(one.classes_), one.score(X, y)) == (["9", "not 9"], 1)


def test_a_number_needs_a_condition(clinic):
    X, _ = clinic
    y = X.age + X.pulse / 1000
    with pytest.raises(ThumbruleError, match='positive="> '):
        RuleClassifier().fit(X, y)
    model = RuleClassifier(positive="> 65").fit(X, y)
    assert model.score(X, y) == model.evaluate(X, y).score == 1


def test_blank_targets_are_counted(clinic):
    X, y = clinic
    with pytest.warns(ThumbruleWarning, match="Left out 10 rows with a blank target"):
        model = RuleClassifier().fit(X, y.mask(y.index < 10))
    assert list(model.classes_) == ["ill", "well"]


def test_omitting_blanks_gives_no_answer(clinic):
    X, y = clinic
    model, new = RuleClassifier(missing="omit").fit(X, y), X[:2].assign(age=[np.nan, 40])
    assert model.predict(new).tolist() == [None, "well"]
    assert np.isnan(model.predict_proba(new)[0]).all()


def test_without_a_candidate_rule_every_row_gets_the_default():
    model = RuleClassifier(metric="accuracy").fit(np.ones((30, 1)), [0] * 25 + [1] * 5)
    assert model.rule_ is None
    assert model.predict(np.ones((3, 1))).tolist() == [0, 0, 0]


def test_weights_groups_and_a_test_table_reach_the_search(clinic):
    X, y = clinic
    weights, groups = np.full(300, 2), np.arange(300) // 3
    model = RuleClassifier().fit(X[:300], y[:300], weights, groups, test=(X[300:], y[300:]))
    assert model.rule_.tp == 2 * (y[:300] == "ill").sum()
    assert (model.result_["data"]["groups"], model.result_["data"]["test_rows"]) == (100, 100)


def test_a_typed_rule_predicts_and_is_scored(clinic):
    X, y = clinic
    text = 'NOT age <= 50 AND smoker = "Yes"'
    rule = Rule.parse(text)
    flagged = (X.age > 50) & (X.smoker == "yes")
    assert np.array_equal(rule.predict(X), flagged)
    scored = rule.evaluate(X, y, positive="ill")
    assert scored["fp"] == (flagged & (y == "well")).sum()
    code = {}
    exec(Rule.parse(text.replace("Yes", "yes")).export("python"), code)
    assert [code["predict_rule"](row) == "yes" for row in X.to_dict("records")] == list(flagged)
    assert np.array_equal(scored.model.predict(X) == "ill", flagged)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"max_conditions": 5}, "max.conditions must be"),
        ({"folds": 1}, "^folds must be 2 or more"),
        ({"folds": "five"}, "^folds: invalid type"),
        ({"metric": "auc"}, "is not a metric"),
        ({"search": "fast"}, "unknown variant `fast`"),
        ({"drop": "agee"}, 'did you mean "age"'),
        ({"missing_code": "agee=0"}, 'did you mean "age"'),
        ({"n_jobs": 0}, "^n_jobs must be"),
    ],
)
def test_a_bad_parameter_is_named(parameters, message, clinic):
    with pytest.raises(ThumbruleError, match=message):
        RuleClassifier(**parameters).fit(*clinic)


def test_bad_text_and_files_raise(tmp_path):
    with pytest.raises(ValueError, match="expected a number"):
        Rule.parse("age >")
    (tmp_path / "model.json").write_text("{")
    with pytest.raises(ThumbruleError, match="not a whole thumbrule model"):
        thumbrule.load(tmp_path / "model.json")
    with pytest.raises(FileNotFoundError):
        thumbrule.load(tmp_path / "absent.json")


def test_each_host_spells_options_its_own_way(clinic, tmp_path):
    X, y = clinic
    X = X.assign(patient_id=np.arange(400) // 4, **{"--json": np.arange(400)})
    model = RuleClassifier(max_conditions=2).fit(X, y)
    assert model.result_.notes == model.result_["notes"]
    notes = " ".join(model.result_.notes)
    assert 'group="none" turns this off' in notes
    assert '"--json"; keep=[COL]' in notes
    model.report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "count as one subject and stay together.</li>" in page
    assert "--group" not in page
    assert "--keep" not in page


def test_a_floor_sets_the_metric_and_figures_come_by_level(clinic):
    X, y = clinic
    model = RuleClassifier(max_conditions=2, min_sensitivity=0.9, by="ward").fit(X, y)
    assert (model.result_["metric"], model.result_["verdict"]) == ("specificity", "holds")
    assert list(model.by_.level) == ["east", "north", "west"]
    assert model.by_.rows.sum() == 400
    assert list(model.evaluate(X, y, by="smoker").by.specificity) == [1, 1]
    typed = Rule.parse("age > 70").evaluate(X, y, min_sensitivity=0.9)
    assert typed["verdict"] == "floor_not_shown"
    pooled = RuleClassifier(positive=["east", "west"], folds=0).fit(X, "ward")
    assert list(pooled.classes_) == ["east or west", "neither east nor west"]
