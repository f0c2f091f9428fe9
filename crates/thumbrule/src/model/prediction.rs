use std::collections::HashSet;

use thumbrule_rules::Findings;
use thumbrule_table::{Message, Table, counted, message};

use super::profile::Census;
use super::rules::RulesModel;
use crate::error::Result;

/// The step, and the class, of a row that gets no answer.
pub const UNANSWERED: u8 = u8::MAX;

/// A model's answers for the rows of a table. Only the answers are worked out in advance.
#[derive(Debug)]
pub struct Prediction<'a> {
    model: &'a RulesModel,
    table: Table,
    answers: Vec<Findings<'a>>,
    /// The conditions of each rule, as text.
    texts: Vec<Vec<String>>,
    /// For each row, the rule that decided it; one past the last for the default.
    steps: Vec<u8>,
    /// The class that each step names.
    classes: Vec<usize>,
    /// Each row's total, if the rule adds up points.
    points: Option<Vec<f64>>,
}

impl RulesModel {
    /// Answers every row of `table`, which needs only the columns of [`Self::inputs`].
    pub fn predict(&self, table: &Table) -> Result<Prediction<'_>> {
        Prediction::new(self, self.inputs.conform(table)?)
    }

    /// Where rows with a census for each rule differ from training, each thing said once.
    pub(super) fn drift(&self, censuses: &[Census]) -> Vec<Message> {
        let mut seen = HashSet::new();
        let notes =
            self.rules.iter().zip(censuses).flat_map(|(of, new)| of.profile.drift(&of.rule, new));
        notes.filter(|note| seen.insert(note.clone())).collect()
    }
}

impl<'a> Prediction<'a> {
    fn new(model: &'a RulesModel, table: Table) -> Result<Self> {
        let answers = model.rules.iter().map(|step| step.rule.apply(&table));
        let answers = answers.collect::<Result<Vec<_>, _>>()?;
        let mut steps = vec![answers.len() as u8; table.rows()];
        for (step, answers) in answers.iter().enumerate().rev() {
            let mut set = |flags: Vec<bool>, when: bool, to: u8| {
                for (step, flag) in steps.iter_mut().zip(flags) {
                    *step = if flag == when { to } else { *step };
                }
            };
            set(answers.yes(), true, step as u8);
            if model.omit_missing {
                set(answers.covered(), false, UNANSWERED);
            }
        }
        let labels = model.rules.iter().map(|step| &step.label).chain([&model.default]);
        let classes = labels.map(|label| model.class_of(label).unwrap_or_default()).collect();
        let texts = (model.rules.iter().map(|step| &step.rule))
            .map(|rule| rule.rule().conditions().iter().map(|c| rule.condition_text(c)).collect())
            .collect();
        let points = model.sum_of_points().and_then(|_| answers[0].points());
        Ok(Self { model, table, answers, texts, steps, classes, points })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.steps.len()
    }

    /// Every row's class by its number in `order`, or [`UNANSWERED`].
    pub(super) fn classes(&self, order: &[u8]) -> Vec<u8> {
        let mut classes = vec![UNANSWERED; self.rows()];
        // A pass for each step vectorises, where a look-up for each row would not.
        for (step, number) in (0..).zip(self.classes.iter().map(|&class| order[class])) {
            for (own, &decider) in classes.iter_mut().zip(&self.steps) {
                *own ^= (*own ^ number) * u8::from(decider == step);
            }
        }
        classes
    }

    /// One row's class, as a position in the model's labels; `None` for no answer.
    pub fn class(&self, row: usize) -> Option<usize> {
        self.classes.get(usize::from(self.steps[row])).copied()
    }

