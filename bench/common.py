"""What every benchmark shares: the public tables, the built programs, and timing."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "bench" / "work"
BUILT = Path(os.environ.get("THUMBRULE_BUILT", ROOT / "target" / "release"))
COMMAND = BUILT / "thumbrule"


@dataclass(frozen=True)
class Table:
    """A CSV file, and how to ask a yes-or-no question of it."""

    file: str
    target: str
    positive: str
    drop: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        """In the folder that the script was given, unless `file` is absolute."""
        return Path(sys.argv[1]) / self.file


TABLES = {
    "heart": Table("heart_cleveland.csv", "num", ">50_1"),
    "german": Table("german_credit.csv", "class", "bad"),
    "water": Table("water.csv", "Potability", "1"),
    "spambase": Table("spambase.csv", "class", "1"),
    "breast cancer": Table("breast_cancer_wisconsin.csv", "diagnosis", "M", ("id",)),
    "covid_icu": Table("covid_icu.csv", "ICU", "1", ("PATIENT_VISIT_IDENTIFIER",)),
    "bankruptcy": Table("bankruptcy.csv", "class", "1"),
    "titanic": Table("titanic.csv", "Survived", "1", ("PassengerId", "Name", "Ticket", "Cabin")),
    "mushroom": Table("mushroom.csv", "class", "p"),
    "penguins": Table("penguins.csv", "species", "Chinstrap"),
    "adult": Table("adult.csv.gz", "income", ">50K", ("fnlwgt",)),
    "diabetes": Table(
        "diabetes_readmission.csv.gz", "readmitted", "<30", ("encounter_id", "patient_nbr")
    ),
    "golub": Table("golub_leukemia.csv", "class", "AML"),
    "alon": Table("alon_colon.csv.gz", "class", "n"),
    "singh": Table("singh_prostate.csv.gz", "class", "Tumor"),
    "khan": Table("khan_srbct.csv", "class", "2"),
    "tox171": Table("tox171.csv.gz", "class", "1"),
    "all_bcrabl": Table("all_bcrabl.csv.gz", "class", "BCR/ABL", ("sample",)),
}
NAMES = list(TABLES)
RACE = NAMES[: NAMES.index("bankruptcy") + 1]
PROVABLE = NAMES[: NAMES.index("adult") + 1]
GENES = NAMES[NAMES.index("golub") :]


@dataclass(frozen=True)
class Run:
    """A finished process."""

    output: str
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def run(*command: str | Path) -> Run:
    """Times a command. It must succeed."""
    WORK.mkdir(exist_ok=True)
    usage = WORK / f"usage-{os.getpid()}"
    # A child of this process would inherit its peak memory, so GNU time stands between.
    timed = ["time", "--format", "%U %S %M", "--output", usage, *command]
    start = time.perf_counter()
    done = subprocess.run(timed, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr}")
    user, system, peak = map(float, usage.read_text().split())
    usage.unlink()
    return Run(done.stdout, seconds, user + system, int(peak) * 1024)


def seconds(job: Callable[[], object]) -> float:
    """Times a call in this process."""
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def thumbrule(*arguments: str | Path) -> Any:
    """What the command prints with --json."""
    return json.loads(run(COMMAND, *arguments, "--json").output)


def time_search(table: Table, **job: Any) -> Any:
    """Times the plain rule search from memory, on one thread, unless `job` says otherwise."""
    question = {"target": table.target, "positive": table.positive, "drop": table.drop}
    job = {"file": str(table.path), "threads": 1, **question, **job}
    job["options"] = {"plain": True, **job.get("options", {})}
    return json.loads(run(BUILT / "examples/time_search", json.dumps(job)).output)


def short(value: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, each row as soon as it is measured."""

    def print_row(cells: Iterable[object]) -> None:
        texts = (short(cell) if isinstance(cell, float) else str(cell) for cell in cells)
        print("|", " | ".join(texts), "|", flush=True)

    print(f"\n### {title}\n")
    print_row(header)
    print_row("---" for _ in header)
    for row in rows:
        print_row(row)
