"""Turns a table into rules that a person can remember, with evidence that they hold."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._core import VERSION as __version__
from ._messages import ThumbruleError, ThumbruleWarning

if TYPE_CHECKING:
    from ._api import (
        Discovery,
        Evaluation,
        PatternClassifier,
        PatternClustering,
        PatternSelector,
        Result,
        Rule,
        RuleClassifier,
        ScoreClassifier,
        discover,
        inspect,
        load,
        merge,
        read_table,
    )

__all__ = [
    "Discovery",
    "Evaluation",
    "PatternClassifier",
    "PatternClustering",
    "PatternSelector",
    "Result",
    "Rule",
    "RuleClassifier",
    "ScoreClassifier",
    "ThumbruleError",
    "ThumbruleWarning",
    "__version__",
    "discover",
    "inspect",
    "load",
    "merge",
    "read_table",
]


def __getattr__(name: str) -> object:
    """Imports on first use, so that the command and cluster workers never load scikit-learn."""
    if name not in __all__:
        raise AttributeError(f"module 'thumbrule' has no attribute {name!r}")
    return getattr(import_module("._api", __name__), name)


def __dir__() -> list[str]:
    return __all__
