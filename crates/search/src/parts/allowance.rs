//! The mistakes that a rule can make and still reach the bar, in rows.

use super::errors::{Key, Mistakes, class_sizes, weigh};
use crate::objective::{Mass, Objective, Score};
use crate::space::Training;

/// The least weight of any number of events, and of other rows.
#[derive(Debug)]
pub(super) struct Lightest([Vec<u64>; 2]);

impl Lightest {
    pub fn new(training: &Training) -> Self {
        Self([0..training.events, training.events..training.len()].map(|class| {
            let mut weights = Vec::from_iter(class.map(|place| training.weight(place)).chain([0]));
            weights.sort_unstable();
            (1..weights.len()).for_each(|count| weights[count] += weights[count - 1]);
            weights
        }))
    }
}

pub(super) struct Allowance {
    pub bar: Option<Score>,
    /// The most false alarms for each number of misses, and the other way round.
    most_alarms: Vec<u64>,
    most_misses: Vec<u64>,
    /// For each number of misses, the most mistakes by [`Key::Both`] with at least that many.
    most_of_both: Vec<u64>,
}

impl Allowance {
    pub fn new(
        objective: &Objective,
        bar: Option<Score>,
        training: &Training,
        Lightest([events, others]): &Lightest,
    ) -> Self {
        let (total, [_, mut alarms]) = (training.total, class_sizes(training));
        let most_alarms = events.iter().map_while(|missed| {
            let flagged = |&others: &u64| Mass { events: total.events - missed, others };
            let can_reach = |others: &u64| objective.can_reach(bar, flagged(others), total);
            alarms =
                (others[..=alarms as usize].partition_point(can_reach) as u64).checked_sub(1)?;
            Some(alarms)
        });
        let most_alarms = Vec::from_iter(most_alarms);
        let misses = |alarms| most_alarms.partition_point(|&most| most >= alarms) as u64 - 1;
        let most_misses = most_alarms.first().into_iter().flat_map(|&most| 0..=most).map(misses);
        let both = |(misses, &alarms)| weigh(Key::Both.weights(training), [misses, alarms]);
        let mut most_of_both = Vec::from_iter((0..).zip(&most_alarms).map(both));
        for misses in (1..most_of_both.len()).rev() {
            most_of_both[misses - 1] = most_of_both[misses - 1].max(most_of_both[misses]);
        }
        Self { bar, most_misses: most_misses.collect(), most_alarms, most_of_both }
    }

    /// How many more of each kind may follow `made`, or `None` if those are too many.
    #[inline(always)]
    pub fn after(&self, [misses, alarms]: Mistakes) -> Option<Mistakes> {
        let more_alarms = self.most_alarms.get(misses as usize)?.checked_sub(alarms)?;
        Some([self.most_misses[alarms as usize] - misses, more_alarms])
    }

    /// The most that such `more` mistakes can weigh together.
    #[inline(always)]
    pub fn spare(&self, made: Mistakes, more: Mistakes, (key, weights): (Key, [u64; 2])) -> u64 {
        match key {
            Key::Both => self.most_of_both[made[0] as usize] - weigh(weights, made),
            Key::Events | Key::Others => weigh(weights, more),
        }
    }
}
