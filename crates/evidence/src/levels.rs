//! Rows in the order of a number that rises with their risk, and where to cut that order.

use thumbrule_rules::Counts;

use crate::question::Question;

/// The rows that have one value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Level {
    /// That value.
    pub value: f64,
    /// The weight of the events.
    pub events: f64,
    /// The weight of the other rows.
    pub others: f64,
}

impl Level {
    /// One row.
    pub fn of_row(value: f64, is_event: bool, weight: f64) -> Self {
        Self { value, events: weight * f64::from(is_event), others: weight * f64::from(!is_event) }
    }

    /// Adds up the `parts` of equal value. The lowest value comes first.
    pub fn pooled(parts: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut levels = Vec::from_iter(parts);
        levels.sort_by(|a, b| a.value.total_cmp(&b.value));
        levels.dedup_by(|next, own| {
            let is_same = next.value == own.value;
            *own = if is_same { own.with(*next) } else { *own };
            is_same
        });
        levels
    }

    /// These rows and those of `other`, at this value.
    #[must_use]
    pub fn with(self, other: Self) -> Self {
        Self { events: self.events + other.events, others: self.others + other.others, ..self }
    }

    /// The weight of all its rows.
    pub fn weight(self) -> f64 {
        self.events + self.others
    }
}

impl Question {
    /// The value from which to say yes, with its counts: the best by the metric of those that keep
    /// the floors, and that leave some of the ascending `levels` on either side.
    pub fn threshold(self, levels: &[Level]) -> Option<(f64, Counts)> {
        let mut below = Vec::from([Level::default()]);
        levels.iter().for_each(|&level| below.push(level.with(below[below.len() - 1])));
        let (mut above, mut best) = (Level::default(), None::<(f64, Counts)>);
        for (&level, below) in levels.iter().zip(below).skip(1).rev() {
            above = level.with(above);
            let own =
                Counts { tp: above.events, fp: above.others, fn_: below.events, tn: below.others };
            // More events at no cost are better, even where the metric cannot tell.
            let beats = |(_, of): (f64, Counts)| {
                let lead = self.metric.score(&own) - self.metric.score(&of);
                lead > 1e-12 || lead > -1e-12 && own.fp == of.fp
            };
            if self.floors.met_by(&own) && best.is_none_or(beats) {
                best = Some((level.value, own));
            }
        }
        best
    }
}
