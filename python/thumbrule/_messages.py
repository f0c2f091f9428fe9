"""Errors and notes."""

import sys
import warnings
from collections.abc import Iterable
from types import FrameType


class ThumbruleError(ValueError):
    """A table, parameter, rule or saved model cannot be used."""


class ThumbruleWarning(UserWarning):
    """Something to know about a result: what the command prints as a note."""


def check_choice(name: str, value: object, *choices: object) -> None:
    if value not in choices:
        raise ThumbruleError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")


def warn(notes: Iterable[str]) -> None:
    """Warns of each note, at the first caller outside this package."""
    for note in notes:
        frame: FrameType | None = sys._getframe()
        level = 1
        while frame and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(note, ThumbruleWarning, stacklevel=level)
