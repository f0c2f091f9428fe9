//! The rows of a tile, sorted by their bins on two axes and packed one bit a row. A histogram of
//! any two further splits is then an AND and a count of bits for every word.

use super::axis::Addition;
use super::gains::Term;
use crate::bound::{Axis, Block, Element, Lanes};

/// A word holds as many rows as a lane has bits, all of one bin and one term. For each bin of `c`
/// the words follow the program of `b`, so that a running sum passes through each of its slots.
pub(super) struct Words<'a, L: Lanes> {
    /// What each row of each word adds, and the place of the sum that the word belongs to.
    labels: Vec<(L::Element, u16)>,
    /// The words at which the running sum starts from zero, and then their number.
    restarts: Vec<usize>,
    /// Block after block, each word with a lane for each split.
    lanes: Vec<L>,
    /// Where the program would count many rows twice, the words give the bins alone. It is then run
    /// on those afterwards.
    afterwards: Option<(&'a Axis, Vec<L>)>,
}

impl<'a, L: Lanes> Words<'a, L> {
    #[inline(always)]
    pub fn new(simd: L::Simd, [b, c]: [&'a Axis; 2], terms: &[Term], blocks: &[Block]) -> Self {
        let (rows, starts) = sort_rows([b, c], terms);
        let rows_of = |bin: u8| {
            let lists = c.bins * terms.len();
            (starts[usize::from(bin + 1) * lists] - starts[usize::from(bin) * lists]) as usize
        };
        let again = b.program.iter().map(|step| rows_of(step.bin)).sum::<usize>();
        let again = again.saturating_sub(rows.len());
        let is_direct = again / L::Element::BITS + b.program.len() * c.bins / 3 <= b.bins * c.bins;
        let each_bin = Vec::from_iter((0..b.bins as u8).map(Addition::of_bin));
        let (mut labels, mut restarts, mut words) = (Vec::new(), Vec::new(), Vec::new());
        for c_bin in 0..c.bins {
            for addition in if is_direct { &b.program } else { &each_bin } {
                restarts.extend(addition.restarts.then_some(words.len()));
                let place = (usize::from(addition.to) * c.bins + c_bin) as u16;
                let bin = usize::from(addition.bin) * c.bins + c_bin;
                for (term, ends) in terms.iter().zip(starts[bin * terms.len()..].windows(2)) {
                    let gain = if addition.subtract { -term.gain } else { term.gain };
                    words.extend(rows[ends[0] as usize..ends[1] as usize].chunks(L::Element::BITS));
                    labels.resize(words.len(), (Element::narrowed(gain), place));
                }
                if addition.completes && labels.last().is_none_or(|last| last.1 != place) {
                    words.push(&[]);
                    labels.push((Element::narrowed(0), place));
                }
            }
        }
        restarts.push(words.len());
        let mut order = Vec::from_iter(words.iter().copied().enumerate());
        // A long table is read a stretch at a time, so that the stretch stays in the cache.
        order.sort_by_key(|(_, rows)| rows.first().map(|first| first >> 16).unwrap_or(0));
        let (zero, one) = (L::splat(simd, 0), L::splat(simd, 1));
        let mut lanes = vec![zero; words.len() * blocks.len()];
        for (block, lanes) in blocks.iter().zip(lanes.chunks_mut(words.len())) {
            let members = &block.members[..];
            for &(word, rows) in &order {
                let (mut bits, mut bit) = (zero, one);
                for &row in rows {
                    bits = bits.replace(members[row as usize], bits + bit);
                    bit = bit + bit;
                }
                lanes[word] = bits;
            }
        }
        let afterwards = (!is_direct).then(|| (b, vec![zero; b.bins * c.bins]));
        Self { labels, restarts, lanes, afterwards }
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Sums the gains of the rows that one lane of block `a` shares with each lane of block `d`.
    /// For each slot of `b`, `by_b` gets the sum in each bin of `c`.
    #[inline(always)]
    pub fn count(&mut self, simd: L::Simd, (a, lane): (usize, usize), d: usize, by_b: &mut [L]) {
        let count = self.len();
        let [a, d] = [a, d].map(|block| &self.lanes[block * count..][..count]);
        let sums = self.afterwards.as_mut().map_or(&mut *by_b, |(_, bins)| bins);
        for ends in self.restarts.windows(2) {
            let (words, mut sum) = (ends[0]..ends[1], L::splat(simd, 0));
            let bits = a[words.clone()].iter().zip(&d[words.clone()]);
            for (&(gain, place), (a, d)) in self.labels[words].iter().zip(bits) {
                sum = sum + d.shared_bits(a.element(lane), gain);
                sums[usize::from(place)] = sum;
            }
        }
        if let Some((b, bins)) = &self.afterwards {
            b.sum_rows(bins, by_b);
        }
    }
}

/// The rows of each bin and term, end to end, and where each of those lists starts.
fn sort_rows([b, c]: [&Axis; 2], terms: &[Term]) -> (Vec<u32>, Vec<u32>) {
    let both = b.bin_of_row.iter().zip(&c.bin_of_row);
    let bins = Vec::from_iter(both.map(|(&of_b, &of_c)| of_b * c.bins as u8 + of_c));
    let mut cursors = vec![0_u32; b.bins * c.bins * terms.len() + 1];
    let list = |row: u32, term: usize| usize::from(bins[row as usize]) * terms.len() + term;
    for (index, term) in terms.iter().enumerate() {
        term.rows.iter().for_each(|&row| cursors[list(row, index)] += 1);
    }
    let mut total = 0;
    for cursor in &mut cursors {
        total += std::mem::replace(cursor, total);
    }
    let starts = cursors.clone();
    let mut rows = vec![0; total as usize];
    for (index, term) in terms.iter().enumerate() {
        for &row in &term.rows {
            let cursor = &mut cursors[list(row, index)];
            rows[*cursor as usize] = row;
            *cursor += 1;
        }
    }
    (rows, starts)
}
