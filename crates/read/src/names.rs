//! Column names: tidy, distinct, and as a saved model spells them.

use foldhash::{HashMap, HashSet};
use thumbrule_table::{listed, quoted};
use unicode_normalization::UnicodeNormalization;

use crate::ReadOptions;
use crate::notes::Notes;
use crate::raw::RawColumn;
use crate::spelling::label;

/// The name given to an unnamed first column.
pub const INDEX: &str = "row_name";

/// Whether a header cell is empty, or what pandas or R write for an empty one.
pub fn is_unnamed(name: &str) -> bool {
    let numbered = |prefix| name.strip_prefix(prefix).is_some_and(|n| n.parse::<u32>().is_ok());
    name.is_empty() || numbered("Unnamed: ") || numbered("...")
}

pub fn numbered(position: usize) -> String {
    format!("column_{}", position + 1)
}

/// Makes a header's cells into distinct names.
pub fn settle(header: &[impl AsRef<str>], options: &ReadOptions, notes: &mut Notes) -> Vec<String> {
    let name = |(position, cell): (usize, &str)| match label::tidy(cell) {
        name if is_unnamed(&name) && position == 0 => INDEX.to_owned(),
        name if name.is_empty() => numbered(position),
        name if name.contains(['\n', '\r', '\t']) => label::single_spaced(&name),
        name => name.into_owned(),
    };
    let mut names: Vec<String> = header.iter().map(AsRef::as_ref).enumerate().map(name).collect();
    make_distinct(&mut names, notes);
    match_model(&mut names, options, notes);
    names
}

/// Gives `columns` the `names` that were settled from `header`, and records what that changed.
pub fn give(columns: &mut [RawColumn], names: &[String], header: &[impl AsRef<str>]) {
    let header = || header.iter().map(AsRef::as_ref);
    let renamed = header().zip(names).filter(|(cell, name)| cell != name);
    let mut uses: HashMap<&str, usize> = renamed.map(|(cell, _)| (cell.trim(), 0)).collect();
    header().for_each(|cell| uses.get_mut(cell.trim()).into_iter().for_each(|uses| *uses += 1));
    for ((column, name), cell) in columns.iter_mut().zip(names).zip(header()) {
        column.name.clone_from(name);
        if cell != name && !is_unnamed(cell.trim()) {
            column.origin.header.get_or_insert_with(|| cell.to_owned());
        }
        if !cell.trim().is_empty() && uses.get(cell.trim()).is_some_and(|&uses| uses > 1) {
            column.origin.obstacle = Some("the file has several columns of that name".to_owned());
        }
    }
}

/// Whether a name says that its column identifies something, as `patient_id` or `CaseNo` does.
pub fn is_identifier(name: &str) -> bool {
    const OWNERS: [&str; 8] =
        ["patient", "subject", "case", "record", "sample", "hospital", "account", "serial"];
    let is_last_word = |word: &str| {
        let Some((start, end)) = name.split_at_checked(name.len().saturating_sub(word.len()))
        else {
            return false;
        };
        let is_hump = end.starts_with(char::is_uppercase) && start.ends_with(char::is_lowercase);
        end.eq_ignore_ascii_case(word) && (is_hump || !start.ends_with(char::is_alphabetic))
    };
    let is_owned = OWNERS.iter().any(|owner| name.to_lowercase().starts_with(owner));
    ["id", "identifier", "barcode", "uuid", "mrn", INDEX].into_iter().any(is_last_word)
        || (is_owned && ["no", "nr", "nbr", "number", "code"].into_iter().any(is_last_word))
}

/// Settles the names again, after columns from elsewhere were added.
pub fn settle_columns(columns: &mut [RawColumn], options: &ReadOptions, notes: &mut Notes) {
    let header: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
    give(columns, &settle(&header, options, notes), &header);
}

fn make_distinct(names: &mut [String], notes: &mut Notes) {
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    if taken.len() == names.len() {
        return;
    }
    let mut uses = HashMap::<String, usize>::default();
    let mut repeated = Vec::new();
    for name in names {
        let count = uses.entry(name.clone()).or_default();
        *count += 1;
        if *count == 2 {
            repeated.push(name.clone());
        }
        if *count > 1 {
            while !taken.insert(format!("{name}_{count}")) {
                *count += 1;
            }
            *name = format!("{name}_{count}");
        }
    }
    let later = "the later ones end in _2, _3 and so on";
    notes.warn(format!("Several columns share the name {}; {later}.", listed(&repeated)));
}

/// Gives a column the name that the model knows, where only case and spacing differ, or the
/// target's, where only case does.
fn match_model(names: &mut [String], options: &ReadOptions, notes: &mut Notes) {
    let present: HashSet<&String> = names.iter().collect();
    let absent: Vec<_> = options
        .kinds
        .keys()
        .chain(&options.target)
        .filter(|name| !present.contains(name))
        .collect();
    if absent.is_empty() {
        return;
    }
    let mut spare = HashMap::<String, Vec<usize>>::default();
    for (position, name) in names.iter().enumerate() {
        if !options.kinds.contains_key(name) {
            spare.entry(loosely(name)).or_default().push(position);
        }
    }
    for wanted in absent {
        let may_differ = options.kinds.contains_key(wanted);
        if let Some(&[position]) = spare.remove(&loosely(wanted)).as_deref()
            && (may_differ || names[position].to_lowercase() == wanted.to_lowercase())
        {
            let found = std::mem::replace(&mut names[position], wanted.clone());
            notes.warn(format!("Column {} is taken as {}.", quoted(&found), quoted(wanted)));
        }
    }
}

/// A trailing sign stays: `CD4-` is not `CD4`.
fn loosely(name: &str) -> String {
    let kept = name.nfkc().filter(|c| !c.is_whitespace() && !"_-.".contains(*c));
    kept.flat_map(char::to_lowercase).chain(name.ends_with('-').then_some('-')).collect()
}
