"""Exported rules, run by the programs that they are for, give what `predict` gives."""

import csv
import functools
import json

import pytest
from engines import Failed, in_r, in_sheets, python_function
from rule_cases import (
    CASES,
    COLUMNS,
    LABELS,
    NUMBERS,
    ROWS,
    case,
    package,
    table,
    thumbrule,
    write_csv,
)

each_case = pytest.mark.parametrize("name", CASES)
# The rate and the flag, on one rule of each make.
EXTRAS = [
    "at least",
    "nested",
    "blanks",
    "ranges",
    "odd points",
    "omit",
    "classes",
    "classes, omit",
]
JOBS = [(name, "prediction") for name in CASES]
JOBS += [(name, value) for name in EXTRAS for value in ("rate", "depends_on_blank")]
# These two flags need more than a formula can hold.
SHEET_JOBS = [
    job
    for job in JOBS
    if job not in {("nested", "depends_on_blank"), ("ranges", "depends_on_blank")}
]
each_job = pytest.mark.parametrize(("name", "value"), JOBS)
# The rows that a table with types could hold.
TIDY = [
    at
    for at, row in enumerate(ROWS)
    if all(row[name] in ["", "NA", *levels] for name, levels in LABELS.items())
]


@functools.cache
def export(name, language, value="prediction", *options):
    return case(name).export(language, "--value", value, *options)


def check(answers, name, value="prediction", rows=None):
    flags = ["yes" if depends else "no" for depends in case(name).depends_on_blank]
    expected = {"prediction": case(name).labels, "rate": case(name).rates}.get(value, flags)
    expected = expected if rows is None else [expected[at] for at in rows]
    answers = ["" if answer is None else answer for answer in answers]
    if value == "rate":
        answers, expected = (
            [float(r) if r != "" else -1 for r in of] for of in (answers, expected)
        )
        expected = pytest.approx(expected, abs=0.00051)
    assert answers == expected


def nulled(row):
    return [None if text in ("", "NA") else text for text in row.values()]


def typed(row):
    """The row as a program holds it that knows its types."""
    cells = zip(COLUMNS, nulled(row), strict=True)
    return [float(text) if text and name in NUMBERS else text for name, text in cells]


@pytest.fixture(scope="module")
def tables(database):
    types = {name: database.double if name in NUMBERS else database.text for name in COLUMNS}
    made = {
        "typed": database.load(types, map(nulled, ROWS)),
        "tidy": database.load(types, [nulled(ROWS[at]) for at in TIDY]),
        "text": database.load_text(COLUMNS, [row.values() for row in ROWS]),
    }
    if database.dialect in ("postgresql", "duckdb"):
        nan = ["NaN" if name in NUMBERS else None for name in COLUMNS]
        rows = ([a or b for a, b in zip(nulled(row), nan, strict=True)] for row in ROWS)
        made["NaN"] = database.load(types, rows)
    if database.dialect == "duckdb":
        source = f"read_csv('{table('new')}', nullstr = ['', 'NA'], escape = '\"', quote = '\"')"
        made["guessed"] = f"(SELECT *, row_number() OVER () AS line FROM {source})"
    return made


@each_job
def test_sql_in_a_dialect(name, value, database, tables):
    expression = export(name, "sql", value, "--dialect", database.dialect)
    for kind in tables.keys() - {"tidy"} if value == "prediction" else ["typed"]:
        check(database.select(expression, tables[kind]), name, value)


@each_case
def test_sql_with_no_dialect(name, database, tables):
    if database.dialect != "mysql":
        for kind in tables.keys() - {"tidy", "" if database.dialect == "sqlite" else "text"}:
            check(database.select(export(name, "sql"), tables[kind]), name)


@each_case
def test_typed_sql(name, database, tables):
    expression = export(name, "sql", "prediction", "--typed", "--dialect", database.dialect)
    check(database.select(expression, tables["tidy"]), name, rows=TIDY)


def test_typed_sql_is_plain():
    assert 'WHEN "age" > 60 THEN' in export("at least", "sql", "prediction", "--typed")


def test_an_absent_column_is_an_error_in_sql(database):
    other = database.load_text(["other"], [["1"]])
    for options in [("--dialect", database.dialect), (), ("--typed",)]:
        with pytest.raises(Failed):
            database.select(export("cuts", "sql", "prediction", *options), other)


