"""On the very file that a rule was fitted on, however untidy, its exports agree with `predict`."""

import csv
import functools
import io
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from engines import Failed, in_r, in_sheets, python_function
from rule_cases import scratch, thumbrule

from thumbrule import Rule

N = range(1, 31)
LIMITS = ["<0.5", "> 40", "≤1", *(f"{n}.5" for n in N)]
# A header, its cells, a rule, and options for reading.
FILES = {
    "percent": ("x", [*(f"{n}.5%" for n in N), "", "n/a"], "x > 9.5 or x is missing"),
    "commas": ("x", [*(f"{n},25" for n in N), "", "-99,9"], "x <= 9.25", "--missing-code=-99,9"),
    "units": ("x", [*(f"{n},5 µg" for n in N), "unknown"], "x > 9.5"),
    "money": ("x", [*(f"${n},000.50" for n in N), "($7.25)", "8-", "-"], "x < 9000.5"),
    "points": ("x", [f"{n}.200,5" for n in N], "x > 9200.5"),
    "blanks": ("x", [*map(str, N), ".a", "#DIV/0!", "?", "."], "x < 9 or x is missing"),
    "infinite": ("x", [*map(str, N), "Inf", "-Inf"], "x > 9"),
    "limit": ("x", LIMITS, "x <= 1 or x >= 40", "--censored=limit"),
    "no limit": ("x", LIMITS, "x > 20 or x is missing", "--censored=blank"),
    "spellings": ("x", ["Mild", "Mild", "mild.", "Bad", "[Unknown]", "null"], 'x != "Mild"'),
    "twin codes": ("x", ["01", "1", "2", "A"], 'x = "01"', "--category=x"),
    "raw header": ("age\n(years) ", list(map(str, N)), "`age (years)` > 9"),
    "numeric header": ("2020", list(map(str, N)), "`2020` > 9"),
    "long header": ("q" * 60 + " ?" * 120, list(map(str, N)), f"`{'q' * 60 + ' ?' * 120}` > 9"),
}
each_file = pytest.mark.parametrize("name", FILES)


@dataclass
class Fitted:
    path: Path
    header: list[str]
    rows: list[list[str]]
    labels: list[str]

    def export(self, language, *options, check=True):
        model = self.path.with_suffix(".json")
        done = thumbrule("export", model, "--to", language, *options, check=check)
        return done.stdout if check else done.stderr


def fit(path, header, rows, rule, *options):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=";", lineterminator="\n").writerows([header, *rows])
    model = path.with_suffix(".json")
    thumbrule("evaluate", path, "--target", "y", "--rule", rule, "--save", model, *options)
    answers = csv.DictReader(io.StringIO(thumbrule("predict", model, path).stdout))
    labels = [answer["prediction"] for answer in answers]
    assert len(set(labels)) > 1, "a case with one answer tests nothing"
    return Fitted(path, header, rows, labels)


def labelled(*columns):
    return [[*cells, "ab"[at % 2]] for at, cells in enumerate(zip(*columns, strict=True))]


@functools.cache
def fitted(name):
    heading, cells, *asked = FILES[name]
    return fit(Path(scratch().name, f"file {name}.csv"), [heading, "y"], labelled(cells), *asked)


@each_file
def test_sql(name, database):
    file = fitted(name)
    if database.dialect == "duckdb":
        table = (
            f"(SELECT *, row_number() OVER () AS line FROM read_csv('{file.path}', header = true))"
        )
    elif database.dialect == "mysql" and "header" in name and name != "numeric header":
        pytest.skip("MySQL has no such names")
    else:
        table = database.load_text(file.header, file.rows)
    assert database.select(file.export("sql", "--dialect", database.dialect), table) == file.labels
    if database.dialect != "mysql" and name != "points":
        try:
            assert database.select(file.export("sql"), table) == file.labels
        except Failed:
            # With no dialect, a column of plain numbers must have their type.
            assert "header" in name and database.dialect != "sqlite"


@each_file
def test_python(name):
    file = fitted(name)
    predict = python_function(file.export("python"))
    assert [predict(dict(zip(file.header, row, strict=True))) for row in file.rows] == file.labels
    assert list(pd.read_csv(file.path, sep=";").apply(predict, axis=1)) == file.labels


