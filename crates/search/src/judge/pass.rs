//! One thread's share of a search: the planes that it tests with, kept up with the bar.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use thumbrule_rules::Floors;
use thumbrule_table::Monitor;

use crate::bound::Gains;
use crate::judge::{Candidate, Judge};
use crate::objective::{Mass, Plane};
use crate::space::Cells;

/// One plane, and each row's gain under it.
pub(crate) struct Pass {
    pub plane: Plane,
    pub gains: Gains,
}

#[derive(Default)]
struct Passes {
    passes: Vec<Pass>,
    planned_for: Option<f64>,
    floors: Floors,
}

impl Passes {
    /// Stale planes stay right, only looser, so small moves of the bar are let go.
    fn follow(&mut self, judge: &Judge<'_>) {
        const STALE: f64 = 0.004;
        let (bar, best, objective) = {
            let ranking = judge.ranking();
            let value = |rule: Option<&Candidate>| rule.map(|rule| rule.score.value);
            let objective = judge.objective.tightened(ranking.bar().map(|bar| bar.score));
            (value(ranking.bar()), value(ranking.best_first().first()), objective)
        };
        // Without a bar, each set of columns has its own, and most are near the best.
        let aim = bar.or(best);
        let fresh = match (aim, self.planned_for) {
            (Some(now), Some(then)) => (now - then).abs() <= STALE * then.abs(),
            (now, then) => now == then,
        };
        if fresh && objective.floors == self.floors && !self.passes.is_empty() {
            return;
        }
        let training = &judge.space.training;
        let planes = Plane::cover(&objective, (bar, aim), training, &typical_subsets(judge));
        let pass = |plane: Plane| Pass { plane, gains: plane.gains(training) };
        *self = Self {
            passes: planes.into_iter().map(pass).collect(),
            planned_for: aim,
            floors: objective.floors,
        };
    }
}

/// A few of the best subsets so far or, without any, a few arbitrary ones.
pub(crate) fn typical_subsets(judge: &Judge<'_>) -> Vec<Cells> {
    const FEW: usize = 4;
    let space = judge.space;
    let best: Vec<_> = judge.ranking().best_first().iter().rev().take(FEW).copied().collect();
    if !best.is_empty() {
        return best.iter().map(|candidate| space.cells(&judge.sides_of(candidate))).collect();
    }
    let spaced = |index: usize| 2 * (index * space.splits.len() / (FEW * judge.size)) as u32;
    let arbitrary = |first| (0..judge.size).map(|v| spaced(first + FEW * v)).collect::<Vec<_>>();
    (0..FEW).map(|first| space.cells(&arbitrary(first))).collect()
}

/// Runs `work` on every task under every plane, on all threads, then calls `done` for the task.
/// `work` says whether it finished, and this whether all of it did.
pub(crate) fn for_each_task<T>(
    judge: &Judge<'_>,
    tasks: impl Iterator<Item = T> + Send,
    monitor: &dyn Monitor,
    work: impl Fn(&T, &Pass) -> bool + Sync,
    done: impl Fn(&T) + Sync,
) -> bool {
    let tasks = Mutex::new(tasks);
    let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
    (0..rayon::current_num_threads()).into_par_iter().with_max_len(1).all(|_| {
        let mut passes = Passes::default();
        while let Some(task) = next() {
            passes.follow(judge);
            if !passes.passes.iter().all(|pass| work(&task, pass)) || monitor.cancelled() {
                return false;
            }
            done(&task);
        }
        true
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
