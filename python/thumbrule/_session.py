"""Threads and progress for one call into the core."""

import os
import sys
import time
from dataclasses import dataclass
from numbers import Integral
from typing import Self

from ._messages import ThumbruleError

_QUIET_SECONDS = 1.0
_BAR_WIDTH = 30


class Progress:
    """One line on standard error, which appears once a call has taken a second."""

    def __init__(self) -> None:
        self._started = self._stage_started = time.monotonic()
        self._stage = ""
        self._width = 0

    def __call__(self, stage: str, done: int, work: int) -> None:
        now = time.monotonic()
        if stage != self._stage:
            self._stage, self._stage_started = stage, now
        if now - self._started < _QUIET_SECONDS:
            return
        share, spent = min(done / work, 1.0), now - self._stage_started
        line = f"{stage} [{'=' * int(share * _BAR_WIDTH):{_BAR_WIDTH}}] {share:.0%}"
        if share > 0 and spent > _QUIET_SECONDS:
            line += f", {spent * (1 - share) / share:.0f} s left"
        self._width = max(self._width, len(line))
        print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)


@dataclass
class Session:
    threads: int | None = None
    progress: Progress | None = None

    @classmethod
    def of(cls, n_jobs: int | None, verbose: bool | None = False) -> Self:
        if verbose is None:
            verbose = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        return cls(_threads(n_jobs), Progress() if verbose else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.progress:
            self.progress.clear()


def _threads(n_jobs: object) -> int | None:
    if n_jobs is None or n_jobs == -1:
        return None
    if not isinstance(n_jobs, Integral):
        raise ThumbruleError(f"n_jobs must be a whole number or None, not {n_jobs!r}")
    count = int(n_jobs)
    return count if count >= 0 else max((os.cpu_count() or 1) + 1 + count, 1)
