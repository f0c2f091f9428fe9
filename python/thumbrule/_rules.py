"""A rule, its evaluation and its classifier. Each leads to the next, so they share a module."""

import copy
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._base import Estimator, Tables
from ._classifier import is_plain
from ._job import Job, Names, Path, listed, to_json
from ._messages import ThumbruleError, warn
from ._results import Result, estimate, level_table, performance_table
from ._rule_options import FLOORS, Missing, RuleOptions, follow_up_options, omits
from ._rule_predictor import Dialect, Language, RulePredictor
from ._session import Session
from ._source import Source
from ._spread import spread
from ._target import Target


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

    def export(
        self,
        to: Language,
        yes: str = "yes",
        no: str = "no",
        *,
        dialect: Dialect | None = None,
        typed: bool = False,
    ) -> str:
        """The rule as code that gives the label `yes` or `no`."""
        options = to_json({"to": to, "dialect": dialect, "typed": typed})
        return _core.export_rule(self.text, options, (yes, no))

    def evaluate(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        positive: object = None,
        metric: str | None = None,
        missing: Missing = "not-met",
        by: str | None = None,
        follow_up: Names = None,
        horizon: float | None = None,
        competing: object = None,
        **roles: Any,
    ) -> "Evaluation":
        """Scores the rule without fitting. `roles` are floors, or such as `group`."""
        floors = {floor: roles.pop(floor, None) for floor in FLOORS}
        source = Source(X)
        target = Target.of(source, y)
        positive = self.label if positive is None else positive
        tables = Estimator(**roles)._tables(
            source,
            target,
            as_classes=is_plain(positive, target.values),
            positive=positive,
            groups=groups,
            weights=sample_weight,
            only=[*self.columns, *listed(by), *listed(follow_up)],
        )
        tables.data["follow_up"] = follow_up_options(follow_up, horizon, competing)
        return Evaluation.of(
            self.text, tables, metric, omit_missing=omits(missing), floors=floors, by=by
        )


