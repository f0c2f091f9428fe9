//! What a rule's training rows were like, so that new rows that differ are pointed out.

use std::collections::BTreeMap;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};
use thumbrule_rules::{Findings, Predicate};
use thumbrule_table::{Message, Numbers, Table, Values, counted, format_number, message, quoted};

/// A condition has drifted if the odds of meeting it differ by this factor,
const ODDS: f64 = 4.0;
/// and its share by this many standard errors.
const ERRORS: f64 = 4.0;

/// A rule's training rows, in a few figures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// How many there were.
    pub rows: usize,
    /// How many met each condition, in the order of the text.
    pub met: Vec<usize>,
    /// The range of each column of numbers, rounded outward so that it gives away no row.
    pub ranges: BTreeMap<String, [f64; 2]>,
}

/// New rows, counted as a [`Profile`] needs. The counts of several runs add up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Census {
    rows: usize,
    met: Vec<usize>,
    /// For each range, the values far outside it.
    far: Vec<usize>,
}

impl Census {
    pub fn add(&mut self, other: &Self) {
        self.rows += other.rows;
        for (own, more) in [(&mut self.met, &other.met), (&mut self.far, &other.far)] {
            own.resize(more.len(), 0);
            own.iter_mut().zip(more).for_each(|(own, more)| *own += more);
        }
    }
}

impl Profile {
    pub(crate) fn new(rule: &Predicate, found: &Findings, table: &Table, rows: &[u32]) -> Self {
        let range = |name: &str| {
            let values = numbers(table, name)?.gather(rows);
            let finite = || values.iter().copied().filter(|value| value.is_finite());
            let (low, high) = (finite().reduce(f64::min)?, finite().reduce(f64::max)?);
            let size = if high > low { high - low } else { high.abs().max(1.0) };
            let step = 10_f64.powf(size.log10().floor());
            let short = |end: f64| format!("{end:.12e}").parse().unwrap_or(end);
            let ends =
                [(low / step).floor(), (high / step).ceil()].map(|steps| short(steps * step));
            ends.iter().all(|end| end.is_finite()).then(|| (name.to_owned(), ends))
        };
        let met = |met: &Vec<bool>| rows.iter().filter(|&&row| met[row as usize]).count();
        Self {
            rows: rows.len(),
            met: found.met().iter().map(met).collect(),
            ranges: rule.sources().into_iter().filter_map(range).collect(),
        }
    }

    /// The values beyond which a column is far outside its `range`: by as much again, or across zero.
    pub fn plausible([low, high]: [f64; 2]) -> [f64; 2] {
        let floor = if low >= 0.0 { 0.0 } else { f64::NEG_INFINITY };
        [(2.0 * low - high).max(floor), 2.0 * high - low]
    }

    pub(crate) fn census(&self, found: &Findings, table: &Table) -> Census {
        let far = |(name, &range): (&String, &[f64; 2])| {
            let [low, high] = Self::plausible(range);
            let is_far = |value: f64| (value < low) | (value > high);
            dispatch!(Level::new(), _simd => match numbers(table, name) {
                Some(Numbers::F32(values)) => count(values, |value| is_far(value.into())),
                Some(Numbers::F64(values)) => count(values, is_far),
                None => 0,
            })
        };
        let met = |met: &Vec<bool>| dispatch!(Level::new(), _simd => count(met, |met| met));
        Census {
            rows: table.rows(),
            met: found.met().iter().map(met).collect(),
            far: self.ranges.iter().map(far).collect(),
        }
    }

    /// Where `new` rows differ from these.
    pub(crate) fn drift(&self, rule: &Predicate, new: &Census) -> Vec<Message> {
        let (rows, mut notes) = (counted(new.rows, "row"), Vec::new());
        for ((condition, &before), &now) in
            rule.rule().conditions().into_iter().zip(&self.met).zip(&new.met)
        {
            if differ([before, self.rows], [now, new.rows]) {
                let (text, trained) = (rule.condition_text(condition), self.rows);
                notes.push(message!(
                    "{text} holds in {now} of {rows}, against {before} of {trained} in training: the \
                     rule may not fit these rows. Check their units and scale."
                ));
            }
        }
        for ((name, range), &far) in self.ranges.iter().zip(&new.far).filter(|of| *of.1 > 0) {
            let [low, high] = range.map(format_number);
            notes.push(message!(
                "In {far} of {rows}, {} is far outside its training range, {low} to {high}.",
                quoted(name)
            ));
        }
        notes
    }
}

/// Whether two shares, each given as a part and its whole, differ greatly and beyond chance.
fn differ(first: [usize; 2], second: [usize; 2]) -> bool {
    let ([a, m], [b, n]) = (first.map(|of| of as f64), second.map(|of| of as f64));
    let odds = |part: f64, whole: f64| (part + 0.5) / (whole - part + 0.5);
    let (both, per_row) = ((a + b) / (m + n), 1.0 / m + 1.0 / n);
    // Without the correction for continuity, one row that meets a rare condition would be a drift.
    let gap = (a / m - b / n).abs() - per_row;
    (odds(a, m) / odds(b, n)).ln().abs() >= ODDS.ln()
        && gap > ERRORS * (both * (1.0 - both) * per_row).sqrt()
}

fn numbers<'t>(table: &'t Table, name: &str) -> Option<&'t Numbers> {
    match table.get(name)?.values() {
        Values::Number(numbers) => Some(numbers),
        _ => None,
    }
}

/// In narrow sums, and inlined, this vectorises.
#[inline(always)]
fn count<T: Copy>(values: &[T], is: impl Fn(T) -> bool) -> usize {
    let mut all = 0;
    for run in values.chunks(u16::MAX.into()) {
        let mut sum = 0_u16;
        for &value in run {
            sum = sum.wrapping_add(is(value).into());
        }
        all += usize::from(sum);
    }
    all
}
