"""`positive` inside scikit-learn's own tools.

Some renumber the labels before they fit, and scorers set predictions beside labels that we never
see. They tell an estimator neither, so only its callers can show it.
"""

import sys
import traceback
from types import FrameType

import numpy as np

from ._job import Array
from ._messages import ThumbruleError
from ._source import spelling

_RENUMBERING = {"_parallel_build_estimators", "_fit_single_estimator", "_fit_binary"}


def _callers() -> list[FrameType]:
    """The calls of scikit-learn that are under way, from the innermost."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    return [frame for frame in frames if frame.f_globals.get("__name__", "").startswith("sklearn.")]


def _renumbers(frame: FrameType) -> bool:
    if frame.f_code.co_name == "_fit_and_predict":
        return bool(frame.f_locals.get("method") != "predict")
    return frame.f_code.co_name in _RENUMBERING


def renumbered(positive: object, y: Array) -> object:
    """What the label `positive` is called in `y`, which an ensemble may have made 0 and 1."""
    callers = _callers()
    if y.dtype.kind not in "iu" or not any(map(_renumbers, callers)):
        return positive
    held = (getattr(value, "__dict__", {}) for of in callers for value in of.f_locals.values())
    known = [state["classes_"] for state in held if isinstance(state.get("classes_"), np.ndarray)]
    labels = [spelling(label) for label in known[-1]] if known else []
    if len(labels) == 2 and spelling(positive) in labels:
        return labels.index(spelling(positive))
    raise ThumbruleError(
        "scikit-learn has renumbered the labels of y, so positive cannot name one; "
        f"leave it out, and make y true for the event, as in y == {positive!r}"
    )


def check_not_scored(classes: Array) -> None:
    """Refuses to give a scorer `classes` that are not the labels of y."""
    if any(frame.f_code.co_name == "_get_response_values" for frame in _callers()):
        raise ThumbruleError(
            f"with positive, the classes are {classes.tolist()}, which scikit-learn would compare "
            "with the labels of y; leave out scoring, or leave out positive and make y true for "
            "the event"
        )
