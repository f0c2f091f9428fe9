//! Whether a column of text is really numbers.

use foldhash::{HashMap, HashSet};
use thumbrule_table::{Message, Setting, advice, counted, listed, message, quoted};

use super::context::Context;
use crate::error::{Result, refuse};
use crate::notes::{Notes, overruled_by};
use crate::raw::Texts;
use crate::spelling::blank::is_blank_measurement;
use crate::spelling::number::{self, DecimalMarks, Number};
use crate::{Censored, Decimal};

/// A column's levels, sorted into numbers and the rest.
struct Survey<'a> {
    texts: &'a Texts,
    counts: Vec<usize>,
    numbers: Vec<Option<Number>>,
    /// The levels that are neither blank nor numbers.
    odd: Vec<usize>,
    unit: String,
}

/// Each level's value, or `None` if the column holds labels.
pub fn values(texts: &Texts, context: &Context, notes: &mut Notes) -> Result<Option<Vec<f64>>> {
    let mut survey = Survey::new(texts, context.options.decimal);
    let worded = survey.numbers.iter().flatten().any(Number::has_word_unit);
    if context.kind.is_none() {
        let doubtful = worded || !survey.odd.is_empty();
        if doubtful && !survey.is_measured() && !survey.is_censored(context) {
            survey.remark_on_labels(notes);
            return Ok(None);
        }
        if !survey.odd_cells_are_slips(notes) {
            return Ok(None);
        }
    }
    survey.settle_odd_cells(context, notes)?;
    let values = survey.resolve(context, notes)?;
    if context.kind.is_none() && merges_integers(texts, &values) {
        notes.warn("its integers are too long to tell apart as numbers, so they are labels.");
        return Ok(None);
    }
    if context.kind.is_none()
        && !context.is_label
        && texts.levels.iter().any(|level| number::is_padded(level))
    {
        let advice = advice!("; if they are codes, use {}", Setting::Category);
        let text = message!("read as numbers despite the leading zeros{}.", advice);
        // Identifiers are left out anyway.
        notes.add(texts.levels.len() != texts.codes.len(), text);
    }
    if !survey.unit.is_empty() {
        notes.add(worded, format!("read as numbers, without the {}.", quoted(&survey.unit)));
    }
    Ok(Some(values))
}

impl<'a> Survey<'a> {
    fn new(texts: &'a Texts, mark: Option<Decimal>) -> Self {
        // 1,2 may be a list of answers, but 1.2 is a number whatever the mark.
        let fits = |number: &Number| mark != Some(Decimal::Point) || number.with_point.is_some();
        let mut numbers: Vec<_> =
            texts.levels.iter().map(|level| number::parse(level).filter(fits)).collect();
        let counts = texts.counts();
        let unit = commonest_unit(&numbers, &counts);
        let money = numbers.iter().flatten().any(|n| n.has_currency() && n.unit == unit);
        for number in &mut numbers {
            number.take_if(|n| {
                n.unit != unit && !(n.unit.is_empty() && (money || n.roughly() == 0.0))
            });
        }
        let is_odd = |&level: &usize| numbers[level].is_none() && !texts.levels[level].is_empty();
        let odd = (0..numbers.len()).filter(is_odd).collect();
        Self { texts, counts, numbers, odd, unit }
    }

    fn numeric_cells(&self) -> usize {
        self.numbers.iter().zip(&self.counts).filter(|(n, _)| n.is_some()).map(|(_, c)| c).sum()
    }

    fn odd_cells(&self) -> usize {
        self.odd.iter().map(|&level| self.counts[level]).sum()
    }

