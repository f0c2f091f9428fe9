//! The learning rule, written once over any way to measure distances.
//!
//! With `total` the sum of squared distances from x to a set of n rows, and `pairs` that sum over
//! the set's own pairs, `n/(n+1)·‖x − mean‖²` is `(total − pairs/n) / (n+1)` and the threshold
//! `Σ‖xᵢ − mean‖² / (n−1)` is `pairs / (n(n−1))`. So distances between rows are all it needs.

use fearless_simd::Simd;

/// Costs within this share of each other are ties.
pub(crate) const TOLERANCE: f64 = 1e-5;

/// A Cell this wide is full. Without a limit the seed Cell keeps widening on plain noise, and rows
/// that are all equally far apart are each compared with every earlier one.
const FULL_WIDTH: usize = 256;

/// A row that costs this many thresholds stands alone even in a full Cell, up to [`MAX_WIDTH`].
const REMOTE: f64 = 2.0;
const MAX_WIDTH: usize = 1024;

/// Numbered rows, and squared distances to them.
pub(crate) trait Space: Sync {
    /// What is measured: one of the rows, or a new one.
    type Point<'a>: Copy;
    /// Stands for a set of rows.
    type Summary: Default + Send + Sync;

    fn point(&self, row: u32) -> Self::Point<'_>;

    fn distance<S: Simd>(&self, simd: S, point: Self::Point<'_>, row: u32) -> f64;

    /// The sum of the distances to each row of `summary`.
    fn total<S: Simd>(&self, simd: S, point: Self::Point<'_>, summary: &Self::Summary) -> f64;

    fn include<S: Simd>(&self, simd: S, row: u32, summary: &mut Self::Summary);
}

struct Representation<P: Space> {
    first: u32,
    count: u32,
    pairs: f64,
    /// Absent in a leaf, whose rows all equal the first.
    summary: Option<P::Summary>,
}

impl<P: Space> Representation<P> {
    fn new(first: u32) -> Self {
        Self { first, count: 1, pairs: 0.0, summary: None }
    }

    #[inline(always)]
    fn total<S: Simd>(&self, simd: S, space: &P, point: P::Point<'_>) -> f64 {
        match &self.summary {
            Some(summary) => space.total(simd, point, summary),
            None => f64::from(self.count) * space.distance(simd, point, self.first),
        }
    }

    /// The cost of joining, unless it is above `limit`. Most are, and need no division.
    #[inline(always)]
    fn cost_within(&self, total: f64, limit: f64) -> Option<f64> {
        let count = f64::from(self.count);
        let (top, bottom) = (total * count - self.pairs, count * (count + 1.0));
        (top <= limit * bottom).then(|| top.max(0.0) / bottom)
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, space: &P, row: u32, total: f64) {
        if self.summary.is_none() && total > 0.0 {
            let summary = self.summary.insert(P::Summary::default());
            for _ in 0..self.count {
                space.include(simd, self.first, summary);
            }
        }
        if let Some(summary) = &mut self.summary {
            space.include(simd, row, summary);
        }
        self.count += 1;
        self.pairs += total;
    }
}

/// The cheapest representation of a Cell for a point.
#[derive(Clone, Copy, Default)]
pub(crate) struct Match {
    pub index: usize,
    /// Whether the point passes the threshold or equals a leaf.
    pub fits: bool,
    joins: bool,
    total: f64,
    cell_total: f64,
}

/// Sibling representations.
pub(crate) struct Cell<P: Space> {
    representations: Vec<Representation<P>>,
    count: u32,
    pairs: f64,
}

impl<P: Space> Cell<P> {
    pub fn new() -> Self {
        Self { representations: Vec::new(), count: 0, pairs: 0.0 }
    }

    pub fn is_leaf(&self, index: usize) -> bool {
        self.representations[index].summary.is_none()
    }

    #[inline(always)]
    pub fn best_match<S: Simd>(&self, simd: S, space: &P, point: P::Point<'_>) -> Match {
        let full = self.representations.len() >= FULL_WIDTH;
        let (mut best, mut least) = (Match::default(), f64::INFINITY);
        for (index, candidate) in self.representations.iter().enumerate() {
            let total = candidate.total(simd, space, point);
            best.cell_total += total;
            let Some(cost) = candidate.cost_within(total, least * (1.0 + TOLERANCE)) else {
                continue;
            };
            // Ties go to the oldest; in a full Cell to the smallest, which keeps the tree shallow.
            let evens_out = full && candidate.count < self.representations[best.index].count;
            if cost < least * (1.0 - TOLERANCE) || evens_out {
                (best.index, best.total, least) = (index, total, cost);
            }
        }
        let count = f64::from(self.count);
        let threshold = if self.count < 2 { 0.0 } else { self.pairs / (count * (count - 1.0)) };
        best.fits = least == 0.0 || least < threshold * (1.0 - TOLERANCE);
        let remote = least > REMOTE * threshold && self.representations.len() < MAX_WIDTH;
        best.joins = best.fits || (full && !remote);
        best
    }

    /// Learns a row, and returns the index of its representation.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, space: &P, row: u32) -> usize {
        let best = self.best_match(simd, space, space.point(row));
        self.count += 1;
        self.pairs += best.cell_total;
        if best.joins {
            self.representations[best.index].add(simd, space, row, best.total);
            return best.index;
        }
        self.representations.push(Representation::new(row));
        self.representations.len() - 1
    }
}
