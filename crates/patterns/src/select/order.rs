//! One order of the rows, and the patterns of its tree.

use std::cmp::Reverse;

use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;

use crate::tree::cell::Space;
use crate::tree::node::Node;
use crate::{Target, commonest};

/// With fewer patterns the default p-value, and not the correlation, would decide what passes.
const ENOUGH_PATTERNS: usize = 18;
/// How much of an even share of the patterns, or of its share of the rows if less, a class gets.
const FAIR_SHARE: f64 = 0.75;

/// One of the independent streams of a seed.
pub(crate) fn stream(seed: u64, number: u64) -> ChaCha8Rng {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(number);
    random
}

/// At most `limit` of `rows`, in a random order.
pub(crate) fn sample(rows: &[u32], limit: usize, random: &mut ChaCha8Rng) -> Vec<u32> {
    rows.sample(random, limit).copied().collect()
}

/// At most `limit` of `rows`, in an order that follows from theirs and the seed.
pub fn sample_of(rows: &[u32], limit: usize, seed: u64) -> Vec<u32> {
    sample(rows, limit, &mut stream(seed, 0))
}

/// As [`sample_of`], about `limit` of them, with enough of each class.
pub fn sample_by_class(rows: &[u32], target: Target, limit: usize, seed: u64) -> Vec<u32> {
    draw(rows, target, limit, seed, 0)
}

/// Shuffles `rows` and keeps about `limit` of them, each class in proportion. A rare class gets
/// more than its share, so that it is not left with a handful.
pub(crate) fn draw(rows: &[u32], target: Target, limit: usize, seed: u64, number: u64) -> Vec<u32> {
    let mut random = stream(seed, number);
    let share = |size: usize| (size * limit.min(rows.len()) + rows.len() / 2) / rows.len();
    let quota = |size: usize| share(size).max(limit / 40).max(1);
    let mut quotas: Vec<usize> = target.class_sizes(rows).into_iter().map(quota).collect();
    let mut drawn = rows.to_vec();
    drawn.shuffle(&mut random);
    drawn.retain(|&row| {
        let left = &mut quotas[target.class(row)];
        left.checked_sub(1).map(|fewer| *left = fewer).is_some()
    });
    // Otherwise a rare class would come last, after the others have used up their quotas.
    drawn.shuffle(&mut random);
    drawn
}

/// The patterns of the tree that `order` gives, each with its class, split further where they are
/// too few to test. The tree grows only as far down as they lie.
pub(crate) fn mine<P: Space>(space: &P, order: Vec<u32>, target: Target) -> Vec<(usize, Vec<u32>)> {
    let due = due_shares(&order, target);
    let with_class = |node: Node<P>| {
        let class = commonest(node.rows.iter().map(|&row| target.class(row) as u32));
        (class.map_or(0, |(class, _)| class as usize), node)
    };
    let mut patterns = Vec::new();
    let mut pending = children(Node::new(order, false), space);
    while let Some(node) = pending.pop() {
        if node.is_pattern(|row| target.class(row)) {
            patterns.push(with_class(node));
        } else {
            pending.extend(children(node, space));
        }
    }
    while let Some(position) = next_to_split(&patterns, &due) {
        let (_, node) = patterns.swap_remove(position);
        patterns.extend(children(node, space).into_iter().map(with_class));
    }
    patterns.into_iter().map(|(class, mut node)| (class, std::mem::take(&mut node.rows))).collect()
}

/// The least share of the patterns that each class should have. A class that stands well apart can
/// be a single pattern among dozens, and then even its clearest columns correlate weakly.
fn due_shares(rows: &[u32], target: Target) -> Vec<f64> {
    let sizes = target.class_sizes(rows);
    let even = 1.0 / sizes.len() as f64;
    sizes.iter().map(|&size| FAIR_SHARE * even.min(size as f64 / rows.len() as f64)).collect()
}

/// The largest pattern while there are too few in all, and then of a class that has too few.
fn next_to_split<P: Space>(patterns: &[(usize, Node<P>)], due: &[f64]) -> Option<usize> {
    let mut counts = vec![0.0; due.len()];
    patterns.iter().for_each(|&(class, _)| counts[class] += 1.0);
    let is_short = |class: usize| {
        patterns.len() < ENOUGH_PATTERNS || counts[class] < due[class] * patterns.len() as f64
    };
    let splittable = patterns
        .iter()
        .enumerate()
        .filter(|(_, (class, node))| node.rows.len() > 1 && is_short(*class));
    let largest = splittable.max_by_key(|(_, (_, node))| (node.rows.len(), Reverse(node.rows[0])));
    largest.map(|(position, _)| position)
}

/// A leaf of identical rows is cut in half: a table of a few yes/no columns has no other parts.
fn children<P: Space>(mut node: Node<P>, space: &P) -> Vec<Node<P>> {
    if node.is_leaf {
        let halves = node.rows.chunks(node.rows.len().div_ceil(2));
        return halves.map(|half| Node::new(half.to_vec(), true)).collect();
    }
    node.split(space);
    std::mem::take(&mut node.children)
}
