//! Spellings of one label: yes, Yes and YES.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use thumbrule_table::{listed, quoted};
use unicode_normalization::UnicodeNormalization;

use crate::notes::Notes;
use crate::raw::Texts;
use crate::spelling::label::{single_spaced, tidy};
use crate::spelling::number;

/// What the spellings of one label have in common.
fn key(label: &str) -> String {
    let plain = |c| match c {
        '’' | '‘' => '\'',
        '–' | '—' => '-',
        _ => c,
    };
    let folded: String = label.nfkc().flat_map(char::to_lowercase).map(plain).collect();
    single_spaced(folded.strip_suffix('.').unwrap_or(&folded))
}

/// Whether letter case may carry meaning, as in the genotypes AA, Aa and aa, or AaBb.
fn case_matters(spellings: &[&str], answers_only: bool) -> bool {
    let humped = |label: &str| {
        label.chars().zip(label.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase())
    };
    let letters = spellings[0].chars().filter(|c| c.is_alphabetic()).count();
    let short = (1..=2).contains(&letters) && key(spellings[0]) != "no";
    !answers_only && (short || spellings.iter().any(|label| humped(label)))
}

/// Whether the column holds one of the usual pairs, whose case never matters.
fn holds_answers<'a>(keys: impl Iterator<Item = &'a String> + Clone) -> bool {
    const PAIRS: [[&str; 2]; 5] =
        [["y", "n"], ["t", "f"], ["m", "f"], ["yes", "no"], ["true", "false"]];
    PAIRS.iter().any(|pair| keys.clone().all(|key| pair.contains(&key.as_str())))
}

/// Gives every label its commonest spelling.
pub fn merge_spellings(texts: &mut Texts, notes: &mut Notes) {
    let mut counts = IndexMap::<&str, usize>::new();
    for (level, count) in texts.levels.iter().zip(texts.counts()).filter(|(l, _)| !l.is_empty()) {
        *counts.entry(level).or_default() += count;
    }
    let mut groups = IndexMap::<String, Vec<&str>>::new();
    for &level in counts.keys() {
        groups.entry(key(level)).or_default().push(level);
    }
    let answers_only = holds_answers(groups.keys());
    let (mut renames, mut apart) = (IndexMap::new(), Vec::new());
    for mut spellings in groups.into_values().filter(|spellings| spellings.len() > 1) {
        spellings.sort_by_key(|&label| (Reverse(counts[label]), label));
        if case_matters(&spellings, answers_only) {
            apart.extend(spellings);
        } else {
            renames.extend(spellings[1..].iter().map(|&l| (l.to_owned(), spellings[0].to_owned())));
        }
    }
    if !apart.is_empty() {
        notes.warn(format!("{} are kept apart, since their case may matter.", listed(&apart)));
    }
    rename(texts, &renames, notes);
}

/// Those of a column's `known` levels that match in any letter case.
pub fn caseless_levels(known: &[String]) -> Vec<&str> {
    let mut alike = IndexMap::<String, Vec<&str>>::new();
    known.iter().for_each(|level| alike.entry(key(level)).or_default().push(level));
    let answers_only = holds_answers(alike.keys());
    let is_caseless = |levels: &Vec<&str>| levels.len() == 1 && !case_matters(levels, answers_only);
    alike.into_values().filter(is_caseless).flatten().collect()
}

/// Gives labels the spelling that a saved model knows: `yes` for `Yes`, `1` for `01`.
pub fn match_known(texts: &mut Texts, known: &[String], notes: &mut Notes) {
    let exact: HashSet<&String> = known.iter().collect();
    let value = |label: &str| {
        let number = number::parse(label).filter(|n| n.unit.is_empty() && !n.is_ambiguous())?;
        (number.roughly().abs() < number::EXACT_INTEGERS).then(|| number.roughly().to_string())
    };
    let identity = |label: &str| value(label).unwrap_or_else(|| key(label));
    let mut alike = HashMap::<String, Vec<&str>>::default();
    for level in known {
        alike.entry(identity(level)).or_default().push(level);
    }
    let answers_only = holds_answers(alike.keys());
    let mut renames = IndexMap::new();
    for level in texts.levels.iter().filter(|level| !level.is_empty() && !exact.contains(level)) {
        if let Some(&[spelling]) = alike.get(&identity(level)).map(Vec::as_slice)
            && (value(level).is_some()
                || tidy(spelling) == **level
                || !case_matters(&[spelling, level], answers_only))
        {
            renames.insert(level.clone(), spelling.to_owned());
        }
    }
    rename(texts, &renames, notes);
}

fn rename(texts: &mut Texts, renames: &IndexMap<String, String>, notes: &mut Notes) {
    let Some((from, to)) = renames.first() else { return };
    let more = renames.len() - 1;
    let others = if more > 0 { format!(", and {more} more likewise") } else { String::new() };
    notes.warn(format!("{} is read as {}{others}.", quoted(from), quoted(to)));
    for level in &mut texts.levels {
        if let Some(spelling) = renames.get(level) {
            level.clone_from(spelling);
        }
    }
}
