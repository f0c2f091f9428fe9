use serde::{Deserialize, Serialize, Serializer};
use thumbrule_evidence::{Calibration, Estimate, FloorCheck, Verdict};
use thumbrule_rules::{Clause, Predicate, Rule};

/// What an outcome has beside the usual, where its rule is a sum of points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoreFigures {
    /// The items, as the rule lists them.
    pub items: Vec<ScoreItem>,
    /// The answer is yes from this many points.
    #[serde(serialize_with = "plain")]
    pub threshold: f64,
    /// The risk table, from the fewest points. Its risks are those of unseen rows, if there are any.
    pub bands: Vec<Band>,
    /// Rule out, unsure and rule in, where no one threshold keeps both floors; else empty.
    pub tiers: Vec<Band>,
    /// What the unseen rows say of the floor on specificity, which the last tier must keep.
    pub rule_in_floor: Option<FloorCheck>,
    /// The chance that an unseen event has more points than another row, with ties as half.
    pub auc: Option<Estimate>,
    /// Harrell's C, where there is follow-up.
    pub concordance: Option<Estimate>,
    /// The mean squared error of the risks on unseen rows.
    pub brier: Option<Estimate>,
    /// The same for one risk for all.
    pub brier_baseline: Option<f64>,
    /// How true the risks are on unseen rows.
    pub calibration: Option<Calibration>,
}

impl ScoreFigures {
    /// The `verdict` on the yes-or-no answers, unless the tier that rules in fails its floor.
    pub(crate) fn with_tiers(&self, verdict: Verdict) -> Verdict {
        match verdict {
            Verdict::Holds | Verdict::BarelyBetter
                if !self.rule_in_floor.is_none_or(|of| of.is_kept()) =>
            {
                Verdict::FloorNotShown
            }
            _ => verdict,
        }
    }
}

/// One line of a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoreItem {
    /// When it holds, as rule text.
    pub text: String,
    /// What it adds.
    #[serde(serialize_with = "plain")]
    pub points: f64,
}

impl ScoreItem {
    /// The items of a sum of points, and its threshold.
    pub fn all_of(rule: &Predicate) -> (Vec<Self>, f64) {
        let item =
            |of: Clause| Self { text: rule.clause_text(&of), points: of.points.unwrap_or(1.0) };
        let items = rule.rule().clauses().into_iter().map(item).collect();
        (items, if let Rule::Points { threshold, .. } = rule.rule() { *threshold } else { 1.0 })
    }
}

/// A range of totals.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    /// Its least total.
    #[serde(serialize_with = "plain")]
    pub from: f64,
    /// Its greatest.
    #[serde(serialize_with = "plain")]
    pub to: f64,
    /// How many rows have such a total: those of the test table, if there is one.
    pub rows: usize,
    /// Their share of events; `None` only for a tier that no unseen row reached.
    pub risk: Option<Estimate>,
    /// The mean risk that the model gives them, if it gives any.
    pub forecast: Option<f64>,
}

/// What less simple models score on the same unseen rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    /// Boosted trees blended with a logistic model.
    pub black_box: Option<Estimate>,
    /// Their AUC.
    pub black_box_auc: Option<Estimate>,
    /// The default point score.
    pub score: Option<Estimate>,
    /// Its AUC.
    pub score_auc: Option<Estimate>,
    /// Its number of items.
    pub score_items: Option<usize>,
    /// The score itself, as rule text.
    pub score_text: Option<thumbrule_rules::Predicate>,
}

/// Writes whole points as `3`, not `3.0`.
fn plain<S: Serializer>(points: &f64, out: S) -> Result<S::Ok, S::Error> {
    if points.fract() == 0.0 {
        out.serialize_i64(*points as i64)
    } else {
        out.serialize_f64(*points)
    }
}
