//! The logistic model of a few items, and the whole points that come nearest to it.
//!
//! Rows are counted by their pattern, whose bit `j` says whether they meet item `j`. Every sum
//! that Newton's method needs then comes from folding a table of patterns in halves.

use super::options::MAX_ITEMS;

/// Room for every item and the intercept, which comes after the last.
const TERMS: usize = MAX_ITEMS + 1;
type Vector = [f64; TERMS];

/// The events and the others of each pattern, or of each total.
pub(super) type Cells = [Vec<f64>; 2];

/// The best real coefficients, and how fast the loss grows away from them.
pub(super) struct Bowl {
    items: usize,
    best: Vector,
    /// The Hessian, with the intercept left free to follow.
    curvature: [Vector; TERMS],
}

impl Bowl {
    /// Newton's method from the coefficients `start`, which end with the intercept.
    pub fn new([events, others]: &Cells, start: &[f64], ridge: f64) -> Self {
        const MOST_ROUNDS: usize = 20;
        /// Longer steps can overshoot where the classes are nearly apart.
        const LONGEST_STEP: f64 = 1.5;
        /// After a step this short, the next would not change the points.
        const CLOSE: f64 = 0.15;
        let items = start.len() - 1;
        let (mut best, mut hessian) = ([0.0; TERMS], [[0.0; TERMS]; TERMS]);
        best[..=items].copy_from_slice(start);
        let [mut odds, mut residuals, mut weights] = [(); 3].map(|()| vec![0.0; events.len()]);
        for _ in 0..MOST_ROUNDS {
            odds[0] = best[items].exp();
            for (item, weight) in best[..items].iter().enumerate() {
                let (factor, (without, with)) = (weight.exp(), odds.split_at_mut(1 << item));
                with.iter_mut().zip(without).for_each(|(with, without)| *with = *without * factor);
            }
            let outputs = residuals.iter_mut().zip(&mut weights);
            for ((residual, weight), ((events, others), odds)) in
                outputs.zip(events.iter().zip(others).zip(&odds))
            {
                let safe = 1.0 / (1.0 + odds);
                let expected = (events + others) * (1.0 - safe);
                (*residual, *weight) = (events - expected, expected * safe);
            }
            let mut gradient = margins(&mut residuals);
            hessian = products(&mut weights);
            hessian[items][items] += 1e-9;
            for item in 0..items {
                gradient[item] -= ridge * best[item];
                hessian[item][item] += ridge;
            }
            let step = solve(hessian, gradient, items + 1);
            let longest = step.iter().fold(0.0, |longest, step| step.abs().max(longest));
            let share = (LONGEST_STEP / longest).min(1.0);
            best.iter_mut().zip(step).for_each(|(best, step)| *best += share * step);
            if longest < CLOSE {
                break;
            }
        }
        let shift = hessian[items];
        for (item, row) in hessian.iter_mut().enumerate().take(items) {
            (0..items).for_each(|other| row[other] -= shift[item] * shift[other] / shift[items]);
        }
        Self { items, best, curvature: hessian }
    }

    /// The points, from 1 to `most`, whose best multiple lies lowest in the bowl: the best of many
    /// roundings, then changed one at a time.
    pub fn points(&self, most: u16) -> Vec<u16> {
        let best = &self.best[..self.items];
        let times = |vector: &[f64]| -> Vector {
            let mut sum = [0.0; TERMS];
            for (row, factor) in self.curvature.iter().zip(vector) {
                sum.iter_mut().zip(row).for_each(|(sum, cell)| *sum += cell * factor);
            }
            sum
        };
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        // With H the curvature and β the best, points w gain (wᵀHβ)² / 2wᵀHw at their best scale.
        let (towards, mut points) = (times(best), vec![1.0; self.items]);
        let gain = |along: f64, length: f64| along * along.abs() / length;
        let mut bent = times(&points);
        let (mut along, mut length) = (dot(&points, &towards), dot(&points, &bent));
        // As the scale grows, the rounding changes one item at a time.
        let mut steps: Vec<(f64, usize)> = (0..self.items)
            .filter(|&item| best[item] > 0.0)
            .flat_map(|item| (1..most).map(move |at| ((f64::from(at) + 0.5) / best[item], item)))
            .collect();
        steps.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut leader = (gain(along, length), 0);
        for (taken, &(_, item)) in (1..).zip(&steps) {
            along += towards[item];
            length += 2.0 * bent[item] + self.curvature[item][item];
            bent.iter_mut().zip(self.curvature[item]).for_each(|(bent, cell)| *bent += cell);
            leader =
                if gain(along, length) > leader.0 { (gain(along, length), taken) } else { leader };
        }
        steps[..leader.1].iter().for_each(|&(_, item)| points[item] += 1.0);
        loop {
            let bent = times(&points);
            let (along, length) = (dot(&points, &towards), dot(&points, &bent));
            let moves = (0..self.items).flat_map(|item| [(item, -1.0), (item, 1.0)]);
            let helps = |&(item, by): &(usize, f64)| {
                let moved = length + 2.0 * by * bent[item] + self.curvature[item][item];
                (1.0..=f64::from(most)).contains(&(points[item] + by))
                    && gain(along + by * towards[item], moved) > gain(along, length) + 1e-6
            };
            let Some((item, by)) = { moves }.find(helps) else { break };
            points[item] += by;
        }
        points.into_iter().map(|points| points as u16).collect()
    }
}

