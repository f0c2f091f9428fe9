//! How much time the subsets that pass the bound will take. That is next to nothing on most
//! tables, and nearly all of it on a few well-separated rows. A fixed sample of subsets tells.

use crate::judge::{Judge, PerfectBar};
use crate::objective::{Cover, Sample, subsets};
use crate::space::Names;

/// For one subset that passes the bound, and for each row that it is then counted on.
const SECONDS: f64 = 40e-9;
const ROW_SECONDS: f64 = 0.004e-9;
const WEIGHTED_ROW_SECONDS: f64 = 0.1e-9;
/// For one that passes it, and then loses a tie by its names.
const LOST_TIE_SECONDS: f64 = 0.5e-9;
/// A time too short to be worth a sample.
const TRIFLE: f64 = 0.02;

/// What the judge's present bar means for a search of all subsets of some splits.
pub(crate) struct Outlook {
    /// The time that bounding takes, against one plane in narrow lanes, if it was worth working out.
    pub passes: Option<f64>,
    /// Core-seconds for the subsets that pass.
    pub survivors: f64,
}

pub(crate) fn outlook(judge: &Judge<'_>, splits: &[u32]) -> Outlook {
    let (space, count) = (judge.space, subsets(splits.len(), judge.size));
    let row = if space.training.weights.is_some() { WEIGHTED_ROW_SECONDS } else { ROW_SECONDS };
    let each = SECONDS + row * space.training.len() as f64;
    if count * each <= TRIFLE {
        return Outlook { passes: None, survivors: 0.0 };
    }
    let sides = Vec::from_iter(splits.iter().map(|split| 2 * split));
    let sample = Sample::of_subsets(space, &sides, judge.size);
    let (objective, bar) = judge.ranking().target();
    let cover = Cover::new(&objective, (bar, bar), &sample);
    let perfect = judge.bar_for(None).and_then(|bar| PerfectBar::new(judge, &bar));
    let seconds = sample.subsets.iter().map(|subset| {
        let names = subset.sides.map(|side| Names::of(space, side));
        let columns = judge.columns_of(&subset.sides[..judge.size]);
        match perfect {
            _ if columns
                .is_some_and(|of| space.constraints.required_among(&of) < judge.required) =>
            {
                0.0
            }
            Some(bar) if bar.contenders(&names[1..judge.size], &names[..1]) == 0 => {
                LOST_TIE_SECONDS
            }
            _ => each,
        }
    });
    let each = seconds.sum::<f64>() / sample.subsets.len() as f64;
    Outlook { passes: Some(cover.passes()), survivors: count * cover.survivors * each }
}
