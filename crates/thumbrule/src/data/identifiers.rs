//! Recognises columns that name rows or subjects, and so measure nothing.

use thumbrule_table::{Categories, Column, Values};

/// With fewer distinct values than this, a column is more likely a code than an identifier.
const FEWEST_VALUES: usize = 10;
/// An `x_id` with no more rows to a value than this is an identifier.
const FEW_ROWS_PER_VALUE: usize = 20;
/// So is one with this many values, if none is in over a tenth of the rows.
/// Codes have a few common values.
const MANY_VALUES: usize = 20;

/// Words that name a subject by themselves.
const SUBJECTS: [&str; 6] = ["patient", "subject", "subj", "participant", "donor", "mouse"];
/// Words that need an `id` or `number` beside them: `household` alone may be a size.
const OWNERS: [&str; 16] = [
    "nhs",
    "student",
    "employee",
    "pat",
    "pt",
    "person",
    "individual",
    "customer",
    "cust",
    "client",
    "account",
    "user",
    "member",
    "household",
    "animal",
    "borrower",
];
/// Words that make `patient_type_id` a code.
const KINDS: [&str; 7] = ["type", "status", "class", "category", "role", "group", "segment"];
const SUBJECT_CODES: [&str; 7] = ["mrn", "pid", "ptid", "subjid", "usubjid", "ssn", "seqn"];
/// Whole names, without their spaces and marks.
const SUBJECT_NAMES: [&str; 12] = [
    "rid",
    "eid",
    "idno",
    "idnr",
    "idnum",
    "recordid",
    "stayid",
    "icustayid",
    "hadmid",
    "hospitalnumber",
    "hospitalno",
    "medicalrecordnumber",
];
const RECORDS: [&str; 7] = ["row", "record", "sample", "case", "encounter", "serial", "invoice"];
const ID_WORDS: [&str; 5] = ["id", "identifier", "barcode", "uuid", "guid"];
const NUMBER_WORDS: [&str; 9] =
    ["no", "nr", "nbr", "num", "number", "code", "name", "key", "label"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Identifier {
    /// No value repeats.
    Unique,
    /// Values repeat; `subject` says whether the name speaks of a person or the like.
    Repeating { subject: bool, distinct: usize },
}

#[derive(Clone, Copy, PartialEq)]
enum Name {
    Subject,
    /// The index of a data frame, which is never a code.
    Index,
    Record,
    Other,
}

pub(super) fn identifier(column: &Column) -> Option<Identifier> {
    let name = classify(column.name());
    let (known, distinct, commonest) = match column.values() {
        Values::Date(_) => return None,
        Values::Number(_) if name == Name::Other => {
            return counts_rows(column).then_some(Identifier::Unique);
        }
        Values::Number(numbers) => {
            let known: Vec<f64> =
                numbers.to_f64().iter().copied().filter(|v| !v.is_nan()).collect();
            if known.iter().any(|value| value.fract() != 0.0) {
                return None;
            }
            count_distinct(known.into_iter().map(f64::to_bits).collect())
        }
        Values::Category(labels) | Values::Text(labels) => {
            if name == Name::Other && labels.levels().len() < column.rows() {
                return None;
            }
            let known = labels.codes().iter().filter(|&&code| code != Categories::BLANK);
            count_distinct(known.map(|&code| code.into()).collect())
        }
    };
    let repeating = |subject| Some(Identifier::Repeating { subject, distinct });
    let is_spread = distinct * FEW_ROWS_PER_VALUE >= known
        || (distinct >= MANY_VALUES && commonest * 10 <= known && is_named_like_one(column.name()));
    match name {
        Name::Other => (distinct == known && known >= FEWEST_VALUES).then_some(Identifier::Unique),
        _ if distinct == known && known > 2 => Some(Identifier::Unique),
        Name::Subject if distinct >= FEWEST_VALUES / 2 => repeating(true),
        Name::Index if distinct >= FEWEST_VALUES / 2 => repeating(false),
        Name::Record if distinct >= FEWEST_VALUES && is_spread => repeating(false),
        _ => None,
    }
}

/// Whether the name is an identifier's, and not that of a code such as `admission_type_id`.
pub(super) fn is_named_like_one(name: &str) -> bool {
    classify(name) != Name::Other && !words(name).iter().any(|word| KINDS.contains(&word.as_str()))
}

/// The number of values, of distinct ones, and of the commonest.
fn count_distinct(mut values: Vec<u64>) -> (usize, usize, usize) {
    values.sort_unstable();
    let runs = values.chunk_by(|a, b| a == b).map(<[u64]>::len);
    (values.len(), runs.clone().count(), runs.max().unwrap_or(0))
}

/// Whether the column holds each of 1 to n, or of 0 to n − 1, once.
fn counts_rows(column: &Column) -> bool {
    let Values::Number(numbers) = column.values() else { return false };
    let rows = numbers.len();
    let fits =
        |row| numbers.get(row).fract() == 0.0 && (0.0..=rows as f64).contains(&numbers.get(row));
    if rows < FEWEST_VALUES || !(0..rows).all(fits) {
        return false;
    }
    let mut seen = vec![false; rows + 1];
    (0..rows).all(|row| !std::mem::replace(&mut seen[numbers.get(row) as usize], true))
        && !(seen[0] && seen[rows])
}

fn classify(name: &str) -> Name {
    let words = words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let any_of = |list: &[&str]| words.iter().any(|word| list.contains(word));
    let whole = words.concat();
    let numbered = ID_WORDS.iter().chain(&NUMBER_WORDS).find_map(|end| whole.strip_suffix(end));
    let stem = numbered.unwrap_or(&whole);
    let has_id = [words.first(), words.last()].iter().flatten().any(|word| ID_WORDS.contains(word));
    let is_subject = SUBJECTS.contains(&stem)
        || SUBJECT_NAMES.contains(&whole.as_str())
        || numbered.is_some_and(|stem| OWNERS.contains(&stem))
        || (has_id && (any_of(&SUBJECTS) || any_of(&OWNERS)) && !any_of(&KINDS));
    match words.as_slice() {
        _ if is_subject || any_of(&SUBJECT_CODES) => Name::Subject,
        [_] if has_id => Name::Subject,
        ["rownames" | "unnamed"] | ["unnamed", "0"] | ["row", "name"] => Name::Index,
        [] if name.trim().is_empty() => Name::Record,
        ["index" | "name" | "surname"] | ["full" | "last", "name"] => Name::Record,
        _ if has_id || RECORDS.contains(&stem) => Name::Record,
        _ => Name::Other,
    }
}

/// The lower-case words of `patient_id`, `Patient ID` or `patientId`.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len());
    let mut after_lower = false;
    for c in name.chars() {
        if after_lower && c.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.extend(c.to_lowercase());
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(name: &str, value: impl Fn(u32) -> u32) -> Option<Identifier> {
        identifier(&Column::number(
            name,
            (0..400).map(|row| value(row).into()).collect::<Vec<f64>>(),
        ))
    }

    #[test]
    fn identifiers_are_told_from_measurements() {
        for name in ["id", "PassengerId", "encounter_id", "Unnamed: 0", "Sample No."] {
            assert_eq!(judged(name, |row| 7 * row), Some(Identifier::Unique), "{name}");
        }
        for name in ["PATIENT_VISIT_IDENTIFIER", "patient_nbr", "Subject", "patientid", "MRN"] {
            let subject = Identifier::Repeating { subject: true, distinct: 80 };
            assert_eq!(judged(name, |row| row / 5), Some(subject), "{name}");
        }
        let subjects = "RID,eid,idno,NHS number,hospital_number,bcr_patient_barcode,subject_key,\
                        participant_label,name,stay_id,record_id,loan_id";
        for name in subjects.split(',') {
            assert!(judged(name, |row| row / 5).is_some(), "{name}");
        }
        for name in ["patient_age", "lipid", "number_inpatient", "shock index", "ID4", "PT"] {
            assert_eq!(judged(name, |row| row / 5), None, "{name}");
            assert_eq!(judged(name, |row| 7 * row), None, "{name}");
        }
        for name in ["admission_type_id", "patient_type_id", "household"] {
            assert_eq!(judged(name, |row| row % 12), None, "{name}");
        }
        let index = Identifier::Repeating { subject: false, distinct: 8 };
        assert_eq!(judged("row_name", |row| row / 50), Some(index));
        assert_eq!(judged("n", |row| 400 - row), Some(Identifier::Unique));
    }
}
