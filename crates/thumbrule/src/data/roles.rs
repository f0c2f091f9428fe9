use std::collections::HashSet;

use rayon::prelude::*;
use thumbrule_table::{
    Categories, Column, Kind, Message, Setting, Table, advice, format_number, listed, message,
};

use super::classes::{Classes, holds_classes};
use super::conform::numbers;
use super::horizon::suggested;
use super::identifiers::{Identifier, identifier};
use super::later;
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
    pub follow_up: Vec<String>,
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
            follow_up: options.follow_up.columns.clone(),
            ..Self::default()
        };
        for name in roles.special().chain(&options.drop).chain(&options.keep) {
            table.position(name)?;
        }
        let is_target = |name: &&String| Some(*name) == roles.target.as_ref();
        let second_role = roles.special().chain(&options.drop).filter(is_target).nth(1);
        match second_role {
            Some(name) => Err(Error::Options(message!(
                "{name:?} is the target, so it cannot be dropped or have another role"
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

    /// Leaves out the target's follow-up time, and other outcomes that have times of their own.
    pub fn leave_out_later(
        &mut self,
        table: &Table,
        classes: &Classes,
        options: &DataOptions,
    ) -> Result<Option<Message>> {
        let target = self.target.clone().unwrap_or_default();
        let codes = classes.encode(table.column(&target)?)?;
        // Among several classes, the last is the likeliest to be death.
        let event = classes.event.unwrap_or(classes.labels.len() - 1) as u32;
        let events = Vec::from_iter(
            codes.iter().map(|&code| (code != Categories::BLANK).then_some(code == event)),
        );
        let mut later = later::find(table, &target, &events, &self.follow_up);
        later.times.retain(|of| !options.keep.iter().any(|kept| kept == of.name()));
        if let Some(time) =
            later.times.iter().map(|of| of.name()).find(|&name| Some(name) == self.time.as_deref())
        {
            return Err(Error::Options(message!(
                "{time:?} is how long each row was followed, and {} needs the order in which rows came; \
                 give it as {} with {}, or say {} if it is a calendar",
                Setting::Time,
                Setting::FollowUp.to(time),
                Setting::Horizon,
                Setting::Keep.to(time)
            )));
        }
        let names = later.times.iter().chain(&later.outcomes).map(|of| of.name().to_owned());
        let names = Vec::from_iter(
            names.filter(|name| self.predictors.contains(name) && !options.keep.contains(name)),
        );
        self.predictors.retain(|name| !names.contains(name));
        self.left_out.extend(names.iter().cloned());
        self.check_predictors()?;
        let mut remedy = advice!(" {} uses one all the same.", Setting::Keep.to_bare("COL"));
        if let Some(own) = later.times.first().filter(|_| self.follow_up.is_empty()) {
            let horizon = Setting::Horizon
                .to_bare(format_number(suggested(&numbers(own, Setting::FollowUp)?)));
            let follow_up = Setting::FollowUp.to(own.name());
            remedy = message!(
                " Rows that were followed briefly count as having no event{}.{}",
                advice!(": to allow for that, run with {} {}", follow_up, horizon),
                remedy
            );
        }
        Ok((!names.is_empty()).then(|| {
            message!(
                "Left out as follow-up, which is not known at the start: {}.{}",
                listed(&names),
                remedy
            )
        }))
    }

    fn check_predictors(&self) -> Result<()> {
        let problem = "no column of numbers or categories is left to learn from";
        match self.left_out.as_slice() {
            _ if !self.predictors.is_empty() => Ok(()),
            [] => Err(Error::Data(problem.into())),
            names => Err(Error::Data(message!(
                "{problem}: {} look like identifiers, follow-up, dates or free text; see {} and {}",
                listed(names),
                Setting::Keep,
                Setting::Category
            ))),
        }
    }

    fn special(&self) -> impl Iterator<Item = &String> {
        self.target.iter().chain(self.in_use())
    }

    /// Whether the column is the target, group, time, weight or follow-up.
    pub fn is_special(&self, name: &str) -> bool {
        self.special().any(|special| special == name)
    }

    /// The columns beside the predictors and the target that shape the result.
    pub fn in_use(&self) -> impl Iterator<Item = &String> {
        [&self.group, &self.time, &self.weight].into_iter().flatten().chain(&self.follow_up)
    }

    pub fn read_target(&self, table: &Table, options: &DataOptions, goal: Goal) -> Result<Target> {
        let positive = options.positive.as_deref();
        let column = self.target.as_ref().map(|name| table.column(name)).transpose()?;
        match (column, goal) {
            (None, Goal::Any) if positive.is_none() => Ok(Target::None),
            (None, _) => {
                Err(Error::Options(message!("name the column to predict with {}", Setting::Target)))
            }
            (Some(_), Goal::Score(Some(classes))) => {
                let mut classes = classes.clone();
                classes.follow_up = options.follow_up.clone();
                Ok(Target::Classes(classes))
            }
            (Some(column), _) if !self.follow_up.is_empty() => {
                Classes::of_status(column, positive, &options.follow_up).map(Target::Classes)
            }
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
