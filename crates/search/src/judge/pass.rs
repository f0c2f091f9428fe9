//! One thread's share of a search: the planes that it tests with, kept up with the bar.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use thumbrule_rules::Floors;
use thumbrule_table::Monitor;

use crate::bound::Gains;
use crate::judge::{Judge, Ranking};
use crate::objective::{Cover, Mass, Plane, Sample};

/// One plane, each row's gain under it, and whatever the work makes of those.
pub(crate) struct Pass<Extra = ()> {
    pub plane: Plane,
    pub gains: Gains,
    /// It serves the sets of columns whose own bar is in this range.
    pub band: Range<f64>,
    pub extra: Extra,
}

struct Passes<Extra> {
    passes: Vec<Pass<Extra>>,
    planned_for: Option<f64>,
    floors: Floors,
}

impl<Extra> Passes<Extra> {
    /// Stale planes stay right, only looser, so small moves of the bar are let go.
    fn follow(&mut self, judge: &Judge<'_>, sample: &Sample<'_>, extra: impl Fn(&Gains) -> Extra) {
        const STALE: f64 = 0.004;
        let ranking = judge.ranking();
        let (objective, bar) = ranking.target();
        // Without a bar, each set of columns has its own.
        let aim = bar.or(ranking.score_at(0.5));
        let fresh = match (aim, self.planned_for) {
            (Some(now), Some(then)) => (now - then).abs() <= STALE * then.abs(),
            (now, then) => now == then,
        };
        if fresh && objective.floors == self.floors && !self.passes.is_empty() {
            return;
        }
        let (training, mut passes) = (&judge.space.training, Vec::new());
        let bands = bands(&ranking, training.total).unwrap_or(vec![(EVERY_BAR, aim)]);
        drop(ranking);
        for (band, aim) in bands {
            let bar = if band.start.is_finite() { Some(band.start) } else { bar };
            for plane in Cover::new(&objective, (bar, aim), sample).planes {
                let gains = plane.gains(training);
                passes.push(Pass { plane, band: band.clone(), extra: extra(&gains), gains });
            }
        }
        *self = Self { passes, planned_for: aim, floors: objective.floors };
    }
}

const EVERY_BAR: Range<f64> = f64::NEG_INFINITY..f64::INFINITY;

/// A long list has bars that no one slope suits, so they are parted into bands, each with the score
/// to aim at. Bars only rise, so taking the bands in ascending order misses nothing.
fn bands(ranking: &Ranking, total: Mass) -> Option<Vec<(Range<f64>, Option<f64>)>> {
    /// How far the slope may turn within a band, as a logarithm.
    const TURN: f64 = 0.04;
    const MOST_BANDS: usize = 8;
    let (low, high) = (ranking.score_at(0.95)?, ranking.score_at(0.0)?);
    let turn =
        (ranking.objective.slope_at(low, total)? / ranking.objective.slope_at(high, total)?).ln();
    let count = ((turn.abs() / TURN) as usize).min(MOST_BANDS);
    let score = |bands: f64| low + (high - low) * bands / count as f64;
    let edge = |index: usize| match index {
        0 => EVERY_BAR.start,
        _ if index == count => EVERY_BAR.end,
        _ => score(index as f64),
    };
    let band = |index: usize| (edge(index)..edge(index + 1), Some(score(index as f64 + 0.5)));
    (ranking.is_long() && count > 1).then(|| (0..count).map(band).collect())
}

/// The tasks numbered from 0 to `count`, in an order in which any stretch is a fair sample of the
/// whole, so that the time left can be told from it.
pub(crate) fn scattered(place: usize, count: usize) -> usize {
    const PRIME: u128 = (1 << 61) - 1;
    (place as u128 * PRIME % count as u128) as usize
}

/// Deals `tasks` to all threads. Each makes its `worker` once, and that says of every task whether
/// it finished. Returns whether all did.
pub(crate) fn share_out<T, Worker: FnMut(T) -> bool>(
    tasks: impl Iterator<Item = T> + Send,
    worker: impl Fn() -> Worker + Sync,
) -> bool {
    let tasks = Mutex::new(tasks);
    let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
    let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
    threads.all(|_| std::iter::from_fn(next).all(worker()))
}

/// Runs `work` on every task under every plane, on all threads, then calls `done` for the task.
/// `work` says whether it finished, and this whether all of it did.
pub(crate) fn for_each_task<T, Extra>(
    judge: &Judge<'_>,
    tasks: impl Iterator<Item = T> + Send,
    (sample, monitor): (&Sample<'_>, &dyn Monitor),
    extra: impl Fn(&Gains) -> Extra + Sync,
    work: impl Fn(&T, &Pass<Extra>) -> bool + Sync,
    done: impl Fn(&T) + Sync,
) -> bool {
    let (extra, work, done) = (&extra, &work, &done);
    share_out(tasks, || {
        let mut passes =
            Passes { passes: Vec::new(), planned_for: None, floors: Floors::default() };
        move |task| {
            passes.follow(judge, sample, extra);
            let finished =
                passes.passes.iter().all(|pass| work(&task, pass)) && !monitor.cancelled();
            finished.then(|| done(&task)).is_some()
        }
    })
}

/// The rows that are in all of several scopes.
pub(crate) struct Covered {
    /// `None` when no row is left out.
    pub bits: Option<Vec<u64>>,
    pub mass: Mass,
}

impl Covered {
    /// `None` if they are too few for a rule.
    pub fn by(judge: &Judge<'_>, scopes: impl Iterator<Item = u32>) -> Option<Self> {
        let space = judge.space;
        let mut bits: Option<Vec<u64>> = None;
        for scope in scopes.filter(|&scope| scope != 0).map(|scope| space.scope(scope)) {
            let bits = bits.get_or_insert_with(|| scope.to_vec());
            bits.iter_mut().zip(scope).for_each(|(bits, scope)| *bits &= scope);
        }
        let mass = bits.as_ref().map_or(space.training.total, |bits| space.training.mass(bits));
        space.covers_enough(mass).then_some(Self { bits, mass })
    }
}

/// Calls a function that is generic over [`Lanes`](crate::bound::Lanes), with the widest
/// instruction set and the narrowest lanes that serve.
macro_rules! with_lanes {
    ($judge:expr, $pass:expr, $function:ident($($argument:expr),*)) => {{
        use $crate::bound::{Narrow, Wide};
        let level = $judge.space.training.level;
        if $pass.plane.narrow {
            fearless_simd::dispatch!(level, simd => $function::<Narrow<_>>(simd, $($argument),*))
        } else {
            fearless_simd::dispatch!(level, simd => $function::<Wide<_>>(simd, $($argument),*))
        }
    }};
}
pub(crate) use with_lanes;
