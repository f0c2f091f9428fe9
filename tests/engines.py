"""The programs that exported code is for. Each server runs on a socket in a folder of its own."""

import contextlib
import csv
import glob
import itertools
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

from rule_cases import package, program, run

DIALECTS = ["postgresql", "sqlite", "duckdb", "mysql"]


class Failed(Exception):
    """The program refused the code."""


class Database:
    quote, text, double, single = '"', "TEXT", "DOUBLE PRECISION", "FLOAT4"

    def __init__(self):
        self.numbers = itertools.count()

    def name(self, name):
        return self.quote + name.replace(self.quote, 2 * self.quote) + self.quote

    def string(self, text):
        return "'" + text.replace("'", "''") + "'"

    def load(self, types, rows):
        """A new table with columns of these `types`, from rows of text and None."""
        table = f"t{next(self.numbers)}"
        columns = ", ".join(f"{self.name(name)} {kind}" for name, kind in types.items())
        cells = (["NULL" if cell is None else self.string(cell) for cell in row] for row in rows)
        values = ", ".join(f"({at}, {', '.join(row)})" for at, row in enumerate(cells))
        self.execute(f"CREATE TABLE {table} (line INT, {columns})")
        self.execute(f"INSERT INTO {table} VALUES {values}")
        return table

    def load_text(self, header, rows):
        return self.load(dict.fromkeys(header, self.text), rows)

    def select(self, expression, table):
        """The expression on each row as text, which is empty for NULL."""
        answers = self.execute(f"SELECT {expression} FROM {table} ORDER BY line")
        return ["" if answer is None else str(answer) for answer in answers]


class Embedded(Database):
    def __init__(self, module):
        super().__init__()
        self.module, self.connection = module, module.connect(":memory:")

    def execute(self, statement):
        try:
            return [row[0] for row in self.connection.execute(statement).fetchall()]
        except self.module.Error as error:
            raise Failed(error) from None


class Server(Database):
    def __init__(self, client):
        super().__init__()
        self.client = client

    def execute(self, statement):
        done = subprocess.run(self.client, input=statement, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise Failed(done.stderr)
        return [None if line == "NULL" else line for line in done.stdout.splitlines()]


class MySql(Server):
    quote, double, single = "`", "DOUBLE", "FLOAT"

    def string(self, text):
        return f"_utf8mb4 X'{text.encode().hex()}'"


@contextlib.contextmanager
def serving(command, database, folder, user=None):
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, user=user, cwd=folder)
    try:
        deadline = time.monotonic() + 60
        while True:
            with contextlib.suppress(Failed):
                database.execute("SELECT 1")
                break
            assert server.poll() is None and time.monotonic() < deadline, (
                folder / "log"
            ).read_text()
            time.sleep(0.1)
        yield database
    finally:
        server.terminate()
        server.wait()


@contextlib.contextmanager
def postgresql(folder):
    initdb = Path(program(*glob.glob("/usr/lib/postgresql/*/bin/initdb"), "initdb"))
    # It will not run as root.
    user = "nobody" if os.geteuid() == 0 else None
    if user:
        shutil.chown(folder, user)
    setup = [initdb, "-D", "data", "-U", "test", "-E", "UTF8", "--no-locale", "--no-sync"]
    subprocess.run(setup, user=user, cwd=folder, check=True, capture_output=True)
    settings = ["-k", folder, "-c", "listen_addresses=", "-c", "fsync=off", "-c", "jit=off"]
    client = [initdb.with_name("psql"), "-XqAt", "-P", "null=NULL", "-v", "ON_ERROR_STOP=1"]
    client += ["-d", f"host={folder} user=test dbname=postgres client_encoding=UTF8"]
    command = [initdb.with_name("postgres"), "-D", "data", *settings]
    with serving(command, Server(client), folder, user) as database:
        yield database


@contextlib.contextmanager
def mysql(folder):
    (folder / "data" / "test").mkdir(parents=True)
    shared = ["--no-defaults", f"--socket={folder}/socket"]
    command = [program("mariadbd", "/usr/sbin/mariadbd"), *shared, f"--datadir={folder}/data"]
    command += ["--skip-networking", "--skip-grant-tables", "--character-set-server=utf8mb4"]
    command += ["--user=root"] if os.geteuid() == 0 else []
    client = [program("mariadb"), *shared, "--default-character-set=utf8mb4", "-NBr", "test"]
    with serving(command, MySql(client), folder) as database:
        yield database


@contextlib.contextmanager
def database(dialect):
    if dialect in ("sqlite", "duckdb"):
        yield Embedded(sqlite3 if dialect == "sqlite" else package("duckdb"))
        return
    start = postgresql if dialect == "postgresql" else mysql
    with tempfile.TemporaryDirectory(prefix="thumbrule-") as folder, start(Path(folder)) as server:
        yield server


def python_function(code):
    names = {}
    exec(code, names)
    return names["predict_rule"]


def in_r(folder, jobs):
    """For each job, of code and an expression that loads a table: the answers, or the error."""
    lines = ['invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))', "options(warn = 2)"]
    for at, (code, table) in enumerate(jobs):
        (folder / f"{at}.R").write_text(code)
        path = json.dumps(str(folder / str(at)))
        lines += [
            f'source(paste0({path}, ".R")); data <- {table}',
            "answers <- tryCatch(predict_rule(data), error = conditionMessage)",
            "stopifnot(length(answers) == 1 || identical(predict_rule(data[1, ]), answers[1]))",
            f'write.csv(data.frame(answers), paste0({path}, ".csv"), na = "")',
        ]
    (folder / "main.R").write_text("\n".join(lines))
    run(program("Rscript"), "--vanilla", folder / "main.R")
    tables = ((folder / f"{at}.csv").read_text("utf-8").splitlines() for at in range(len(jobs)))
    return [[answer for _, answer in csv.reader(table)][1:] for table in tables]


def in_sheets(folder, sheets):
    """For each sheet, of a header, rows and formulas: each formula's answers, filled down.

    A cell may be a pair of a value and its number format.
    """
    openpyxl = package("openpyxl")
    book = openpyxl.Workbook()
    for header, rows, formulas in sheets:
        sheet = book.create_sheet()
        sheet.append(header)
        for line, row in enumerate(rows, 2):
            filled = [formula.strip().replace("$A2", f"$A{line}") for formula in formulas]
            for column, value in enumerate([*row, *filled], 1):
                cell = sheet.cell(line, column)
                cell.value, cell.number_format = (
                    value if isinstance(value, tuple) else (value, "General")
                )
    book.save(folder / "rules.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    run(program("soffice", "localc"), profile, *convert, folder / "rules.xlsx")
    done = openpyxl.load_workbook(folder / "out" / "rules.xlsx", data_only=True).worksheets[1:]
    return [
        [
            ["" if cell is None else str(cell) for cell in column]
            for column in sheet.iter_cols(
                len(header) + 1, len(header) + len(formulas), 2, len(rows) + 1, values_only=True
            )
        ]
        for sheet, (header, rows, formulas) in zip(done, sheets, strict=True)
    ]
