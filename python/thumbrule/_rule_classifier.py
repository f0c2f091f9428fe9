"""The best rules of a few conditions, as a classifier."""

import copy
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._base import Estimator
from ._classifier import Classifier
from ._job import Array, Path
from ._messages import ThumbruleError, warn
from ._results import Result, estimate, performance_table
from ._rule import Evaluation, Language, Rule
from ._rule_options import RuleOptions
from ._source import Source
from ._spread import spread
from ._target import Target

_UNANSWERED = 255


@dataclass
class _Detail:
    order: list[int]
    rates: bool = False
    why: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class RuleClassifier(Classifier, RuleOptions):
    """The best rule of up to four conditions, with evidence of how it holds on unseen rows.

    Parameters carry the names and defaults of the options of ``thumbrule rules``.

    Parameters
    ----------
    max_conditions : int, default=4
    metric : str, default="f1"
        Or ``f2`` and the like, ``accuracy``, ``balanced-accuracy``, ``mcc``, ``cost:fp=1,fn=5``
        or ``net-benefit:0.1``.
    search : {"auto", "exact", "quick"}, default="auto"
    positive : label or str, optional
        The event: a label of y, or a condition on it such as ``"> 7"``.
    top, cuts : int
        Rules to keep of each size (20), and cuts for each numeric column (9).
    min_sensitivity, min_specificity, min_precision, max_flagged : float, optional
        Limits that a rule must meet on the training rows.
    cut, direction, cost : dict, optional
        By column: its cuts; ``"high"`` or ``"low"``; what it costs, within `budget`.
    require, drop, keep, category : str or list of str, optional
        Columns that every rule uses; to leave out; to use although they look like identifiers;
        to read as categories.
    derive : str or list of str, optional
        Columns such as ``"ratio = a / b"``, or ``"auto"``.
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
    compare : rule or list of rules, optional
        Typed rules to score on the same rows.
    time_limit : float, optional
        Seconds after which the best so far is returned.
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
        lesson = self._rules_lesson(X, y, sample_weight, groups, test)
        job = lesson.job(self._rules_options(lesson), self.metric)
        with self._session() as session:
            if self.executor is None:
                found, (model,) = _core.find_rules(job, session)
            else:
                self._check_no_time_limit()
                found, (model,) = spread(job, session, self.executor, self.shards)
        self._remember_columns(lesson)
        self.result_ = Result(found)
        self._adopt_with(model, lesson.classes)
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
        lesson = self._rules_lesson(X, y, sample_weight, groups, test)
        job = lesson.job(self._rules_options(lesson), self.metric)
        with self._session() as session:
            warm, _, notes = _core.warm(job, session)
            _core.write_text(path, _core.prove(job, session, warm, (shard[0] - 1, shard[1])))
        warn(notes)

    def _check_no_time_limit(self) -> None:
        if self.time_limit is not None:
            raise ThumbruleError("only whole shards can be merged, so leave out time_limit")

    def _answer(self, source: Source, *, rates: bool = False, why: bool = False) -> dict[str, Any]:
        detail = _Detail(self._places, rates, why)
        frame = self._inputs(source)
        answers = self._model.answer_rules(frame, source.rows, self._session(), detail)
        warn(answers["notes"])
        return answers

    def _predictions(self, places: Array) -> Array:
        if not self._outline["omits"] or _UNANSWERED not in places:
            return self._labels(places)
        return np.append(self.classes_.astype(object), [None]).take(places, mode="clip")

    def predict(self, X: Any) -> Array:
        """Each row's label. With ``missing="omit"`` it is None where there is no answer."""
        return self._predictions(self._answer(self._source(X))["classes"])

    def predict_proba(self, X: Any) -> Array:
        """The smoothed rate of each class among the training rows that answered alike."""
        rates = self._answer(self._source(X), rates=True)["rates"]
        return self._in_class_order(rates.reshape(-1, len(self._places)))

    def explain(self, X: Any) -> pd.DataFrame:
        """Each row's `prediction`, whether it `depends_on_blank`, its `rate`, and `why`."""
        source = self._source(X)
        answers = self._answer(source, rates=True, why=True)
        places, event = answers["classes"], self._outline["classes"]["event"]
        rates = self._in_class_order(answers["rates"].reshape(-1, len(self._places)))
        shown = places.clip(max=rates.shape[1] - 1) if event is None else self._places[event]
        depends = answers["depends_on_blank"]
        columns = {
            "prediction": self._predictions(places),
            "depends_on_blank": np.pad(depends, (0, source.rows - len(depends))),
            "rate": rates[np.arange(source.rows), shown],
            "why": answers["why"],
        }
        return pd.DataFrame(columns, index=getattr(source.data, "index", None))

    def evaluate(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        metric: str | None = None,
    ) -> Evaluation:
        """Scores the fitted rules on another table, with intervals."""
        source = self._source(X)
        roles = Estimator(group=self.group if self.group in (*source.names, "none") else None)
        lesson = roles._lesson(
            source,
            Target.of(source, y),
            as_classes=self._takes_labels(),
            groups=groups,
            weights=sample_weight,
            only=dict(self._outline["kinds"]),
        )
        return Evaluation.of(self._model, lesson, metric, omit=False)

    def export(self, to: Language) -> str:
        """One expression or function that gives the label of `predict`, as text, on every row."""
        check_is_fitted(self)
        return self._model.export(to)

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
