"""Selection, then patterns and rules on what is left."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from . import _core
from ._messages import warn
from ._patterns import PatternClassifier
from ._results import Result
from ._rule_options import RuleOptions
from ._rules import Rule, RuleClassifier
from ._selector import SelectionOptions, feature_table


@dataclass(kw_only=True, eq=False, repr=False)
class _Options(SelectionOptions, RuleOptions):
    pass


class Discovery(Result):
    """What `discover` found.

    Attributes
    ----------
    rules : RuleClassifier
        The rules over the kept columns, fitted.
    patterns : PatternClassifier
        The tree over the kept columns, fitted.
    """

    rules: RuleClassifier
    patterns: PatternClassifier

    @property
    def rule(self) -> Rule | None:
        """The recommended rule."""
        return self.rules.rule_

    @property
    def features(self) -> pd.DataFrame:
        """The kept columns with their evidence."""
        return feature_table(self["select"]["features"])


def discover(X: Any, y: Any, groups: Any = None, test: Any = None, **parameters: Any) -> Discovery:
    """Selects columns, then finds patterns and rules in them; each fold repeats every step.

    `parameters` are those of `RuleClassifier` and `PatternSelector`, with the command's defaults.
    """
    options = _Options(**parameters)
    tables = options._rules_tables(X, y, None, groups, test)
    steps = {"rules": options._rules_options(tables), "selection": options._selection()}
    with options._session() as session:
        found, (rules, tree) = _core.discover(tables.job(steps, options.metric), session)
    discovery = Discovery(found)
    discovery.rules = _with(RuleClassifier(), parameters)._adopt_with(rules, tables.classes)
    discovery.rules.result_ = Result(found.rules())
    discovery.patterns = _with(PatternClassifier(), parameters)._adopt_with(tree, tables.classes)
    for estimator in (discovery.rules, discovery.patterns):
        estimator._remember_columns(tables)
    warn(found.notes)
    return discovery


def _with(estimator: Any, parameters: dict[str, Any]) -> Any:
    own = parameters.keys() & estimator.get_params().keys()
    return estimator.set_params(**{name: parameters[name] for name in own})
