//! A table made ready for learning.

use std::collections::HashSet;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use thumbrule_evidence::Cohort;
use thumbrule_table::{Categories, Column, Kind, Message, Setting, Table, counted, message};

use super::classes::Classes;
use super::conform::{self, stacked, without_codes};
use super::inputs::{Input, Inputs};
use super::options::{DataOptions, Goal, Target};
use super::roles::Roles;
use super::subjects::{self, Copies};
use super::{cohort, fingerprint};
use crate::error::{Error, Result};

/// What a result says about the data behind it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataSummary {
    /// What the table is called, such as its file's name; empty if it has none.
    pub name: String,
    /// Rows learned from.
    pub rows: usize,
    /// Rows left out for a blank target or a weight of zero.
    pub unused_rows: usize,
    /// Usable rows of the test table; 0 without one.
    pub test_rows: usize,
    /// The number of predictors.
    pub columns: usize,
    /// The share of the predictors' cells that are blank.
    pub blank_share: f64,
    /// Identifiers, follow-up, dates and free text that were left out unasked.
    pub left_out: Vec<String>,
    /// The column whose rows stay together.
    pub group: Option<String>,
    /// The number of groups. Without a `group`, they are sets of rows that are alike.
    pub groups: Option<usize>,
    /// A hash of the cells in use, the same in any order of rows and columns.
    pub checksum: String,
}

/// A table with the role of every column settled.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// The table, with missing codes blanked and the rows of the test table below its own.
    pub table: Table,
    /// Positions of the columns to learn from: numbers and categories.
    pub predictors: Vec<usize>,
    /// What there is to predict.
    pub target: Target,
    /// The rows in use, and what is known of them apart from the predictors.
    pub cohort: Cohort,
    /// Figures for the result.
    pub summary: DataSummary,
    /// What the user should know about the choices made here.
    pub notes: Vec<Message>,
}

impl Dataset {
    /// Checks the options against the table and settles every column's role, from `table` alone.
    /// Runs on the current rayon pool.
    pub fn prepare(
        table: &Table,
        test: Option<&Table>,
        options: &DataOptions,
        goal: Goal<'_>,
    ) -> Result<Self> {
        if table.rows() == 0 {
            return Err(Error::Data("the table has no rows".into()));
        }
        options.follow_up.check()?;
        let mut notes = Vec::new();
        let mut roles = Roles::assign(table, options, goal, &mut notes)?;
        let own_rows = table.rows();
        notes.extend(thumbrule_read::unmatched_codes(table, &options.missing_codes));
        let codes = conform::codes_of_target(
            roles.target.as_deref().and_then(|name| table.get(name)),
            &options.missing_codes,
            &mut notes,
        );
        let blanked = |table| without_codes(table, &codes, |_| false);
        let (table, test) = (&blanked(table)?, test.map(blanked).transpose()?);
        let test = test.as_ref();
        let mut target = roles.read_target(table, options, goal)?;
        if let Target::Classes(classes) = &target {
            notes.extend(classes.note_on_blanks());
            if !matches!(goal, Goal::Score(_)) {
                notes.extend(roles.leave_out_later(table, classes, options)?);
            }
        }
        let own_table = table;
        let table = match test {
            Some(test) => with_test_rows(table, test, &roles, &mut target)?,
            None => table.clone(),
        };
        let is_measured =
            |name: &str| !roles.is_special(name) || roles.follow_up.iter().any(|own| own == name);
        let table = without_codes(&table, &options.missing_codes, is_measured)?;
        let position = |name: &String| table.position(name);
        let mut predictors =
            roles.predictors.iter().map(position).collect::<Result<Vec<_>, _>>()?;
        let mut in_use: Vec<&Column> = roles.in_use().filter_map(|name| table.get(name)).collect();
        let mut cohort = cohort::read(&table, own_rows, &roles, &target, &mut notes)?;
        if let (Target::Classes(Classes { event: Some(event), follow_up, .. }), Some(name)) =
            (&target, &roles.target)
            && !follow_up.is_unset()
        {
            in_use.push(table.column(name)?);
            notes.extend(follow_up.apply(
                &mut cohort,
                (own_table, &table),
                (table.column(name)?, *event),
            )?);
        }
        let prints = fingerprint::of_rows(&table, &predictors, &in_use, &cohort);
        if !matches!(target, Target::None) && !predictors.is_empty() {
            let copies =
                Copies { table: &table, predictors: &predictors, prints: &prints.predictors };
            // Where both tables name their subjects, those are known to differ.
            let accepted = match &roles.group {
                Some(name) => test.is_some_and(|test| test.get(name).is_some()),
                None => options.group.is_some(),
            };
            notes.extend(copies.check_test(&cohort, accepted)?);
            if options.group.is_none() && roles.group.is_none() {
                roles.group = group_unnamed(&copies, &roles, options, &mut cohort, &mut notes)?;
                predictors.retain(|&at| Some(table.columns()[at].name()) != roles.group.as_deref());
            }
        }
        cohort::put_in_order(&mut cohort, &prints.rows);
        if matches!(goal, Goal::Classes) {
            check_classes(&target, &cohort, options)?;
        }
        let summary = DataSummary {
            name: options.name.clone(),
            rows: cohort.rows.len(),
            unused_rows: own_rows - cohort.rows.len(),
            test_rows: cohort.test_rows.len(),
            columns: predictors.len(),
            blank_share: prints.blanks as f64 / (predictors.len() * table.rows()).max(1) as f64,
            left_out: roles.left_out,
            group: roles.group,
            groups: cohort::group_count(&cohort),
            checksum: format!("{:016x}", prints.checksum(&cohort)),
        };
        let mut dataset = Self { table, predictors, target, cohort, summary, notes };
        if test.is_some() {
            dataset.note_unseen_levels(options)?;
        }
        Ok(dataset)
    }

