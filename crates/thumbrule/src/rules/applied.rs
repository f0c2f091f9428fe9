use serde::{Deserialize, Serialize};
use thumbrule_evidence::{Answers, Candidate, Question};
use thumbrule_rules::{Counts, Predicate};
use thumbrule_search::Missing;
use thumbrule_table::{Message, message};

use super::deciders;
use super::rates::answer_patterns;
use super::result::RuleSummary;
use super::score::totals::Totals;
use crate::data::{Dataset, Input};
use crate::error::Result;
use crate::model::{AnswerPattern, Profile};

/// A rule that was set against the table, with all that is needed of it once the table is gone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Applied {
    pub rule: Predicate,
    /// Its counts on the rows that it was learned from.
    pub training: Counts,
    /// A character for each row of the table, so that a shard stays small: 0, 1 or ? for no answer.
    answers: String,
    /// A fitted score has these in place of `answers`.
    pub totals: Option<Totals>,
    /// Whether it is to be used unless another is clearly better.
    is_preferred: bool,
    /// What a model keeps of the rule. Empty unless it was made [`Self::for_model`].
    pub patterns: Vec<AnswerPattern>,
    pub inputs: Vec<Input>,
    pub profile: Profile,
    /// What a reader should know, if this rule is the one to use.
    pub notes: Vec<Message>,
}

impl Applied {
    /// Only its answers, which are all that a fold needs.
    pub fn new(
        rule: Predicate,
        training: Counts,
        dataset: &Dataset,
        missing: Missing,
    ) -> Result<Self> {
        let found = rule.apply(&dataset.table)?;
        let mut answers: Vec<u8> =
            found.yes().into_iter().map(|yes| b'0' + u8::from(yes)).collect();
        if missing != Missing::NotMet {
            let rows = answers.iter_mut().zip(found.covered());
            rows.for_each(|(answer, known)| *answer = if known { *answer } else { b'?' });
        }
        let answers = String::from_utf8(answers).unwrap_or_default();
        let (patterns, inputs, profile, notes) = Default::default();
        Ok(Self {
            rule,
            training,
            answers,
            totals: None,
            is_preferred: false,
            patterns,
            inputs,
            profile,
            notes,
        })
    }

    pub fn of_score(rule: Predicate, training: Counts, totals: Totals) -> Self {
        let (answers, patterns, inputs, profile, notes) = Default::default();
        Self {
            rule,
            training,
            answers,
            totals: Some(totals),
            is_preferred: false,
            patterns,
            inputs,
            profile,
            notes,
        }
    }

    pub fn preferred(self) -> Self {
        Self { is_preferred: true, ..self }
    }

    /// With its rates and inputs, as the dataset's training rows have them.
    pub fn for_model(
        rule: Predicate,
        asked: Question,
        dataset: &Dataset,
        missing: Missing,
    ) -> Result<Self> {
        Self::new(rule, Counts::default(), dataset, missing)?.with_rates(asked, dataset, missing)
    }

    pub fn with_rates(self, asked: Question, dataset: &Dataset, missing: Missing) -> Result<Self> {
        let (own, cohort) = (self, &dataset.cohort);
        let answered = cohort.rows.iter().copied().filter(|&row| own.answer(row).is_some());
        let input = |name| Ok(Input::new(dataset.table.column(name)?, &cohort.rows));
        let found = own.rule.apply(&dataset.table)?;
        let profile = Profile::new(&own.rule, &found, &dataset.table, &cohort.rows);
        let mut notes = if missing == Missing::NotMet {
            deciders::unnamed(&own.rule, &found, &cohort.rows)
        } else {
            Vec::new()
        };
        if !cohort.test_rows.is_empty() {
            let sources = own.rule.sources().into_iter().map(|name| dataset.table.position(name));
            let test = dataset
                .table
                .select(&sources.collect::<Result<Vec<_>, _>>()?)?
                .take(&cohort.test_rows);
            let drift = profile.drift(&own.rule, &profile.census(&own.rule.apply(&test)?, &test));
            notes.extend(drift.into_iter().map(|note| message!("In the test table: {}", note)));
        }
        Ok(Self {
            profile,
            notes,
            training: asked.counts(cohort, &cohort.rows, |row| own.answer(row)),
            patterns: answer_patterns(&own.rule, &found, (cohort, asked.event), answered),
            inputs: own.rule.sources().into_iter().map(input).collect::<Result<_>>()?,
            ..own
        })
    }

    /// The number of rows that it was set against.
    pub fn rows(&self) -> usize {
        self.totals.as_ref().map_or(self.answers.len(), |totals| totals.of_rows.len())
    }

    pub fn answers(&self, rows: &[u32]) -> Answers<Option<bool>> {
        Answers::of_rows(rows, |row| self.answer(row))
    }

    pub fn summary(&self, asked: Question, coverage: f64) -> RuleSummary {
        let score = asked.metric.score(&self.training);
        RuleSummary::new(self.rule.clone(), score, self.training, coverage)
    }
}

impl Candidate for Applied {
    fn answer(&self, row: u32) -> Option<bool> {
        if let Some(totals) = &self.totals {
            return totals.total(row).map(|total| total >= totals.threshold);
        }
        let answer = self.answers.as_bytes()[row as usize];
        (answer != b'?').then_some(answer == b'1')
    }

    fn training(&self) -> Counts {
        self.training
    }

    fn is_preferred(&self) -> bool {
        self.is_preferred
    }

    fn is_coarse(&self) -> bool {
        self.totals.is_some()
    }

    fn risk(&self, row: u32) -> Option<f64> {
        self.totals.as_ref().filter(|totals| totals.is_graded)?.risk(row)
    }
}
