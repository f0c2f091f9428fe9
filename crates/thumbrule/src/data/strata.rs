//! The levels or periods for which figures are given apart.

use serde::{Deserialize, Serialize};
use thumbrule_evidence::{Answers, Cohort, Fold};
use thumbrule_read::format_date;
use thumbrule_table::{Categories, Column, Kind, Setting, Table, Values, format_number, message};

use super::conform::numbers;
use crate::error::{Error, Result};

const MAX_LEVELS: usize = 1000;
/// A column with more distinct numbers than this is cut into `BANDS` ranges of about equal rows.
const FEW_NUMBERS: usize = 24;
const BANDS: usize = 5;
/// Dates go by day, month or year: the finest that gives no more periods than this.
const FEW_PERIODS: usize = 36;

/// The figures of one level's rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stratum<P> {
    /// The level, range or period.
    pub level: String,
    /// The number of its rows that were scored.
    pub rows: usize,
    /// Their figures.
    pub performance: P,
}

/// Every row's level.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Strata {
    levels: Vec<String>,
    codes: Vec<u32>,
}

impl Strata {
    /// By the column `name` of `joined`, which has the rows of a test table below those of `table`.
    pub fn of_column(table: &Table, joined: &Table, name: &str) -> Result<Self> {
        let kind = table.column(name)?.kind();
        let column =
            joined.column(name).map_err(|absent| Error::TestTable(absent.to_string().into()))?;
        let mut strata = match column.values() {
            Values::Category(labels) | Values::Text(labels) => Self::of_labels(labels),
            Values::Number(_) | Values::Date(_) => Self::of_numbers(column, kind)?,
        };
        if strata.levels.len() > MAX_LEVELS {
            let (levels, by) = (strata.levels.len(), Setting::By);
            return Err(Error::Data(message!(
                "{name:?} has {levels} levels, and {} takes at most {MAX_LEVELS}",
                by
            )));
        }
        let blank = strata.levels.len() as u32;
        strata.codes.iter_mut().for_each(|code| *code = blank.min(*code));
        strata.levels.push("(blank)".into());
        Ok(strata)
    }

    /// By the periods in which `folds` test, where they run forward in the column `name`.
    pub fn of_folds(table: &Table, name: &str, folds: &[Fold]) -> Result<Self> {
        let column = table.column(name)?;
        let times = numbers(column, Setting::Time)?;
        let mut strata = Self { levels: Vec::new(), codes: vec![Categories::BLANK; times.len()] };
        for (period, fold) in (0..).zip(folds) {
            fold.test.iter().for_each(|&row| strata.codes[row as usize] = period);
            strata
                .levels
                .push(span(fold.test.iter().map(|&row| times[row as usize]), column.kind()));
        }
        Ok(strata)
    }

    fn of_labels(labels: &Categories) -> Self {
        Self { levels: labels.levels().to_vec(), codes: labels.codes().to_vec() }
    }

    fn of_numbers(column: &Column, kind: Kind) -> Result<Self> {
        let values = numbers(column, Setting::By)?;
        let mut sorted: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let mut starts = sorted.clone();
        starts.dedup();
        let mut levels =
            Vec::from_iter(starts.iter().take(FEW_NUMBERS).map(|&of| span([of], kind)));
        if kind == Kind::Date {
            starts.dedup_by_key(|seconds| (*seconds / 86_400.0).floor());
            for digits in ["2024-12-31".len(), "2024-12".len(), "2024".len()] {
                let period =
                    |&seconds: &f64| String::from_iter(format_date(seconds).chars().take(digits));
                starts.dedup_by_key(|seconds| period(seconds));
                levels = starts.iter().map(period).collect();
                if levels.len() <= FEW_PERIODS {
                    break;
                }
            }
        } else if starts.len() > FEW_NUMBERS {
            starts = (0..BANDS).map(|band| sorted[band * sorted.len() / BANDS]).collect();
            starts.dedup();
            let ends = starts.iter().skip(1).chain([&f64::INFINITY]);
            let band = |(start, end): (&f64, &f64)| {
                span(sorted.iter().copied().filter(|of| (start..end).contains(&of)), kind)
            };
            levels = starts.iter().zip(ends).map(band).collect();
        }
        let code =
            |value: &f64| (starts.partition_point(|start| start <= value) as u32).wrapping_sub(1);
        Ok(Self { levels, codes: values.iter().map(code).collect() })
    }

    /// The `figures` of each level that has answers.
    pub fn figures<A: Copy, P>(
        &self,
        answers: &Answers<A>,
        figures: impl Fn(&Answers<A>) -> P,
    ) -> Vec<Stratum<P>> {
        let parts = answers.by_level(self.levels.len(), |row| self.codes[row as usize] as usize);
        let stratum = |(level, part): (&String, Answers<A>)| {
            let rows = part.0.first().map(Vec::len).filter(|&rows| rows > 0)?;
            Some(Stratum { level: level.clone(), rows, performance: figures(&part) })
        };
        self.levels.iter().zip(parts).filter_map(stratum).collect()
    }

    /// Whether there is a level for each of the cohort's rows, as a saved file may not have.
    pub fn is_sound(&self, cohort: &Cohort) -> bool {
        self.codes.len() == cohort.classes.len()
    }
}

/// `3 to 7`, or one value alone.
fn span(values: impl IntoIterator<Item = f64>, kind: Kind) -> String {
    let ends = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
    let (low, high) = values.into_iter().fold((f64::NAN, f64::NAN), ends);
    let short = |value: f64| {
        if value.fract() == 0.0 { value } else { format!("{value:.5e}").parse().unwrap_or(value) }
    };
    let [low, high] = [low, high]
        .map(|of| if kind == Kind::Date { format_date(of) } else { format_number(short(of)) });
    if low == high { low } else { format!("{low} to {high}") }
}