def test_r(tmp_path):
    def job(file):
        return file.export(
            "r"
        ), f'read.csv({json.dumps(str(file.path))}, sep = ";", encoding = "UTF-8")'

    signs = fit(tmp_path / "signs.csv", ["CD4+", "CD4-", "y"], labelled(N, N[::-1]), "`CD4-` > 9")
    [mistaken], *answers = in_r(tmp_path, [job(signs), *(job(fitted(name)) for name in FILES)])
    assert "check.names = FALSE" in mistaken
    assert dict(zip(FILES, answers, strict=True)) == {name: fitted(name).labels for name in FILES}


def test_excel(tmp_path):
    def sheet(name):
        file = fitted(name)
        header = [int(text) if text.isdigit() else text for text in file.header]
        return header, [[cell or None for cell in row] for row in file.rows], [file.export("excel")]

    # As Excel opens the file: 9.5% is 0.095.
    header, rows, formulas = sheet("percent")
    opened = [[((n + 0.5) / 100, "0.0%"), "a"] for n in N] + rows[len(N) :]
    [percent], *answers = in_sheets(tmp_path, [(header, opened, formulas), *map(sheet, FILES)])
    assert percent == fitted("percent").labels
    assert dict(zip(FILES, answers, strict=True)) == {name: [fitted(name).labels] for name in FILES}


def test_thousands_that_a_loader_took_for_fractions_are_an_error(database):
    table = database.load({"x": database.double}, [["9.2"]])
    with pytest.raises(Failed):
        database.select(fitted("points").export("sql", "--dialect", database.dialect), table)
    with pytest.raises(ValueError, match="thousands"):
        python_function(fitted("points").export("python"))({"x": 9.2})


def test_a_decimal_is_its_code(database, tmp_path):
    wards = ["1", "2", "10", "1"]
    file = fit(tmp_path / "t.csv", ["x", "y"], labelled(wards), 'x = "1"', "--category=x")
    table = database.load({"x": "DECIMAL(6, 2)"}, [[ward] for ward in wards])
    for typed in [], ["--typed"]:
        code = file.export("sql", "--dialect", database.dialect, *typed)
        assert database.select(code, table) == file.labels


@pytest.mark.filterwarnings("ignore::thumbrule.ThumbruleWarning")
@pytest.mark.parametrize(
    "rule", ["x > 1.1", "x >= 0.9", "x < 1.3", "x <= 1.2", "x = 1.1", "x != 0.9"]
)
def test_single_precision(rule, database):
    frame = pd.DataFrame({"x": np.float32([0.8, 0.9, 1.1, 1.2, 1.3] * 4), "s": ["f", "m"] * 10})
    model = Rule.parse(rule).evaluate(frame, ["no", "yes"] * 10).model
    expected = list(model.predict(frame))
    assert list(frame.apply(python_function(model.export("python")), axis=1)) == expected
    table = database.load({"x": database.single}, [[str(x)] for x in frame.x.to_numpy()])
    for typed in False, True:
        code = model.export("sql", dialect=database.dialect, typed=typed)
        assert database.select(code, table) == expected


def test_what_a_row_alone_cannot_give_is_refused(tmp_path):
    pressures = [f"{100 + n}/{60 + n}" for n in N]
    file = fit(tmp_path / "t.csv", ["BP", "y"], labelled(pressures), "BP_systolic > 120")
    assert 'one half of "BP"; --typed' in file.export("python", check=False)
    assert (
        python_function(file.export("python", "--typed"))({"BP_systolic": 130}) == file.labels[-1]
    )


def test_a_level_that_pandas_takes_for_a_blank_is_an_error(tmp_path):
    file = fit(tmp_path / "t.csv", ["x", "y"], labelled(["None", "Mild"] * 2), 'x = "None"')
    predict = python_function(file.export("python"))
    with pytest.raises(ValueError, match="keep_default_na"):
        pd.read_csv(file.path, sep=";").apply(predict, axis=1)
    assert (
        list(pd.read_csv(file.path, sep=";", keep_default_na=False).apply(predict, axis=1))
        == file.labels
    )
