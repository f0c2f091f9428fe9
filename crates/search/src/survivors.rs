//! How much time the subsets that pass the bound will take. That is next to nothing on most
//! tables, and nearly all of it on a few well-separated rows. A fixed sample of subsets tells.

use crate::judge::{Judge, PerfectBar, SmallSet, typical_subsets};
use crate::objective::Plane;
use crate::space::Names;

const SAMPLE: usize = 1000;
/// For one subset that passes the bound.
const SECONDS: f64 = 40e-9;
/// For one that passes it, and then loses a tie by its names.
const LOST_TIE_SECONDS: f64 = 0.5e-9;
/// A time too short to be worth a sample.
const TRIFLE: f64 = 0.05;

/// Core-seconds for the survivors among all subsets of `splits`, at the judge's present bar.
pub(crate) fn seconds(judge: &Judge<'_>, splits: &[u32]) -> f64 {
    let factor = |taken: usize| (splits.len() + taken) as f64 / (taken + 1) as f64;
    let subsets: f64 = (0..judge.size).map(factor).product();
    if subsets * SECONDS <= TRIFLE {
        return 0.0;
    }
    let (space, bar) = (judge.space, judge.bar_for(None));
    let (value, perfect) =
        (bar.map(|bar| bar.score.value), bar.and_then(|bar| PerfectBar::new(judge, &bar)));
    let objective = judge.objective.tightened(bar.map(|bar| bar.score));
    let planes = Plane::cover(&objective, (value, value), &space.training, &typical_subsets(judge));
    let seconds = |index: usize| {
        // Multiples of square roots fall evenly, and apart from each other.
        let place = |prime: f64| (index as f64 * prime.sqrt()).fract() * splits.len() as f64;
        let sides = [2.0, 3.0, 5.0, 7.0].map(|prime| 2 * splits[place(prime) as usize]);
        let (names, sides) = (sides.map(|side| Names::of(space, side)), &sides[..judge.size]);
        let cells = space.cells(sides);
        let is_searched =
            |columns: SmallSet| space.constraints.required_among(&columns) >= judge.required;
        let passes = |plane: &Plane| plane.excess(&objective, value, &[cells]) >= 0.0;
        let survives = judge.columns_of(sides).is_none_or(is_searched)
            && space.covers_enough(cells.iter().copied().sum())
            && planes.iter().any(passes);
        match perfect {
            _ if !survives => 0.0,
            Some(bar) if bar.contenders(&names[1..judge.size], &names[..1]) == 0 => {
                LOST_TIE_SECONDS
            }
            _ => SECONDS,
        }
    };
    subsets * (1..=SAMPLE).map(seconds).sum::<f64>() / SAMPLE as f64
}
