use serde::{Deserialize, Serialize};
use thumbrule_rules::{Floors, Item, Metric, Predicate, Rule};
use thumbrule_search::MAX_CONDITIONS;

use super::profile::Profile;
use super::score::ScoreModel;
use crate::data::{Classes, Inputs};

/// Rules that are tried in order. The first that holds names the class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RulesModel {
    /// The column that is predicted.
    pub target: String,
    /// Its classes.
    pub classes: Classes,
    /// The rule for the event, or one for each class. Empty where no rule was a candidate.
    pub rules: Vec<ClassRule>,
    /// The label of a row that meets no rule.
    pub default: String,
    /// The smoothed share of each class among the training rows that met no rule.
    pub default_shares: Vec<f64>,
    /// In a list, how many training rows each rule decided, and then the default. Format 1 has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decided: Vec<usize>,
    /// What the rules were chosen by.
    pub metric: Metric,
    /// The limits that they were meant to keep.
    #[serde(default)]
    pub floors: Floors,
    /// The risks and tiers, if the one rule is a fitted score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<ScoreModel>,
    /// Whether a row gets no answer once it reaches a rule with a blank in its columns.
    pub omit_missing: bool,
    /// The columns that the rules need.
    pub inputs: Inputs,
}

/// One step of a [`RulesModel`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassRule {
    /// The label of a row that meets the rule.
    pub label: String,
    /// The rule.
    pub rule: Predicate,
    /// Every way to answer its conditions. Bit `i` of a position is condition `i`.
    /// Empty for a typed rule of more than four conditions.
    pub patterns: Vec<AnswerPattern>,
    /// The smoothed share of each class among the training rows that this step decided.
    pub shares: Vec<f64>,
    /// What the training rows were like.
    #[serde(default)]
    pub profile: Profile,
}

/// One way to answer a rule's conditions, and the rows that did so.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnswerPattern {
    /// Whether each condition is met, in the order of the text.
    pub met: Vec<bool>,
    /// The rule's answer.
    pub yes: bool,
    /// The number of rows.
    pub rows: usize,
    /// How many of them are events.
    pub events: usize,
    /// The weighted share of events, pulled a little towards that of all rows with this answer.
    pub rate: f64,
}

impl RulesModel {
    /// The position of `label` among the classes.
    pub fn class_of(&self, label: &str) -> Option<usize> {
        self.classes.labels.iter().position(|class| class == label)
    }

    /// In a list where the default class has a line too, the rule for getting any other class. A
    /// blank may move a row between that line and the default, and leave its label as it was.
    pub fn other_than_default(&self) -> Option<Predicate> {
        let own = self
            .rules
            .iter()
            .position(|step| step.label == self.default)
            .filter(|_| !self.omit_missing)?;
        let rule = |at: usize| self.rules[at].rule.rule().clone();
        let any = |of: Vec<Rule>| Rule::AtLeast { count: 1, of };
        let mut ways = Vec::from_iter((0..own).map(rule));
        if own + 1 < self.rules.len() {
            let later = any((own + 1..self.rules.len()).map(rule).collect());
            let items =
                vec![Item { points: 1.0, rule: later }, Item { points: -1.0, rule: rule(own) }];
            ways.push(Rule::Points { threshold: 1.0, items });
        }
        if ways.is_empty() {
            // The only line names the default too, so no row gets another class.
            ways.push(Rule::Points {
                threshold: 1.0,
                items: vec![Item { points: 0.0, rule: rule(own) }],
            });
        }
        let derived =
            Vec::from_iter(self.rules.iter().flat_map(|step| step.rule.derived().iter().cloned()));
        Some(Predicate::new(any(ways), &derived))
    }

    /// Format 1 has no profiles, but its patterns tell how often each condition held.
    pub(super) fn add_profiles(&mut self) {
        for ClassRule { patterns, profile, rule, .. } in &mut self.rules {
            let meeting = |at: usize| {
                patterns
                    .iter()
                    .filter(|of| of.met[at])
                    .map(|of| of.rows)
                    .fold(0, usize::saturating_add)
            };
            profile.rows = patterns.iter().map(|of| of.rows).fold(0, usize::saturating_add);
            profile.met = (0..rule.rule().size()).map(meeting).collect();
        }
    }

    /// The rule, if there is one event and its rule adds up points.
    pub fn sum_of_points(&self) -> Option<&Predicate> {
        let rule = &self.classes.event.and(self.rules.first())?.rule;
        matches!(rule.rule(), Rule::Points { .. }).then_some(rule)
    }

    /// Whether it is a score that rules out, is unsure or rules in.
    pub fn has_tiers(&self) -> bool {
        self.score.as_ref().is_some_and(|score| score.rule_in.is_some())
    }

    /// Whether the parts fit together, as those of an edited file may not.
    pub(super) fn check(&self) -> Result<(), &'static str> {
        let are_shares = |shares: &[f64]| {
            shares.len() == self.classes.labels.len()
                && shares.iter().all(|s| (0.0..=1.0).contains(s))
        };
        let is_input = |name: &&str| self.inputs.columns.iter().any(|input| input.name == *name);
        let has_patterns = |step: &ClassRule| match step.rule.rule().size() {
            size @ ..=MAX_CONDITIONS => {
                step.patterns.len() == 1 << size
                    && step.patterns.iter().all(|pattern| {
                        pattern.met.len() == size
                            && step.rule.rule().answer(&mut pattern.met.iter().copied())
                                == pattern.yes
                            && (0.0..=1.0).contains(&pattern.rate)
                    })
            }
            _ => step.patterns.is_empty(),
        };
        let mut labels = self.rules.iter().map(|step| &step.label).chain([&self.default]);
        let is_for_event = |step: &ClassRule| {
            self.classes.event.is_none_or(|event| self.class_of(&step.label) == Some(event))
        };
        if !self.classes.is_sound()
            || !labels.all(|label| self.class_of(label).is_some())
            || self.rules.len() > self.classes.with_rules().len()
            || !self.rules.iter().all(is_for_event)
        {
            Err("its labels do not match its classes")
        } else if !self.rules.iter().all(|step| step.rule.sources().iter().all(is_input)) {
            Err("a rule uses a column that is not among its inputs")
        } else if !are_shares(&self.default_shares)
            || self.score.as_ref().is_some_and(|score| {
                !self.sum_of_points().is_some_and(|rule| score.suits(rule.rule()))
            })
            || !self.rules.iter().all(|step| are_shares(&step.shares) && has_patterns(step))
        {
            Err("its rates do not match its rules")
        } else {
            Ok(())
        }
    }
}
