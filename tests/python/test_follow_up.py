"""An event by a horizon, beside R's survival package and a known truth."""

import io
import os
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import thumbrule
from thumbrule import Rule, RuleClassifier, ScoreClassifier, ThumbruleError

SCORE = "at least 2 points of (2: x > 0.5, 1: z > 0, 1: x > -0.5)"
IN_R = """
library(survival)
d <- read.csv(file("stdin"))
d$points <- 2 * (d$x > 0.5) + (d$z > 0) + (d$x > -0.5)
risk <- function(rows, competing) {
  status <- factor(if (competing) rows$status else 2 * (rows$status == 2), 0:2)
  fit <- survfit(Surv(rows$time, status) ~ 1, weights = rows$w, conf.type = "logit")
  with(summary(fit, times = 10), c(pstate[, 3], lower[, 3], upper[, 3]))
}
plain <- with(summary(survfit(Surv(time, status == 2) ~ 1, d[d$points >= 2, ], weights = w,
  robust = TRUE, conf.type = "logit"), times = 10), 1 - c(surv, upper, lower))
c <- concordance(Surv(time, status == 2) ~ points, d, weights = w, reverse = TRUE)
ends <- plogis(qlogis(coef(c)) + c(0, -1, 1) * qnorm(0.975) * sqrt(c$var) / coef(c) / (1 - coef(c)))
cat(plain, risk(d[d$points < 2, ], FALSE), risk(d[d$points >= 2, ], TRUE),
  risk(d[d$points < 2, ], TRUE), ends, sep = "\\n")
"""


def followed(rows, seed, competing=0.0):
    """Half are censored. `death` is the true time, which no model is given."""
    random = np.random.default_rng(seed)
    x, z = random.normal(size=(2, rows))
    death = random.exponential(14 * np.exp(-0.9 * (x > 0.5) - 0.5 * (z > 0) + 0.5))
    other = random.exponential(1 / max(competing, 1e-9), rows)
    ends = np.array([random.uniform(0, 22, rows), other, death])
    table = pd.DataFrame({"x": x.round(2), "z": z.round(2), "time": ends.min(axis=0)})
    return table.assign(status=ends.argmin(axis=0)), death


def ends(estimate):
    return [estimate["score"], estimate["low"], estimate["high"]]


@pytest.mark.skipif(not (shutil.which("Rscript") or os.environ.get("CI")), reason="needs R")
@pytest.mark.parametrize("weighted", [False, True])
def test_risks_and_concordance_are_those_of_r(weighted):
    table, _ = followed(400, 1, competing=0.03)
    table = table.assign(time=table.time.round(), w=1 + weighted * (np.arange(400) % 3))
    done = subprocess.run(
        ["Rscript", "-e", IN_R], input=table.to_csv(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    ours = []
    for competing in (None, 1):
        scored = Rule.parse(SCORE).evaluate(
            table, "status", table.w, positive=2, follow_up="time", horizon=10, competing=competing
        )
        outcome = scored["outcomes"][0]
        ours += ends(outcome["risk"]["yes"]) + ends(outcome["risk"]["no"])
    ours += ends(outcome["concordance"])
    assert ours == pytest.approx(np.loadtxt(io.StringIO(done.stdout)), abs=1e-5)


def test_figures_at_the_horizon_are_unbiased_and_their_intervals_cover():
    everyone, death = followed(400_000, 0)
    dies, flagged = death <= 10, everyone.x > 0.5
    truth = [dies[flagged].mean(), dies[~flagged].mean(), flagged[dies].mean()]
    studies = []
    for seed in range(1, 201):
        table, _ = followed(400, seed)
        found = Rule.parse("x > 0.5").evaluate(table, "status", follow_up="time", horizon=10)
        risk, figures = (found["outcomes"][0][part] for part in ("risk", "performance"))
        studies.append([ends(risk["yes"]), ends(risk["no"]), ends(figures["sensitivity"])])
    assert (everyone.status == 0).mean() == pytest.approx(0.5, abs=0.03)
    score, low, high = np.moveaxis(np.array(studies), 2, 0)
    assert score.mean(axis=0) == pytest.approx(truth, abs=0.01)
    assert ((low <= truth) & (truth <= high)).mean(axis=0).min() >= 0.91


def test_a_fit_keeps_its_horizon_and_takes_dates(tmp_path):
    table, _ = followed(1500, 2)
    table["time"] = (table.time * 30).round()
    model = RuleClassifier(follow_up="time", horizon=300, max_conditions=2).fit(table, "status")
    outcome = model.result_["outcomes"][0]
    assert set(model.rule_.columns) <= {"x", "z"}
    assert outcome["risk"]["yes"]["low"] > outcome["risk"]["no"]["high"]
    assert "by time 300" in str(model.result_)
    model.save(tmp_path / "model.json")
    new, _ = followed(500, 3)
    new["time"] *= 30
    tested = RuleClassifier(**model.get_params()).fit(table, "status", test=new)
    again = thumbrule.load(tmp_path / "model.json").evaluate(new, "status")
    assert again["outcomes"][0]["risk"] == tested.result_["outcomes"][0]["risk"]
    start = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(1500) % 90, "D")
    dated = table.assign(start=start, end=start + pd.to_timedelta(table.pop("time"), "D"))
    by_dates = model.rule_.evaluate(dated, "status", follow_up=("start", "end"), horizon=300)
    assert by_dates["tp"] == pytest.approx(model.rule_.tp)


def test_a_score_and_discovery_allow_for_the_rows_that_were_lost():
    table, death = followed(4000, 5)
    horizon = {"positive": 2, "follow_up": "time", "horizon": 10, "reference": "none"}
    model = ScoreClassifier(items=2, **horizon).fit(table, "status")
    assert model.predict_proba(table)[:, 1].mean() == pytest.approx((death <= 10).mean(), abs=0.02)
    assert 0.6 < model.result_["outcomes"][0]["concordance"]["score"] < 0.7
    found = thumbrule.discover(table[:600], "status", **horizon).to_dict()
    is_lost = (table.status == 0) & (table.time < 10)
    assert (found["rules"]["rows"], found["patterns"]["rows"]) == (600, 600 - is_lost[:600].sum())


def test_a_follow_up_time_is_no_predictor_and_bad_follow_up_is_named():
    table, _ = followed(300, 4)
    plain = RuleClassifier(max_conditions=1, positive=2).fit(table, "status")
    assert plain.result_["data"]["left_out"] == ["time"]
    assert 'follow_up="time" horizon=' in " ".join(plain.result_.notes)
    kept = RuleClassifier(max_conditions=1, keep="time").fit(table, "status")
    assert kept.result_["data"]["columns"] == 3
    negative, blank = (table.assign(time=table.time.mask(table.index == 6, v)) for v in (-1, None))
    for rows, options, message in [
        (table, {"time": "time"}, "follow_up="),
        (table, {"follow_up": "time"}, "as in horizon=[1-9]"),
        (table, {"horizon": 5}, "need follow_up"),
        (table, {"follow_up": "time", "horizon": 21.5}, "too few"),
        (table, {"follow_up": "time", "horizon": 5, "competing": 7}, 'no label "7"'),
        (negative, {"follow_up": "time", "horizon": 5}, r"negative \(-1\) in row 7"),
        (blank, {"follow_up": "time", "horizon": 5}, "blank in row 7"),
    ]:
        with pytest.raises(ThumbruleError, match=message):
            RuleClassifier(**options).fit(rows, "status")
