//! The tree of representations.

pub(crate) mod cell;
pub(crate) mod encode;
pub(crate) mod node;
pub(crate) mod vectors;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use thumbrule_table::{Monitor, Silent, Table};

use crate::{PatternError, proceed};
use cell::{Match, Space};
use encode::Encoder;
use node::Node;
use vectors::Vectors;

/// A tree of running means. It numbers its rows from zero, in the order it learned them.
pub struct Tree {
    encoder: Encoder,
    vectors: Vectors,
    root: Node<Vectors>,
}

/// A representation of a [`Tree`]: a set of similar rows.
#[derive(Clone, Copy)]
pub struct Branch<'a> {
    node: &'a Node<Vectors>,
    depth: usize,
}

impl<'a> Branch<'a> {
    /// Its rows, ascending.
    pub fn rows(self) -> &'a [u32] {
        &self.node.rows
    }

    /// One in the seed Cell, two in their children, and so on.
    pub fn depth(self) -> usize {
        self.depth
    }

    /// The representations that partition this one, oldest first. A leaf has none.
    pub fn children(self) -> impl DoubleEndedIterator<Item = Branch<'a>> {
        self.node.children.iter().map(move |node| Branch { node, depth: self.depth + 1 })
    }
}

/// Where a new row comes to rest in a [`Tree`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place<'a> {
    /// The rows of the leaf that it reaches. They are identical.
    pub leaf: &'a [u32],
    /// Whether the seed Cell would have started a new representation for it.
    pub unfamiliar: bool,
}

/// A node, and the positions of the new rows that have reached it.
type Visit<'a> = (&'a Node<Vectors>, Vec<u32>);

impl Tree {
    /// Learns the scale of every column from `rows`, and then those rows in order.
    pub fn grow(table: &Table, rows: &[u32], monitor: &dyn Monitor) -> Result<Self, PatternError> {
        if rows.is_empty() {
            return Err(PatternError::NoRows);
        }
        let encoder = Encoder::learn(table, rows);
        let vectors = encoder.encode(table, rows)?;
        let mut root = Node::new((0..rows.len() as u32).collect(), false);
        root.grow(&vectors, monitor);
        proceed(monitor)?;
        Ok(Self { encoder, vectors, root })
    }

    /// Learns more rows on the same scale, matching columns by name. An error adds none.
    pub fn extend(&mut self, table: &Table, rows: &[u32]) -> Result<(), PatternError> {
        self.encoder.admit(table)?;
        self.vectors.append(self.encoder.encode(table, rows)?);
        let learned = self.root.rows.len() as u32;
        self.root.rows.extend(learned..learned + rows.len() as u32);
        self.root.grow(&self.vectors, &Silent);
        Ok(())
    }

    /// All the rows, whose children are the seed Cell.
    pub fn root(&self) -> Branch<'_> {
        Branch { node: &self.root, depth: 0 }
    }

    /// The seed Cell or, given each row's class, the topmost representations of one class. A leaf
    /// is a pattern even if its labels conflict. Every row is in exactly one pattern.
    pub fn patterns(&self, classes: Option<&[u32]>) -> Vec<Branch<'_>> {
        let class = |row: u32| classes.map_or(0, |classes| classes[row as usize] as usize);
        let mut patterns = Vec::new();
        let mut pending: Vec<Branch> = self.root().children().rev().collect();
        while let Some(branch) = pending.pop() {
            if branch.node.is_pattern(class) {
                patterns.push(branch);
            } else {
                pending.extend(branch.children().rev());
            }
        }
        patterns
    }

    /// Takes each of `rows` down to a leaf, without learning it. Columns are matched by name.
    pub fn locate(&self, table: &Table, rows: &[u32]) -> Result<Vec<Place<'_>>, PatternError> {
        let points = self.encoder.encode(table, rows)?;
        let mut places = vec![Place::default(); rows.len()];
        let everyone: Vec<u32> = (0..rows.len() as u32).collect();
        let seeds = self.matches(&self.root, &points, &everyone);
        for (place, seed) in places.iter_mut().zip(&seeds) {
            place.unfamiliar = !seed.fits;
        }
        let mut visits = hand_down(&self.root, &everyone, &seeds);
        while !visits.is_empty() {
            for (leaf, visitors) in visits.extract_if(.., |(node, _)| node.is_leaf) {
                visitors.iter().for_each(|&visitor| places[visitor as usize].leaf = &leaf.rows);
            }
            visits = visits
                .into_par_iter()
                .flat_map_iter(|(node, visitors)| {
                    hand_down(node, &visitors, &self.matches(node, &points, &visitors))
                })
                .collect();
        }
        Ok(places)
    }

    fn matches(&self, node: &Node<Vectors>, points: &Vectors, visitors: &[u32]) -> Vec<Match> {
        let relearned;
        let cell = match &node.cell {
            Some(cell) => cell,
            None => {
                relearned = Node::new(node.rows.clone(), false).split(&self.vectors);
                &relearned
            }
        };
        let best_match = |&visitor: &u32| {
            let point = points.point(visitor);
            dispatch!(Level::new(), simd => cell.best_match(simd, &self.vectors, point))
        };
        visitors.par_iter().with_min_len(64).map(best_match).collect()
    }
}

fn hand_down<'a>(node: &'a Node<Vectors>, visitors: &[u32], matches: &[Match]) -> Vec<Visit<'a>> {
    let mut visits: Vec<Visit> = node.children.iter().map(|child| (child, Vec::new())).collect();
    for (&visitor, found) in visitors.iter().zip(matches) {
        visits[found.index].1.push(visitor);
    }
    visits.retain(|(_, visitors)| !visitors.is_empty());
    visits
}
