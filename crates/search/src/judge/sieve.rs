//! The second test, for subsets whose cells could reach the threshold in some combination:
//! whether a real formula combines them so. It runs on 32 such subsets at once.

use std::ops::Range;

use fearless_simd::Simd;

use super::shapes::MAX_FUNCTIONS;
use crate::MAX_CONDITIONS;
use crate::bound::{Block, Element, LANES, Lanes, Survivors};
use crate::judge::{Judge, Pass, PerfectBar, SmallSet};
use crate::objective::{Mass, Objective, Plane};
use crate::space::{Names, Side, ones};

const CELLS: usize = 1 << MAX_CONDITIONS;
/// From this many passing subsets, a further test of them all costs less than the judge.
const MANY: u32 = 4;

pub(crate) struct Sieve<'a, L: Lanes> {
    simd: L::Simd,
    judge: &'a Judge<'a>,
    plane: &'a Plane,
    slack: i64,
    band: Range<f64>,
    covered: Mass,
    bar: Option<f64>,
    /// The judge's, as tight as the bar allows.
    objective: Objective,
    perfect: Option<PerfectBar>,
    threshold: i64,
    /// Columns that are in the ranking have a higher threshold of their own. These are those of
    /// each lane of the block that starts with some split, beside some other columns.
    own: Option<((Side, [u32; 3]), L)>,
    /// The waiting subsets: each cell's gain, then the threshold; and the sides of the splits.
    cells: [[L::Element; 2 * LANES]; CELLS + 1],
    sides: [[Side; MAX_CONDITIONS]; 2 * LANES],
    waiting: usize,
}

impl<'a, L: Lanes> Sieve<'a, L> {
    #[inline(always)]
    pub fn new<T>(simd: L::Simd, judge: &'a Judge<'a>, pass: &'a Pass<T>, covered: Mass) -> Self {
        let mut sieve = Self {
            simd,
            judge,
            plane: &pass.plane,
            slack: pass.gains.slack,
            band: pass.band.clone(),
            covered,
            bar: Some(f64::NAN),
            objective: judge.objective,
            perfect: None,
            threshold: 0,
            own: None,
            cells: [[Default::default(); 2 * LANES]; CELLS + 1],
            sides: [[0; MAX_CONDITIONS]; 2 * LANES],
            waiting: 0,
        };
        sieve.follow_bar();
        sieve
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
        let (mut sums, least) = ([zero; MAX_FUNCTIONS], L::load(self.simd, &self.cells[CELLS]));
        let mut passed = self.offered(count);
        let best = self.keep_reaching(&cells, &mut sums, least, &mut passed);
        if any_of(&passed).count_ones() >= MANY {
            self.keep_earning(&cells, &mut sums, least, &mut passed);
        }
        if any_of(&passed) != 0 {
            self.refer(&best, &passed);
            self.follow_bar();
        }
        self.waiting -= count;
        self.sides.copy_within(LANES.., 0);
        for cell in &mut self.cells {
            cell.copy_within(LANES.., 0);
        }
    }

    /// For each way to negate the splits, those of the first `count` subsets that have conditions
    /// for it. Blanks and directions leave many splits with one side only.
    #[inline(always)]
    fn offered(&self, count: usize) -> [u32; CELLS] {
        let mut lanes = [0; CELLS];
        lanes[0] = u32::MAX >> (LANES - count);
        for variable in 0..self.judge.size {
            let [mut own, mut opposite] = [0; 2];
            for (lane, sides) in self.sides[..count].iter().enumerate() {
                let has = |side| u32::from(self.judge.space.is_offered(side)) << lane;
                own |= has(sides[variable]);
                opposite |= has(sides[variable] ^ 1);
            }
            for negation in 0..1 << variable {
                lanes[negation | 1 << variable] = lanes[negation] & opposite;
                lanes[negation] &= own;
            }
        }
        lanes
    }