/// For each item, the sum over the patterns that meet it; then the sum of all. Spoils `table`.
fn margins(table: &mut [f64]) -> Vector {
    let (items, mut sums) = (table.len().ilog2() as usize, [0.0; TERMS]);
    for item in (0..items).rev() {
        let (without, with) = table[..2 << item].split_at_mut(1 << item);
        without.iter_mut().zip(&*with).for_each(|(without, with)| *without += with);
        let (fours, rest) = with.as_chunks::<4>();
        let add = |sum: [f64; 4], four: &[f64; 4]| std::array::from_fn(|at| sum[at] + four[at]);
        sums[item] = fours.iter().fold([0.0; 4], add).iter().chain(rest).sum();
    }
    sums[items] = table[0];
    sums
}

/// The same for each two terms.
fn products(table: &mut [f64]) -> [Vector; TERMS] {
    let (items, mut sums) = (table.len().ilog2() as usize, [[0.0; TERMS]; TERMS]);
    for item in (0..items).rev() {
        let (without, with) = table[..2 << item].split_at_mut(1 << item);
        without.iter_mut().zip(&*with).for_each(|(without, with)| *without += with);
        let own = margins(with);
        (0..=item)
            .for_each(|other| (sums[item][other], sums[other][item]) = (own[other], own[other]));
        (sums[item][items], sums[items][item]) = (own[item], own[item]);
    }
    sums[items][items] = table[0];
    sums
}

/// Gaussian elimination, which needs no pivots where the matrix is positive definite.
fn solve(mut matrix: [Vector; TERMS], mut side: Vector, size: usize) -> Vector {
    for pivot in 0..size {
        let own = matrix[pivot];
        let inverse = 1.0 / own[pivot];
        for row in (0..size).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] * inverse;
            matrix[row].iter_mut().zip(own).for_each(|(cell, own)| *cell -= factor * own);
            side[row] -= factor * side[pivot];
        }
    }
    std::array::from_fn(|at| if at < size { side[at] / matrix[at][at] } else { 0.0 })
}

/// Log odds that rise in a straight line with the total.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub intercept: f64,
    pub slope: f64,
    /// Minus the log likelihood, and the ridge penalty.
    pub loss: f64,
}

impl Line {
    /// The most likely line for the rows of each pattern, when the items have these `points`.
    pub fn fit(cells: &Cells, points: &[u16], ridge: f64) -> Self {
        let mut totals = vec![0];
        for &points in points {
            totals.extend_from_within(..);
            let half = totals.len() / 2;
            totals[half..].iter_mut().for_each(|total| *total += points);
        }
        let mut by_total = vec![[0.0; 2]; usize::from(points.iter().sum::<u16>()) + 1];
        for ((total, events), others) in totals.into_iter().zip(&cells[0]).zip(&cells[1]) {
            let sums = &mut by_total[usize::from(total)];
            *sums = [sums[0] + events, sums[1] + others];
        }
        let squares: f64 = points.iter().map(|&points| f64::from(points).powi(2)).sum();
        Self::of_totals(&by_total, ridge * squares + 1e-9)
    }

    fn of_totals(by_total: &[[f64; 2]], ridge: f64) -> Self {
        const MOST_ROUNDS: usize = 60;
        let all = |class: usize| by_total.iter().map(|cell| cell[class]).sum::<f64>();
        let (mut at, mut step) = ([(all(0) / all(1)).ln(), 0.0], [0.0; 2]);
        let mut best = Self { intercept: at[0], slope: 0.0, loss: f64::INFINITY };
        for _ in 0..MOST_ROUNDS {
            let [intercept, slope] = at;
            let (mut loss, mut gradient, mut hessian) =
                (ridge * slope * slope / 2.0, [0.0, -ridge * slope], [1e-12, 0.0, ridge]);
            let (mut odds, factor, mut total) = (intercept.exp(), slope.exp(), 0.0);
            for &[events, others] in by_total {
                if events + others > 0.0 {
                    let (rows, safe) = (events + others, 1.0 / (1.0 + odds));
                    let (residual, weight) = (rows * safe - others, rows * safe * odds * safe);
                    loss += rows * (1.0 + odds).ln() - events * (intercept + slope * total);
                    gradient = [gradient[0] + residual, gradient[1] + residual * total];
                    let [a, b, c] = hessian;
                    hessian = [a + weight, b + weight * total, c + weight * total * total];
                }
                (odds, total) = (odds * factor, total + 1.0);
            }
            if loss <= best.loss {
                best = Self { intercept, slope, loss };
                let ([a, b, c], [g, h]) = (hessian, gradient);
                step = [c * g - b * h, a * h - b * g].map(|part| part / (a * c - b * b));
                // Points that would lower the risk leave the line flat.
                if g * step[0] + h * step[1] < 1e-7 || slope == 0.0 && step[1] <= 0.0 {
                    break;
                }
            } else {
                step = step.map(|step| step / 2.0);
            }
            at = [best.intercept + step[0], best.slope + step[1]];
        }
        best
    }
}
