//! Every shape of rule has two conditions that can change places. Once the others are chosen, each
//! row is settled, or needs both of those two to be right about it, or needs either.

use std::sync::LazyLock;

use super::errors::Key;
use crate::MAX_CONDITIONS;
use crate::judge::Shapes;

/// What the chosen conditions leave of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Right,
    Wrong,
    NeedsBoth,
    NeedsEither,
}

/// One shape, with such a pair last.
#[derive(Debug)]
pub(super) struct Frame {
    /// For each number of chosen conditions, the fate of an event and of another row, by which of
    /// the first two conditions are wrong about it. Before all are chosen, only the settled are meant.
    pub fates: Vec<[[Fate; 4]; 2]>,
    /// The classes in which a row can need either.
    pub key: Key,
    /// For each chosen condition and then the pair, the latest before it that it can change places
    /// with. Only one order of the two is tried.
    pub follows: Vec<Option<usize>>,
}

impl Frame {
    pub fn all(size: usize) -> &'static [Self] {
        static ALL: LazyLock<Vec<Vec<Frame>>> =
            LazyLock::new(|| (2..=MAX_CONDITIONS).map(Frame::derive).collect());
        &ALL[size - 2]
    }

    fn derive(size: usize) -> Vec<Self> {
        let shapes = Shapes::of_size(size);
        let swapped = |formula: usize, a: usize, b: usize| {
            let mut order = Vec::from_iter(0..size);
            order.swap(a, b);
            shapes.renamed(formula, &order)
        };
        let frame = |formula: usize| {
            let follows =
                |own| (0..own).rev().find(|&other| swapped(formula, other, own) == formula);
            let table = shapes.formulas[formula].table;
            let of_both = |chosen| [0, 1].map(|class| fates((table, size), class, chosen));
            let fates = Vec::from_iter((0..size - 1).map(of_both));
            let shares = |class: usize| fates[size - 2][class].contains(&Fate::NeedsEither);
            let key = match (shares(0), shares(1)) {
                (true, true) => Key::Both,
                (true, false) => Key::Events,
                (false, _) => Key::Others,
            };
            Self { fates, key, follows: (0..size - 1).map(follows).collect() }
        };
        let (mut frames, mut left) = (Vec::new(), Vec::from_iter(0..shapes.formulas.len()));
        while let Some(first) = left.pop() {
            let mut placings = vec![first];
            for (a, b) in (1..size).flat_map(|b| (0..b).rev().map(move |a| (a, b))) {
                placings.extend(placings.clone().into_iter().map(|placing| swapped(placing, a, b)));
            }
            left.retain(|formula| !placings.contains(formula));
            placings.retain(|&placing| swapped(placing, size - 2, size - 1) == placing);
            frames.extend(placings.into_iter().map(frame).max_by_key(Self::settled));
        }
        frames
    }

    /// How many patterns of answers settle a row, with the most conditions chosen first.
    fn settled(&self) -> Vec<usize> {
        let is_settled = |fate: &&Fate| matches!(fate, Fate::Right | Fate::Wrong);
        self.fates.iter().rev().map(|fates| fates[0].iter().filter(is_settled).count()).collect()
    }
}

/// Class 0 is the events.
fn fates((table, size): (u16, usize), class: usize, chosen: usize) -> [Fate; 4] {
    let all = (1 << size) - 1;
    let is_right = |wrong: usize| {
        let answers = if class == 0 { all ^ wrong } else { wrong };
        (table >> answers & 1 == 1) == (class == 0)
    };
    let (later, last) = (all >> chosen << chosen, 1 << (size - 1));
    std::array::from_fn(|wrong| match wrong % (1 << chosen) {
        wrong if !is_right(wrong) => Fate::Wrong,
        wrong if is_right(wrong | later) => Fate::Right,
        wrong if is_right(wrong | last) => Fate::NeedsEither,
        _ => Fate::NeedsBoth,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_has_one_frame() {
        assert_eq!([2, 3, 4].map(|size| Frame::all(size).len()), [2, 5, 16]);
    }
}
