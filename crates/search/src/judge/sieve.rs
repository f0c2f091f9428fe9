//! The second test, for subsets whose cells could reach the threshold in some combination:
//! whether a real formula combines them so. It runs on 32 such subsets at once.

use fearless_simd::Simd;

use super::shapes::MAX_FUNCTIONS;
use crate::MAX_CONDITIONS;
use crate::bound::{Block, LANES, Lanes, Survivors};
use crate::judge::{Judge, PerfectBar};
use crate::objective::{Mass, Objective, Plane};
use crate::space::{Names, Side, ones};

const CELLS: usize = 1 << MAX_CONDITIONS;
/// From this many passing subsets, a further test of them all costs less than the judge.
const MANY: u32 = 4;

pub(crate) struct Sieve<'a, L: Lanes> {
    simd: L::Simd,
    judge: &'a Judge<'a>,
    plane: &'a Plane,
    covered: Mass,
    bar: Option<f64>,
    /// The judge's, as tight as the bar allows.
    objective: Objective,
    perfect: Option<PerfectBar>,
    threshold: i64,
    /// The waiting subsets: each cell's gain, and the sides of the splits.
    cells: [[L::Element; 2 * LANES]; CELLS],
    sides: [[Side; MAX_CONDITIONS]; 2 * LANES],
    waiting: usize,
}

impl<'a, L: Lanes> Sieve<'a, L> {
    #[inline(always)]
    pub fn new(simd: L::Simd, judge: &'a Judge<'a>, plane: &'a Plane, covered: Mass) -> Self {
        let rule = judge.bar_for(None);
        let bar = rule.map(|bar| bar.score.value);
        let objective = judge.objective.tightened(rule.map(|bar| bar.score));
        Self {
            objective,
            perfect: rule.and_then(|bar| PerfectBar::new(judge, &bar)),
            simd,
            judge,
            plane,
            covered,
            bar,
            threshold: plane.threshold(&objective, bar, covered),
            cells: [[Default::default(); 2 * LANES]; CELLS],
            sides: [[0; MAX_CONDITIONS]; 2 * LANES],
            waiting: 0,
        }
    }

    /// Tests up to 32 waiting subsets, so fewer than 32 are left.
    #[inline(always)]
    pub fn flush(&mut self) {
        if self.waiting > 0 {
            self.simd.vectorize(
                #[inline(always)]
                || self.sift(),
            );
        }
    }

    #[inline(always)]
    fn sift(&mut self) {
        let count = self.waiting.min(LANES);
        let zero = L::splat(self.simd, 0);
        let mut cells = [zero; CELLS];
        for (cell, gains) in cells.iter_mut().zip(&self.cells) {
            *cell = L::load(self.simd, gains);
        }
        let mut sums = [zero; MAX_FUNCTIONS];
        let mut best = self.best_gains(&cells, &mut sums);
        let filled = u32::MAX >> (LANES - count);
        let mut passed = self.passing(&best) & filled;
        if passed.count_ones() >= MANY {
            self.keep_earning(&cells, &mut sums, &mut best, passed);
            passed &= self.passing(&best);
        }
        for lane in ones([passed.into()]) {
            let mut gains = [0; CELLS];
            for (gain, best) in gains.iter_mut().zip(&best) {
                *gain = best.lane(lane as usize);
            }
            self.refer(lane as usize, &gains);
        }
        if passed != 0 {
            self.follow_bar();
        }
        self.waiting -= count;
        self.sides.copy_within(LANES.., 0);
        for cell in &mut self.cells {
            cell.copy_within(LANES.., 0);
        }
    }

    #[inline(always)]
    fn passing(&self, best: &[L; CELLS]) -> u32 {
        let mut overall = best[0];
        for &gains in &best[1..] {
            overall = overall.max(gains);
        }
        if overall.largest() < self.threshold { 0 } else { overall.reaching(self.threshold as i32) }
    }

    /// The gain of every monotone function, with the splits marked by `negation` negated.
    #[inline(always)]
    fn sum_functions(&self, cells: &[L; CELLS], negation: usize, sums: &mut [L; MAX_FUNCTIONS]) {
        for (index, growth) in self.judge.shapes.growths.iter().enumerate() {
            let cell = cells[(growth.cell as usize ^ negation) % CELLS];
            sums[index + 1] = sums[growth.from as usize] + cell;
        }
    }