    fn note_unseen_levels(&mut self, options: &DataOptions) -> Result<()> {
        const SHOWN: usize = 6;
        let mut positions = self.predictors.clone();
        positions.retain(|&at| self.table.columns()[at].kind() == Kind::Category);
        if positions.is_empty() {
            return Ok(());
        }
        let categories = self.table.select(&positions)?;
        let inputs = self.inputs(categories.columns().iter().map(Column::name), options)?;
        let unseen = inputs.unseen_levels(&categories.take(&self.cohort.test_rows));
        self.notes.extend(unseen.iter().take(SHOWN).map(|of| message!("In the test table, {of}")));
        if unseen.len() > SHOWN {
            let columns = unseen.len();
            self.notes
                .push(message!("In all, {columns} columns of the test table have new levels."));
        }
        Ok(())
    }

    /// Records the columns `names` as the training rows have them.
    pub fn inputs<'a>(
        &self,
        names: impl IntoIterator<Item = &'a str>,
        options: &DataOptions,
    ) -> Result<Inputs> {
        let input = |name| Ok(Input::untraced(self.table.column(name)?, &self.cohort.rows));
        Ok(Inputs::new(names.into_iter().map(input).collect::<Result<Vec<_>>>()?, options))
    }

    /// The target's classes, or an error where it has none.
    pub fn classes(&self) -> Result<&Classes> {
        match &self.target {
            Target::Classes(classes) => Ok(classes),
            _ => Err(Error::Options("this needs a target of classes".into())),
        }
    }
}

/// Keeps together the rows that their cells show to be of one subject. Returns the column that
/// names them, if there is one.
fn group_unnamed(
    copies: &Copies,
    roles: &Roles,
    options: &DataOptions,
    cohort: &mut Cohort,
    notes: &mut Vec<Message>,
) -> Result<Option<String>> {
    let table = copies.table;
    let others = roles.left_out.iter().chain(&options.drop).filter_map(|name| table.get(name));
    let Some(found) = subjects::find(copies, &Vec::from_iter(others), cohort) else {
        let open = copies.predictors.iter().map(|&at| &table.columns()[at]);
        let open =
            Vec::from_iter(open.filter(|of| !options.keep.iter().any(|kept| kept == of.name())));
        let target = roles.target.as_deref().and_then(|name| table.get(name));
        notes.extend(
            copies
                .note(cohort)
                .into_iter()
                .chain(target.and_then(|target| subjects::doubt(&open, target))),
        );
        return Ok(None);
    };
    let (seen, rows) = (found.seen_test_rows(cohort), cohort.test_rows.len());
    if 2 * seen > rows {
        let problem =
            format!("{seen} of {rows} rows look like more rows of subjects that are learned from");
        return Err(Error::TestTable(message!(
            "{problem}; remove them, or accept that with {}",
            Setting::Group.to("none")
        )));
    }
    notes.push(found.note);
    cohort.groups = Some(found.groups);
    Ok(found.column.filter(|name| !options.keep.contains(name)))
}

