//! Rules as code for other programs. Every language turns a cell into a number or a label that
//! may be blank, and lets no comparison on a blank hold.

mod branches;
mod excel;
mod options;
mod python;
mod r;
mod source;
mod sql;
mod syntax;
mod writer;

use std::collections::HashMap;

use thumbrule_table::{Message, Setting, message, quoted};

use crate::{Item, Predicate};
pub use options::{Dialect, ExportOptions, Exported, Language};
pub use source::{Limits, Source};

/// Rules that are tried in order, and how the cells that they ask about are read.
#[derive(Clone, Debug)]
pub struct Program<'a> {
    /// Each rule, with the label that it gives.
    pub steps: Vec<(&'a Predicate, &'a str)>,
    /// The label of a row that meets no rule.
    pub default: &'a str,
    /// What a row gets.
    pub output: Output,
    /// Whether a row gets no answer once it reaches a rule with a blank in its columns.
    pub omit_missing: bool,
    /// Every column that the rules need.
    pub sources: Vec<Source<'a>>,
    /// Text that is a blank in any column.
    pub blanks: Vec<&'a str>,
    /// Text, in lower case, that is a blank among numbers.
    pub blank_numbers: &'a [&'a str],
    /// What a cell such as `<0.01` means.
    pub limits: Limits,
}

/// What the code gives for a row that has an answer.
#[derive(Clone, Debug)]
pub enum Output {
    /// The label of the step that decided it.
    Label,
    /// A number for each step, and a last one for the default.
    ByStep(Vec<f64>),
    /// The sum of the whole points of these parts of the only step's rule.
    Sum(Vec<Item>),
    /// A number for each sum of whole points, over parts of the only step's rule.
    BySum {
        /// What is added up.
        items: Vec<Item>,
        /// The number for each sum from 0.
        values: Vec<f64>,
    },
    /// Whether values in place of its blanks could have changed the label: `yes` or `no`.
    DependsOnBlank,
}

impl Program<'_> {
    /// The code, ending with a line break, or why there can be none that is right.
    pub fn write(mut self, options: &ExportOptions) -> Result<String, Message> {
        if options.dialect.is_some() && options.to != Language::Sql {
            return Err(message!("{} is only for SQL", Setting::Dialect));
        }
        if options.typed {
            self.sources.iter_mut().for_each(Source::trust_types);
            (self.blanks, self.blank_numbers, self.limits) = (vec![""], &[], Limits::Unexpected);
        }
        self.spare_levels();
        if let Some((name, why)) = self
            .sources
            .iter()
            .find_map(|source| Some((source.name, source.origin.obstacle.as_ref()?)))
        {
            return Err(needs_types(name, why));
        }
        match options.to {
            Language::Sql => self.check_names().and_then(|()| sql::write(&self, options)),
            Language::Excel => self.check_names().and_then(|()| excel::write(&self)),
            Language::Python => Ok(python::write(&self, options.typed)),
            Language::R => Ok(r::write(&self, options.typed)),
        }
    }

    /// A spelling that is a level of one column is a blank only in the others.
    fn spare_levels(&mut self) {
        let is_level = |blank: &&str| self.sources.iter().any(|source| source.has_level(blank));
        let (levels, blanks): (Vec<_>, _) = self.blanks.iter().copied().partition(is_level);
        self.blanks = blanks;
        for source in &mut self.sources {
            let own = Vec::from_iter(levels.iter().filter(|blank| !source.has_level(blank)));
            source.origin.blanks.extend(own.into_iter().map(|&blank| blank.to_owned()));
        }
    }

    fn check_names(&self) -> Result<(), Message> {
        let mut seen = HashMap::new();
        self.sources.iter().try_for_each(|&Source { name, .. }| {
            let Some(twin) = seen.insert(name.to_lowercase(), name) else { return Ok(()) };
            Err(message!(
                "SQL and spreadsheets cannot tell the columns {twin:?} and {name:?} apart; rename \
                 one and fit again, or export to python or r"
            ))
        })
    }

    /// The blanks of one column, for a language that must list them at each use: the few that
    /// new rows are likely to hold, and those that its file held.
    fn likely_blanks(&self, source: &Source) -> Vec<String> {
        const LIKELY: [&str; 6] = ["", "NA", "N/A", "NaN", "NULL", "?"];
        let general =
            self.blanks.iter().filter(|blank| !source.is_traced || LIKELY.contains(blank));
        syntax::distinct(
            general.map(|&blank| blank.to_owned()).chain(source.own_blanks(self.limits)),
        )
    }

    /// The blanks of one column beyond the general ones.
    fn further_blanks(&self, source: &Source) -> Vec<String> {
        let mut blanks = source.own_blanks(self.limits);
        blanks.retain(|blank| !self.blanks.contains(&blank.as_str()));
        blanks
    }

    /// The rules as comments that no name can break out of.
    fn comments(&self, indent: &str) -> String {
        let line = |(rule, label): &(&Predicate, &str)| {
            let text = format!("{label} if {rule}").replace(char::is_control, " ");
            format!("{indent}# {text}\n")
        };
        self.steps.iter().map(line).collect()
    }

    /// What the code gives, for its opening comment.
    fn subject(&self) -> &'static str {
        match self.output {
            Output::Label => "the label",
            Output::Sum(_) => "the points",
            Output::ByStep(_) | Output::BySum { .. } => "the figure",
            Output::DependsOnBlank => "whether a blank could change the label",
        }
    }
}

fn needs_types(name: &str, why: &str) -> Message {
    message!(
        "this code could not read the column {} as it was fitted, since {why}; {} gives code for \
         a table in which that is put right",
        quoted(name),
        Setting::Typed
    )
}
