"""Errors and notes, with the command's options spelt as Python's parameters."""

import re
import sys
import warnings
from collections.abc import Iterable
from types import FrameType

_RENAMED = {"threads": "n_jobs", "seed": "random_state", "target": "y"}
_LISTS = {"drop", "keep", "category", "require"}
_WORDS = "none|auto|exact|quick|omit|limit|blank|point|comma|dmy|mdy"
# Quoted text is the user's own, so it is matched only to be passed over.
_OPTION = re.compile(
    r'"(?:[^"\\\n]|\\.)*"|`[^`\n]*`|(?<![\w-])--(?P<name>[a-z]+(?:-[a-z]+)*)'
    rf'(?: (?:(?P<word>{_WORDS})\b|(?P<value>"[^"\n]*"|-?\d+(?:\.\d+)?\b|[A-Z]+\b)))?'
)


def _respelt(match: re.Match[str]) -> str:
    if match["name"] is None:
        return match[0]
    name = _RENAMED.get(match["name"], match["name"].replace("-", "_"))
    value = f'"{match["word"]}"' if match["word"] else match["value"]
    if value is None:
        return name
    return f"{name}=[{value}]" if name in _LISTS else f"{name}={value}"


def in_python(message: str) -> str:
    """Turns ``--search exact`` into ``search="exact"``."""
    return _OPTION.sub(_respelt, message)


class ThumbruleError(ValueError):
    """A table, parameter, rule or saved model cannot be used."""

    def __init__(self, message: str) -> None:
        super().__init__(in_python(message))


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
        warnings.warn(in_python(note), ThumbruleWarning, stacklevel=level)
