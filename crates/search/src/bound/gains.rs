//! What flagging a row gains, in the forms that the bound needs.

use crate::objective::Mass;

/// What flagging a row gains.
pub(crate) struct Gains {
    /// The gain of an event and the loss of another row, for each unit of weight.
    pub gain: f64,
    pub loss: f64,
    /// Each row's gain, rounded.
    pub of_row: Vec<i32>,
    /// The most that rounding takes from the gain of any set of rows.
    pub slack: i64,
}

/// Rows that are counted together, and what each of them adds.
pub(super) struct Term {
    pub gain: i32,
    pub rows: Vec<u32>,
}

impl Gains {
    /// The most that a rule can gain when rows join and leave one of its splits. A rule is
    /// monotone in the split or in its opposite, so at best it takes up the events that move one
    /// way and drops the other rows that move the other way.
    pub(super) fn drift(&self, [joining, leaving]: [Mass; 2]) -> i64 {
        let swing = |found: Mass, dropped: Mass| {
            self.gain * found.events as f64 + self.loss * dropped.others as f64
        };
        swing(joining, leaving).max(swing(leaving, joining)) as i64 + 1
    }

    /// Terms that add up to each row's gain: for each sign, the binary digits of the gains over
    /// their common factor. Without weights that is one term for each class.
    pub(super) fn terms(&self) -> Vec<Term> {
        let mut terms = Vec::new();
        for sign in [1, -1] {
            let sizes = || (0..).zip(&self.of_row).map(|(row, gain)| (row, (sign * gain).max(0)));
            let gcd = |all, (_, size)| if size == all { all } else { num_integer::gcd(all, size) };
            let factor = sizes().fold(0, gcd).max(1);
            let digits = sizes().fold(0, |digits, (_, size)| digits | (size / factor));
            for digit in (0..31).map(|place| 1 << place).filter(|digit| digits & digit != 0) {
                let rows = sizes().filter(|(_, size)| (size / factor) & digit != 0);
                let rows = rows.map(|(row, _)| row).collect();
                terms.push(Term { gain: sign * factor * digit, rows });
            }
        }
        terms
    }
}

impl Term {
    /// The same term on the rows of a bitset.
    pub fn within(&self, bits: &[u64]) -> Self {
        let is_kept = |&row: &u32| bits[row as usize / 64] >> (row % 64) & 1 == 1;
        Self { gain: self.gain, rows: self.rows.iter().copied().filter(is_kept).collect() }
    }
}