def test_a_number_that_was_not_foreseen_is_an_error_in_a_dialect(database):
    odd = database.load_text(["account"], [["47%"]])
    with pytest.raises(Failed):
        database.select(export("digits", "sql", "prediction", "--dialect", database.dialect), odd)


@each_job
def test_python(name, value):
    predict = python_function(export(name, "python", value))
    frame = package("pandas").read_csv(table("new"), keep_default_na=False, na_values=["", "NA"])
    with_types = [dict(zip(COLUMNS, typed(row), strict=True)) for row in ROWS]
    for rows in ROWS, with_types, [row for _, row in frame.iterrows()]:
        check(map(predict, rows), name, value)
    plain = python_function(export(name, "python", value, "--typed"))
    check([plain(with_types[at]) for at in TIDY], name, value, TIDY)


@pytest.fixture(scope="module")
def r_answers(tmp_path_factory):
    read = f'read.csv({json.dumps(str(table("new")))}, encoding = "UTF-8"'
    loads = [f"{read})", f'{read}, check.names = FALSE, colClasses = "factor")']
    jobs = [(export(name, "r", value), load) for name, value in JOBS for load in loads]
    answers = iter(in_r(tmp_path_factory.mktemp("r"), jobs))
    return {job: [next(answers) for _ in loads] for job in JOBS}


@each_job
def test_r(name, value, r_answers):
    for answers in r_answers[name, value]:
        check(answers, name, value)


@pytest.fixture(scope="module")
def sheet_answers(tmp_path_factory):
    """Each formula filled down beside the rows, and then one on a sheet without its columns."""
    formulas = [export(name, "excel", value) for name, value in SHEET_JOBS]
    texts = [[text or None for text in row.values()] for row in ROWS]
    rows = [typed(row) if at % 2 else texts[at] for at, row in enumerate(ROWS)]
    sheets = [(COLUMNS, rows, formulas), (["other"], [[1]], formulas[:1])]
    answers, [absent] = in_sheets(tmp_path_factory.mktemp("sheet"), sheets)
    return {**dict(zip(SHEET_JOBS, answers, strict=True)), "absent": absent}


@pytest.mark.parametrize(("name", "value"), SHEET_JOBS)
def test_excel(name, value, sheet_answers):
    check(sheet_answers[name, value], name, value)


def test_an_absent_column_is_an_error_in_a_sheet(sheet_answers):
    assert sheet_answers["absent"] == ["#N/A"]


@pytest.mark.parametrize("value", ["points", "rate"])
def test_a_score_gives_its_points_and_its_risk(value, tmp_path):
    model = tmp_path / "score.json"
    thumbrule("score", table("training"), "--target=ill", "--drop=kind", "--save", model)
    answers = csv.DictReader(thumbrule("predict", model, table("new")).stdout.splitlines())
    code = python_function(thumbrule("export", model, "--to=python", "--value", value).stdout)
    expected = [float(answer[value]) for answer in answers]
    assert list(map(code, ROWS)) == pytest.approx(expected, abs=0.00051)


def saved(folder, rows, rule, *options):
    data, model = write_csv(folder / "data.csv", rows), folder / "model.json"
    thumbrule("evaluate", data, "--target", "y", "--rule", rule, "--save", model, *options)
    return model


def test_what_a_language_cannot_hold_is_refused(tmp_path):
    rows = [{"x": at, "X": -at, "y": at % 2} for at in range(9)]
    long = saved(tmp_path, rows, " or ".join(f"x = {at}" for at in range(200)))
    assert "cannot hold" in thumbrule("export", long, "--to", "excel", check=False).stderr
    twins = saved(tmp_path, rows, "x > 1 and X > -5")
    assert "cannot tell" in thumbrule("export", twins, "--to", "sql", check=False).stderr


def test_a_label_means_the_same_whatever_the_other_rows_hold(tmp_path):
    model = saved(tmp_path, [{"g": "ABC"[at % 3], "y": at % 2} for at in range(12)], 'g = "A"')
    for other in "AB":
        new = write_csv(tmp_path / "new.csv", [{"g": g, "x": 1} for g in ["a", other]])
        answers = csv.DictReader(thumbrule("predict", model, new).stdout.splitlines())
        assert next(answers)["prediction"] == "0"