    /// Lowers `best` to the formulas that might earn every condition. Beside one very good split,
    /// most formulas pass only on its merit.
    #[inline(always)]
    fn keep_earning(
        &self,
        cells: &[L; CELLS],
        sums: &mut [L; MAX_FUNCTIONS],
        best: &mut [L; CELLS],
        lanes: u32,
    ) {
        let (judge, threshold) = (self.judge, self.threshold as i32);
        let margins = self.plane.least_margins(
            &self.objective,
            self.bar,
            self.covered,
            &judge.space.training,
        );
        let [over_false, over_true] =
            margins.map(|margin| (margin + 1).max(L::LOWEST.into()) as i32);
        for (negation, best) in best.iter_mut().enumerate() {
            if best.reaching(threshold) & lanes == 0 {
                continue;
            }
            self.sum_functions(cells, negation, sums);
            *best = L::splat(self.simd, L::LOWEST);
            for formula in &judge.shapes.formulas {
                let gain = sums[formula.function];
                let mut earning = gain.reaching(threshold) & lanes;
                for &[if_false, if_true] in &formula.restrictions {
                    if earning == 0 {
                        break;
                    }
                    earning &= (gain - sums[if_false]).reaching(over_false)
                        & (gain - sums[if_true]).reaching(over_true);
                }
                *best = best.replace(earning, best.max(gain));
            }
        }
    }

    /// For each way to negate the splits, the gain of the best formula.
    #[inline(always)]
    fn best_gains(&self, cells: &[L; CELLS], sums: &mut [L; MAX_FUNCTIONS]) -> [L; CELLS] {
        let (shapes, all) = (self.judge.shapes, (1 << self.judge.size) - 1);
        let mut best = [L::splat(self.simd, L::LOWEST); CELLS];
        for negation in 0..=all / 2 {
            self.sum_functions(cells, negation, sums);
            let first = sums[shapes.formulas[0].function];
            let (mut most, mut least) = (first, first);
            for formula in &shapes.formulas[1..] {
                most = most.max(sums[formula.function]);
                least = least.min(sums[formula.function]);
            }
            // The opposite of a formula is a formula over the opposite conditions.
            best[negation] = most;
            best[negation ^ all] = sums[shapes.growths.len()] - least;
        }
        best
    }

    /// Hands a subset to the judge, unless the best rule with the same columns is out of reach.
    fn refer(&self, index: usize, gains: &[i64; CELLS]) {
        let judge = self.judge;
        let sides = &self.sides[index][..judge.size];
        let columns = judge.columns_of(sides);
        if columns.is_some_and(|columns| !judge.permits(&columns)) {
            return;
        }
        let threshold = match judge.bar_for(columns.as_ref()).map(|bar| bar.score.value) {
            bar if bar == self.bar => self.threshold,
            bar => self.plane.threshold(&self.objective, bar, self.covered),
        };
        let reaching =
            (0..CELLS).map(|negation| u32::from(gains[negation] >= threshold) << negation);
        judge.consider(sides, reaching.sum());
    }

    fn follow_bar(&mut self) {
        let rule = self.judge.bar_for(None);
        self.perfect = rule.and_then(|bar| PerfectBar::new(self.judge, &bar));
        let bar = rule.map(|bar| bar.score.value);
        let objective = self.judge.objective.tightened(rule.map(|bar| bar.score));
        if (bar, objective.floors) != (self.bar, self.objective.floors) {
            (self.bar, self.objective) = (bar, objective);
            self.threshold = self.plane.threshold(&self.objective, bar, self.covered);
        }
    }
}

impl<L: Lanes> Survivors<L> for Sieve<'_, L> {
    #[inline(always)]
    fn threshold(&self) -> i64 {
        self.threshold
    }

    /// Against a perfect bar, names alone can rule subsets out.
    #[inline(always)]
    fn declines(&self, sides: [Side; 2], next: &[Names], block: &Block) -> bool {
        self.perfect.is_some_and(|bar| {
            let [a, b] = sides.map(|side| Names::of(self.judge.space, side));
            bar.contenders(&[a, b, Names::any_of(&block.names[1..=block.positions.len()])], next)
                == 0
        })
    }

    #[inline(always)]
    fn add(&mut self, octants: &[L; 8], others: [Side; 3], block: &Block, mut lanes: u32) {
        if let Some(bar) = self.perfect {
            let fixed = others.map(|side| Names::of(self.judge.space, side));
            lanes &= bar.contenders(&fixed[..self.judge.size - 1], &block.names);
            if lanes == 0 {
                return;
            }
        }
        for (index, &octant) in octants.iter().enumerate().take(1 << (self.judge.size - 1)) {
            let inside = octant.midpoint(octant.plain());
            (octant.plain() - inside).pack(lanes, &mut self.cells[2 * index][self.waiting..]);
            inside.pack(lanes, &mut self.cells[2 * index + 1][self.waiting..]);
        }
        for lane in ones([lanes.into()]) {
            self.sides[self.waiting] =
                [block.sides[lane as usize], others[0], others[1], others[2]];
            self.waiting += 1;
        }
        if self.waiting >= LANES {
            self.flush();
        }
    }
}
