//! Small groups of similar rows, from the branches of a tree.

use std::cmp::Reverse;

use super::FEWEST_ROWS;
use super::matrix::{Matrix, cheapest};
use crate::tree::node::Node;
use crate::tree::vectors::Vectors;

/// The tree is cut into this many branches for each group, since it parts some rows by accident.
const BRANCHES_PER_GROUP: usize = 3;
/// How often every row moves to its nearest group, which undoes the order of learning.
const MOVES: usize = 4;

/// At most `count` groups that share out the rows. Unless it is alone, each has enough to be stored.
pub(crate) fn groups(points: &Matrix, count: usize) -> Vec<Vec<u32>> {
    if count < 2 || points.columns.is_empty() {
        return vec![(0..points.rows as u32).collect()];
    }
    let mut groups = spread_out(points, branches(points, BRANCHES_PER_GROUP * count), count);
    for _ in 0..MOVES {
        groups = large_enough(points.distances(&points.centres(&groups))).1;
    }
    groups
}

/// The tree grows only as far as it takes to have `count` branches, the largest splitting first.
fn branches(points: &Matrix, count: usize) -> Vec<Vec<u32>> {
    let space = Vectors::of_columns(&points.columns);
    let mut nodes = vec![Node::new((0..points.rows as u32).collect(), false)];
    while nodes.len() < count {
        let open = (0..nodes.len()).filter(|&at| !nodes[at].is_leaf);
        let Some(largest) = open.min_by_key(|&at| Reverse(nodes[at].rows.len())) else { break };
        let mut node = nodes.swap_remove(largest);
        node.split(&space);
        nodes.append(&mut node.children);
    }
    nodes.iter_mut().map(|node| std::mem::take(&mut node.rows)).collect()
}

/// `count` of the branches: each time the one whose rows are farthest from those already taken.
fn spread_out(points: &Matrix, branches: Vec<Vec<u32>>, count: usize) -> Vec<Vec<u32>> {
    let centres = points.centres(&branches);
    let mut gaps = vec![f32::MAX.sqrt(); branches.len()];
    let mut taken = Vec::new();
    while taken.len() < count {
        let worth = |at: &usize| gaps[*at] * branches[*at].len() as f32;
        let open = (0..branches.len()).filter(|&at| gaps[at] > 0.0);
        let Some(best) = open.max_by(|a, b| worth(a).total_cmp(&worth(b))) else { break };
        for (gap, centre) in gaps.iter_mut().zip(&centres) {
            *gap = gap.min(centre.iter().zip(&centres[best]).map(|(a, b)| (a - b) * (a - b)).sum());
        }
        taken.push(branches[best].clone());
    }
    taken
}

/// Gives each row to the group where it costs least, and closes the smallest group while it has too
/// few. Returns the positions of the groups that are left, and their rows.
pub(super) fn large_enough(costs: Vec<Vec<f32>>) -> (Vec<usize>, Vec<Vec<u32>>) {
    let mut members = vec![Vec::new(); costs.len()];
    (0..).zip(cheapest(&costs)).for_each(|(row, group)| members[group as usize].push(row));
    let mut open: Vec<usize> = (0..costs.len()).collect();
    while let Some(smallest) = (0..open.len()).min_by_key(|&at| members[open[at]].len())
        && open.len() > 1
        && members[open[smallest]].len() < FEWEST_ROWS
    {
        for row in std::mem::take(&mut members[open.remove(smallest)]) {
            let cost = |group: &usize| costs[*group][row as usize];
            let next = open.iter().copied().min_by(|a, b| cost(a).total_cmp(&cost(b)));
            members[next.unwrap_or(0)].push(row);
        }
    }
    members.retain(|rows| !rows.is_empty());
    (open, members)
}
