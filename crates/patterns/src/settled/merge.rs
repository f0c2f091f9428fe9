//! From the tree's small groups to settled patterns: merge the closest two, let the rows move, and
//! keep the number of patterns that describes the rows most briefly.

use super::FEWEST_ROWS;
use super::bell::{Bell, Shared, Square, terms};
use super::groups::{groups, large_enough};
use super::matrix::{Matrix, into_shares};

/// How much a row that lies between patterns counts against them: half way from the Bayesian
/// information criterion, which cuts up any odd shape, to the integrated completed likelihood,
/// which takes only what is wholly apart.
const DOUBT_WEIGHT: f64 = 0.5;
/// Neighbours closer than this many standard deviations are one pattern that is not bell-shaped.
const APART: f64 = 3.2;
/// The last two need only be this far apart, since the rows have been shown not to be one bell.
/// Closer than that, they are the middle and the long tails of one.
const LAST_APART: f64 = 2.0;
/// Rows move at most this many times after a merge, and once while the patterns are many.
const MOVES: usize = 10;
const MANY: usize = 12;
/// They have come to rest when a move saves less than this for each row.
const AT_REST: f64 = 1e-3;

/// Each pattern's weight for every term, and its rows.
pub(super) struct Merged {
    pub weights: Vec<Vec<f32>>,
    pub members: Vec<Vec<u32>>,
}

/// Settles `points`, from at most `start` groups.
pub(super) fn merge(points: &Matrix, blur: &Square, start: usize) -> Merged {
    let rows = Rows { terms: terms(points), blur };
    let bell = |members: &Vec<u32>| {
        let mut shares = vec![0.0; points.rows];
        members.iter().for_each(|&row| shares[row as usize] = 1.0);
        Bell::new(&rows.terms, blur.side, &shares)
    };
    let mut bells: Vec<Bell> = groups(points, start).iter().map(bell).collect();
    let (mut best, mut least) = (bells.clone(), f64::INFINITY);
    loop {
        let length = rows.rest(&mut bells);
        if length <= least {
            (best, least) = (bells.clone(), length);
        }
        let shared = Shared::new(&bells, blur);
        let costs = Vec::from_iter(bells.iter().map(|bell| bell.cost(&shared)));
        let loss = |a: usize, b| bells[a].merged(&bells[b]).cost(&shared) - costs[a] - costs[b];
        let Some((pair, _)) = least_pair(bells.len(), loss) else { break };
        join(&mut bells, pair);
    }
    loop {
        let apart = if best.len() > 2 { APART } else { LAST_APART };
        let shared = Shared::new(&best, blur);
        match least_pair(best.len(), |a, b| best[a].separation(&best[b], &shared)) {
            Some((pair, separation)) if separation < apart => join(&mut best, pair),
            _ => break,
        }
        rows.rest(&mut best);
    }
    let weights = rows.weights(&best);
    let (kept, members) = large_enough(rows.terms.combinations(&weights));
    Merged { weights: kept.into_iter().map(|at| weights[at].clone()).collect(), members }
}

fn least_pair(count: usize, of: impl Fn(usize, usize) -> f64) -> Option<([usize; 2], f64)> {
    let pairs = (0..count).flat_map(|b| (0..b).map(move |a| [a, b]));
    pairs.map(|[a, b]| ([a, b], of(a, b))).min_by(|a, b| a.1.total_cmp(&b.1))
}

fn join(bells: &mut Vec<Bell>, [a, b]: [usize; 2]) {
    let gone = bells.remove(b);
    bells[a] = bells[a].merged(&gone);
}

struct Rows<'a> {
    terms: Matrix,
    blur: &'a Square,
}

impl Rows<'_> {
    fn weights(&self, bells: &[Bell]) -> Vec<Vec<f32>> {
        let shared = Shared::new(bells, self.blur);
        let single = |bell: &Bell| bell.weights(&shared).into_iter().map(|of| of as f32).collect();
        bells.iter().map(single).collect()
    }

    /// Expectation and maximisation. Returns the length of the rows' description.
    fn rest(&self, bells: &mut Vec<Bell>) -> f64 {
        let rows = self.terms.rows as f64;
        let (mut cost, mut shares) = (f64::INFINITY, Vec::new());
        for _ in 0..if bells.len() > MANY { 1 } else { MOVES } {
            let most = bells.iter().map(Bell::rows).fold(0.0, f64::max);
            bells.retain(|bell| bell.rows() >= most.min(FEWEST_ROWS as f64 - 0.5));
            shares = self.terms.combinations(&self.weights(bells));
            let before = std::mem::replace(&mut cost, into_shares(&mut shares));
            *bells = shares.iter().map(|of| Bell::new(&self.terms, self.blur.side, of)).collect();
            if before - cost < AT_REST * rows {
                break;
            }
        }
        bells.retain(|bell| bell.rows() > 0.0);
        let unsure = shares.iter().flatten().filter(|&&share| share > 0.0 && share < 1.0);
        let doubt: f64 = unsure.map(|share| -f64::from(share * share.ln())).sum();
        let parameters: f64 = bells.iter().map(Bell::parameters).sum();
        cost + DOUBT_WEIGHT * doubt + 0.5 * parameters * rows.ln()
    }
}
