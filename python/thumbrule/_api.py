"""The public names that need pandas and scikit-learn."""

from ._discover import Discovery as Discovery
from ._discover import discover as discover
from ._patterns import PatternClassifier as PatternClassifier
from ._patterns import PatternClustering as PatternClustering
from ._reading import inspect as inspect
from ._reading import read_table as read_table
from ._results import Result as Result
from ._rules import Evaluation as Evaluation
from ._rules import Rule as Rule
from ._rules import RuleClassifier as RuleClassifier
from ._saved import load as load
from ._saved import merge as merge
from ._score import ScoreClassifier as ScoreClassifier
from ._selector import PatternSelector as PatternSelector