    fn odd_texts(&self) -> Vec<&'a str> {
        self.odd.iter().map(|&level| &*self.texts.levels[level]).collect()
    }

    /// Whether the numbers look like measurements, unlike the grades 1, 2, 3 and `4+`.
    fn is_measured(&self) -> bool {
        let numbers = || self.numbers.iter().flatten();
        let distinct = numbers().count();
        let fractions = numbers().any(|number| number.roughly().fract() != 0.0);
        distinct > 12
            || (distinct >= 3 && fractions)
            || (distinct >= 4 && 2 * distinct > self.numeric_cells())
    }

    /// The cells such as `<5`, where they stand among numbers and little else.
    fn limits(&self) -> Vec<&'a str> {
        let is_limit = |cell: &str| number::parse_censored(cell).is_some();
        let is_word = |cell: &str| !is_limit(cell) && !is_blank_measurement(cell);
        let words = self.odd.iter().filter(|&&level| is_word(&self.texts.levels[level]));
        let numeric = self.numeric_cells() > 10 * words.map(|&l| self.counts[l]).sum::<usize>();
        let mut limits = self.odd_texts();
        limits.retain(|cell| numeric && is_limit(cell));
        // 1+, 2+ and 3+ are grades.
        if limits.iter().filter(|cell| cell.ends_with('+')).count() > 1 {
            limits.clear();
        }
        limits
    }

    /// Whether a few distinct numbers are measurements all the same, cut off at a limit.
    fn is_censored(&self, context: &Context) -> bool {
        let evident =
            |cell: &str| !cell.ends_with('+') && self.numbers.iter().flatten().count() > 5;
        self.limits().iter().any(|cell| context.options.censored.is_some() || evident(cell))
    }

    fn remark_on_labels(&self, notes: &mut Notes) {
        let (limits, [limit, blank]) = (self.limits(), censoring());
        let (cells, advice) = if !limits.is_empty() {
            (limits, advice!("; for numbers, use {} or {}", limit, blank))
        } else if !self.odd.is_empty() && self.numeric_cells() >= 10 * self.odd_cells() {
            (
                self.odd_texts(),
                advice!("; if that means a blank, add it to {}", Setting::MissingCode),
            )
        } else {
            return;
        };
        notes.warn(message!("read as categories because of {}{}.", listed(&cells), advice));
    }

    /// Tells measurements with a few bad cells from codes and identifiers such as 250.1 and V57.
    fn odd_cells_are_slips(&self, notes: &mut Notes) -> bool {
        let mut words = self.odd_texts();
        words.retain(|cell| number::parse_censored(cell).is_none() && !is_blank_measurement(cell));
        if !words.is_empty() && words.iter().all(|cell| is_code(cell)) {
            notes.warn("numbers are mixed with codes that start with a letter, so all are labels.");
            return false;
        }
        let other_units = words.iter().all(|cell| number::parse(cell).is_some());
        let few = words.len() <= 5 && words.len() < self.numbers.iter().flatten().count();
        let slips = few || other_units || self.numeric_cells() >= 9 * self.odd_cells();
        if !slips && self.numeric_cells() > self.odd_cells() {
            let text = format!("read as labels, because of cells such as {}.", quoted(words[0]));
            // Identifiers are left out anyway.
            notes.add(2 * self.counts.len() <= self.texts.codes.len(), text);
        }
        slips
    }

    fn settle_odd_cells(&mut self, context: &Context, notes: &mut Notes) -> Result<()> {
        let censored = context.options.censored;
        let (mut blanks, mut limits, mut bad) = (Vec::new(), Vec::new(), Vec::new());
        for &level in &self.odd {
            let cell = &self.texts.levels[level];
            let limit = number::parse_censored(cell);
            match (limit.filter(|n| n.unit.is_empty() || n.unit == self.unit), censored) {
                (Some(limit), Some(Censored::Limit)) => {
                    self.numbers[level] = Some(limit);
                    limits.push(cell);
                }
                (Some(_), Some(Censored::Blank)) => blanks.push(cell),
                _ if is_blank_measurement(cell) => blanks.push(cell),
                _ => bad.push(level),
            }
        }
        if !bad.is_empty() {
            let (category, drop) = (Setting::Category, Setting::Drop);
            let or = message!(
                "; or {} if the column holds labels, or {} to leave it out",
                category,
                drop
            );
            refuse!(
                "{}{}",
                self.complaint(&bad),
                if context.kind.is_none() { or } else { "".into() }
            );
        }
        if !blanks.is_empty() {
            notes.warn(format!("{} read as blank.", listed(&blanks)));
        }
        if !limits.is_empty() {
            notes.tell("cells beyond a limit are read as the limit.");
        }
        Ok(())
    }

    fn complaint(&self, bad: &[usize]) -> Message {
        let cells: usize = bad.iter().map(|&level| self.counts[level]).sum();
        let shown: Vec<_> = bad.iter().take(3).map(|&level| self.texts.place(level)).collect();
        let censored = |&level: &usize| number::parse_censored(&self.texts.levels[level]).is_some();
        let remedy = if bad.iter().any(censored) {
            let [limit, blank] = censoring();
            message!("Use {} to read the limit itself, or {} to leave them unknown", limit, blank)
        } else {
            message!(
                "Correct the file, or use {} for those that mean a blank",
                Setting::MissingCode
            )
        };
        let unit = if self.unit.is_empty() { String::new() } else { format!(" in {}", self.unit) };
        message!(
            "should hold numbers{unit}, but has {} of another sort: {}{}. {}",
            counted(cells, "cell"),
            shown.join(", "),
            if cells > shown.len() { " and others" } else { "" },
            remedy
        )
    }

    /// Settles the decimal mark by the option, then the column's own cells, then the file.
    fn resolve(&self, context: &Context, notes: &mut Notes) -> Result<Vec<f64>> {
        let shows = |mark| self.numbers.iter().flatten().any(|n| n.evidence() == Some(mark));
        let (points, commas) = (shows(Decimal::Point), shows(Decimal::Comma));
        let marks = match (context.options.decimal, points, commas) {
            (Some(mark), ..) => DecimalMarks::always(mark),
            (None, true, false) => DecimalMarks::POINT,
            (None, false, true) => DecimalMarks::always(Decimal::Comma),
            (None, true, true) => DecimalMarks { for_point: None, for_comma: None },
            (None, false, false) => context.marks,
        };
        if commas && context.marks.for_comma != Some(Decimal::Comma) {
            let advice = advice!("; {} makes such cells labels", Setting::Decimal.to("point"));
            notes.warn(message!("commas are read as decimal marks{}.", advice));
        }
        let mut grouped = false;
        let mut value = |(level, number): (usize, &Option<Number>)| {
            let Some(number) = number else { return Ok(f64::NAN) };
            if !number.is_ambiguous() {
                return Ok(number.roughly());
            }
            let has_comma = self.texts.levels[level].contains(',');
            let Some(mark) = (if has_comma { marks.for_comma } else { marks.for_point }) else {
                refuse!(
                    "has {}, which could be a fraction or thousands; \
                     name the decimal mark with {} or {}",
                    self.texts.place(level),
                    Setting::Decimal.to("point"),
                    Setting::Decimal.to("comma")
                );
            };
            grouped |= has_comma == (mark == Decimal::Point);
            Ok(number.value(mark).unwrap_or(f64::NAN))
        };
        let values = self.numbers.iter().enumerate().map(&mut value).collect::<Result<_>>()?;
        if grouped {
            let proven = points || commas || context.options.decimal.is_some();
            notes.add(
                !proven,
                message!("thousands are separated{}.", overruled_by(Setting::Decimal)),
            );
        }
        Ok(values)
    }
}

