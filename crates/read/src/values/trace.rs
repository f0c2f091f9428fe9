//! Works out what reading did to a column's cells, by setting the result beside them.

use indexmap::IndexSet;
use thumbrule_table::{Column, Origin, Values, format_number, quoted};

use crate::raw::Texts;

/// More odd spellings than this are no list to put in code.
const MOST_ALIASES: usize = 20;

type Repairs = Vec<(String, String)>;

/// Adds to `origin` how the cells `spelt` became `column`.
pub fn trace(spelt: &Texts, column: &Column, origin: &mut Origin) {
    if matches!(column.values(), Values::Date(_)) {
        return;
    }
    // Other programs trim plain spaces alone.
    let cells = spelt.levels.iter().map(|cell| cell.trim_matches(' ')).zip(spelt.examples());
    let (blanks, known): (Vec<_>, Vec<_>) = cells.partition(|&(_, row)| column.is_blank(row));
    origin
        .blanks
        .extend(blanks.iter().map(|(cell, _)| (*cell).to_owned()).filter(|cell| !cell.is_empty()));
    match column.values() {
        Values::Category(labels) => {
            let pairs = known.iter().filter_map(|&(cell, row)| Some((cell, labels.get(row)?)));
            let changed = pairs.filter(|(cell, label)| cell != label);
            origin.aliases.extend(changed.map(|(cell, label)| (cell.to_owned(), label.to_owned())));
        }
        Values::Number(numbers) => {
            trace_numbers(
                &Vec::from_iter(known.iter().map(|&(cell, row)| (cell, numbers.get(row)))),
                origin,
            );
        }
        Values::Text(_) | Values::Date(_) => {}
    }
    origin.aliases.sort();
    origin.aliases.dedup();
}

/// Finds the replacements that turn most cells into their values, and lists the other cells.
fn trace_numbers(cells: &[(&str, f64)], origin: &mut Origin) {
    if cells.iter().all(|&(cell, value)| cell.parse() == Ok(value)) {
        return;
    }
    let dressing =
        dressing(cells.iter().map(|cell| cell.0).filter(|cell| cell.parse::<f64>().is_err()));
    let attempt = |marks: &[(&str, &str)]| {
        let signs = [("(", "-"), (")", ""), ("−", "-"), ("–", "-")];
        let steps =
            dressing.iter().map(|&text| (text, "")).chain(signs).chain(marks.iter().copied());
        let mut texts: Vec<String> = cells.iter().map(|cell| cell.0.to_owned()).collect();
        let mut repairs = Repairs::new();
        for (from, to) in steps {
            let holders = texts.iter_mut().filter(|text| text.contains(from));
            if holders.map(|text| *text = text.replace(from, to)).count() > 0 {
                repairs.push((from.to_owned(), to.to_owned()));
            }
        }
        let misses =
            cells.iter().zip(texts).filter(|((_, value), text)| text.parse() != Ok(*value));
        (repairs, misses.map(|(&cell, _)| cell).collect::<Vec<_>>())
    };
    let (mut repairs, mut misses) = attempt(&[(",", "")]);
    for marks in [&[(",", ".")][..], &[(".", ""), (",", ".")]] {
        if let Some(better) = (!misses.is_empty())
            .then(|| attempt(marks))
            .filter(|(_, left)| left.len() < misses.len())
        {
            (repairs, misses) = better;
        }
    }
    if misses.len() > MOST_ALIASES {
        origin.obstacle = Some(format!("it has many numbers written like {}", quoted(misses[0].0)));
    } else {
        origin.repairs = repairs;
        origin
            .aliases
            .extend(misses.iter().map(|&(cell, value)| (cell.to_owned(), format_number(value))));
    }
}

/// Units, currencies, signs of a limit and spaces between thousands, the longest first.
fn dressing<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let is_kept = |c: char| c.is_ascii_digit() || "()-−–.,".contains(c);
    let runs = cells.flat_map(|cell| {
        let (number, unit) =
            cell.split_at(cell.rfind(|c: char| c.is_ascii_digit()).map_or(0, |at| at + 1));
        number.split(is_kept).chain([unit.trim_matches([')', '-'])])
    });
    let is_exponent = |run: &str| ["e", "E", "e+", "E+"].contains(&run);
    let mut runs: IndexSet<&str> =
        runs.filter(|run| !run.is_empty() && !is_exponent(run)).collect();
    runs.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
    runs.into_iter().take(MOST_ALIASES).collect()
}
