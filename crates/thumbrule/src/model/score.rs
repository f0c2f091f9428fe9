use serde::{Deserialize, Serialize};
use thumbrule_rules::Rule;

/// What a fitted score keeps beside its rule, which is a sum of whole points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoreModel {
    /// The risk of the event at each total from 0. It never falls.
    pub risks: Vec<f64>,
    /// With three tiers, the total that rules in. Totals below the rule's threshold rule out.
    pub rule_in: Option<u32>,
}

/// The names of the three tiers, from the lowest.
pub const TIERS: [&str; 3] = ["rule out", "unsure", "rule in"];

impl ScoreModel {
    /// The risk at a total of `points`.
    pub fn risk(&self, points: f64) -> Option<f64> {
        self.risks.get(points as usize).copied()
    }

    /// The tier of a row with these `points`, where the rule `says_yes` or not.
    pub fn tier(&self, points: f64, says_yes: bool) -> Option<&'static str> {
        Some(TIERS[usize::from(says_yes) + usize::from(points >= f64::from(self.rule_in?))])
    }

    /// Whether it has a risk for every total of `rule`, and no more.
    pub(super) fn suits(&self, rule: &Rule) -> bool {
        let Rule::Points { threshold, items } = rule else { return false };
        items.iter().all(|item| item.points >= 1.0 && item.points.fract() == 0.0)
            && items.iter().map(|item| item.points).sum::<f64>() + 1.0 == self.risks.len() as f64
            && self.risks.iter().all(|risk| (0.0..=1.0).contains(risk))
            && self.rule_in.is_none_or(|rule_in| f64::from(rule_in) > *threshold)
    }
}