    /// The gain of every monotone function, with the splits marked by `negation` negated.
    #[inline(always)]
    fn sum_functions(&self, cells: &[L; CELLS], negation: usize, sums: &mut [L; MAX_FUNCTIONS]) {
        for (index, growth) in self.judge.shapes.growths.iter().enumerate() {
            let cell = cells[(growth.cell as usize ^ negation) % CELLS];
            sums[index + 1] = sums[growth.from as usize] + cell;
        }
    }

    /// Keeps, for each negation, the subsets whose best formula reaches `least`, and returns its gain.
    #[inline(always)]
    fn keep_reaching(
        &self,
        cells: &[L; CELLS],
        sums: &mut [L; MAX_FUNCTIONS],
        least: L,
        passed: &mut [u32; CELLS],
    ) -> [L; CELLS] {
        let (shapes, all) = (self.judge.shapes, (1 << self.judge.size) - 1);
        let mut best = *cells;
        for negation in 0..=all / 2 {
            if passed[negation] | passed[negation ^ all] == 0 {
                continue;
            }
            self.sum_functions(cells, negation, sums);
            let first = sums[shapes.formulas[0].function];
            let (mut most, mut fewest) = (first, first);
            for formula in &shapes.formulas[1..] {
                most = most.max(sums[formula.function]);
                fewest = fewest.min(sums[formula.function]);
            }
            // The opposite of a formula is a formula over the opposite conditions.
            (best[negation], best[negation ^ all]) = (most, sums[shapes.growths.len()] - fewest);
            passed[negation] &= most.reaching(least);
            passed[negation ^ all] &= best[negation ^ all].reaching(least);
        }
        best
    }

    /// Keeps those with such a formula that might also earn every condition. Beside one very good
    /// split, most formulas pass only on its merit.
    #[inline(always)]
    fn keep_earning(
        &self,
        cells: &[L; CELLS],
        sums: &mut [L; MAX_FUNCTIONS],
        least: L,
        passed: &mut [u32; CELLS],
    ) {
        let (simd, training) = (self.simd, &self.judge.space.training);
        let margins = self.plane.least_margins(&self.objective, self.bar, self.covered, training);
        let [over_false, over_true] =
            margins.map(|margin| (margin + 1).max(L::LOWEST.into()) as i32);
        let (over_false, over_true) = (L::splat(simd, over_false), L::splat(simd, over_true));
        for (negation, passed) in passed.iter_mut().enumerate().filter(|(_, lanes)| **lanes != 0) {
            self.sum_functions(cells, negation, sums);
            let lanes = std::mem::take(passed);
            for formula in &self.judge.shapes.formulas {
                let gain = sums[formula.function];
                let mut earning = gain.reaching(least) & lanes & !*passed;
                for &[if_false, if_true] in &formula.restrictions {
                    if earning == 0 {
                        break;
                    }
                    earning &= (gain - sums[if_false]).reaching(over_false)
                        & (gain - sums[if_true]).reaching(over_true);
                }
                *passed |= earning;
            }
        }
    }

    /// Hands what has passed to the judge, the most promising first: its rules raise the bar.
    fn refer(&self, best: &[L; CELLS], passed: &[u32; CELLS]) {
        let mut all: Vec<(i64, usize, usize)> = Vec::new();
        for (negation, &lanes) in passed.iter().enumerate() {
            let lanes = ones([lanes.into()]).map(|lane| lane as usize);
            all.extend(lanes.map(|lane| (best[negation].element(lane).into(), lane, negation)));
        }
        all.sort_unstable_by_key(|&(gain, ..)| -gain);
        let (mut cells, mut known) = ([const { None }; LANES], [(self.bar, self.threshold); LANES]);
        for (gain, lane, negation) in all {
            let sides = &self.sides[lane][..self.judge.size];
            let bar = self.judge.bar_for(self.judge.columns_of(sides).as_ref());
            let value = bar.map(|bar| bar.score.value);
            if value != known[lane].0 {
                known[lane] = (value, self.threshold_at(value));
            }
            if gain >= known[lane].1 {
                self.judge.consider(sides, negation, bar, &mut cells[lane]);
            }
        }
    }

