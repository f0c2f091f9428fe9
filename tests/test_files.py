"""Files that other libraries write, read as those libraries mean them."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from rule_cases import thumbrule

from thumbrule import RuleClassifier, ThumbruleError, ThumbruleWarning, read_table

pytestmark = pytest.mark.filterwarnings("ignore::thumbrule.ThumbruleWarning")

FRAME = pd.DataFrame({"x": np.arange(12) * 1.5, "y": ["no", "yes"] * 6})
INDEXES = {
    "repeats": pd.Index(np.repeat([7, 8, 9], 4)),
    "named": pd.Index(list("abcdef") * 2, name="patient"),
    "named range": pd.RangeIndex(10, 34, 2, name="id"),
    "two levels": pd.MultiIndex.from_product([["case", "control"], range(6)]),
}


@pytest.mark.parametrize("index", INDEXES)
def test_an_index_is_read_as_in_csv(tmp_path, index):
    frame = FRAME.set_index(INDEXES[index])
    frame.to_csv(tmp_path / "t.csv")
    frame.to_parquet(tmp_path / "t.parquet", compression="brotli")
    pd.testing.assert_frame_equal(
        *(read_table(tmp_path / f"t.{end}") for end in ("csv", "parquet"))
    )


def test_periods_are_their_first_moments(tmp_path):
    units = ["Y", "Y-JUN", "Q", "Q-MAR", "M", "2M", "W", "W-WED", "D", "h", "min", "s"]
    periods = {unit: pd.period_range("1968-11-20", periods=30, freq=unit) for unit in units}
    pd.DataFrame(periods).to_parquet(tmp_path / "t.parquet")
    read = read_table(tmp_path / "t.parquet")
    for unit, column in periods.items():
        assert list(read[unit]) == list(column.start_time), unit


@pytest.mark.parametrize("writer", ["pandas", "polars"])
def test_an_ordered_category_keeps_its_order(tmp_path, writer):
    levels = ["kiwi", "apple", "plum", "date", "mango", "cherry", "lime", "fig"]
    codes = np.random.default_rng(0).permutation(np.arange(240) % 8)
    # With an order, only runs from either end are tried, and this set is none.
    cells, y = np.take(levels, codes), np.isin(codes, [0, 1, 2, 6])
    path = tmp_path / "t.parquet"
    if writer == "pandas":
        frame = pd.DataFrame({"x": pd.Categorical(cells, levels, ordered=True), "y": y})
        frame.to_parquet(path, row_group_size=50)
    else:
        frame = pl.DataFrame({"x": pl.Series(cells, dtype=pl.Enum(levels)), "y": y})
        frame.write_parquet(path, row_group_size=50)
    result = thumbrule("rules", path, "--target=y", "--max-conditions=1", "--json").stdout
    rule = json.loads(result)["outcomes"][0]["recommended"]["text"]
    assert {level for level in levels if level in rule} == {"kiwi", "apple", "plum"}, rule


def test_old_and_rare_parquet_types(tmp_path):
    days = np.array(["2020-01-01", "9999-12-31"], dtype="datetime64[ms]")
    columns = {"day": days, "city": ["Zürich".encode(), b"Bern"]}
    old = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    pq.write_table(pa.table(columns), tmp_path / "old.parquet", **old)
    read = read_table(tmp_path / "old.parquet")
    assert (list(read.day.dt.year), list(read.city)) == ([2020, 9999], ["Zürich", "Bern"])
    pd.DataFrame({"ok": pd.Categorical([True, False])}).to_parquet(tmp_path / "ok.parquet")
    assert list(read_table(tmp_path / "ok.parquet").ok) == ["true", "false"]


def test_a_partitioned_folder_is_one_table(tmp_path):
    frame = FRAME.assign(site=["a/b", "Zürich", None] * 4)
    frame.to_parquet(tmp_path / "t", partition_cols=["site"], index=False)
    (tmp_path / "t" / "_SUCCESS").touch()
    read = read_table(tmp_path / "t").sort_values("x")
    assert list(read.site.astype(object).fillna("")) == ["a/b", "Zürich", ""] * 4
    (tmp_path / "t" / "notes.txt").write_text("hello")
    with pytest.raises(ThumbruleError, match="folder"):
        read_table(tmp_path / "t")


def test_stata_singles_keep_their_digits(tmp_path):
    pytest.importorskip("pyreadstat")
    pd.DataFrame({"x": np.float32([1.1, 1.2])}).to_stata(tmp_path / "t.dta", write_index=False)
    assert list(read_table(tmp_path / "t.dta").x) == [1.1, 1.2]


def test_missing_codes_may_be_listed_and_idle_ones_are_named():
    frame = FRAME.assign(x=[-7, -8, *range(10)])
    with pytest.warns(ThumbruleWarning, match='matches the missing code "-9"'):
        model = RuleClassifier(missing_code="-7,-8,-9", folds=0).fit(frame, "Y")
    assert model.result_["data"]["blank_share"] == pytest.approx(2 / 12)


def test_blanks_can_be_the_other_class():
    frame = FRAME.assign(y=[None] * 8 + ["Y"] * 4)
    with pytest.raises(ThumbruleError, match="blank in 8 rows, which positive="):
        RuleClassifier().fit(frame, "y")
    model = RuleClassifier(positive="Y", folds=0).fit(frame, "y")
    assert list(model.predict(frame)) == ["not Y"] * 8 + ["Y"] * 4