fn censoring() -> [Message; 2] {
    ["limit", "blank"].map(|choice| Setting::Censored.to(choice).into())
}

/// Bare numbers may stand among money, so a currency wins over none.
fn commonest_unit(numbers: &[Option<Number>], counts: &[usize]) -> String {
    let mut cells = HashMap::<(bool, &str), usize>::default();
    for (number, count) in numbers.iter().zip(counts) {
        if let Some(number) = number.as_ref().filter(|n| !n.unit.is_empty() || n.roughly() != 0.0) {
            *cells.entry((number.has_currency(), &number.unit)).or_default() += count;
        }
    }
    let commonest = cells.into_iter().max_by_key(|&((money, unit), count)| (money, count, unit));
    commonest.map(|((_, unit), _)| unit.to_owned()).unwrap_or_default()
}

fn is_code(cell: &str) -> bool {
    let rest = cell.trim_start_matches(|c: char| c.is_ascii_uppercase());
    (1..=3).contains(&(cell.len() - rest.len())) && rest.starts_with(|c: char| c.is_ascii_digit())
}

fn merges_integers(texts: &Texts, values: &[f64]) -> bool {
    let long = || texts.levels.iter().zip(values).filter(|(t, v)| number::is_long_integer(t, **v));
    let spellings: HashSet<_> = long().map(|(text, _)| text).collect();
    let numbers: HashSet<_> = long().map(|(_, value)| value.to_bits()).collect();
    numbers.len() < spellings.len()
}
