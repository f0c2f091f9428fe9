"""A point score, with its risk table."""

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ._base import Tables
from ._job import Array
from ._messages import ThumbruleError, check_choice
from ._results import estimate
from ._rules import RuleClassifier

_TIERS = ("rule out", "unsure", "rule in")


@dataclass(kw_only=True, eq=False, repr=False)
class ScoreClassifier(RuleClassifier):
    """A point score, checklist or any-of list for one event, with evidence of how it holds.

    It takes the parameters of `RuleClassifier`, and those below. `predict_proba` gives the
    calibrated risk of each row's total.

    Parameters
    ----------
    form : {"points", "checklist", "any"}, default="points"
    items : int, default=8
        The most items, up to 12. Validation chooses how many.
    max_points : int, default=3
        The most points of one item.
    max_conditions : int, default=12
        The most conditions in all items together.
    pairs : bool, default=True
        Whether an item may join two conditions.
    """

    form: Literal["points", "checklist", "any"] = "points"
    items: int = 8
    max_points: int = 3
    max_conditions: int = 12
    pairs: bool = True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _rules_options(self, tables: Tables) -> dict[str, Any]:
        check_choice("form", self.form, "points", "checklist", "any")
        options = super()._rules_options(tables)
        names = ("form", "items", "max_points", "max_conditions", "pairs")
        del options["search"]["max_conditions"]
        return {**options, "score": {name: getattr(self, name) for name in names}}

    def points(self, X: Any) -> Array:
        """Each row's total, higher for more risk; NaN where there is no answer."""
        points: Array = self._answer(self._source(X), rates=True)["points"]
        return points

    def _figures(self) -> dict[str, Any]:
        check_is_fitted(self)
        if not hasattr(self, "result_"):
            raise ThumbruleError("a saved model holds no evidence; use evaluate(X, y)")
        outcome: dict[str, Any] = self.result_["outcomes"][0]
        return outcome

    @property
    def items_(self) -> pd.DataFrame:
        """The `text` and `points` of each item."""
        check_is_fitted(self)
        return pd.DataFrame(self._outline["items"], columns=["text", "points"])

    @property
    def threshold_(self) -> int | None:
        """The answer is yes from this many points; None if no score was a candidate."""
        check_is_fitted(self)
        threshold = self._outline["threshold"]
        return None if threshold is None else int(threshold)

    @property
    def bands_(self) -> pd.DataFrame:
        """The risk table: each range of points, its rows, and its risk on unseen rows."""
        return _bands(self._figures().get("bands", []))

    @property
    def tiers_(self) -> pd.DataFrame:
        """The same for rule out, unsure and rule in, where no one threshold keeps both floors."""
        tiers = _bands(self._figures().get("tiers", []))
        return tiers.set_axis(pd.Index(_TIERS[: len(tiers)], name="tier"))


def _bands(bands: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(
        {"from": of["from"], "to": of["to"], "rows": of["rows"], **estimate("risk", of["risk"])}
        for of in bands
    )
