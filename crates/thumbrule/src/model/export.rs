use thumbrule_read::{BLANK_MEASUREMENTS, BLANKS, Censored, caseless_levels};
use thumbrule_rules::export::{ExportOptions, Exported, Limits, Output, Program, Source};
use thumbrule_rules::{Item, Predicate, Rule};
use thumbrule_table::Kind;

use super::rules::RulesModel;
use crate::data::{Input, Inputs};
use crate::error::{Error, Result};

impl RulesModel {
    /// The rules as code that gives the label of [`Self::predict`] on every row, or another of its
    /// values. A [`Language`](crate::Language) alone will do for `options`.
    pub fn export(&self, options: impl Into<ExportOptions>) -> Result<String> {
        let options = options.into();
        let steps = self.rules.iter().map(|step| (&step.rule, step.label.as_str())).collect();
        let output = match options.value {
            Exported::Prediction => Output::Label,
            Exported::Rate => self.rates(),
            Exported::Points => points(self.sum_of_points())?,
            Exported::DependsOnBlank => Output::DependsOnBlank,
        };
        let program = self.inputs.program(steps, &self.default);
        Program { output, omit_missing: self.omit_missing, ..program }
            .write(&options)
            .map_err(Error::Options)
    }

    /// The rate of the event, or else of the predicted class, as `predict` gives it.
    fn rates(&self) -> Output {
        let rounded = |rate: f64| (rate * 1e6).round() / 1e6;
        if let (Some(score), Some(Rule::Points { items, .. })) =
            (&self.score, self.sum_of_points().map(Predicate::rule))
        {
            let values = score.risks.iter().copied().map(rounded).collect();
            return Output::BySum { items: items.clone(), values };
        }
        if let (Some(_), [step]) = (self.classes.event, &self.rules[..])
            && !step.patterns.is_empty()
        {
            // A pattern's position has a bit for each condition.
            let conditions =
                step.rule.rule().conditions().into_iter().cloned().map(Rule::Condition);
            let items =
                conditions.zip(0..).map(|(rule, bit)| Item { points: f64::from(1 << bit), rule });
            let values = step.patterns.iter().map(|pattern| rounded(pattern.rate)).collect();
            return Output::BySum { items: items.collect(), values };
        }
        let steps = self.rules.iter().map(|step| (&step.label, &step.shares));
        let rate = |(label, shares): (&String, &Vec<f64>)| {
            rounded(shares[self.classes.event.or(self.class_of(label)).unwrap_or_default()])
        };
        Output::ByStep(steps.chain([(&self.default, &self.default_shares)]).map(rate).collect())
    }
}

/// The total of `rule`, which must add up whole points.
fn points(rule: Option<&Predicate>) -> Result<Output> {
    match rule.map(Predicate::rule) {
        Some(Rule::Points { items, .. }) if items.iter().all(|of| of.points.fract() == 0.0) => {
            Ok(Output::Sum(items.clone()))
        }
        _ => Err(Error::Options("only a sum of whole points has points to export".into())),
    }
}

/// A rule that was never set against a table, as code that gives `yes` or `no`. A column holds
/// numbers if the rule compares it with one or computes with it, and labels keep their case.
pub fn export_rule(
    rule: &Predicate,
    [yes, no]: [&str; 2],
    options: impl Into<ExportOptions>,
) -> Result<String> {
    let options = options.into();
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
        Input { name: name.to_owned(), kind, levels: Vec::new(), origin: None }
    };
    let columns = rule.sources().into_iter().map(input).collect();
    let output = match options.value {
        Exported::Prediction => Output::Label,
        Exported::DependsOnBlank => Output::DependsOnBlank,
        Exported::Points => points(Some(rule))?,
        Exported::Rate => {
            return Err(Error::Options("a rule has no rates until it is evaluated".into()));
        }
    };
    let inputs = Inputs { columns, ..Inputs::default() };
    Program { output, ..inputs.program(vec![(rule, yes)], no) }
        .write(&options)
        .map_err(Error::Options)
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
            levels: &input.levels,
            origin: input.origin.as_deref().cloned().unwrap_or_default(),
            is_traced: input.origin.is_some(),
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
            output: Output::Label,
            omit_missing: false,
            sources: self.sources(),
            blanks: BLANKS.to_vec(),
            blank_numbers: BLANK_MEASUREMENTS,
            limits: match self.censored {
                None => Limits::Unexpected,
                Some(Censored::Limit) => Limits::Value,
                Some(Censored::Blank) => Limits::Blank,
            },
        }
    }
}
