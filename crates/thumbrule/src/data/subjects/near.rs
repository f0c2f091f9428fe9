//! Subjects whose rows nearly agree in every measurement, as replicates do.
//!
//! The shortest tree that joins all rows then has two kinds of edge: short ones within a subject
//! and long ones between. Independent rows give one kind, however their columns are related.

use fearless_simd::{Level, dispatch};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::sample::{Sample, Sets};

/// The most rows in the tree, and the most cells that are compared to build it.
const ROWS: usize = 1500;
const CELLS: usize = 100_000_000;
const FEWEST_COLUMNS: usize = 2;
/// Past this many rows, a row is only compared with those of the sample.
const ALL_PAIRS_ROWS: usize = 30_000;
/// The share of rows that must have a near twin.
const TWINNED: f64 = 0.3;
/// How far apart the two kinds of edge must be: as a ratio, and in their standard deviations
/// summed. One bell curve cut in two gives 1.3 of those.
const RATIO: f64 = 1.25;
const SEPARATION: f64 = 2.2;

/// The ranks of some rows, a column at a time. A blank stands in the middle.
struct Points {
    columns: Vec<Vec<f32>>,
    /// The distance that the columns' own coarseness hides.
    blur: f32,
}

impl Points {
    fn rows(&self) -> usize {
        self.columns[0].len()
    }

    /// The distance from `row` to each of the first `out.len()` rows.
    fn distances(&self, row: usize, out: &mut [f32]) {
        out.fill(self.blur);
        dispatch!(Level::new(), _simd => for column in &self.columns {
            let own = column[row];
            out.iter_mut().zip(column).for_each(|(sum, other)| *sum += (own - other).abs());
        });
    }

    /// The edges of the shortest tree over the first `rows` rows (Prim), the shortest first.
    fn tree(&self, rows: usize) -> Vec<(f32, usize, usize)> {
        let (mut distances, mut edges) = (vec![0.0; rows], Vec::new());
        let mut outside = Vec::from_iter((1..rows).map(|row| (f32::INFINITY, row, 0)));
        let mut newest = 0;
        while !outside.is_empty() {
            self.distances(newest, &mut distances);
            let mut nearest = (f32::INFINITY, 0);
            for (at, (least, row, from)) in outside.iter_mut().enumerate() {
                if distances[*row] < *least {
                    (*least, *from) = (distances[*row], newest);
                }
                nearest = if *least < nearest.0 { (*least, at) } else { nearest };
            }
            edges.push(outside.swap_remove(nearest.1));
            newest = edges[edges.len() - 1].1;
        }
        edges.sort_by(|a, b| a.0.total_cmp(&b.0));
        edges
    }
}

/// Every row's subject.
pub(super) fn find(sample: &Sample) -> Option<Vec<u32>> {
    let rows = sample.size.min(ROWS);
    let fine = &sample.fine[..sample.fine.len().min(CELLS / (rows * rows))];
    if fine.len() < FEWEST_COLUMNS {
        return None;
    }
    let known = |rank: f32| if rank.is_nan() { 0.5 } else { rank };
    let blur = fine.iter().map(|of| of.sets.chance().max(1.0 / rows as f64) as f32).sum();
    let columns = fine.iter().map(|of| (0..rows).map(|at| known(of.rank(at))).collect());
    let mut points = Points { columns: columns.collect(), blur };
    let edges = points.tree(rows);
    let short = short_edges(&Vec::from_iter(edges.iter().map(|edge| f64::from(edge.0).ln())))?;
    let mut sets = UnionFind::<usize>::new(rows);
    edges[..short].iter().for_each(|&(_, a, b)| _ = sets.union(a, b));
    let codes = sets.into_labeling().into_iter().map(|set| set as u32).collect();
    Sets::of_codes(codes).could_be_subjects(TWINNED).then_some(())?;
    // A few coarse columns make twins of strangers too, and still do once they are shuffled apart.
    let reach = (edges[short - 1].0 + edges[short].0) / 2.0;
    (0..)
        .zip(&mut points.columns)
        .for_each(|(at, column)| column.rotate_left(at * rows / fine.len()));
    (4 * points.tree(rows).partition_point(|edge| edge.0 <= reach) < short).then_some(())?;

    // The sample comes first, so that in a long table it is what the others are compared with.
    let mut order = Vec::from_iter(sample.rows.iter().map(|&row| row as usize));
    let mut is_listed = vec![false; sample.table.rows()];
    order.iter().for_each(|&row| is_listed[row] = true);
    order.extend((0..is_listed.len()).filter(|&row| !is_listed[row]));
    let columns =
        fine.iter().map(|of| order.iter().map(|&row| known(of.rank_of_row(row))).collect());
    let joined = joined(&Points { columns: columns.collect(), blur }, reach, sample.size);
    let mut groups = vec![0; order.len()];
    order.into_iter().zip(joined).for_each(|(row, set)| groups[row] = set as u32);
    Some(groups)
}

/// How many of the rising `lengths` are of the short kind, if there are two kinds.
fn short_edges(lengths: &[f64]) -> Option<usize> {
    let mut sums = vec![[0.0; 2]];
    lengths.iter().for_each(|of| {
        sums.push([sums[sums.len() - 1][0] + of, sums[sums.len() - 1][1] + of * of])
    });
    let spread = |from: usize, to: usize| {
        let [mean, square] =
            [0, 1].map(|power| (sums[to][power] - sums[from][power]) / (to - from) as f64);
        (mean, (square - mean * mean).max(0.0).sqrt())
    };
    let parts = |cut: usize| (spread(0, cut), spread(cut, lengths.len()));
    // Otsu's cut: the one that leaves the most variance between the two kinds.
    let between = |cut: usize| {
        (parts(cut).1.0 - parts(cut).0.0).powi(2) * (cut * (lengths.len() - cut)) as f64
    };
    let cut = (1..lengths.len()).max_by(|&a, &b| between(a).total_cmp(&between(b)))?;
    let (short, long) = parts(cut);
    (long.0 - short.0 >= RATIO.ln().max(SEPARATION * (short.1 + long.1))).then_some(cut)
}

/// Each row's set, where rows within `reach` of each other share one.
fn joined(points: &Points, reach: f32, sampled: usize) -> Vec<usize> {
    let compared = if points.rows() <= ALL_PAIRS_ROWS { points.rows() } else { sampled };
    let twins = |row: usize| {
        let mut distances = vec![0.0; row.min(compared)];
        points.distances(row, &mut distances);
        Vec::from_iter((0..distances.len()).filter(|&other| distances[other] <= reach))
    };
    let mut sets = UnionFind::<usize>::new(points.rows());
    for batch in Vec::from_iter(0..points.rows()).chunks(1024) {
        for (&row, twins) in
            batch.iter().zip(Vec::from_par_iter(batch.par_iter().copied().map(twins)))
        {
            twins.into_iter().for_each(|twin| _ = sets.union(row, twin));
        }
    }
    sets.into_labeling()
}
