use serde::{Deserialize, Serialize};
use thumbrule_rules::{Counts, Predicate};
use thumbrule_search::{MAX_CONDITIONS, Missing};
use thumbrule_table::Table;

use crate::Result;
use crate::data::Cohort;

const YES: u8 = 1 << MAX_CONDITIONS;
const UNANSWERED: u8 = YES << 1;
/// Keeps every mark a printable character.
const FIRST: u8 = b'0';

/// What a rule says about each row of a table, a character to a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Marks(String);

impl Marks {
    pub fn new(rule: &Predicate, table: &Table, missing: Missing) -> Result<Self> {
        let answers = rule.apply(table)?;
        let mut marks = vec![FIRST; table.rows()];
        let mut add = |flags: &[bool], when: bool, bit: u8| {
            marks
                .iter_mut()
                .zip(flags)
                .for_each(|(mark, &flag)| *mark += u8::from(flag == when) * bit);
        };
        add(&answers.yes(), true, YES);
        if missing != Missing::NotMet {
            add(&answers.covered(), false, UNANSWERED);
        }
        for (place, met) in answers.met().iter().take(MAX_CONDITIONS).enumerate() {
            add(met, true, 1 << place);
        }
        Ok(Self(marks.into_iter().map(char::from).collect()))
    }

    pub fn rows(&self) -> usize {
        self.0.len()
    }

    fn bits(&self, row: u32) -> u8 {
        self.0.as_bytes()[row as usize].wrapping_sub(FIRST)
    }

    /// The rule's answer, unless it does not cover the row.
    pub fn answer(&self, row: u32) -> Option<bool> {
        (self.bits(row) & UNANSWERED == 0).then(|| self.bits(row) & YES != 0)
    }

    /// Each of `rows` with its answer.
    pub fn answers(&self, rows: &[u32]) -> Vec<(u32, Option<bool>)> {
        rows.iter().map(|&row| (row, self.answer(row))).collect()
    }

    /// Which of the first conditions the row meets, as bits from the lowest.
    pub fn pattern(&self, row: u32) -> usize {
        (self.bits(row) % YES).into()
    }
}

/// The 2 × 2 table of the rows that have an answer.
pub(super) fn count(cohort: &Cohort, event: usize, answers: &[(u32, Option<bool>)]) -> Counts {
    let mut counts = Counts::default();
    for &(row, answer) in answers {
        if let Some(yes) = answer {
            counts.add(cohort.class(row) == event, yes, cohort.weight(row));
        }
    }
    counts
}
