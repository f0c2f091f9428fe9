import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

import thumbrule
from thumbrule import PatternClustering, Rule, RuleClassifier, ThumbruleError, ThumbruleWarning

FORMS = {
    "object": lambda X: X.astype(object),
    "categorical": lambda X: X.astype({"smoker": "category", "ward": "category"}),
    "nullable": lambda X: X.convert_dtypes(),
    "arrow": lambda X: X.convert_dtypes(dtype_backend="pyarrow"),
    "numbers as text": lambda X: X.astype(str),
    "polars": pl.from_pandas,
    "polars categorical": lambda X: pl.from_pandas(X).cast({"smoker": pl.Categorical}),
    "lazy": lambda X: pl.from_pandas(X).lazy(),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_a_table_gives_the_same_result(form, clinic):
    X, y = clinic
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    expected, model = RuleClassifier().fit(X, y), RuleClassifier().fit(form(X), y)
    assert model.result_.to_dict() == expected.result_.to_dict()
    assert model.explain(form(X)).equals(expected.explain(X))


def test_pandas_needs_no_pyarrow():
    program = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd, thumbrule
X = pd.DataFrame({"a": ["p", "q", None] * 20, "b": [1, None] * 30})
print(thumbrule.RuleClassifier().fit(X.convert_dtypes(), X.a == "p").rule_)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed == 'a = "p"\n'


LAYOUTS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=0)[::2],
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "big-endian": lambda X: X.astype(">f8"),
    "float32": lambda X: X.astype(np.float32),
    "int64": lambda X: X.astype(np.int64),
    "int8": lambda X: X.astype(np.int8),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_long_array_of_any_layout_agrees_with_numpy(layout):
    X = np.random.default_rng(0).integers(0, 4, (140_001, 20)).astype(float)
    y = (X[:, 3] > 1) & (X[:, 18] <= 0)
    model = RuleClassifier(max_conditions=2, folds=0).fit(layout(X[:600]), y[:600])
    assert np.array_equal(model.predict(layout(X)), y)
    assert np.array_equal(model.rule_.predict(layout(X)), y)


def test_a_blank_far_down_a_table_is_flagged_in_its_own_row(clinic):
    X, y = clinic
    long = pd.concat([X] * 60, ignore_index=True)
    long.loc[20_000, ["age", "smoker"]] = [np.nan, "yes"]
    with pytest.warns(ThumbruleWarning, match="In 1 row the answer depends on a blank"):
        answers = RuleClassifier().fit(X, y).explain(long)
    assert list(answers.index[answers.depends_on_blank]) == [20_000]


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, pd.DataFrame])
def test_python_makes_no_copy_of_numbers(form):
    X = form(np.random.default_rng(0).random((2000, 400)))
    model, y = RuleClassifier(max_conditions=1, folds=0), np.arange(2000) % 2
    tracemalloc.start()
    model.fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 400 * 8 / 4


@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame])
def test_a_wide_frame_of_mixed_kinds_keeps_each_columns_values(form):
    X = np.random.default_rng(0).integers(0, 4, (200, 450))
    kinds = [np.float64, np.float32, np.int32]
    table = form(
        {"site": ["a", "b"] * 100} | {f"c{i}": X[:, i].astype(kinds[i % 3]) for i in range(450)}
    )
    model = RuleClassifier(max_conditions=2, folds=0).fit(table, (X[:, 7] > 1) & (X[:, 302] > 0))
    assert (set(model.rule_.columns), model.rule_.score) == ({"c7", "c302"}, 1)


def test_a_tree_does_not_change_with_the_array_that_it_learned(genes):
    X = np.asfortranarray(genes[0]).copy("F")
    expected, model = PatternClustering().fit(genes[0].to_numpy()), PatternClustering().fit(X)
    X[:] = 0
    assert model.centres_.equals(expected.centres_)


def test_columns_are_matched_by_name(clinic):
    X, y = clinic
    model = RuleClassifier().fit(X, y)
    assert np.array_equal(model.predict(X[["smoker", "age"]].assign(other=1)), y)
    with pytest.raises(ThumbruleError, match='no column "age"; did you mean "Age"'):
        model.predict(X.rename(columns={"age": "Age"}))
    with pytest.raises(ThumbruleError, match='two columns are named "age"'):
        model.predict(pd.concat([X, X.age], axis=1))
    with pytest.warns(ThumbruleWarning, match='"former", never seen'):
        model.predict(X.assign(smoker="former"))


