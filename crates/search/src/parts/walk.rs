//! One thread's search by parts: it chooses all conditions of a frame but its pair, then the
//! stronger of the pair, and scans for the other.

use std::ops::Range;

use fearless_simd::Simd;
use thumbrule_table::Monitor;

use super::Lists;
use super::allowance::Allowance;
use super::errors::{Errors, Key, Mistakes, WIDTH, weigh};
use super::frames::{Fate, Frame};
use crate::judge::{Judge, PerfectBar};
use crate::space::{Names, Side};

/// From this many choices of the stronger condition, it pays to gather those that fit beside it.
const MANY: usize = 12;
/// Cycles for a condition that is gathered, for one that is found, and for a rule that is judged.
const GATHER_CYCLES: f64 = 12.0;
const FOUND_CYCLES: f64 = 40.0;
const JUDGE_CYCLES: f64 = 900.0;
/// Cycles between two looks at the monitor.
const POLL_CYCLES: f64 = 2e6;

/// Cycles to sort the rows by their fates.
pub(super) fn prefix_cycles(words: usize) -> f64 {
    60.0 + 10.0 * words as f64
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Search,
    /// Judges nothing, and only adds up the work.
    Sample {
        limit: f64,
        patience: f64,
    },
}

/// What the pair of a frame is left to do.
#[derive(Clone, Copy)]
struct Duty {
    made: Mistakes,
    more: Mistakes,
    /// The least that the two must be right about together.
    right: u64,
}

pub(super) struct Walk<'a> {
    lists: &'a Lists,
    judge: &'a Judge<'a>,
    mode: Mode,
    monitor: &'a dyn Monitor,
    allowance: Allowance,
    perfect: Option<PerfectBar>,
    everyone: Vec<u64>,
    /// The rows that need both of the pair, that need either, and that need the last condition.
    both: Vec<u64>,
    either: Vec<u64>,
    last: Vec<u64>,
    fitting: Errors,
    found: Vec<u32>,
    /// The work that this walk stands for, and that it has done since it last polled.
    pub cycles: f64,
    spent: f64,
}

impl<'a> Walk<'a> {
    pub fn new(
        lists: &'a Lists,
        judge: &'a Judge<'a>,
        mode: Mode,
        monitor: &'a dyn Monitor,
    ) -> Self {
        let (training, bar) = (&judge.space.training, judge.bar_for(None));
        let (everyone, score) = (Errors::everyone(training), bar.map(|bar| bar.score));
        Self {
            allowance: Allowance::new(&judge.objective, score, training, &lists.lightest),
            perfect: bar.and_then(|bar| PerfectBar::new(judge, &bar)),
            both: everyone.clone(),
            either: everyone.clone(),
            last: everyone.clone(),
            fitting: lists.by_key[0].emptied(),
            found: Vec::new(),
            cycles: 0.0,
            spent: 0.0,
            lists,
            judge,
            mode,
            monitor,
            everyone,
        }
    }

    fn follow_bar(&mut self) {
        let (judge, bar) = (self.judge, self.judge.bar_for(None));
        let score = bar.map(|bar| bar.score);
        if score != self.allowance.bar {
            let training = &judge.space.training;
            self.allowance =
                Allowance::new(&judge.objective, score, training, &self.lists.lightest);
        }
        self.perfect = bar.and_then(|bar| PerfectBar::new(judge, &bar));
    }

    /// All of `range` or, for a sample, ever fewer of it, each with how many it stands for.
    #[inline(always)]
    pub fn picks(&self, range: Range<usize>) -> impl Iterator<Item = (usize, f64)> + use<> {
        let (is_sample, mut next) = (self.mode != Mode::Search, range.start);
        std::iter::from_fn(move || {
            let step = if is_sample { (next - range.start) / 2 + 1 } else { 1 };
            let step = step.min(range.end.checked_sub(next).filter(|&left| left > 0)?);
            next += step;
            Some((next - step.div_ceil(2), step as f64))
        })
    }