    /// One row's label; `None` for no answer.
    pub fn label(&self, row: usize) -> Option<&'a str> {
        self.class(row).map(|class| self.model.classes.labels[class].as_str())
    }

    /// One row's total, if the rule adds up points and the row has an answer.
    pub fn points(&self, row: usize) -> Option<f64> {
        self.class(row).and(self.points.as_ref()).map(|points| points[row])
    }

    /// One row's tier, if the model is a score with tiers.
    pub fn tier(&self, row: usize) -> Option<&'static str> {
        self.model.score.as_ref()?.tier(self.points(row)?, self.steps[row] == 0)
    }

    /// A fitted score's risk for the row's total. Else the smoothed share of `class` among the training rows like this one: those that answered
    /// the conditions alike, or for a list, those that the same rule decided.
    pub fn probability(&self, row: usize, class: usize) -> Option<f64> {
        self.class(row)?;
        let model = self.model;
        if let Some(score) = &model.score {
            let risk = score.risk(self.points(row)?)?;
            return Some(if Some(class) == model.classes.event { risk } else { 1.0 - risk });
        }
        if let (Some(event), [step]) = (model.classes.event, model.rules.as_slice())
            && !step.patterns.is_empty()
        {
            let met = self.answers[0].met().iter().rev();
            let rate =
                step.patterns[met.fold(0, |bits, met| 2 * bits + usize::from(met[row]))].rate;
            return Some(if class == event { rate } else { 1.0 - rate });
        }
        let step = model.rules.get(usize::from(self.steps[row]));
        step.map_or(&model.default_shares, |step| &step.shares).get(class).copied()
    }

    /// For each row, whether values in place of its blanks could have changed the label.
    pub fn depends_on_blank(&self) -> Vec<bool> {
        let mut depends: Vec<bool> = self.steps.iter().map(|&step| step == UNANSWERED).collect();
        for (tried, answers) in self.answers.iter().enumerate() {
            let rows = depends.iter_mut().zip(&self.steps).zip(answers.depends_on_blank());
            rows.for_each(|((depends, &step), own)| *depends |= own & (tried <= usize::from(step)));
        }
        let others = self.model.other_than_default().filter(|_| depends.contains(&true));
        if let Some(Ok(others)) = others.as_ref().map(|rule| rule.apply(&self.table)) {
            let rows = depends.iter_mut().zip(others.yes()).zip(others.depends_on_blank());
            rows.for_each(|((depends, is_other), could_be)| *depends &= is_other | could_be);
        }
        depends
    }

    /// Which conditions decided a row, and which of the columns asked about were blank.
    pub fn why(&self, row: usize) -> String {
        let step = usize::from(self.steps[row]);
        let shown = if self.answers.len() == 1 && self.class(row).is_some() { 0 } else { step };
        let mut why = String::with_capacity(128);
        if let Some((texts, answers)) = self.texts.get(shown).zip(self.answers.get(shown)) {
            for (heading, wanted) in [("met: ", true), ("not met: ", false)] {
                let alike = texts.iter().zip(answers.met()).filter(|(_, met)| met[row] == wanted);
                add_list(&mut why, heading, alike.map(|(text, _)| text.as_str()));
            }
        } else {
            why.push_str(self.class(row).map_or("no answer", |_| "no rule holds"));
        }
        let mut blank: Vec<&str> = Vec::new();
        for column in self.answers.iter().take(step + 1).flat_map(Findings::columns) {
            if column.is_blank(row) && !blank.contains(&column.name()) {
                blank.push(column.name());
            }
        }
        add_list(&mut why, "blank: ", blank.into_iter());
        why
    }

    /// What the user should know.
    pub fn notes(&self) -> Vec<Message> {
        self.misfits().into_iter().chain(blank_note(&self.depends_on_blank())).collect()
    }

    /// Where these rows are unlike those of training.
    pub(crate) fn misfits(&self) -> Vec<Message> {
        [self.unseen_levels(), self.model.drift(&self.censuses())].concat()
    }

    pub(super) fn censuses(&self) -> Vec<Census> {
        let steps = self.model.rules.iter().zip(&self.answers);
        steps.map(|(step, found)| step.profile.census(found, &self.table)).collect()
    }

    pub(super) fn unseen_levels(&self) -> Vec<Message> {
        self.model.inputs.unseen_levels(&self.table)
    }
}

pub(super) fn blank_note(depends: &[bool]) -> Option<Message> {
    let rows = depends.iter().filter(|&&depends| depends).count();
    (rows > 0).then(|| message!("In {} the answer depends on a blank.", counted(rows, "row")))
}

fn add_list<'a>(text: &mut String, heading: &str, items: impl Iterator<Item = &'a str>) {
    let mut lead = [if text.is_empty() { "" } else { "; " }, heading];
    for item in items {
        text.extend([lead[0], lead[1], item]);
        lead = [", ", ""];
    }
}
