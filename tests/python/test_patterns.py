import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import thumbrule
from thumbrule import PatternClassifier, PatternClustering, PatternSelector, ThumbruleWarning

PLANTED = ["g0", "g1", "g2", "g3", "g4"]


@pytest.fixture
def saved(genes, tmp_path):
    X, y = genes
    X.assign(y=y).to_csv(tmp_path / "Table", index=False)
    return X, y


def test_results_are_those_of_the_commands(saved, thumbrule_output, tmp_path):
    results = {
        "patterns": PatternClassifier().fit(*saved).result_,
        "select": PatternSelector(folds=5, resamples=20).fit(*saved).result_,
        "discover": thumbrule.discover(*saved, full_report=True),
    }
    for command, result in results.items():
        printed = thumbrule_output(command, "Table", "--target", "y", "--json", "--report", "a")
        assert result.to_dict() == json.loads(printed)
        result.report(tmp_path / "b")
        assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_more_rows_give_the_tree_that_the_command_grows(saved, thumbrule_output, tmp_path):
    X, y = saved
    model = PatternClassifier().partial_fit(X[:50], y[:50])
    with pytest.warns(ThumbruleWarning, match="holds the training rows"):
        model.save(tmp_path / "first.json")
    thumbrule_output("patterns", "Table", "--from", "first.json", "--save", "both.json")
    theirs, ours = thumbrule.load(tmp_path / "both.json"), model.partial_fit(X, y)
    assert ours.patterns_.rows.sum() == 170
    assert ours.patterns_.equals(theirs.patterns_)
    assert np.array_equal(ours.predict_proba(X), theirs.predict_proba(X))


def test_classes_may_arrive_one_at_a_time(genes):
    X = genes[0][PLANTED]
    y = np.where(genes[1], "Yes", "No")
    model = PatternClassifier().partial_fit(X[y == "No"], y[y == "No"])
    assert model.predict_proba(X[:1]).tolist() == [[1]]
    model.partial_fit(X[y == "Yes"], y[y == "Yes"], classes=["No", "Yes", "Unsure"])
    assert list(model.classes_) == ["No", "Unsure", "Yes"]
    assert model.score(X, y) > 0.95


def test_clusters_partition_the_rows_and_a_remote_row_is_an_outlier(genes):
    X = genes[0][PLANTED].copy()
    X.loc[77] = [40, -40, 40, -40, 40]
    model = PatternClustering().fit(X)
    assert np.bincount(model.labels_).tolist() == model.patterns_.rows.tolist()
    assert np.allclose(model.centres_, X.groupby(model.labels_).mean(), atol=1e-3)
    assert model.outliers_.set_index("row").pattern[77] == model.labels_[77]
    assert len(model.partial_fit(X[:10]).labels_) == 130


def test_a_pickle_holds_no_cell_unless_the_tree_is_streamed(genes):
    X = genes[0][PLANTED].astype(float) + np.random.default_rng(0).random((120, 5))
    cells = [str(cell)[:12].encode() for cell in X.to_numpy().flat]
    pickles = [pickle.dumps(PatternClustering(stream=on).fit(X)) for on in (False, True)]
    assert [sum(cell in data for cell in cells) for data in pickles] == [0, len(cells)]
    model = pickle.loads(pickles[0])
    assert np.array_equal(model.labels_, model.predict(X))
    assert model.patterns_[["precision", "recall", "stability"]].min(axis=None) > 0.8
    with pytest.raises(ValueError, match="stream=True"):
        model.partial_fit(X)


def test_patterns_predict_a_numeric_target(genes):
    table = genes[0][PLANTED].assign(dose=genes[0].g0 * 2)
    model = PatternClustering(target="dose").fit(table[:80]).partial_fit(table[80:])
    assert model.explain(table[PLANTED]).prediction.corr(table.dose) > 0.9


def test_selection_keeps_the_planted_columns_unchanged(genes):
    X, y = genes
    selector = PatternSelector().fit(X, y)
    assert list(selector.get_feature_names_out()) == sorted(selector.features_.index) == PLANTED
    assert np.array_equal(selector.confidence_ >= 0.5, selector.get_support())
    assert selector.result_["after"] is None
    pd.testing.assert_frame_equal(selector.transform(X[X.columns[::-1]]), X[PLANTED])
    assert selector.transform(pl.from_pandas(X)).equals(pl.from_pandas(X[PLANTED]))


def test_an_empty_selection_gives_its_reason(genes):
    X, y = genes
    with pytest.warns(ThumbruleWarning, match="No column passes"):
        assert PatternSelector().fit_transform(X.drop(columns=PLANTED), y).shape == (120, 0)


def test_a_discovery_holds_fitted_estimators(genes):
    X, y = genes
    found = pickle.loads(pickle.dumps(thumbrule.discover(X, y, size=3, max_conditions=2)))
    assert set(found.rule.columns) <= set(found.features.index) <= set(PLANTED)
    assert found.rules.sizes_["size"].tolist() == [1, 2]
    assert min(found.rules.score(X, y), found.patterns.score(X, y)) > 0.9
