//! One dimension of the search's histogram: a few bins of rows, from which several splits can be
//! summed. A numeric column fills an axis; small columns share one.

use std::cell::Cell;
use std::ops::Range;

use crate::bound::Lanes;
use crate::space::{Names, Side, Space, ones};

/// Two axes make a histogram that stays in the first-level cache.
const MAX_BINS: usize = 16;
const MAX_SPLITS: usize = 30;
pub(crate) const SLOTS: usize = 32;

/// `sums[to] = sum ± bins[bin]`, where `sum` is the one written just before.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Addition {
    /// Whether `sum` is zero instead.
    pub restarts: bool,
    pub to: u8,
    pub bin: u8,
    pub subtract: bool,
    /// Whether this is the last addition to its slot.
    pub completes: bool,
}

impl Addition {
    /// Makes each bin a slot of its own.
    pub fn of_bin(bin: u8) -> Self {
        Self { restarts: true, to: bin, bin, subtract: false, completes: true }
    }

    /// The new sum, given the one written just before and the addition's bin.
    #[inline(always)]
    pub fn apply<L: Lanes>(&self, sum: L, bin: L) -> L {
        match (self.restarts, self.subtract) {
            (true, _) => bin,
            (_, false) => sum + bin,
            (_, true) => sum - bin,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Axis {
    /// The splits' places in the layout.
    pub positions: Range<usize>,
    pub names: Vec<Names>,
    pub scope: u32,
    pub bins: usize,
    pub bin_of_row: Vec<u8>,
    /// Fills slot `n` with the sum for split `n`, and the slot after the last with all bins.
    pub program: Vec<Addition>,
    last_slot_start: usize,
}

/// The rows of an axis being built, grouped by their answers to its splits.
#[derive(Clone)]
struct Draft {
    splits: usize,
    names: Vec<Names>,
    /// Each bin's rows, and the splits that hold them.
    bins: Vec<(Vec<u64>, u32)>,
}

impl Draft {
    fn empty(space: &Space) -> Self {
        Self { splits: 0, names: Vec::new(), bins: vec![(space.scope(0).to_vec(), 0)] }
    }

    /// This draft with more splits, if they fit.
    fn with(&self, space: &Space, sides: &[Side]) -> Option<Self> {
        let mut draft = self.clone();
        for &side in sides {
            for index in 0..draft.bins.len() {
                let (rows, holders) = &mut draft.bins[index];
                let inside: Vec<u64> =
                    rows.iter().zip(space.rows_of(side)).map(|(a, b)| a & b).collect();
                if inside == *rows {
                    *holders |= 1 << draft.splits;
                } else if inside.iter().any(|&word| word != 0) {
                    rows.iter_mut().zip(&inside).for_each(|(rows, inside)| *rows ^= inside);
                    let holders = *holders | 1 << draft.splits;
                    draft.bins.push((inside, holders));
                }
            }
            draft.splits += 1;
            draft.names.push(Names::of(space, side));
            if draft.bins.len() > MAX_BINS || draft.splits > MAX_SPLITS {
                return None;
            }
        }
        Some(draft)
    }

    fn finish(self, space: &Space, start: usize, scope: u32) -> Axis {
        let mut bin_of_row = vec![0; space.training.len()];
        for (bin, (rows, _)) in self.bins.iter().enumerate() {
            ones(rows.iter().copied()).for_each(|row| bin_of_row[row as usize] = bin as u8);
        }
        let program = self.program();
        Axis {
            last_slot_start: program.partition_point(|step| (step.to as usize) < self.splits),
            positions: start..start + self.splits,
            scope,
            bins: self.bins.len(),
            names: self.names,
            bin_of_row,
            program,
        }
    }

    fn program(&self) -> Vec<Addition> {
        let mut program = Vec::new();
        let mut held = 0_u64;
        for slot in 0..=self.splits {
            let holds = |bin: &usize| slot == self.splits || self.bins[*bin].1 >> slot & 1 == 1;
            let wanted: u64 = (0..self.bins.len()).filter(holds).map(|bin| 1 << bin).sum();
            if wanted == held || wanted.count_ones() <= (wanted ^ held).count_ones() {
                held = 0;
            }
            let to = slot as u8;
            // A slot of no bins is one bin less itself.
            let changes: Vec<(u32, bool)> = match wanted {
                0 => vec![(0, false), (0, true)],
                _ => ones([wanted ^ held]).map(|bin| (bin, held >> bin & 1 == 1)).collect(),
            };
            for (index, &(bin, subtract)) in changes.iter().enumerate() {
                let completes = index + 1 == changes.len();
                let restarts = index == 0 && held == 0;
                program.push(Addition { restarts, to, bin: bin as u8, subtract, completes });
            }
            held = wanted;
        }
        program
    }
}

impl Axis {
    /// Axes for consecutive `groups` of splits of one scope, the first at position `start`.
    /// A group is divided only if it is too large for an axis of its own.
    pub fn pack(space: &Space, mut start: usize, groups: &[Vec<Side>]) -> Vec<Self> {
        let scope = space.split_of(groups[0][0]).scope;
        let empty = Draft::empty(space);
        let mut drafts: Vec<Draft> = Vec::new();
        let mut place = |sides: &[Side]| {
            match drafts.last_mut().and_then(|last| Some((last.with(space, sides)?, last))) {
                Some((grown, last)) => *last = grown,
                None => drafts.push(empty.with(space, sides)?),
            }
            Some(())
        };
        for group in groups {
            if place(group).is_none() {
                group.iter().for_each(|&side| place(&[side]).expect("one split fits an axis"));
            }
        }
        let finish = |draft: Draft| {
            let axis = draft.finish(space, start, scope);
            start = axis.positions.end;
            axis
        };
        drafts.into_iter().map(finish).collect()
    }

    /// An axis whose one split holds no row.
    pub fn none(space: &Space) -> Self {
        Draft { splits: 1, ..Draft::empty(space) }.finish(space, 0, 0)
    }

    /// The program without its last slot.
    #[inline]
    pub fn program_for_splits(&self) -> &[Addition] {
        &self.program[..self.last_slot_start]
    }

    /// Runs the program on `bins` that are rows of equal length, and so are the `sums`.
    #[inline(always)]
    pub fn sum_rows<L: Lanes>(&self, bins: &[L], sums: &mut [L]) {
        let (width, sums) = (bins.len() / self.bins, Cell::from_mut(sums).as_slice_of_cells());
        let mut from = &sums[..width];
        for addition in &self.program {
            let to = &sums[usize::from(addition.to) * width..][..width];
            let bins = &bins[usize::from(addition.bin) * width..][..width];
            for ((to, from), &bin) in to.iter().zip(from).zip(bins) {
                to.set(addition.apply(from.get(), bin));
            }
            from = to;
        }
    }

    /// Runs the program on the gains inside each lane, for those less the gains outside it.
    #[inline(always)]
    pub fn sum<L: Lanes>(&self, bins: &[L], sums: &mut [L; SLOTS]) {
        let mut sum = bins[0];
        for addition in &self.program {
            sum = addition.apply(sum, bins[addition.bin as usize]);
            sums[addition.to as usize % SLOTS] = sum.less_outside();
        }
    }

    #[inline]
    pub fn splits(&self) -> usize {
        self.positions.len()
    }
}
