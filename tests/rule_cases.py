"""Awkward rules and rows, with what `thumbrule predict` says. Exports and the calculator agree."""

import csv
import functools
import importlib
import io
import os
import random
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

EVIL = "</script><img src=x onerror=alert(1)>"
NAME = 'it\'s "odd" *?~\\'
NUMBERS = {
    "age": ["59", "60", "60.5", "61", "-1", "0"],
    "a": ["0", "0.1", "0.3", "0.7", "2.1", "3", "6", "7"],
    "b": ["0", "0.2", "0.7", "2", "1", "-2"],
    "select": ["1", "2", "3"],
    "coded": ["-999", "1", "5"],
    "account": ["123456789012", "123456789013", "0.00000001", "0.00000002"],
    NAME: ["0.1", "0.2", "37.2", "37.3"],
}
LABELS = {
    "smoker": ["Never", "Former", "Current"],
    "gene": ["AA", "Aa", "aa"],
    "grade": ["A", "B", "C"],
    "__proto__": ["o'clock", 'say "hi"', "back\\slash", "50%*", EVIL],
    "état": ["Élevé", "bas", "None"],
    "ward": ["01", "02", "10"],
    "treated": ["yes", "no"],
    "flag": ["T", "F"],
}
# Only new rows hold these.
STRANGERS = {
    "smoker": ["never", "CURRENT", " Former ", "Pipe", "?"],
    "gene": ["aA"],
    "grade": ["a"],
    "__proto__": ["50%x"],
    "état": ["ÉLEVÉ", "élevé", "BAS"],
    "ward": ["1", "3"],
}
COLUMNS = [*NUMBERS, *LABELS]
TYPED = {
    "cuts": "(age > 60 or a <= 0.3) and (b < 0.7 or select >= 3)",
    "at least": 'at least 2 of (age > 60, smoker != "Never", b <= 0.2)',
    "nested": "at least 2 of (age <= 0 or age > 60, select = 2, a != 0.7 and b > 0, b is missing)",
    "blanks": "age is missing or (smoker is present and not a > 2.1) or grade is missing",
    "ratio": "a / b > 3 or (a + b <= 0.3 and select / 2 > 1)",
    "named ratio": "r is missing or r = 3 or q < -1 where r = a / b, q = a - -2 * b",
    "letter case": 'smoker = "Current" or (état != "Élevé" and état != "bas")',
    "case matters": 'gene = "Aa" or (gene != "aa" and grade = "A")',
    "quotes": f'`{NAME}` > 37.2 or __proto__ = "o\'clock" or __proto__ = "say ""hi"""',
    "markup": f'__proto__ = "{EVIL}" or __proto__ = "50%*" or __proto__ = "back\\slash"',
    "codes": 'coded <= 1 or ward = "01" or (ward != "10" and age > 60)',
    "truth values": 'treated = "yes" or flag != "T"',
    "sets": 'smoker in ("Current", "Former") and gene not in ("aa") or ward in ("01", "10")',
    "sets of numbers": 'select in (1, 3) and état not in ("bas", "None") and b not in (0, 0.7)',
    "comparisons": "at least 2 of (a > b, select <= a, age < 20 * select, b >= a)",
    "ranges": "59 < age <= 60.5 or 0.2 <= a / b < 3 and select != 2",
    "points": 'at least 4 points of (3: age > 60, 2: smoker != "Never" and a > b, 1: b is missing)',
    "odd points": "at least 0.8 points of (0.1: age > 0, 0.7: a > 0 or b > 1, -2: select = 1)",
    "digits": "account > 123456789012 or account <= 0.00000001",
}
OMIT = ["--missing", "omit"]
CASES = {
    **{name: ["evaluate", "--target", "ill", "--rule", rule] for name, rule in TYPED.items()},
    "omit": ["evaluate", "--target", "ill", "--rule", 'a / b > 1 or smoker = "Never"', *OMIT],
    "omit, compared": ["evaluate", "--target", "ill", "--rule", "a > b or select = 1", *OMIT],
    "classes": ["rules", "--target", "kind", "--drop", "ill", "--max-conditions", "2"],
    "classes, omit": ["rules", "--target", "kind", "--drop", "ill", "--max-conditions", "2", *OMIT],
}


def missing(what):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is not installed")


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or missing(names[0])


def package(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        missing(name)


def run(*args, check=True):
    done = subprocess.run([str(arg) for arg in args], capture_output=True, encoding="utf-8")
    assert done.returncode == 0 or not check, done.stderr
    return done


def thumbrule(*args, check=True):
    return run(program("thumbrule"), *args, check=check)


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    return path


def draw(count, more):
    choose = random.Random(count).choice
    pools = {name: pool * 2 + more(name) for name, pool in (NUMBERS | LABELS).items()}
    return [{name: choose(pool) for name, pool in pools.items()} for _ in range(count)]


ROWS = draw(300, lambda name: ["", "NA", *STRANGERS.get(name, [])])


def training_rows():
    rows = draw(400, lambda name: [""])
    for row in rows:
        old, smokes = float(row["age"] or 0) > 60, row["smoker"] == "Current"
        row["ill"] = 'it\'s "bad"' if old or smokes else "fine"
        row["kind"] = "=1+1" if old else "O'Neil" if smokes and row["gene"] != "aa" else "naïve"
    return rows


@dataclass
class Case:
    model: Path
    page: Path
    # For each of ROWS; no answer is "".
    labels: list[str]
    depends_on_blank: list[bool]
    why: list[str]
    rates: list[str]

    def export(self, language, *options):
        return thumbrule("export", self.model, "--to", language, *options).stdout


@functools.cache
def scratch():
    return tempfile.TemporaryDirectory(prefix="thumbrule-")


@functools.cache
def table(name):
    rows = ROWS if name == "new" else training_rows()
    return write_csv(Path(scratch().name, f"{name}.csv"), rows)


@functools.cache
def case(name):
    command, *options = CASES[name]
    model, page = (Path(scratch().name, f"{name}.{kind}") for kind in ("json", "html"))
    reading = ["--category", "ward", "--missing-code", "coded=-999"]
    thumbrule(command, table("training"), *options, *reading, "--save", model, "--report", page)
    answers = list(csv.DictReader(io.StringIO(thumbrule("predict", model, table("new")).stdout)))
    # The quote keeps a label from being a formula in a spreadsheet.
    labels = [answer["prediction"].removeprefix("'") for answer in answers]
    assert len(set(labels)) > 1, "a case with one answer tests nothing"
    depends = [answer["depends_on_blank"] == "yes" for answer in answers]
    why, rates = ([answer[column] for answer in answers] for column in ("why", "rate"))
    return Case(model, page, labels, depends, why, rates)
