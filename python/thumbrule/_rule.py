"""One rule, and how it scores on a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _core
from ._base import Estimator, Lesson
from ._classifier import is_plain
from ._job import Job, to_json
from ._messages import check_choice, warn
from ._results import Result, performance_table
from ._session import Session
from ._source import Source
from ._target import Target

if TYPE_CHECKING:
    from ._rule_classifier import RuleClassifier

Language = Literal["sql", "excel", "python", "r"]
Missing = Literal["not-met", "omit"]


@dataclass(frozen=True)
class Rule:
    """A rule of a few conditions. Its ``str`` is its text, and rules of equal text are equal.

    Attributes
    ----------
    text : str
    size : int
        The number of conditions.
    columns : tuple of str
        The columns that a table must have.
    label, score, tp, fp, fn, tn
        Of a fitted rule, the class that it says yes to and its figures on the training rows.
    """

    text: str
    size: int = field(compare=False)
    columns: tuple[str, ...] = field(compare=False)
    label: str | None = field(default=None, compare=False)
    score: float | None = field(default=None, compare=False)
    tp: float | None = field(default=None, compare=False)
    fp: float | None = field(default=None, compare=False)
    fn: float | None = field(default=None, compare=False)
    tn: float | None = field(default=None, compare=False)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads text such as ``age > 60 and smoker = "yes"``."""
        return cls._scored({"text": text}, None)

    @classmethod
    def _scored(cls, summary: Mapping[str, Any], label: str | None) -> Self:
        text, size, columns = _core.parse_rule(summary["text"])
        figures = {name: summary.get(name) for name in ("score", "tp", "fp", "fn", "tn")}
        return cls(text, size, tuple(columns), label, **figures)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Rule.parse({self.text!r})"

    def predict(self, X: Any) -> NDArray[np.bool_]:
        """Whether each row meets the rule. A comparison on a blank is not met."""
        answers, notes = _core.apply_rule(self.text, Source(X).frame(self.columns), Session())
        warn(notes)
        return answers

    def export(self, to: Language, yes: str = "yes", no: str = "no") -> str:
        """The rule as code that gives the label `yes` or `no`."""
        return _core.export_rule(self.text, to, (yes, no))

    def evaluate(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        positive: object = None,
        metric: str = "f1",
        missing: Missing = "not-met",
        **roles: Any,
    ) -> "Evaluation":
        """Scores the rule without fitting. `roles` are as for the estimators, such as `group`."""
        source = Source(X)
        target = Target.of(source, y)
        positive = self.label if positive is None else positive
        lesson = Estimator(**roles)._lesson(
            source,
            target,
            as_classes=is_plain(positive, target.values),
            positive=positive,
            groups=groups,
            weights=sample_weight,
            only=self.columns,
        )
        return Evaluation.of(self.text, lesson, metric, omits(missing))


def omits(missing: object) -> bool:
    check_choice("missing", missing, "not-met", "omit")
    return missing == "omit"


class Evaluation(Result):
    """How a typed or fitted rule does on a table."""

    _model: _core.Model

    @classmethod
    def of(cls, scored: str | _core.Model, lesson: Lesson, metric: str | None, omit: bool) -> Self:
        options = to_json({"data": lesson.data, "omit_missing": omit})
        found, (model,) = _core.evaluate(
            Job(lesson.frame, None, options, metric), Session(), scored
        )
        warn(found.notes)
        evaluation = cls(found)
        evaluation._model = model
        return evaluation

    @property
    def score(self) -> float:
        """The rule's score, or with three or more classes the list's accuracy."""
        return float(self["list"]["accuracy"]["score"] if self["list"] else self["score"])

    @property
    def performance(self) -> pd.DataFrame:
        """The score, sensitivity, specificity and predictive values, with their intervals."""
        return performance_table(self["outcomes"])

    @property
    def model(self) -> "RuleClassifier":
        """What was scored, ready to predict, save or export."""
        from ._rule_classifier import RuleClassifier

        return RuleClassifier()._adopt_with(self._model)
