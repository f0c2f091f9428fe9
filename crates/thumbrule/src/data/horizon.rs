//! Reads a status and a follow-up time as an event by a horizon.

use serde::{Deserialize, Serialize};
use thumbrule_evidence::{Cohort, Fate, FollowUp};
use thumbrule_table::{
    Column, Kind, Message, Setting, Table, counted, format_number, listed, message, quoted,
};

use super::conform::{find_label, numbers};
use crate::error::{Error, Result};

const SECONDS_A_DAY: f64 = 86_400.0;
/// Where rows are lost on the way, at least this many must reach the horizon,
const FEWEST_REACHING: usize = 10;
/// and none may stand for more rows than this.
const MOST_STOOD_FOR: f64 = 20.0;

/// What makes the target a status, and its event one by a time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FollowUpOptions {
    /// The column of follow-up times, or those of a start and an end. Empty without follow-up.
    pub columns: Vec<String>,
    /// The time by which the event counts, in the column's unit; between dates, in days.
    pub horizon: Option<f64>,
    /// Labels of the target that rule the event out. Any other that is not the event is censoring.
    pub competing: Vec<String>,
}

impl FollowUpOptions {
    /// Whether nothing is set.
    pub fn is_unset(&self) -> bool {
        *self == Self::default()
    }

