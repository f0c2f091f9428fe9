"""Time and peak memory of reading CSV, beside polars: python bench/read.py [FOLDER]."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHAPES = {"tall": (1_000_000, 30), "wide": (897, 58_056)}
RUNS = 3

# Each step has a process of its own, so that peak memory is that step's alone.
WRITE = """
import sys, numpy, polars
values = numpy.random.default_rng(0).normal(size=(int(sys.argv[2]), int(sys.argv[3])))
polars.DataFrame(values).write_csv(sys.argv[1], float_precision=5)
"""
POLARS = """
import sys, time, polars
start = time.perf_counter()
polars.read_csv(sys.argv[1])
print(time.perf_counter() - start)
"""
MEASURE = """
import resource, subprocess, sys
seconds = subprocess.check_output(sys.argv[1:], text=True).split()[0]
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def measure(command: list[str]) -> tuple[float, float]:
    """The seconds that a command reports, and its peak memory in bytes."""
    output = subprocess.check_output([sys.executable, "-c", MEASURE, *command], text=True)
    seconds, peak = output.split()
    return float(seconds), float(peak)


def compare(path: Path, rows: int, columns: int) -> None:
    if not path.exists():
        subprocess.run([sys.executable, "-c", WRITE, path, str(rows), str(columns)], check=True)
    readers = {
        "thumbrule": [str(ROOT / "target/release/examples/read"), str(path)],
        "polars": [sys.executable, "-c", POLARS, str(path)],
    }
    runs = [{name: measure(command) for name, command in readers.items()} for _ in range(RUNS)]
    for name in readers:
        seconds, peak = min(run[name] for run in runs)
        share = peak / (4 * rows * columns)
        print(f"{rows} x {columns}  {name:9}  {seconds:6.2f} s  {share:5.2f} x the f32 size")


def main() -> None:
    build = ["cargo", "build", "-q", "--release", "-p", "thumbrule-read", "--example", "read"]
    subprocess.run(build, cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if len(sys.argv) > 1 else scratch)
        for name, (rows, columns) in SHAPES.items():
            compare(folder / f"{name}.csv", rows, columns)


if __name__ == "__main__":
    main()
