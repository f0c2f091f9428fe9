"""The parameters of the search for rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ._base import Estimator, Tables
from ._classifier import is_plain
from ._job import Names, listed
from ._messages import ThumbruleError, check_choice
from ._source import Source, spelling
from ._target import Target

FLOORS = ("min_sensitivity", "min_specificity", "min_precision", "max_flagged")
Missing = Literal["not-met", "omit"]


def follow_up_options(columns: Names, horizon: float | None, competing: object) -> dict[str, Any]:
    labels = competing if isinstance(competing, list | tuple | set) else [competing]
    spelt = [spelling(label) for label in labels if label is not None]
    return {"columns": listed(columns), "horizon": horizon, "competing": spelt}


def omits(missing: object) -> bool:
    check_choice("missing", missing, "not-met", "omit")
    return missing == "omit"


@dataclass(kw_only=True, eq=False, repr=False)
class RuleOptions(Estimator):
    max_conditions: int = 4
    metric: str | None = None
    search: Literal["auto", "exact", "quick"] = "auto"
    positive: str | float | Sequence[str | float] | None = None
    top: int = 20
    cuts: int = 9
    min_sensitivity: float | None = None
    min_specificity: float | None = None
    min_precision: float | None = None
    max_flagged: float | None = None
    cut: Mapping[str, Sequence[float]] | None = None
    require: Names = None
    direction: Mapping[str, Literal["high", "low"]] | None = None
    cost: Mapping[str, float] | None = None
    budget: float | None = None
    derive: Names = None
    plain: bool = False
    missing: Missing = "not-met"
    min_coverage: float = 0.5
    compare: object = None
    follow_up: Names = None
    horizon: float | None = None
    competing: str | float | Sequence[str | float] | None = None
    by: str | None = None
    shuffles: int = 0
    reference: Literal["auto", "none"] = "auto"
    time_limit: float | None = None
    dictionary: Mapping[str, Mapping[str, str]] | None = None
    full_report: bool = False

    def _rules_tables(self, X: Any, y: Any, weights: Any, groups: Any, test: Any) -> Tables:
        source = Source(X)
        target = Target.of(source, y)
        tables = self._tables(
            source,
            target,
            as_classes=is_plain(self.positive, target.values),
            positive=self.positive,
            groups=groups,
            weights=weights,
            test=test,
        )
        tables.data["follow_up"] = follow_up_options(self.follow_up, self.horizon, self.competing)
        tables.data["dictionary"] = dict(self.dictionary or {})
        return tables

    def _rules_options(self, tables: Tables) -> dict[str, Any]:
        if (self.cost is None) != (self.budget is None):
            raise ThumbruleError("cost and budget go together; give both or neither")
        omit = {"omit": {"min_coverage": self.min_coverage}}
        search = {
            "max_conditions": self.max_conditions,
            "top": self.top,
            "cuts": self.cuts,
            "plain": self.plain,
            "floors": {floor: getattr(self, floor) for floor in FLOORS},
            "missing": omit if omits(self.missing) else "not-met",
            "required": listed(self.require),
            "directions": dict(self.direction or {}),
            "own_cuts": dict(self.cut or {}),
            "costs": dict(self.cost or {}),
            "budget": self.budget,
        }
        return tables.options(
            search=search,
            strategy=self.search,
            derive=listed(self.derive),
            compare=listed(self.compare),
            by=self.by,
            reference=self.reference,
            shuffles=self.shuffles,
            time_limit=self.time_limit,
            full_report=self.full_report,
        )
