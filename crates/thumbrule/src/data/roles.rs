use std::collections::HashSet;

use rayon::prelude::*;
use thumbrule_table::{Column, Kind, Message, Setting, Table, advice, listed, message};

use super::classes::{Classes, holds_classes};
use super::conform::numbers;
use super::identifiers::{Identifier, identifier};
use super::options::{DataOptions, Goal, Target};
use super::subjects::stay_together;
use crate::error::{Error, Result};

/// Which column does what, by name.
#[derive(Debug, Default)]
pub(super) struct Roles {
    pub target: Option<String>,
    pub group: Option<String>,
    pub time: Option<String>,
    pub weight: Option<String>,
    pub predictors: Vec<String>,
    pub left_out: Vec<String>,
}

impl Roles {
    pub fn assign(
        table: &Table,
        options: &DataOptions,
        goal: Goal<'_>,
        notes: &mut Vec<Message>,
    ) -> Result<Self> {
        let mut roles = Self::as_given(table, options)?;
        let kept: HashSet<&str> = options.keep.iter().map(String::as_str).collect();
        let dropped: HashSet<&str> = options.drop.iter().map(String::as_str).collect();
        let free: Vec<(&Column, Option<Identifier>)> = (table.columns().par_iter())
            .filter(|column| !roles.is_special(column.name()))
            .map(|column| (column, identifier(column).filter(|_| !kept.contains(column.name()))))
            .collect();
        if options.group.is_none() {
            roles.detect_group(&free, notes);
        }
        let (mut identifiers, mut others) = (Vec::new(), Vec::new());
        for (column, identifier) in free {
            let list = match column.kind() {
                _ if dropped.contains(column.name()) || roles.is_special(column.name()) => continue,
                Kind::Text | Kind::Date => &mut others,
                _ if identifier.is_some() => &mut identifiers,
                _ => &mut roles.predictors,
            };
            list.push(column.name().to_owned());
        }
        roles.left_out = [&identifiers[..], &others[..]].concat();
        if !matches!(goal, Goal::Score(_)) {
            notes.extend(left_out_notes(&identifiers, &others));
            roles.check_predictors()?;
        }
        Ok(roles)
    }

    fn as_given(table: &Table, options: &DataOptions) -> Result<Self> {
        let roles = Self {
            target: options.target.clone(),
            group: options.group.clone().filter(|name| !name.eq_ignore_ascii_case("none")),
            time: options.time.clone(),
            weight: options.weight.clone(),
            ..Self::default()
        };
        for name in roles.special().chain(&options.drop).chain(&options.keep) {
            table.position(name)?;
        }
        let is_target = |name: &&String| Some(*name) == roles.target.as_ref();
        let second_role = roles.special().chain(&options.drop).filter(is_target).nth(1);
        match second_role {
            Some(name) => Err(Error::Options(message!(
                "{name:?} is the target, so it cannot be dropped or be the group, time or weight"
            ))),
            None => Ok(roles),
        }
    }

    /// A dropped identifier still tells which rows belong together.
    fn detect_group(&mut self, free: &[(&Column, Option<Identifier>)], notes: &mut Vec<Message>) {
        let candidates = free.iter().filter_map(|(column, identifier)| match (*identifier)? {
            Identifier::Repeating { subject, distinct } => {
                Some((!subject, distinct, column.name()))
            }
            Identifier::Unique => None,
        });
        if let Some((_, distinct, name)) = candidates.min() {
            let found = format!("{name:?} looks like a repeating identifier ({distinct} values)");
            notes.push(stay_together(&format!("{found}, so rows that share it")));
            self.group = Some(name.to_owned());
        }
    }

    fn check_predictors(&self) -> Result<()> {
        let problem = "no column of numbers or categories is left to learn from";
        match self.left_out.as_slice() {
            _ if !self.predictors.is_empty() => Ok(()),
            [] => Err(Error::Data(problem.into())),
            names => Err(Error::Data(message!(
                "{problem}: {} look like identifiers, dates or free text; see {} and {}",
                listed(names),
                Setting::Keep,
                Setting::Category
            ))),
        }
    }

    fn special(&self) -> impl Iterator<Item = &String> {
        [&self.target, &self.group, &self.time, &self.weight].into_iter().flatten()
    }

    /// Whether the column is the target, group, time or weight.
    pub fn is_special(&self, name: &str) -> bool {
        self.special().any(|special| special == name)
    }

    /// The columns beside the predictors and the target that shape the result.
    pub fn in_use(&self) -> impl Iterator<Item = &String> {
        [&self.group, &self.time, &self.weight].into_iter().flatten()
    }

    pub fn read_target(&self, table: &Table, options: &DataOptions, goal: Goal) -> Result<Target> {
        let positive = options.positive.as_deref();
        let column = self.target.as_ref().map(|name| table.column(name)).transpose()?;
        match (column, goal) {
            (None, Goal::Any) if positive.is_none() => Ok(Target::None),
            (None, _) => {
                Err(Error::Options(message!("name the column to predict with {}", Setting::Target)))
            }
            (Some(_), Goal::Score(Some(classes))) => Ok(Target::Classes(classes.clone())),
            (Some(column), Goal::Any)
                if positive.is_none()
                    && column.kind() == Kind::Number
                    && !holds_classes(column) =>
            {
                numbers(column, Setting::Target).map(Target::Numbers)
            }
            (Some(column), _) => Classes::learn(column, positive).map(Target::Classes),
        }
    }
}

fn left_out_notes(identifiers: &[String], others: &[String]) -> impl Iterator<Item = Message> {
    let note = |names: &[String], what: &str, option: Setting, effect: &str| {
        let advice = advice!("; {} {effect}", option.to_bare("COL"));
        (!names.is_empty()).then(|| message!("Left out as {what}: {}{}.", listed(names), advice))
    };
    note(identifiers, "identifiers or row numbers", Setting::Keep, "uses one all the same")
        .into_iter()
        .chain(note(others, "free text or dates", Setting::Category, "makes one a category"))
}
