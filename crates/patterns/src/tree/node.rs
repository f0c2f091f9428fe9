//! The tree grows one Cell at a time. A Cell depends only on the sequence of rows that reach it,
//! so this gives the tree that learning row by row does, while subtrees run in parallel and in
//! cache, and only large Cells need keep their means.

use fearless_simd::{Level, Simd, dispatch};
use thumbrule_table::Monitor;

use super::cell::{Cell, Space};

/// Nodes of this many rows keep their Cell. Smaller ones learn it again when it is needed.
const KEEPS_CELL: usize = 256;

/// A representation's rows, in order of arrival, and its child Cell.
pub(crate) struct Node<P: Space> {
    pub rows: Vec<u32>,
    pub children: Vec<Node<P>>,
    /// Whether the rows are all the same.
    pub is_leaf: bool,
    pub cell: Option<Box<Cell<P>>>,
    /// How many of the rows the children hold.
    placed: usize,
}

impl<P: Space> Node<P> {
    pub fn new(rows: Vec<u32>, is_leaf: bool) -> Self {
        Self { rows, children: Vec::new(), is_leaf, cell: None, placed: 0 }
    }

    /// Hands the rows that are new to the children, and returns the Cell that did so.
    pub fn split(&mut self, space: &P) -> Cell<P> {
        dispatch!(Level::new(), simd => self.split_with(simd, space))
    }

    #[inline(always)]
    fn split_with<S: Simd>(&mut self, simd: S, space: &P) -> Cell<P> {
        let mut cell = self.cell.take().map_or_else(Cell::new, |cell| *cell);
        for &row in &self.rows[self.placed..] {
            let index = cell.add(simd, space, row);
            if index == self.children.len() {
                self.children.push(Self::new(Vec::new(), true));
            }
            self.children[index].rows.push(row);
            self.children[index].is_leaf = cell.is_leaf(index);
        }
        self.placed = self.rows.len();
        cell
    }

    /// Brings the whole subtree up to date with this node's rows, unless cancelled.
    pub fn grow(&mut self, space: &P, monitor: &dyn Monitor) {
        rayon::scope(|scope| self.grow_in(scope, space, monitor));
    }

    fn grow_in<'a>(&'a mut self, scope: &rayon::Scope<'a>, space: &'a P, monitor: &'a dyn Monitor) {
        let mut pending = vec![self];
        while let Some(node) = pending.pop().filter(|_| !monitor.cancelled()) {
            if node.cell.is_none() {
                node.children.clear();
                node.placed = 0;
            }
            let cell = node.split(space);
            node.cell = (node.rows.len() >= KEEPS_CELL).then(|| Box::new(cell));
            for child in node.children.iter_mut().filter(|child| child.is_behind()) {
                if child.rows.len() - child.placed >= KEEPS_CELL {
                    scope.spawn(move |scope| child.grow_in(scope, space, monitor));
                } else {
                    pending.push(child);
                }
            }
        }
    }

    fn is_behind(&self) -> bool {
        !self.is_leaf && self.placed < self.rows.len()
    }

    /// Whether mining stops here: the rows are of one class, or cannot be told apart.
    pub fn is_pattern(&self, class: impl Fn(u32) -> usize) -> bool {
        self.is_leaf || self.rows.iter().all(|&row| class(row) == class(self.rows[0]))
    }
}

impl<P: Space> Drop for Node<P> {
    /// A loop, since a tree can be as deep as it has rows.
    fn drop(&mut self) {
        while let Some(mut child) = self.children.pop() {
            self.children.append(&mut child.children);
        }
    }
}
