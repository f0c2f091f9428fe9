"""Exported rules, run by the programs that they are for, give the labels of `predict`."""

import csv
import sqlite3

import pytest
from rule_cases import (
    CASES,
    COLUMNS,
    NUMBERS,
    ROWS,
    case,
    package,
    program,
    run,
    table,
    thumbrule,
    write_csv,
)

each_case = pytest.mark.parametrize("name", CASES)


def typed(row, blank_number=None):
    """The row as a program holds it that knows its types."""

    def cell(name, text):
        if name in NUMBERS:
            return blank_number if text in ("", "NA") else float(text)
        return text or None

    return [cell(name, text) for name, text in row.items()]


def quoted(name):
    return '"{}"'.format(name.replace('"', '""'))


def select(database, expression):
    answers = database.execute(f"SELECT {expression} FROM t ORDER BY rowid").fetchall()
    return [label or "" for (label,) in answers]


def load(database, number_type, rows):
    kinds = [f"{quoted(name)} {number_type if name in NUMBERS else 'TEXT'}" for name in COLUMNS]
    database.execute(f"CREATE TABLE t ({', '.join(kinds)})")
    database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(COLUMNS))})", rows)
    return database


@pytest.fixture(scope="module")
def databases():
    duckdb = package("duckdb")
    read = duckdb.connect()
    source = "read_csv(?, nullstr = ['', 'NA'], escape = '\"', quote = '\"')"
    read.execute(f"CREATE TABLE t AS FROM {source}", [str(table("new"))])
    with_nan = duckdb.connect()
    with_nan.execute(f"CREATE TABLE t AS FROM {source}", [str(table("new"))])
    for name in map(quoted, NUMBERS):
        with_nan.execute(
            f"ALTER TABLE t ALTER {name} TYPE DOUBLE USING COALESCE({name}, 'nan'::DOUBLE)"
        )
    return {
        "SQLite": load(sqlite3.connect(":memory:"), "NUMERIC", map(typed, ROWS)),
        "SQLite, as .import leaves it": load(
            sqlite3.connect(":memory:"), "TEXT", [list(row.values()) for row in ROWS]
        ),
        "DuckDB": read,
        "DuckDB, with NaN": with_nan,
    }


@each_case
def test_sql(name, databases):
    expression = case(name).export("sql")
    for kind, database in databases.items():
        assert select(database, expression) == case(name).labels, kind


def python_function(code):
    names = {}
    exec(code, names)
    return names["predict_rule"]


@each_case
def test_python(name):
    predict = python_function(case(name).export("python"))
    frame = package("pandas").read_csv(table("new"), keep_default_na=False, na_values=["", "NA"])
    kinds = {
        "text": ROWS,
        "None": [dict(zip(COLUMNS, typed(row), strict=True)) for row in ROWS],
        "pandas": [row for _, row in frame.iterrows()],
    }
    for kind, rows in kinds.items():
        assert [predict(row) or "" for row in rows] == case(name).labels, kind


@pytest.fixture(scope="module")
def r_answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    for at, name in enumerate(CASES):
        (folder / f"{at}.R").write_text(case(name).export("r"))
    (folder / "main.R").write_text(f"""
        invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
        options(warn = 2)
        paths <- commandArgs(trailingOnly = TRUE)
        setwd(paths[2])
        plain <- read.csv(paths[1], encoding = "UTF-8")
        factors <- read.csv(paths[1], check.names = FALSE, colClasses = "factor",
                            encoding = "UTF-8")
        for (at in 0:{len(CASES) - 1}) {{
          source(paste0(at, ".R"))
          answers <- data.frame(predict_rule(plain), predict_rule(factors))
          stopifnot(identical(predict_rule(plain[1, ]), answers[1, 1]))
          write.csv(answers, paste0(at, ".csv"), row.names = FALSE, na = "")
        }}
    """)
    run(program("Rscript"), "--vanilla", folder / "main.R", table("new"), folder)
    read = [(folder / f"{at}.csv").read_text("utf-8").splitlines() for at in range(len(CASES))]
    return {name: list(csv.reader(lines))[1:] for name, lines in zip(CASES, read, strict=True)}


@each_case
def test_r(name, r_answers):
    assert r_answers[name] == [[label, label] for label in case(name).labels]


@pytest.fixture(scope="module")
def sheet_answers(tmp_path_factory):
    """Each formula filled down beside the rows, and then one on a sheet without its columns."""
    openpyxl, folder = package("openpyxl"), tmp_path_factory.mktemp("sheet")
    formulas = [case(name).export("excel").strip() for name in CASES]
    book = openpyxl.Workbook()
    book.active.append(COLUMNS)
    for number, row in enumerate(ROWS, 2):
        cells = typed(row) if number % 2 else [text or None for text in row.values()]
        book.active.append(cells + [formula.replace("$A2", f"$A{number}") for formula in formulas])
    book.create_sheet("other")["B2"] = formulas[0]
    book.save(folder / "rules.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    run(program("soffice", "localc"), profile, *convert, folder / "rules.xlsx")
    done = openpyxl.load_workbook(folder / "out" / "rules.xlsx", data_only=True)
    columns = done.worksheets[0].iter_cols(min_row=2, min_col=len(COLUMNS) + 1, values_only=True)
    return {**dict(zip(CASES, columns, strict=True)), "absent": done["other"]["B2"].value}


@each_case
def test_excel(name, sheet_answers):
    assert [label or "" for label in sheet_answers[name]] == case(name).labels


def test_an_absent_column_is_an_error_in_a_sheet(sheet_answers):
    assert sheet_answers["absent"] == "#N/A"


def saved(folder, rows, rule, *options):
    data, model = write_csv(folder / "data.csv", rows), folder / "model.json"
    thumbrule("evaluate", data, "--target", "y", "--rule", rule, "--save", model, *options)
    return model


@pytest.mark.parametrize(("how", "first"), [("limit", "yes"), ("blank", "no")])
def test_measurements_beyond_a_limit(tmp_path, how, first):
    cells = ["<0.01", "0.5", "0.7", "2", "3", "4", "5", "6", "7", "8", "9", "10"]
    rows = [{"x": x, "y": "yes" if at % 2 else "no"} for at, x in enumerate(cells)]
    model = saved(tmp_path, rows, "x <= 0.5", "--censored", how)
    expected = [first, "yes"] + ["no"] * 10
    predict = python_function(thumbrule("export", model, "--to", "python").stdout)
    assert [predict(row) for row in rows] == expected
    for database in (sqlite3.connect(":memory:"), package("duckdb").connect()):
        database.execute("CREATE TABLE t (x TEXT)")
        database.executemany("INSERT INTO t VALUES (?)", [[x] for x in cells])
        assert select(database, thumbrule("export", model, "--to", "sql").stdout) == expected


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