def test_the_target_is_no_predictor_when_it_is_left_in_the_table(clinic):
    X, y = clinic
    for target in ("outcome", y):
        model = RuleClassifier().fit(X.assign(outcome=y), target)
        assert set(model.rule_.columns) == {"age", "smoker"}
        assert list(model.feature_names_in_) == list(X)


def test_dates_order_rows_and_truth_values_are_labels(clinic):
    X, y = clinic
    X = X.assign(seen=pd.date_range("2020", periods=400, tz="UTC"), smoker=X.smoker == "yes")
    for table in (X, pl.from_pandas(X)):
        model = RuleClassifier(time="seen").fit(table, y)
        assert model.rule_.columns == ("age", "smoker")
        assert np.array_equal(model.predict(table), y)
        assert np.array_equal(model.predict(X.astype({"smoker": float})), y)


def test_long_identifiers_stay_apart(clinic):
    X, y = clinic
    model = RuleClassifier(group="g").fit(X.assign(g=2**60 + np.arange(400) // 4), y)
    assert model.result_["data"]["groups"] == 100


def test_codes_can_be_categories_or_blanks():
    X = pd.DataFrame({"code": [1, 2, 3, -999] * 30})
    model = RuleClassifier(category="code", max_conditions=1).fit(X, X.code == 2)
    assert model.rule_ == Rule.parse('code = "2"')
    assert list(model.predict(X.astype(float))[:3]) == [False, True, False]
    model = RuleClassifier(missing_code=-999).fit(X, X.code < 0)
    assert str(model.rule_) == "code is missing"
    assert np.array_equal(model.predict(X), X.code < 0)


def test_a_missing_code_is_no_class():
    X, y = pd.DataFrame({"dose": [1, 2, 3] * 30}), np.array([0, 1, -999] * 30)
    model = RuleClassifier(missing_code=-999).fit(X, y)
    assert list(model.classes_) == [0, 1]
    assert model.score(X, y) == 1


def test_a_file_is_read_as_the_command_reads_it(tmp_path):
    path = tmp_path / "lab.csv"
    path.write_text("level;sex;seen\n1,5;m;2024-01-02\nNA;f;2024-01-03\n2,25;;2024-01-04\n")
    table = thumbrule.read_table(path)
    assert table.level.fillna(0).tolist() == [1.5, 0, 2.25]
    assert table.seen[1] == pd.Timestamp("2024-01-03")
    expected = {"kind": ["number", "category", "date"], "missing": [1, 1, 0]}
    assert thumbrule.inspect(path).to_dict("list") == expected
    with pytest.raises(FileNotFoundError, match="absent"):
        thumbrule.read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("suffix", ["dta", "sav", "xpt"])
def test_statistics_files_keep_their_value_labels(suffix, tmp_path):
    table, path = (
        pd.DataFrame({"age": [50.5, None, 70], "sex": [1, 2, 1]}),
        tmp_path / f"t.{suffix}",
    )
    if suffix == "xpt":
        pyreadstat.write_xport(table, str(path))
    else:
        write = getattr(pyreadstat, f"write_{suffix}")
        write(table, str(path), variable_value_labels={"sex": {1: "male", 2: "female"}})
    read = thumbrule.read_table(path)
    assert read.age.equals(table.age)
    assert read.sex.tolist() == ([1, 2, 1] if suffix == "xpt" else ["male", "female", "male"])
    path.write_bytes(b"not such a file")
    with pytest.raises(ThumbruleError, match=path.name):
        thumbrule.read_table(path)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_an_ordered_categorical_keeps_its_order(library):
    order = ["never", "seldom", "often", "always"]
    cells, y = order * 50, [0, 0, 1, 1] * 50
    if library == "pandas":
        X = pd.DataFrame({"drinks": pd.Categorical(cells, order, ordered=True)})
    else:
        X = pl.DataFrame({"drinks": pl.Series(cells, dtype=pl.Enum(order))})
    assert str(RuleClassifier().fit(X, y).rule_) == 'drinks in ("often", "always")'