    /// Counts some work. Returns whether to go on.
    #[inline(always)]
    fn spend(&mut self, cycles: f64, weight: f64) -> bool {
        self.cycles += cycles * weight;
        self.spent += cycles;
        match self.mode {
            Mode::Sample { limit, patience } => self.cycles <= limit && self.spent <= patience,
            Mode::Search if self.spent < POLL_CYCLES => true,
            Mode::Search => {
                self.spent = 0.0;
                self.follow_bar();
                !self.monitor.cancelled()
            }
        }
    }

    #[inline(always)]
    fn list(&self, frame: &Frame) -> &'a Errors {
        &self.lists.by_key[frame.key as usize]
    }

    #[inline(always)]
    fn key(&self, frame: &Frame) -> (Key, [u64; 2]) {
        (frame.key, frame.key.weights(&self.judge.space.training))
    }

    /// The ranks that the first condition can have.
    #[inline(always)]
    pub fn firsts(&mut self, frame: &Frame) -> Vec<Option<u32>> {
        let (list, mut firsts) = (self.list(frame), Vec::new());
        if self.judge.size == 2 {
            return vec![None];
        }
        for rank in 0..list.entries.len() {
            let Some(duty) = self.duty(frame, &[rank]) else { continue };
            if self.judge.size > 3 || !self.stronger(frame, &[rank], duty).is_empty() {
                firsts.push(Some(rank as u32));
            }
        }
        firsts
    }

    /// Searches the rules of `frame` that begin with `first`. Returns whether it finished.
    #[inline(always)]
    pub fn start(
        &mut self,
        simd: impl Simd,
        frame: &Frame,
        first: Option<u32>,
        weight: f64,
    ) -> bool {
        let (first, count) = (first.unwrap_or(0) as usize, self.list(frame).entries.len());
        let seconds = match self.judge.size {
            4 => frame.follows[1].map_or(0, |_| first + 1)..count,
            _ => 0..1,
        };
        for (second, share) in self.picks(seconds) {
            let chosen = &[first, second][..self.judge.size - 2];
            if !self.complete(simd, frame, chosen, weight * share) {
                return false;
            }
        }
        true
    }

    /// Sorts the rows by the fates that the `chosen` ranks give them. `None` if too many are
    /// wrong, or if no further condition could earn its place.
    #[inline(always)]
    fn duty(&mut self, frame: &Frame, chosen: &[usize]) -> Option<Duty> {
        let list = self.list(frame);
        let fates = &frame.fates[chosen.len()];
        let made = list.rows_with(Fate::Wrong, (fates, chosen), &self.everyone, &mut self.last);
        let more = self.allowance.after(made)?;
        let both = list.rows_with(Fate::NeedsBoth, (fates, chosen), &self.everyone, &mut self.both);
        let either =
            list.rows_with(Fate::NeedsEither, (fates, chosen), &self.everyone, &mut self.either);
        // One mistake on a row that needs both can stand for a mistake of each.
        let (key, times) = (self.key(frame), if frame.key == Key::Both { 2 } else { 1 });
        let spare = times * self.allowance.spare(made, more, key);
        let right = (2 * weigh(key.1, both) + weigh(key.1, either)).saturating_sub(spare);
        self.can_earn([both[0] + either[0], both[1] + either[1]]).then_some(Duty {
            made,
            more,
            right,
        })
    }

    /// A condition that decides these rows must let in an event and keep out another row, or any
    /// row where the share flagged is capped.
    #[inline(always)]
    fn can_earn(&self, [events, others]: [u64; 2]) -> bool {
        events > 0 && (others > 0 || self.judge.objective.floors.max_flagged.is_some())
    }

    /// The ranks that the stronger of the pair can have.
    #[inline(always)]
    fn stronger(&self, frame: &Frame, chosen: &[usize], duty: Duty) -> Range<usize> {
        let start = frame.follows[chosen.len()].map_or(0, |earlier| chosen[earlier] + 1);
        start..self.list(frame).reaching(duty.right.div_ceil(2))
    }

    /// Tries every pair after the `chosen` ranks.
    #[inline(always)]
    fn complete(&mut self, simd: impl Simd, frame: &Frame, chosen: &[usize], weight: f64) -> bool {
        let (list, key) = (self.list(frame), self.key(frame));
        let scan_cycles =
            |range: &Range<usize>| (range.len() / WIDTH + 1) as f64 * (3.0 + list.words as f64);
        let mut cycles = prefix_cycles(list.words);
        let Some(duty) = self.duty(frame, chosen) else { return self.spend(cycles, weight) };
        let (range, mut strong) = (self.stronger(frame, chosen, duty), Vec::new());
        if !range.is_empty() {
            cycles += scan_cycles(&range);
            list.scan(simd, range, (&self.both, duty.more), &mut strong);
        }
        let gathers = strong.len() >= MANY;
        if gathers {
            let strongest = list.entries[strong[0] as usize];
            let range =
                strong[0] as usize..list.reaching(duty.right.saturating_sub(strongest.right));
            self.found.clear();
            cycles += scan_cycles(&range);
            list.scan(simd, range, (&self.both, duty.more), &mut self.found);
            self.fitting.clear();
            for &at in &self.found {
                self.fitting.push(list.entries[at as usize], list.wrong(at as usize));
            }
            cycles += self.found.len() as f64 * (GATHER_CYCLES + 2.0 * list.words as f64);
        }
        let mut sides = [0; 4];
        for (side, &rank) in sides.iter_mut().zip(chosen) {
            *side = list.entries[rank].side;
        }
        for (nth, share) in self.picks(0..strong.len()) {
            let (rank, mut cycles) = (strong[nth] as usize, prefix_cycles(list.words));
            let wrong = list.wrong(rank).zip(&self.both).map(|(wrong, both)| wrong & both);
            let made = add(duty.made, list.count(wrong));
            let rows = list.wrong(rank).zip(self.both.iter().zip(&self.either));
            for (last, (wrong, (both, either))) in self.last.iter_mut().zip(rows) {
                *last = both & !wrong | either & wrong;
            }
            let left = list.count(self.last.iter().copied());
            if let Some(more) = self.allowance.after(made).filter(|_| self.can_earn(left)) {
                let right =
                    weigh(key.1, left).saturating_sub(self.allowance.spare(made, more, key));
                // The strong conditions are the first that fit.
                let (pool, own) = if gathers { (&self.fitting, nth) } else { (list, rank) };
                let range = own + 1..pool.reaching(right).max(own + 1);
                cycles += scan_cycles(&range);
                self.found.clear();
                pool.scan(simd, range, (&self.last, more), &mut self.found);
                sides[chosen.len()] = list.entries[rank].side;
                cycles += self.refer(pool, sides, made);
                if self.mode == Mode::Search && !self.found.is_empty() {
                    self.follow_bar();
                }
            }
            if !self.spend(cycles, weight * share) {
                return false;
            }
        }
        self.spend(cycles, weight)
    }

    /// Judges the rules that end in what was found in `pool`, and returns the cycles for that.
    #[inline(always)]
    fn refer(&self, pool: &Errors, mut sides: [Side; 4], made: Mistakes) -> f64 {
        let (judge, size, mut judged) = (self.judge, self.judge.size, 0);
        let names = sides.map(|side| Names::of(judge.space, side));
        for &at in &self.found {
            let wrong = pool.wrong(at as usize).zip(&self.last).map(|(wrong, rows)| wrong & rows);
            sides[size - 1] = pool.entries[at as usize].side;
            let own = || [Names::of(judge.space, sides[size - 1])];
            if self.allowance.after(add(made, pool.count(wrong))).is_none()
                || self.perfect.is_some_and(|bar| bar.contenders(&names[..size - 1], &own()) == 0)
            {
                continue;
            }
            judged += 1;
            if self.mode == Mode::Search {
                let sides = &sides[..size];
                judge.consider(
                    sides,
                    0,
                    judge.bar_for(judge.columns_of(sides).as_ref()),
                    &mut None,
                );
            }
        }
        self.found.len() as f64 * FOUND_CYCLES + f64::from(judged) * JUDGE_CYCLES
    }
}

#[inline(always)]
fn add(a: Mistakes, b: Mistakes) -> Mistakes {
    [a[0] + b[0], a[1] + b[1]]
}