    fn threshold_at(&self, bar: Option<f64>) -> i64 {
        if !self.band.contains(&bar.unwrap_or(f64::NEG_INFINITY)) {
            return i32::MAX.into();
        }
        self.plane.threshold(&self.objective, bar, self.covered) - self.slack
    }

    /// The threshold of `others` with each split of `block`; out of reach if it is not permitted.
    fn own_thresholds(&self, others: [Side; 3], block: &Block) -> [L::Element; LANES] {
        let (judge, mut known) = (self.judge, None::<(Option<SmallSet>, i64)>);
        block.sides.map(|side| {
            let columns = judge.columns_of(&[side, others[0], others[1], others[2]][..judge.size]);
            let own = || match judge.bar_for(columns.as_ref()).map(|bar| bar.score.value) {
                _ if columns.is_some_and(|columns| !judge.permits(&columns)) => i64::MAX,
                bar if bar == self.bar => self.threshold,
                bar => self.threshold_at(bar),
            };
            let threshold =
                known.filter(|known| known.0 == columns).map_or_else(own, |known| known.1);
            known = Some((columns, threshold));
            Element::clamped(threshold)
        })
    }

    fn follow_bar(&mut self) {
        let rule = self.judge.bar_for(None);
        (self.perfect, self.own) = (rule.and_then(|bar| PerfectBar::new(self.judge, &bar)), None);
        let bar = rule.map(|bar| bar.score.value).filter(|&bar| bar >= self.band.start);
        let bar = bar.or(Some(self.band.start).filter(|start| start.is_finite()));
        let objective = self.judge.objective.tightened(rule.map(|bar| bar.score));
        if (bar, objective.floors) != (self.bar, self.objective.floors) {
            (self.bar, self.objective) = (bar, objective);
            self.threshold = self.threshold_at(bar);
        }
    }
}

fn any_of(lanes: &[u32; CELLS]) -> u32 {
    lanes.iter().fold(0, |any, lanes| any | lanes)
}

impl<L: Lanes> Survivors<L> for Sieve<'_, L> {
    #[inline(always)]
    fn threshold(&self) -> i64 {
        self.threshold
    }

    #[inline(always)]
    fn is_choosy(&self) -> bool {
        self.perfect.is_some()
    }

    /// Against a perfect bar, names alone can rule subsets out.
    #[inline(always)]
    fn declines(&self, sides: [Side; 2], next: &[Names], block: &Block) -> bool {
        self.perfect.is_some_and(|bar| {
            let [a, b] = sides.map(|side| Names::of(self.judge.space, side));
            bar.contenders(&[a, b, block.any_name], next) == 0
        })
    }

    #[inline(always)]
    fn add(&mut self, octants: &[L; 8], others: [Side; 3], block: &Block, mut lanes: u32) {
        let fixed = others.map(|side| Names::of(self.judge.space, side));
        if let Some(bar) = self.perfect {
            lanes &= bar.contenders(&fixed[..self.judge.size - 1], &block.names);
        }
        if lanes == 0 {
            return;
        }
        let key = (block.sides[1], fixed.map(|names| names.column));
        let least = match self.own {
            Some((known, least)) if known == key => least,
            _ => L::load(self.simd, &self.own_thresholds(others, block)),
        };
        self.own = Some((key, least));
        let mut total = octants[0];
        for &octant in &octants[1..] {
            total = total + octant;
        }
        lanes &= L::spread(octants).midpoint(total.plain()).reaching(least);
        if lanes == 0 {
            return;
        }
        least.pack(lanes, &mut self.cells[CELLS][self.waiting..]);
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
