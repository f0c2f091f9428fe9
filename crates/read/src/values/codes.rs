//! The user's own codes for a missing value.

use thumbrule_table::{
    Column, Message, Numbers, Setting, Table, Values, listed, message, nearest_name, quoted,
};

use crate::ReadOptions;
use crate::error::{Result, refuse};
use crate::raw::{RawCells, Texts};
use crate::spelling::{blank::is_blank, number};

/// The user's own spellings of a blank, each for one column or for all.
#[derive(Debug)]
pub struct MissingCodes<'a> {
    entries: Vec<(Option<&'a str>, &'a str)>,
    options: &'a ReadOptions,
}

impl<'a> MissingCodes<'a> {
    pub fn new(options: &'a ReadOptions, names: &[String]) -> Result<Self> {
        let entries: Vec<_> = options.missing_codes.iter().map(|entry| split(entry)).collect();
        if options.needed.is_none() {
            let mut named = entries.iter().filter_map(|&(name, _)| name);
            named.try_for_each(|name| check_exists(name, names, Setting::MissingCode))?;
        }
        Ok(Self { entries, options })
    }

    /// A code for all columns spares the group and the time: 0 may be a blank elsewhere.
    pub fn of(&self, column: &str, cells: &RawCells) -> Codes<'a> {
        if self.options.target.as_deref() == Some(column) && !self.entries.is_empty() {
            let labels: Texts = cells.texts().collect();
            return Codes::new(target_codes(column, &labels.levels, &self.options.missing_codes));
        }
        let general = !self.options.is_label(column);
        let applies = self.entries.iter().filter(|(name, _)| name.map_or(general, |n| n == column));
        Codes::new(applies.map(|&(_, code)| code).collect())
    }
}

/// The column that an entry such as `age=-999` is for, and its code.
fn split(entry: &str) -> (Option<&str>, &str) {
    match entry.split_once('=') {
        Some((name, code)) if name.contains(char::is_alphanumeric) => {
            (Some(name.trim()), code.trim())
        }
        _ => (None, entry.trim()),
    }
}

/// The codes that are blanks in the target `name`, which holds `labels`: those given for it, and
/// those for all columns that leave it two values, as 0 would not in a target of 0 and 1.
pub fn target_codes<'a>(name: &str, labels: &[String], entries: &'a [String]) -> Vec<&'a str> {
    let given = |column: Option<&str>| -> Vec<&'a str> {
        let entries = entries.iter().map(|entry| split(entry));
        entries.filter(|entry| entry.0 == column).map(|entry| entry.1).collect()
    };
    let (mut codes, mut general) = (given(Some(name)), given(None));
    // Where not all can be blanks, those that are likely classes are tried last.
    general.sort_by_key(|code| ["-", "-1", "0", "1"].iter().position(|class| class == code));
    for code in general {
        let tried = Codes::new([&codes[..], &[code]].concat());
        let mut left = labels.iter().filter(|label| !is_blank(label) && !tried.contains(label));
        let first = left.next().map(|label| Codes::new(vec![label]));
        let differs = |first: &Codes, label: &str| {
            !first.contains(label) && !first.texts[0].eq_ignore_ascii_case(label)
        };
        if first.is_some_and(|first| left.any(|label| differs(&first, label))) {
            codes.push(code);
        }
    }
    codes
}

/// Refuses a misspelt column in `option`, which would otherwise do nothing.
pub fn check_exists(name: &str, names: &[String], option: Setting) -> Result<()> {
    if !names.iter().any(|known| known == name) {
        let nearest = nearest_name(name, names.iter().map(String::as_str));
        let hint = nearest.map(|name| format!("; did you mean {}?", quoted(name)));
        refuse!("there is no column {} for {}{}", quoted(name), option, hint.unwrap_or_default());
    }
    Ok(())
}

/// One column's missing codes.
#[derive(Debug)]
pub struct Codes<'a> {
    texts: Vec<&'a str>,
    numbers: Vec<f64>,
}

impl<'a> Codes<'a> {
    fn new(texts: Vec<&'a str>) -> Self {
        let value = |code: &&str| {
            let number = number::parse(code).filter(|n| n.unit.is_empty() && !n.is_ambiguous());
            code.parse().ok().or(number.map(|number| number.roughly()))
        };
        Self { numbers: texts.iter().filter_map(value).collect(), texts }
    }

    pub fn contains(&self, cell: &str) -> bool {
        self.texts.contains(&cell)
            || (!self.numbers.is_empty() && cell.parse().is_ok_and(|v| self.numbers.contains(&v)))
    }

    /// The codes that occur in `numbers`.
    pub fn among(&self, numbers: &Numbers) -> Vec<f64> {
        let occurs = |code: &f64| numbers.to_f64().contains(&numbers.stored(*code));
        self.numbers.iter().copied().filter(occurs).collect()
    }

    pub fn blanked(&self, numbers: Numbers) -> Numbers {
        if self.numbers.is_empty() {
            return numbers;
        }
        let is_code = |value: f64| self.numbers.iter().any(|&code| numbers.stored(code) == value);
        let blank = |value: f64| if is_code(value) { f64::NAN } else { value };
        match &numbers {
            Numbers::F32(all) => Vec::from_iter(all.iter().map(|&v| blank(v.into()) as f32)).into(),
            Numbers::F64(all) => Vec::from_iter(all.iter().map(|&v| blank(v))).into(),
        }
    }
}

/// The codes in a list such as `-7,-8,-9` or `age=77,99`, each as an entry of its own. One number
/// with a comma in it, such as `9,999` or `-99,5`, is no list.
pub fn split_codes(entry: &str) -> Vec<String> {
    let (mut column, list) = split(entry);
    let parts: Vec<&str> = list.split(',').map(str::trim).collect();
    let are_alike =
        matches!(parts[..], [a, b] if a.len() == b.len() && a != b && !a.starts_with('-'));
    let is_phrase =
        list.contains(", ") && parts.iter().any(|part| split(part).1.parse::<f64>().is_err());
    if parts.len() == 1 || is_phrase || (number::parse(list).is_some() && !are_alike) {
        return vec![entry.to_owned()];
    }
    let own_entry = |part| {
        let (name, code) = split(part);
        column = name.or(column);
        column.map_or_else(|| code.to_owned(), |name| format!("{name}={code}"))
    };
    parts.into_iter().filter(|part| !part.is_empty()).map(own_entry).collect()
}

/// A note on the `entries` that match no cell of `table`, nor did when it was read.
pub fn unmatched_codes(table: &Table, entries: &[String]) -> Option<Message> {
    let is_idle = |entry: &&String| {
        let (name, code) = split(entry);
        let codes = Codes::new(vec![code]);
        let holds = |column: &Column| {
            column
                .origin()
                .is_some_and(|origin| origin.blanks.iter().any(|cell| codes.contains(cell)))
                || match column.values() {
                    Values::Number(numbers) => !codes.among(numbers).is_empty(),
                    Values::Category(labels) | Values::Text(labels) => {
                        labels.levels().iter().any(|level| codes.contains(level))
                    }
                    Values::Date(_) => false,
                }
        };
        !table
            .columns()
            .iter()
            .filter(|column| name.is_none_or(|name| name == column.name()))
            .any(holds)
    };
    let idle: Vec<&String> = entries.iter().filter(is_idle).collect();
    (!idle.is_empty()).then(|| message!("No cell matches the missing code {}.", listed(&idle)))
}