    /// `by rfstime 1826`, if there is a horizon.
    pub fn describe(&self) -> Option<String> {
        let horizon = format_number(self.horizon?);
        Some(match self.columns.as_slice() {
            [column] => format!("by {column} {horizon}"),
            columns => format!("within {horizon} of {}", columns.first()?),
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        let (follow_up, horizon) = (Setting::FollowUp, Setting::Horizon);
        Err(Error::Options(match self.columns.len() {
            0 if self.is_unset() => return Ok(()),
            0 => message!(
                "{} and {} need {}, the column of follow-up times",
                horizon,
                Setting::Competing,
                follow_up
            ),
            3.. => message!("{} takes one column of times, or a start and an end", follow_up),
            _ if self.horizon.is_none_or(|time| time > 0.0 && time.is_finite()) => return Ok(()),
            _ => message!("{} must be a time above 0", horizon),
        }))
    }

    /// Each row's time in `joined`, which has the rows of a test table below those of `table`.
    fn times(&self, table: &Table, joined: &Table) -> Result<Vec<f64>> {
        let is_date = |name: &String| table.get(name).is_some_and(|of| of.kind() == Kind::Date);
        let read = |name: &String| numbers(joined.column(name)?, Setting::FollowUp);
        match self.columns.as_slice() {
            [start, end] if is_date(start) == is_date(end) => {
                let unit = if is_date(start) { SECONDS_A_DAY } else { 1.0 };
                Ok(read(start)?
                    .into_iter()
                    .zip(read(end)?)
                    .map(|(start, end)| (end - start) / unit)
                    .collect())
            }
            [time] if !is_date(time) => read(time),
            _ => Err(Error::Data(message!(
                "{} takes a column of times, or two columns of dates as in {}",
                Setting::FollowUp,
                Setting::FollowUp.to("START,END")
            ))),
        }
    }

    /// Turns the cohort's classes, in which `event` is the event at any time, into those by the
    /// horizon, and weights its rows for censoring.
    pub(super) fn apply(
        &self,
        cohort: &mut Cohort,
        (table, joined): (&Table, &Table),
        (status, event): (&Column, usize),
    ) -> Result<Option<Message>> {
        let times = self.times(table, joined)?;
        self.check_times(&times, cohort, table.rows())?;
        let own = Vec::from_iter(cohort.rows.iter().map(|&row| times[row as usize]));
        let Some(horizon) = self.horizon else {
            let example = Setting::Horizon.to_bare(format_number(suggested(&own)));
            let longest = format_number(own.iter().copied().fold(0.0, f64::max));
            return Err(Error::Options(message!(
                "say by what time the event counts, as in {}; follow-up lasts up to {longest}",
                example
            )));
        };
        let labels = status.labels();
        let competing = Vec::from_iter(
            self.competing.iter().filter_map(|label| find_label(labels.levels(), label)),
        );
        let fate = |(row, &code): (usize, &u32)| match cohort.classes[row] as usize == event {
            true => Fate::Event,
            false if competing.contains(&(code as usize)) => Fate::Competing,
            false => Fate::Censored,
        };
        let fates: Vec<Fate> = labels.codes().iter().enumerate().map(fate).collect();
        let mut censored = Vec::from_iter(
            cohort
                .rows
                .iter()
                .filter(|&&row| fates[row as usize] == Fate::Censored)
                .filter_map(|&row| labels.get(row as usize)),
        );
        censored.sort_unstable();
        censored.dedup();
        let mut weights = cohort.weights.take().unwrap_or_else(|| vec![1.0; times.len()]);
        // A shard is JSON, which has no place for the blank time of a row that is not in use.
        let times =
            times.into_iter().map(|time| if time.is_finite() { time } else { 0.0 }).collect();
        let follow_up = FollowUp { horizon, times, fates, weights: weights.clone() };
        for (rows, blame) in
            [(&cohort.rows, Error::Data as fn(_) -> _), (&cohort.test_rows, Error::TestTable)]
        {
            follow_up.weigh(rows, &mut weights);
            check_reach(&follow_up, rows, &weights).map_err(blame)?;
            for &row in rows {
                cohort.classes[row as usize] =
                    (if follow_up.is_event(row) { event } else { 1 - event }) as u32;
            }
        }
        (cohort.weights, cohort.follow_up) = (Some(weights), Some(follow_up));
        let advice =
            thumbrule_table::advice!("; {} names one that rules the event out", Setting::Competing);
        Ok((censored.len() > 1)
            .then(|| message!("{} all count as censored{}.", listed(&censored), advice)))
    }

    fn check_times(&self, times: &[f64], cohort: &Cohort, own_rows: usize) -> Result<()> {
        let name = self.columns.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(" to ");
        for (rows, above, blame) in [
            (&cohort.rows, 0, Error::Data as fn(_) -> _),
            (&cohort.test_rows, own_rows, Error::TestTable),
        ] {
            let bad = Vec::from_iter(
                rows.iter()
                    .map(|&row| row as usize)
                    .filter(|&row| !(0.0..f64::INFINITY).contains(&times[row])),
            );
            let Some(&first) = bad.first() else { continue };
            let value = match times[first] {
                time if time.is_nan() => "blank".to_owned(),
                time if time < 0.0 => format!("negative ({})", format_number(time)),
                _ => "infinite".to_owned(),
            };
            return Err(blame(message!(
                "the follow-up {name} is {value} in row {}, and unusable in {} in all; every row with a \
                 status needs a time of 0 or more, so correct or remove those",
                first - above + 1,
                counted(bad.len(), "row")
            )));
        }
        Ok(())
    }
}

fn check_reach(follow_up: &FollowUp, rows: &[u32], weights: &[f64]) -> Result<(), Message> {
    let times = Vec::from_iter(rows.iter().map(|&row| follow_up.times[row as usize]));
    let reaching = times.iter().filter(|&&time| time >= follow_up.horizon).count();
    let is_stretched =
        |&row: &u32| weights[row as usize] > MOST_STOOD_FOR * follow_up.weights[row as usize];
    if !rows.iter().any(|&row| follow_up.is_lost(row))
        || (reaching >= FEWEST_REACHING && !rows.iter().any(is_stretched))
    {
        return Ok(());
    }
    let [horizon, earlier] = [follow_up.horizon, suggested(&times)].map(format_number);
    Err(message!(
        "only {reaching} of {} are followed up to the horizon of {horizon}, too few to stand for those \
         lost on the way; choose an earlier one, as in {}",
        counted(rows.len(), "row"),
        Setting::Horizon.to_bare(earlier)
    ))
}

/// A round time that three rows in ten reach, or more.
pub(super) fn suggested(times: &[f64]) -> f64 {
    let mut known =
        Vec::from_iter(times.iter().copied().filter(|&time| time > 0.0 && time.is_finite()));
    known.sort_unstable_by(f64::total_cmp);
    let time = known.get(known.len() * 7 / 10).copied().unwrap_or(1.0);
    let step = 10_f64.powf(time.log10().floor()) / 2.0;
    format!("{:.2e}", (time / step).floor() * step).parse().unwrap_or(time)
}
