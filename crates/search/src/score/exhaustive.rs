//! Tries every card, where there are few enough.

use thumbrule_table::Monitor;

use super::item::{Card, Item};
use super::points::Points;
use super::pool::Pool;

/// Roughly what it takes to count one row, and to fit one choice of points.
const ROW_SECONDS: f64 = 2e-9;
const FIT_SECONDS: f64 = 1.5e-6;

/// Roughly the time that one core needs for [`search`]. It comes from the work, not the clock.
pub(super) fn seconds(pool: &Pool, sizes: usize, most_points: u16) -> f64 {
    let conditions = pool.space.conditions.len() as f64;
    let items = if pool.has_room_for_pair(&[]) { conditions * conditions } else { conditions };
    let (mut sets, mut seconds) = (1.0, 0.0);
    for size in 1..=sizes as i32 {
        sets *= (items + 1.0 - f64::from(size)).max(0.0) / f64::from(size);
        let fits = f64::from(most_points).powi(size);
        seconds += sets * (pool.training().len() as f64 * ROW_SECONDS + fits * FIT_SECONDS);
    }
    seconds
}

/// The best card of each size from 1; `None` if it was cancelled.
pub(super) fn search(
    pool: &Pool,
    scoring: &Points,
    sizes: usize,
    monitor: &dyn Monitor,
) -> Option<Vec<Card>> {
    let count = pool.space.conditions.len() as u32;
    let mut items: Vec<Item> = (0..count).map(Item::One).collect();
    if pool.has_room_for_pair(&[]) {
        let pairs = || (0..count).flat_map(|low| (low + 1..count).map(move |high| (low, high)));
        items.extend(pairs().map(|(low, high)| Item::Both(low, high)));
        items.extend(pairs().map(|(low, high)| Item::Either(low, high)));
    }
    let mut best: Vec<Option<Card>> = vec![None; sizes];
    // Each entry is a set of items, and the place of the first that may still join it.
    let mut open = vec![(Vec::new(), 0)];
    while let Some((own, from)) = open.pop() {
        for (place, &item) in items.iter().enumerate().skip(from) {
            if monitor.cancelled() {
                return None;
            }
            if !pool.fits(&own, item) {
                continue;
            }
            let grown = [&own[..], &[item]].concat();
            if pool.is_complete(&grown) {
                let rivals = best[own.len()].take().into_iter();
                best[own.len()] =
                    rivals.chain([scoring.fit_exactly(grown.clone())]).min_by(Card::rank);
            }
            open.extend((grown.len() < sizes).then_some((grown, place + 1)));
        }
    }
    Some(best.into_iter().flatten().collect())
}
