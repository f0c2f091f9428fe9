use thumbrule_read::{BLANK_MEASUREMENTS, BLANKS, Censored, caseless_levels};
use thumbrule_rules::Predicate;
use thumbrule_rules::export::{Language, Limits, Program, Source};
use thumbrule_table::Kind;

use super::rules::RulesModel;
use crate::data::{Input, Inputs};
use crate::error::{Error, Result};

impl RulesModel {
    /// The rules as code that gives the label of [`Self::predict`] on every row.
    pub fn export(&self, language: Language) -> Result<String> {
        let steps = self.rules.iter().map(|step| (&step.rule, step.label.as_str())).collect();
        let program = self.inputs.program(steps, &self.default);
        written(&Program { omit_missing: self.omit_missing, ..program }, language)
    }
}

/// A rule that was never set against a table, as code that gives `yes` or `no`. A column holds
/// numbers if the rule compares it with one or computes with it, and labels keep their case.
pub fn export_rule(rule: &Predicate, [yes, no]: [&str; 2], language: Language) -> Result<String> {
    let conditions = rule.rule().conditions();
    let input = |name: &str| {
        let is_numeric = conditions.iter().any(|of| {
            let levels = of.test.levels();
            let is_number =
                !levels.is_empty() && levels.iter().all(|level| level.parse::<f64>().is_ok());
            let computes = rule.definition(&of.column).is_some();
            rule.sources_of(&of.column).contains(&name)
                && (computes || is_number || of.test.cut().is_some())
        });
        let kind = if is_numeric { Kind::Number } else { Kind::Category };
        Input { name: name.to_owned(), kind, levels: Vec::new() }
    };
    let columns = rule.sources().into_iter().map(input).collect();
    written(&Inputs { columns, ..Inputs::default() }.program(vec![(rule, yes)], no), language)
}

fn written(program: &Program, language: Language) -> Result<String> {
    program.write(language).map_err(|cause| Error::Options(cause.to_string().into()))
}

impl Inputs {
    /// How the cells of each column are read.
    pub fn sources(&self) -> Vec<Source<'_>> {
        self.columns.iter().map(|input| self.source(input)).collect()
    }

    fn source<'a>(&'a self, input: &'a Input) -> Source<'a> {
        let code = |entry: &'a String| match entry.split_once('=') {
            Some((name, code)) if name.contains(char::is_alphanumeric) => {
                (name.trim() == input.name).then(|| code.trim())
            }
            _ => Some(entry.trim()),
        };
        Source {
            name: &input.name,
            numeric: input.kind == Kind::Number,
            codes: self.missing_codes.iter().filter_map(code).collect(),
            caseless: caseless_levels(&input.levels),
        }
    }

    fn program<'a>(
        &'a self,
        steps: Vec<(&'a Predicate, &'a str)>,
        default: &'a str,
    ) -> Program<'a> {
        Program {
            steps,
            default,
            omit_missing: false,
            sources: self.sources(),
            blanks: BLANKS,
            blank_numbers: BLANK_MEASUREMENTS,
            limits: match self.censored {
                None => Limits::Unexpected,
                Some(Censored::Limit) => Limits::Value,
                Some(Censored::Blank) => Limits::Blank,
            },
        }
    }
}
