//! A black box to set simple models against: boosted trees, blended with a logistic model on ranks.
//!
//! The training rows are dealt into a few parts. Each member of the blend learns from all parts but
//! one, which tells it when to stop. The work follows from the size of the table and never from the
//! clock, and runs on the caller's thread.

mod features;
mod linear;
mod sample;
mod trees;

use thumbrule_table::{Monitor, Table};

use features::Features;
use sample::{PARTS, Rows, Sample};

/// What the black box learns from.
#[derive(Clone, Copy, Debug)]
pub struct Examples<'a> {
    /// The table.
    pub table: &'a Table,
    /// Positions of the columns that it may use.
    pub columns: &'a [usize],
    /// The training rows, in an order that follows from their contents.
    pub rows: &'a [u32],
    /// For every row of the table, whether it is an event.
    pub events: &'a [bool],
    /// For every row of the table, its weight.
    pub weights: Option<&'a [f64]>,
    /// For every row of the table, its group. A group stays in one part.
    pub groups: Option<&'a [u32]>,
}

/// The log odds of the event.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Odds {
    /// For each of the rows that were asked about.
    pub asked: Vec<f64>,
    /// For training rows, from members that did not learn from them: what to set a threshold by.
    pub training: Vec<Judged>,
}

/// A training row with its log odds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judged {
    /// Its log odds.
    pub odds: f64,
    /// Whether it is an event.
    pub is_event: bool,
    /// The weight of the rows that it stands for, on no particular scale.
    pub weight: f64,
}

/// Learns from the `examples`, and gives the odds of the `asked` rows. `None` if it was cancelled,
/// or if a class has too few rows.
pub fn black_box(examples: &Examples<'_>, asked: &[u32], monitor: &dyn Monitor) -> Option<Odds> {
    /// The cells that all members together may learn from; a single member may take more.
    const MEMBER_CELLS: usize = 700_000;
    let sample = Sample::new(examples);
    let features = Features::new(examples, &sample);
    let (all, unseen) = (features.of_sample(&sample), features.of_rows(asked));
    let wanted = (MEMBER_CELLS / all.len().max(1)).clamp(1, PARTS);
    let parts = (0..PARTS).filter(|&part| sample.can_hold_out(part) && !all.is_empty());
    let (mut held_out, mut answers) = (Rows::default(), Vec::<[Vec<f64>; 2]>::new());
    let mut own: [Vec<f64>; 2] = Default::default();
    for part in parts.take(wanted) {
        let [learned, check] = sample.parted(&all, part);
        if monitor.cancelled() {
            return None;
        }
        let members =
            [trees::answer(&learned, &check, &unseen)?, linear::answer(&learned, &check, &unseen)];
        own.iter_mut().zip(&members).for_each(|(own, [on_check, _])| own.extend(on_check));
        answers.push(members.map(|[_, on_unseen]| on_unseen));
        held_out.events.extend(check.events);
        held_out.weights.extend(check.weights);
    }
    answers.first()?;
    let blend = |[trees, line]: &[Vec<f64>; 2], share: f64| -> Vec<f64> {
        trees.iter().zip(line).map(|(trees, line)| trees + share * (line - trees)).collect()
    };
    let shares = [0.0, 0.2, 0.4, 0.6, 0.8].map(|share| (held_out.loss(&blend(&own, share)), share));
    let (_, share) = shares.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    let mut mean = vec![0.0; asked.len()];
    for member in &answers {
        let odds = blend(member, share);
        mean.iter_mut().zip(odds).for_each(|(mean, odds)| *mean += odds / answers.len() as f64);
    }
    let rows = blend(&own, share).into_iter().zip(held_out.events).zip(held_out.weights);
    let judged = |((odds, event), weight)| Judged { odds, is_event: event == 1.0, weight };
    Some(Odds { asked: mean, training: rows.map(judged).collect() })
}
