//! Headers of several rows: bands over names, other names for the same columns, and units.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::profile::Profile;
use super::row::SplitRow;
use crate::ReadOptions;
use crate::spelling::{blank, number};

const MOST_TIERS: usize = 4;

/// The rows of the header to which the row `heading` belongs.
pub fn around(
    heading: usize,
    rows: &[SplitRow],
    profile: &Profile,
    options: &ReadOptions,
) -> Range<usize> {
    let (mut top, mut end) = (heading, heading + 1);
    while top > 0 && end - top < MOST_TIERS && is_band(&rows[top - 1..end], profile) {
        top -= 1;
    }
    while end + 1 < rows.len()
        && end - top < MOST_TIERS
        && is_tier(&rows[end], &rows[top..end], profile, options)
    {
        end += 1;
    }
    top..end
}

/// Whether the first of `rows` is no title but part of the header below it: it shares a merged
/// cell with that, names a column that has no name there, or tells its repeated names apart.
fn is_band(rows: &[SplitRow], profile: &Profile) -> bool {
    let repeats = |rows: &[SplitRow]| repeated(&names(rows)).into_iter().filter(|&is| is).count();
    let is_spaced = rows[0].filled().count() > 1 && !rows[0].is_comment();
    let is_unnamed = |at: usize| {
        at > 0 && profile.is_filled(at) && rows[1..].iter().all(|row| row.cell(at).is_empty())
    };
    let completes = rows[0].filled().any(|(at, _)| is_unnamed(at));
    is_spaced && (echoes(&rows[0], &rows[1]) || completes || repeats(rows) < repeats(&rows[1..]))
}

fn echoes(above: &SplitRow, row: &SplitRow) -> bool {
    row.filled().any(|(column, cell)| cell == above.cell(column) && number::parse(cell).is_none())
}

/// Whether `row` goes on with `header`. A row of data with a slip or two must not pass.
fn is_tier(row: &SplitRow, header: &[SplitRow], profile: &Profile, options: &ReadOptions) -> bool {
    let (above, votes) = (&header[header.len() - 1], profile.votes(row));
    let is_value = |(column, cell): (usize, &str)| {
        profile.is_familiar(column, cell) || (cell != "-" && blank::is_blank_measurement(cell))
    };
    if row.cells == above.cells || row.filled().any(is_value) {
        return false;
    }
    if votes.misplaced + votes.unique > 0 && echoes(above, row) {
        return true;
    }
    if votes.values + votes.rounded > 0 {
        return false;
    }
    let measured = || {
        row.filled()
            .filter(|&(at, cell)| profile.is_measured(at) && cell != "-" && !blank::is_blank(cell))
    };
    let words: HashSet<&str> = measured().map(|(_, cell)| cell).collect();
    let only_those = row.filled().all(|(at, cell)| cell == "-" || profile.is_measured(at));
    let has_key = !profile.is_measured(0) && row.cell(0).contains(|c: char| c.is_ascii_digit());
    let are_dashes = !options.keeps_blank_rows() && row.filled().all(|(_, cell)| cell == "-");
    let units = are_dashes || (words.iter().any(|word| is_unit(word)) && (only_those || !has_key));
    let is_unnamed = |at: usize| header.iter().all(|tier| tier.cell(at).is_empty());
    // pandas gives the name of its index a row of its own.
    let names_index = header.len() > 1 && row.filled().all(|(at, _)| is_unnamed(at));
    let splits_band =
        measured().any(|(at, _)| at > 0 && ["", above.cell(at - 1)].contains(&above.cell(at)));
    let is_code = |word: &&str| word.contains(|c: char| c.is_ascii_digit());
    let stands_alone =
        only_those && !words.iter().any(is_code) && row.filled().count() < above.filled().count();
    let are_words = words.len() > 1 || (words.len() == 1 && (splits_band || stands_alone));
    // Under the names of samples, a row of words may be their classes.
    units || names_index || (are_words && !options.transpose)
}

fn is_unit(cell: &str) -> bool {
    const USUAL: &str =
        "kg g mg µg km m cm mm l ml s ms min h days months years mmhg bpm $ € £ usd eur";
    let marked = cell.starts_with(['(', '[', '%', '°'])
        || (cell.contains('/') && !cell.eq_ignore_ascii_case("n/d"));
    marked || USUAL.split(' ').any(|unit| unit == cell.to_lowercase())
}

/// Which of `names` another column has too.
fn repeated(names: &[String]) -> Vec<bool> {
    let mut uses = HashMap::<&str, usize>::default();
    names.iter().for_each(|name| *uses.entry(name).or_default() += 1);
    names.iter().map(|name| !name.is_empty() && uses[name.as_str()] > 1).collect()
}

/// A name for each column of the header `rows`, such as `Day 3 CRP`.
pub fn names(rows: &[SplitRow]) -> Vec<String> {
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let own = |row: &SplitRow| Vec::from_iter((0..width).map(|at| row.cell(at).to_owned()));
    let (last, bands) = rows.split_last().expect("a header has a row");
    let Some(above) = bands.last() else { return own(last) };
    let has_gaps = |row: &SplitRow| {
        (1..width).any(|at| {
            row.cell(at).is_empty() && rows.iter().any(|other| !other.cell(at).is_empty())
        })
    };
    let joined = joined(rows, width);
    if has_gaps(last) || echoes(above, last) || !bands.iter().all(has_gaps) {
        return joined;
    }
    // Nothing shows where such bands end, so they go only to the names that need them.
    let (own, needs) = (own(last), repeated(&own(last)));
    let name = |((own, joined), needs): ((String, String), bool)| {
        if needs || own.is_empty() { joined } else { own }
    };
    own.into_iter().zip(joined).zip(needs).map(name).collect()
}

/// Each row adds to the names above it, unless those already name every column.
fn joined(rows: &[SplitRow], width: usize) -> Vec<String> {
    let mut parts: Vec<Vec<&str>> = vec![Vec::new(); width];
    for (depth, row) in rows.iter().enumerate() {
        let mut cells: Vec<&str> = (0..width).map(|at| row.cell(at)).collect();
        let heads = |at: usize, band: &str| {
            rows[depth + 1..].iter().any(|below| !["", band].contains(&below.cell(at)))
        };
        for at in 1..width {
            let band = cells[at - 1];
            if cells[at].is_empty()
                && parts[at] == parts[at - 1]
                && heads(at, band)
                && heads(at - 1, band)
            {
                cells[at] = band;
            }
        }
        let shares = |at: usize| at > 0 && at < width && parts[at] == parts[at - 1];
        let is_open = |at: usize| parts[at].is_empty() || shares(at) || shares(at + 1);
        let is_level = (1..width).any(|at| is_open(at) && !cells[at].is_empty())
            && !cells.iter().any(|cell| is_unit(cell));
        let takers: Vec<usize> = (0..width).filter(|&at| is_level || is_open(at)).collect();
        for at in takers {
            if !cells[at].is_empty() && parts[at].last() != Some(&cells[at]) {
                parts[at].push(cells[at]);
            }
        }
    }
    parts.iter().map(|parts| parts.join(" ")).collect()
}
