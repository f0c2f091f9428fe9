//! Every way to join up to four conditions, derived by truth table.
//!
//! A *cell* is one pattern of answers: bit `v` of its number is the answer to condition `v`.
//! A truth table has one bit for each cell.

use std::sync::LazyLock;

use thumbrule_rules::Rule;

use crate::MAX_CONDITIONS;

/// A formula over numbered conditions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Spelling {
    Condition(usize),
    AtLeast(usize, Vec<Spelling>),
}

impl Spelling {
    fn holds(&self, cell: usize) -> bool {
        match self {
            Self::Condition(variable) => cell >> variable & 1 == 1,
            Self::AtLeast(count, parts) => {
                parts.iter().filter(|part| part.holds(cell)).count() >= *count
            }
        }
    }

    /// What it costs a reader: its joins that need counting, then all joins, then those by `and`
    /// that hold others.
    fn burden(&self) -> [usize; 3] {
        let Self::AtLeast(count, parts) = self else { return [0; 3] };
        let nests = parts.iter().any(|part| matches!(part, Self::AtLeast(..)));
        let own = [(2..parts.len()).contains(count), true, nests && *count > 1].map(usize::from);
        let add = |sum: [usize; 3], part: [usize; 3]| [0, 1, 2].map(|at| sum[at] + part[at]);
        parts.iter().map(Self::burden).fold(own, add)
    }

    pub fn to_rule(&self, conditions: &[Rule]) -> Rule {
        match self {
            Self::Condition(variable) => conditions[*variable].clone(),
            Self::AtLeast(count, parts) => {
                let of = parts.iter().map(|part| part.to_rule(conditions)).collect();
                Rule::AtLeast { count: *count, of }
            }
        }
    }
}

#[derive(Debug)]
pub(crate) struct Formula {
    pub table: u16,
    pub spelling: Spelling,
    /// The formula's own place among the monotone functions.
    pub function: usize,
    /// The functions left by fixing each condition to false and to true.
    pub restrictions: Vec<[usize; 2]>,
    /// The cells whose answer changes when each condition is fixed to false and to true.
    pub pivotal: [[u16; MAX_CONDITIONS]; 2],
}

/// Monotone function `n + 1` is an earlier one with one more cell. Function 0 is "never".
#[derive(Clone, Copy, Debug)]
pub(crate) struct Growth {
    pub from: u8,
    pub cell: u8,
}

/// The number of monotone functions of four variables.
pub(crate) const MAX_FUNCTIONS: usize = 168;

/// The formulas of one size, and a way to sum cells over all of them at one addition each.
#[derive(Debug)]
pub(crate) struct Shapes {
    /// Plainest spellings first.
    pub formulas: Vec<Formula>,
    pub growths: Vec<Growth>,
}

impl Shapes {
    pub fn of_size(size: usize) -> &'static Self {
        static ALL: LazyLock<Vec<Shapes>> =
            LazyLock::new(|| (1..=MAX_CONDITIONS).map(Shapes::derive).collect());
        &ALL[size - 1]
    }

    fn derive(size: usize) -> Self {
        let (functions, growths) = monotone_functions(size);
        let place = |table| {
            functions.iter().position(|&function| function == table).expect("it is monotone")
        };
        let mut spellings = spellings(&(0..size).collect::<Vec<_>>());
        spellings.sort_by_cached_key(Spelling::burden);
        let mut formulas: Vec<Formula> = Vec::new();
        for spelling in spellings {
            let table = tabulate(size, |cell| spelling.holds(cell));
            if formulas.iter().any(|formula| formula.table == table) {
                continue;
            }
            let fixed = |variable: usize, value: usize| {
                let forced = |cell: usize| cell & !(1 << variable) | value << variable;
                tabulate(size, |cell| table >> forced(cell) & 1 == 1)
            };
            let restrictions = (0..size).map(|v| [0, 1].map(|to| place(fixed(v, to)))).collect();
            let pivotal = [0, 1].map(|to| std::array::from_fn(|v| table ^ fixed(v % size, to)));
            formulas.push(Formula {
                table,
                spelling,
                function: place(table),
                restrictions,
                pivotal,
            });
        }
        Self { formulas, growths }
    }

    /// The formula that `formula` becomes when its variable `order[i]` is renamed `i`.
    pub fn renamed(&self, formula: usize, order: &[usize]) -> usize {
        let old = self.formulas[formula].table;
        let old_cell = |cell: usize| -> usize {
            order.iter().enumerate().map(|(new, old)| (cell >> new & 1) << old).sum()
        };
        let table = tabulate(order.len(), |cell| old >> old_cell(cell) & 1 == 1);
        self.formulas.iter().position(|f| f.table == table).expect("every placing is listed")
    }
}

