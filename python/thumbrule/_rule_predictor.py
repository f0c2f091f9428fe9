"""What a fitted model of rules says of new rows."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ._classifier import Classifier
from ._job import Array, to_json
from ._messages import warn
from ._source import Source

Language = Literal["sql", "excel", "python", "r"]
Dialect = Literal["postgresql", "sqlite", "duckdb", "mysql"]
Value = Literal["prediction", "points", "rate", "depends_on_blank"]
_UNANSWERED = 255


class RulePredictor(Classifier):
    def _answer(self, source: Source, *, rates: bool = False, why: bool = False) -> dict[str, Any]:
        frame = self._inputs(source)
        answers = self._model.answer_rules(frame, self._session(), self._places, (rates, why))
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
        """Each row's `prediction`, whether it `depends_on_blank`, its `rate`, and `why`.

        A score adds its `points`, and its `tier` if it has tiers.
        """
        source = self._source(X)
        answers = self._answer(source, rates=True, why=True)
        places, event = answers["classes"], self._outline["classes"]["event"]
        rates = self._in_class_order(answers["rates"].reshape(-1, len(self._places)))
        shown = places.clip(max=rates.shape[1] - 1) if event is None else self._places[event]
        columns = {
            "prediction": self._predictions(places),
            **({"points": answers["points"]} if self._outline["items"] else {}),
            **({"tier": answers["tiers"]} if answers["tiers"] else {}),
            "depends_on_blank": answers["depends_on_blank"],
            "rate": rates[np.arange(source.rows), shown],
            "why": answers["why"],
        }
        return pd.DataFrame(columns, index=getattr(source.data, "index", None))

    def export(
        self,
        to: Language,
        *,
        dialect: Dialect | None = None,
        typed: bool = False,
        value: Value = "prediction",
    ) -> str:
        """One expression or function that gives the label of `predict`, as text, on every row.

        `typed` makes it plain, for a table whose columns have their types. `value` chooses another
        column of `explain`.
        """
        check_is_fitted(self)
        return self._model.export(
            to_json({"to": to, "dialect": dialect, "typed": typed, "value": value})
        )