fn with_test_rows(
    table: &Table,
    test: &Table,
    roles: &Roles,
    target: &mut Target,
) -> Result<Table> {
    let mut join = || {
        for (own, new) in
            roles.predictors.iter().filter_map(|name| table.get(name).zip(test.get(name)))
        {
            if own.kind() == Kind::Category {
                Input {
                    name: own.name().into(),
                    kind: own.kind(),
                    levels: own.labels().levels().to_vec(),
                    origin: None,
                }
                .check_kind(new)?;
            }
        }
        let joined = appended(table, test, roles)?;
        if let (Target::Numbers(values), Some(name)) = (&mut *target, &roles.target) {
            *values = conform::numbers(joined.column(name)?, Setting::Target)?;
        }
        if let (Target::Classes(classes), Some(name)) = (&*target, &roles.target) {
            classes.encode(joined.column(name)?)?;
        }
        Ok(joined)
    };
    join().map_err(|error: Error| Error::TestTable(error.message()))
}

/// The rows of `table`, then those of `test`. Columns without a role may be absent from `test`,
/// and are then left out.
fn appended(table: &Table, test: &Table, roles: &Roles) -> Result<Table> {
    if test.rows() == 0 {
        return Err(Error::Data("there are no rows".into()));
    }
    let needed: HashSet<&str> = roles
        .predictors
        .iter()
        .chain(&roles.target)
        .chain(&roles.weight)
        .chain(&roles.follow_up)
        .map(String::as_str)
        .collect();
    let blank = Column::number("", vec![f64::NAN; test.rows()]);
    let join = |column: &Column| {
        let name = column.name();
        let joined = match test.column(name) {
            Ok(below) => stacked(column, below),
            Err(absent) => Err(Error::Data(message!(
                "{absent} ({} it, or add it to that table)",
                Setting::Drop
            ))),
        };
        match joined {
            Err(_) if !needed.contains(name) => {
                roles.is_special(name).then(|| stacked(column, &blank))
            }
            joined => Some(joined),
        }
    };
    let columns: Vec<Result<Column>> = table.columns().par_iter().filter_map(join).collect();
    Ok(Table::new(columns.into_iter().collect::<Result<_>>()?)?)
}

pub(crate) fn check_classes(target: &Target, cohort: &Cohort, options: &DataOptions) -> Result<()> {
    let Target::Classes(classes) = target else { return Ok(()) };
    if let Some(follow_up) =
        cohort.follow_up.as_ref().filter(|of| !cohort.rows.iter().any(|&row| of.is_event(row)))
    {
        let horizon = follow_up.horizon;
        return Err(Error::Data(message!(
            "no row has the event by the horizon of {horizon}; choose a later {}",
            Setting::Horizon
        )));
    }
    let first = cohort.classes[cohort.rows[0] as usize];
    if cohort.rows.iter().any(|&row| cohort.classes[row as usize] != first) {
        return Ok(());
    }
    let (name, label) =
        (options.target.as_deref().unwrap_or_default(), &classes.labels[first as usize]);
    let blanks = cohort.classes.iter().filter(|&&class| class == Categories::BLANK).count();
    let remedy = match blanks {
        0 => "".into(),
        _ => message!(
            "; it is blank in {}, which {} makes the other class",
            counted(blanks, "row"),
            Setting::Positive.to(label)
        ),
    };
    Err(Error::Data(message!(
        "the target {name:?} has only one class ({label:?}, {}), so there is nothing to tell apart{}",
        counted(cohort.rows.len(), "row"),
        remedy
    )))
}
