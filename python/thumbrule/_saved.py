"""Models and shards from files."""

import json
import pathlib
from collections.abc import Iterable

from . import _core
from ._job import Path
from ._messages import warn
from ._patterns import PatternClassifier, PatternClustering
from ._results import Result
from ._rules import RuleClassifier
from ._score import ScoreClassifier
from ._session import Session


def load(path: Path) -> RuleClassifier | PatternClassifier | PatternClustering:
    """Opens a model that `save` or the command's ``--save`` wrote, as a fitted estimator."""
    model = _core.Model.load(path)
    outline = json.loads(model.outline())
    if outline["is_score"]:
        return ScoreClassifier()._adopt_with(model)
    if outline["rules"] is not None:
        return RuleClassifier()._adopt_with(model)
    if outline["classes"] is not None:
        return PatternClassifier(stream=outline["streamed"])._adopt_with(model)
    return PatternClustering(target=outline["target"], stream=outline["streamed"])._adopt(model)


def merge(paths: Iterable[Path]) -> RuleClassifier:
    """Joins the shards that `RuleClassifier.save_shard` or the command's ``--shard`` wrote."""
    shards = [pathlib.Path(path).read_text(encoding="utf-8") for path in paths]
    found, (model,) = _core.merge(shards, [], Session())
    estimator = RuleClassifier()._adopt_with(model)
    estimator.result_ = Result(found)
    warn(found.notes)
    return estimator