fn tabulate(size: usize, holds: impl Fn(usize) -> bool) -> u16 {
    (0..1 << size).filter(|&cell| holds(cell)).map(|cell| 1 << cell).sum()
}

fn monotone_functions(size: usize) -> (Vec<u16>, Vec<Growth>) {
    let (mut functions, mut growths) = (vec![0_u16], Vec::new());
    let mut from = 0;
    while let Some(&table) = functions.get(from) {
        for cell in 0..1_u8 << size {
            let grown = table | 1 << cell;
            let stays_monotone = (0..size).all(|v| grown >> (cell | 1 << v) & 1 == 1);
            if stays_monotone && !functions.contains(&grown) {
                functions.push(grown);
                growths.push(Growth { from: from as u8, cell });
            }
        }
        from += 1;
    }
    (functions, growths)
}

/// Every nesting of "at least k of" that uses each variable once.
fn spellings(variables: &[usize]) -> Vec<Spelling> {
    if let [only] = variables {
        return vec![Spelling::Condition(*only)];
    }
    let mut found = Vec::new();
    for blocks in partitions(variables).into_iter().filter(|blocks| blocks.len() > 1) {
        let mut choices: Vec<Vec<Spelling>> = vec![Vec::new()];
        for block in &blocks {
            let parts = spellings(block);
            let extend = |chosen: &Vec<Spelling>| {
                parts.iter().map(|part| [chosen.clone(), vec![part.clone()]].concat()).collect()
            };
            choices = choices.iter().flat_map::<Vec<_>, _>(extend).collect();
        }
        for mut parts in choices {
            parts.sort();
            found.extend((1..=parts.len()).map(|count| Spelling::AtLeast(count, parts.clone())));
        }
    }
    found
}

/// Every way to divide `items` into groups.
pub(crate) fn partitions(items: &[usize]) -> Vec<Vec<Vec<usize>>> {
    let Some((&last, rest)) = items.split_last() else { return vec![Vec::new()] };
    let mut found = Vec::new();
    for blocks in partitions(rest) {
        for joined in 0..blocks.len() {
            let mut blocks = blocks.clone();
            blocks[joined].push(last);
            found.push(blocks);
        }
        found.push([blocks, vec![vec![last]]].concat());
    }
    found
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn outline(spelling: &Spelling) -> String {
        let Spelling::AtLeast(count, parts) = spelling else { return "x".to_owned() };
        let mut parts: Vec<String> = parts.iter().map(outline).collect();
        parts.sort();
        format!("{count}({})", parts.concat())
    }

    #[test]
    fn the_counts_are_the_known_ones() {
        let counts = [1, 2, 3, 4].map(|size| {
            let formulas = &Shapes::of_size(size).formulas;
            let shapes: BTreeSet<String> = formulas.iter().map(|f| outline(&f.spelling)).collect();
            (shapes.len(), formulas.len())
        });
        assert_eq!(counts, [(1, 1), (2, 2), (5, 9), (16, 74)]);
        assert_eq!(Shapes::of_size(4).growths.len() + 1, MAX_FUNCTIONS);
    }
}