class Evaluation(Result):
    """How a typed or fitted rule does on a table."""

    _model: _core.Model

    @classmethod
    def of(
        cls, scored: str | _core.Model, tables: Tables, metric: str | None, **more: object
    ) -> Self:
        options = to_json({"data": tables.data, **more})
        found, (model,) = _core.evaluate(
            Job(tables.frame, None, options, metric), Session(), scored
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
    def by(self) -> pd.DataFrame:
        """The figures for each level of the column `by`."""
        return level_table(self)

    @property
    def model(self) -> "RuleClassifier":
        """What was scored, ready to predict, save or export."""
        return RuleClassifier()._adopt_with(self._model)


@dataclass(kw_only=True, eq=False, repr=False)
class RuleClassifier(RulePredictor, RuleOptions):
    """The best rule of up to four conditions, with evidence of how it holds on unseen rows.

    Parameters carry the names and defaults of the options of ``thumbrule rules``.

    Parameters
    ----------
    max_conditions : int, default=4
    metric : str, optional
        ``f1``, ``f2`` and the like, ``accuracy``, ``balanced-accuracy``, ``youden``, ``mcc``,
        ``sensitivity``, ``specificity``, ``precision``, ``cost:fp=1,fn=5`` or ``net-benefit:0.1``.
        By default specificity under `min_sensitivity`, precision under `max_flagged`, else F1.
    search : {"auto", "exact", "quick"}, default="auto"
    positive : label or str, optional
        The event: a label of y, a list of them, or a condition on it such as ``"> 7"``.
    top, cuts : int
        Rules to keep of each size (20), and cuts for each numeric column (9).
    min_sensitivity, min_specificity, min_precision, max_flagged : float, optional
        Limits that a rule must meet on unseen rows; with ``folds=0``, on the training rows.
    cut, direction, cost : dict, optional
        By column: its cuts; ``"high"`` or ``"low"``; what it costs, within `budget`.
    require, drop, keep, category : str or list of str, optional
        Columns that every rule uses; to leave out; to use although they look like identifiers;
        to read as categories.
    derive : str or list of str, optional
        Columns such as ``"ratio = a / b"``. Up to two more are found, unless one is ``"none"``.
    plain : bool, default=False
        Only one column against a quantile cut or one level, as in the paper.
    missing : {"not-met", "omit"}, default="not-met"
        With ``"omit"`` a rule gives no answer on a blank, and must answer `min_coverage` of rows.
    missing_code : value or list, optional
        What means a blank: ``-999`` in any column, or ``"age=-999"`` in one.
    censored : {"limit", "blank"}, optional
        How to read a cell such as ``<0.01``.
    folds, repeats, shuffles : int
        Folds of cross-validation (5; 0 for none), how often to deal them (1), and searches on
        shuffled outcomes (0).
    group, time : str, optional
        The columns of X that name each row's subject, and that order rows in time.
    follow_up : str or pair of str, optional
        The column of X with each row's follow-up time, or a start and an end date. y is then a
        status, and the event is one within `horizon`. `competing` labels of y rule it out.
    by : str, optional
        A column of X for each of whose levels `by_` gives the unseen figures.
    compare : rule or list of rules, optional
        Typed rules to score on the same rows.
    reference : {"auto", "none"}, default="auto"
        Whether to fit a black box, and beside a rule a score, on the same folds.
    time_limit : float, optional
        Seconds after which the best so far is returned.
    dictionary : dict, optional
        For the screen and the page, as in ``{"hr": {"label": "Pulse", "unit": "/min"}}``.
    full_report : bool, default=False
        Whether `fit` also searches without each of the rule's columns, and describes the rows, for
        `report`.
    random_state : int, default=0
    n_jobs : int, optional
        Threads; one for each core by default. With an executor, each shard's (1 by default).
    verbose : bool, optional
        Whether to show progress; by default in a notebook or a terminal.
    executor : concurrent.futures.Executor, optional
        Where to run the exact search, split into `shards`.

    Attributes
    ----------
    result_ : Result
        Everything that was found.
    classes_ : ndarray
    """

    executor: Executor | None = None
    shards: int | None = None

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, test: Any = None
    ) -> Self:
        """Finds the rules. `y` may name a column of X.

        The rows of one of `groups` are held out together. With `test`, a pair ``(X, y)``, the
        held-out figures come from that table.
        """
        tables = self._rules_tables(X, y, sample_weight, groups, test)
        job = tables.job(self._rules_options(tables), self.metric)
        with self._session() as session:
            if self.executor is None:
                found, (model,) = _core.find_rules(job, session)
            else:
                self._check_no_time_limit()
                found, (model,) = spread(job, session, self.executor, self.shards)
        self._remember_columns(tables)
        self.result_ = Result(found)
        self._adopt_with(model, tables.classes)
        warn(found.notes)
        return self

    def save_shard(
        self,
        path: Path,
        shard: tuple[int, int],
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        test: Any = None,
    ) -> None:
        """Does part ``(I, N)`` of a fit, with I from 1 to N, and writes it for `merge`."""
        self._check_no_time_limit()
        if not 1 <= shard[0] <= shard[1]:
            raise ThumbruleError("shard must be (I, N) with I from 1 to N")
        tables = self._rules_tables(X, y, sample_weight, groups, test)
        job = tables.job(self._rules_options(tables), self.metric)
        with self._session() as session:
            warm, _, notes = _core.warm(job, session)
            _core.write_text(path, _core.prove(job, session, warm, (shard[0] - 1, shard[1])))
        warn(notes)

    def _check_no_time_limit(self) -> None:
        if self.time_limit is not None:
            raise ThumbruleError("only whole shards can be merged, so leave out time_limit")

    def evaluate(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        metric: str | None = None,
        by: str | None = None,
        follow_up: Names = None,
        horizon: float | None = None,
    ) -> Evaluation:
        """Scores the fitted rules on another table, with intervals."""
        source = self._source(X)
        saved = self._outline["classes"].get("follow_up", {}).get("columns")
        roles = Estimator(group=self.group if self.group in (*source.names, "none") else None)
        tables = roles._tables(
            source,
            Target.of(source, y),
            as_classes=self._takes_labels(),
            groups=groups,
            weights=sample_weight,
            only=[*dict(self._outline["kinds"]), *listed(by), *listed(follow_up or saved)],
        )
        tables.data["follow_up"] = follow_up_options(follow_up, horizon, None)
        return Evaluation.of(self._model, tables, metric, by=by)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy over the rows that have a target; with follow-up, at the horizon."""
        check_is_fitted(self)
        if "follow_up" in self._outline["classes"]:
            return self.evaluate(X, y, sample_weight, metric="accuracy").score
        return super().score(X, y, sample_weight)

    @property
    def rule_list_(self) -> list[Rule]:
        """The rules that `predict` tries in order: one, or one for each of 3 or more classes."""
        check_is_fitted(self)
        outcomes = self.result_["outcomes"] if hasattr(self, "result_") else []
        scored = {outcome["positive"]: outcome["recommended"] for outcome in outcomes}
        return [
            Rule._scored(scored.get(step["label"]) or {"text": step["rule"]}, step["label"])
            for step in self._outline["rules"]
        ]

    @property
    def rule_(self) -> Rule | None:
        """The recommended rule, the first of `rule_list_`; None if no rule was a candidate."""
        return next(iter(self.rule_list_), None)

    @property
    def rules_(self) -> list[Rule]:
        """The best rules of each class and size, the smaller and then the better first."""
        if not hasattr(self, "result_"):
            return self.rule_list_
        return [
            Rule._scored(rule, label) for label, size in self._sizes() for rule in size["rules"]
        ]

    @property
    def rule_table_(self) -> pd.DataFrame:
        """`rules_` as a data frame."""
        columns = ["label", "size", "text", "score", "tp", "fp", "fn", "tn"]
        return pd.DataFrame([vars(rule) for rule in self.rules_], columns=columns)

    @property
    def sizes_(self) -> pd.DataFrame:
        """The best rule of each size, with its training and held-out score."""
        return pd.DataFrame(
            {
                "label": label,
                "size": size["size"],
                "text": best["text"],
                "training": best["score"],
                **estimate("held_out", size["held_out"]),
                "proven": size["proven"],
            }
            for label, size in self._sizes()
            for best in size["rules"][:1]
        )

    @property
    def performance_(self) -> pd.DataFrame:
        """The score, sensitivity, specificity and predictive values on unseen rows."""
        return performance_table(self.result_["outcomes"])

    @property
    def by_(self) -> pd.DataFrame:
        """The figures on unseen rows for each level of `by`, or each period of `time`."""
        return level_table(self.result_)

    def _sizes(self) -> list[tuple[str, dict[str, Any]]]:
        check_is_fitted(self)
        return [
            (one["positive"], size) for one in self.result_["outcomes"] for size in one["sizes"]
        ]

    def __sklearn_clone__(self) -> Self:
        """An executor cannot be copied, so clones share it."""
        twin: Self = BaseEstimator.__sklearn_clone__(copy.copy(self))
        twin.executor = self.executor
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """An executor cannot be pickled, and no result depends on it."""
        return {**super().__getstate__(), "executor": None}
