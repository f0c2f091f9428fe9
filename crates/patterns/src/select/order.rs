//! One order of the rows, and the patterns of its tree.

use std::cmp::Reverse;

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;

use crate::Target;
use crate::tree::cell::Space;
use crate::tree::node::Node;

/// With fewer patterns the default p-value, and not the correlation, would decide what passes.
const ENOUGH_PATTERNS: usize = 18;

/// Shuffles `rows` and keeps about `limit` of them, each class in proportion. A rare class gets
/// more than its share, so that it is not left with a handful.
pub(crate) fn draw(rows: &[u32], target: Target, limit: usize, seed: u64, stream: u64) -> Vec<u32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(stream);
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

/// The patterns of the tree that `order` gives, split further if they are too few to test.
/// The tree grows only as far down as they lie.
pub(crate) fn mine<P: Space>(space: &P, order: Vec<u32>, target: Target) -> Vec<Vec<u32>> {
    let mut patterns = Vec::new();
    let mut pending = children(Node::new(order, false), space);
    while let Some(node) = pending.pop() {
        if node.is_pattern(|row| target.class(row)) {
            patterns.push(node);
        } else {
            pending.extend(children(node, space));
        }
    }
    while patterns.len() < ENOUGH_PATTERNS {
        patterns.sort_by_key(|node| (node.rows.len(), Reverse(node.rows[0])));
        let Some(largest) = patterns.pop_if(|node| node.rows.len() > 1) else { break };
        patterns.extend(children(largest, space));
    }
    patterns.iter_mut().map(|node| std::mem::take(&mut node.rows)).collect()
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
