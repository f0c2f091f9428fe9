"""Results as the command shows them."""

import json
from functools import cached_property
from html import escape
from typing import Any, NamedTuple

import pandas as pd

from . import _core
from ._job import Path

_FIGURES = ["score", "sensitivity", "specificity", "precision", "negative_predictive_value"]
_FIGURES += ["flagged", "lift", "positive_likelihood_ratio", "negative_likelihood_ratio"]


class _Rendered(NamedTuple):
    json: str
    text: str
    page: str
    notes: list[str]


class Result:
    """What one fit found. It prints as the command's screen, and indexes as its JSON."""

    def __init__(self, found: _core.Found) -> None:
        self._found: _core.Found | _Rendered = found

    @property
    def notes(self) -> list[str]:
        """What there is to know about this result."""
        return list(self._found.notes)

    @cached_property
    def _parsed(self) -> Any:
        return self.to_dict()

    def __getitem__(self, key: str) -> Any:
        return self._parsed[key]

    def to_dict(self) -> Any:
        """Everything that the command prints with ``--json``."""
        return json.loads(self._found.json)

    def report(self, path: Path) -> None:
        """Writes one HTML page that opens offline and holds no individual's row."""
        _core.write_text(path, self._found.page)

    def figures(self, folder: Path) -> None:
        """Writes each chart of the page as an SVG file."""
        _core.write_figures(folder, self._found.page)

    def __repr__(self) -> str:
        notes = "".join(f"\nnote: {note}" for note in self._found.notes)
        return (self._found.text + notes).rstrip()

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{escape(repr(self))}</pre>'

    def __getstate__(self) -> dict[str, Any]:
        rendered = _Rendered(*(getattr(self._found, part) for part in _Rendered._fields))
        return {**{k: v for k, v in vars(self).items() if k != "_parsed"}, "_found": rendered}


def estimate(name: str, value: dict[str, float] | None) -> dict[str, float]:
    """A figure and its interval, as three cells of a row."""
    parts = {name: "score", f"{name}_low": "low", f"{name}_high": "high"}
    return {cell: value[part] if value else float("nan") for cell, part in parts.items()}


def performance_table(outcomes: list[dict[str, Any]]) -> pd.DataFrame:
    """A row for each figure of each outcome."""
    rows = [
        (outcome["positive"], figure, *estimate("value", outcome["performance"][figure]).values())
        for outcome in outcomes
        if outcome["performance"]
        for figure in _FIGURES
    ]
    return pd.DataFrame(rows, columns=["label", "figure", "value", "low", "high"])


def level_table(result: Result) -> pd.DataFrame:
    """A row for each level that the figures are given by, and each outcome."""

    def line(label: str | None, level: dict[str, Any], figures: list[str]) -> dict[str, Any]:
        cells = {"label": label, "level": level["level"], "rows": level["rows"]}
        for figure in figures:
            cells |= estimate(figure, level["performance"][figure])
        return cells

    if result["by"]:
        return pd.DataFrame(line(None, level, ["accuracy"]) for level in result["by"])
    levels = [(one["positive"], level) for one in result["outcomes"] for level in one["by"]]
    return pd.DataFrame(line(label, level, _FIGURES) for label, level in levels)
