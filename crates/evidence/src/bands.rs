//! Pools the totals of a score into a few bands whose risk rises.

use crate::levels::Level;

/// A card has room for this many.
const MOST_BANDS: usize = 6;
/// A band needs this many rows for its rate to say anything, or a fifth of a small table.
const ENOUGH_ROWS: f64 = 20.0;
/// Neighbours whose rates are closer than this many standard errors are one band.
const APART: f64 = 1.0;

/// The first value of each band. `levels` are ascending and counted in independent rows. A band
/// starts at each of `cuts`, unless the rate falls there or a side would have no rows.
pub fn bands(levels: &[Level], cuts: &[f64]) -> Vec<f64> {
    let enough = ENOUGH_ROWS.min(levels.iter().map(|level| level.weight()).sum::<f64>() / 5.0);
    let mut bands = levels.to_vec();
    loop {
        let is_crowded = bands.len() > MOST_BANDS;
        // The lower a pair's rank, the sooner it is joined: small bands go before like ones.
        let rank = |at: usize| {
            let (low, high) = (bands[at - 1], bands[at]);
            let (apart, is_small) = (apart(low, high), low.weight().min(high.weight()) < enough);
            match cuts.iter().any(|&cut| low.value < cut && cut <= high.value) {
                true => (apart <= 0.0).then_some((2, apart, at)),
                false if is_small => Some((0, apart, at)),
                false => (apart < APART || is_crowded).then_some((1, apart, at)),
            }
        };
        let pairs = (1..bands.len()).filter_map(rank);
        match pairs.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))) {
            Some((.., at)) => bands[at - 1] = bands[at - 1].with(bands.remove(at)),
            None => return bands.into_iter().map(|band| band.value).collect(),
        }
    }
}

/// By how many standard errors the rate of `high` is above that of `low`.
fn apart(low: Level, high: Level) -> f64 {
    let both = low.with(high);
    let variance = both.events * both.others * low.weight() * high.weight() / both.weight();
    let lead = high.events * low.others - low.events * high.others;
    if variance > 0.0 { lead / variance.sqrt() } else { 0.0 }
}
