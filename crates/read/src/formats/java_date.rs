//! Dates in the patterns that ARFF declares.

use chrono::format::{Parsed, StrftimeItems};

use crate::spelling::date;

/// A pattern of Java's `SimpleDateFormat` as chrono writes it.
pub fn from_java(pattern: &str) -> Option<String> {
    let mut form = String::new();
    for (at, stretch) in pattern.split('\'').enumerate() {
        for run in Vec::from_iter(stretch.chars()).chunk_by(|a, b| a == b) {
            let literal = String::from_iter(run).replace('%', "%%");
            form += match (run[0], run.len()) {
                (letter, _) if at % 2 == 1 || !letter.is_ascii_alphabetic() => &literal,
                ('y', 2) => "%y",
                ('y', _) => "%Y",
                ('M', 1 | 2) => "%m",
                ('M', _) => "%B",
                ('d', _) => "%d",
                ('E', _) => "%A",
                ('H', _) => "%H",
                ('h', _) => "%I",
                ('a', _) => "%p",
                ('m', _) => "%M",
                ('s', _) => "%S",
                ('S', _) => "%3f",
                ('Z' | 'X', _) => "%#z",
                _ => return None,
            };
        }
    }
    Some(form)
}

/// Whatever the `form` leaves out is as at the start of 1970.
pub fn moment(cell: &str, form: &str) -> Option<f64> {
    let mut parsed = Parsed::new();
    if chrono::format::parse(&mut parsed, cell, StrftimeItems::new(form)).is_err() {
        // Writers of ISO dates often leave the format out, and the time too.
        return date::parse(cell)[0]
            .filter(|_| form.starts_with("%Y-%m-%d") && cell.find('-') == Some(4));
    }
    if parsed.year_mod_100().is_none() {
        parsed.set_year(1970).ok();
    }
    // A field that is set already stays as it is.
    let _ = (parsed.set_month(1), parsed.set_day(1), parsed.set_hour(0), parsed.set_minute(0));
    let moment = parsed.to_naive_date().ok()?.and_time(parsed.to_naive_time().ok()?);
    Some(moment.and_utc().timestamp_micros() as f64 / 1e6 - f64::from(parsed.offset().unwrap_or(0)))
}
