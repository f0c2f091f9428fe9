//! Cuts at which one condition just keeps a floor or a cap, which quantiles seldom hit.

use thumbrule_rules::Floors;

use crate::Direction;
use crate::objective::{Mass, counts};
use crate::space::cuts::{Ladder, roundest};
use crate::space::{Offer, Training};

/// A cut may give up this share of the rows that it could take, to be round.
const SLACK: f64 = 0.15;

/// For each limit, the cut that uses all of its room and the one that uses half.
pub(super) fn cuts_at(floors: Floors, offer: &Offer, training: &Training) -> Vec<f64> {
    let ends =
        offer.conditions.iter().filter_map(|condition| Some((condition.link, condition.end?)));
    let (Some(numbers), Some((_, end))) =
        (offer.numbers(), ends.max_by(|a, b| a.0.total_cmp(&b.0)))
    else {
        return Vec::new();
    };
    let ladder = Ladder::new(numbers.gather(&training.rows).into_iter().zip(0..), training);
    let cut_at = |limit: Floors| {
        // A floor on sensitivity limits the rows that are cleared, and any other those flagged.
        let taken = |below: Mass| {
            let flagged = if end == Direction::High { ladder.all - below } else { below };
            let taken =
                if limit.min_sensitivity.is_some() { ladder.all - flagged } else { flagged };
            limit.met_by(&counts(flagged, training.total, 1.0)).then_some(taken.total() as f64)
        };
        let kept = ladder.gaps().filter_map(|(gap, below)| Some((taken(below)?, gap)));
        let (most, gap) = kept.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(roundest(numbers, gap, |cut| taken(ladder.up_to(cut)) >= Some((1.0 - SLACK) * most)))
    };
    let each_limit = |room: f64| {
        let (none, raised) = (Floors::default(), |floor: f64| 1.0 - room * (1.0 - floor));
        [
            Floors { min_sensitivity: floors.min_sensitivity.map(raised), ..none },
            Floors { min_specificity: floors.min_specificity.map(raised), ..none },
            Floors { min_precision: floors.min_precision.map(raised), ..none },
            Floors { max_flagged: floors.max_flagged.map(|cap| room * cap), ..none },
        ]
    };
    let limits = [1.0, 0.5].into_iter().flat_map(each_limit);
    limits.filter(|limit| *limit != Floors::default()).filter_map(cut_at).collect()
}
