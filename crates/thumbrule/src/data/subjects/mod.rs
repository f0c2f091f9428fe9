//! Finds the rows of one subject where no column's name gives it away. On both sides of a split
//! they would pass for unseen. No test looks at the target, except the one that only warns.

mod copies;
mod doubt;
mod exact;
mod labels;
mod near;
mod sample;

use std::collections::HashSet;

use thumbrule_evidence::Cohort;
use thumbrule_table::{Categories, Column, Message, Setting, advice, listed, message};

pub(super) use copies::Copies;
pub(super) use doubt::doubt;
use sample::{Sample, Sets};

/// Rows that belong together.
pub(super) struct Subjects {
    /// Every row's subject, or [`Categories::BLANK`].
    pub groups: Vec<u32>,
    /// The column that names them, if one does.
    pub column: Option<String>,
    pub note: Message,
}

/// `others` are the columns that are neither predictors nor have a role, such as row names.
pub(super) fn find(copies: &Copies, others: &[&Column], cohort: &Cohort) -> Option<Subjects> {
    let sample = Sample::new(copies.table, copies.predictors, &cohort.rows, copies.prints);
    let found =
        |groups, column, how: String| Subjects { groups, column, note: stay_together(&how) };
    let by_cells = || {
        let exact = exact::find(&sample)
            .map(|(groups, key)| (groups, format!("exactly in {}", listed(&key))));
        let (groups, how) = exact
            .or_else(|| Some((near::find(&sample)?, "closely in every measurement".into())))?;
        let how = format!("Many rows agree {how}, far beyond chance, so those that agree");
        Some(found(groups, None, how))
    };
    let alike = copies
        .sets_of_copies(cohort)
        .map(|(groups, how)| found(groups, None, how))
        .or_else(by_cells);
    let sets = alike.as_ref().map(|alike| Sets::of_codes(sample.codes(&alike.groups)));
    let Some(named) = labels::find(&sample, others, sets.as_ref()) else { return alike };
    let part = if named.is_stem { "the stem of " } else { "" };
    let how = format!(
        "Rows that share {part}{:?} are far more alike than others, so they",
        named.column.name()
    );
    Some(found(named.groups, named.is_identifier.then(|| named.column.name().to_owned()), how))
}

impl Subjects {
    /// How many rows of the test table are of a subject that is learned from.
    pub fn seen_test_rows(&self, cohort: &Cohort) -> usize {
        let group = |&row: &u32| self.groups[row as usize];
        let seen: HashSet<u32> =
            cohort.rows.iter().map(group).filter(|&of| of != Categories::BLANK).collect();
        cohort.test_rows.iter().filter(|row| seen.contains(&group(row))).count()
    }
}

/// The note on `rows` that were grouped unasked.
pub(super) fn stay_together(rows: &str) -> Message {
    let advice = advice!("; {} turns this off", Setting::Group.to("none"));
    message!("{rows} count as one subject and stay together{}.", advice)
}
