//! Dates and times as seconds since 1970, in UTC unless a cell gives an offset.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveTime};

/// Spellings that mean one day wherever they were written. `%B` takes short names too.
const CERTAIN: [&str; 13] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d/%B/%Y",
    "%d%B%Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%d-%B-%y",
    "%d %B %y",
    "%d.%m.%y",
];
const DAY_FIRST: [&str; 4] = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y"];
const MONTH_FIRST: [&str; 4] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"];
const TIMES: [&str; 5] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "%H.%M.%S"];

/// A cell's moment if the day comes first, and if the month does.
pub type Readings = [Option<f64>; 2];

pub fn parse(cell: &str) -> Readings {
    if !(6..=40).contains(&cell.len()) || cell.bytes().filter(u8::is_ascii_digit).count() < 2 {
        return [None; 2];
    }
    match moment(cell, &CERTAIN).or_else(|| month(cell)) {
        Some(seconds) => [Some(seconds); 2],
        None => [moment(cell, &DAY_FIRST), moment(cell, &MONTH_FIRST)],
    }
}

/// The start of a month such as `2018-02` or `Feb-2018`, or Excel's `Feb-18`.
fn month(cell: &str) -> Option<f64> {
    let forms: &[&str] = match cell.len() {
        6 => &["%d %b-%y"],
        7 => &["%d %Y-%m", "%d %Y/%m", "%d %m/%Y", "%d %m-%Y"],
        _ => &["%d %B-%Y", "%d %B %Y", "%d %Y-%B", "%d %Y %B"],
    };
    moment(&format!("1 {cell}"), forms)
}

pub fn is_date(cell: &str) -> bool {
    parse(cell) != [None; 2]
}

fn moment(cell: &str, formats: &[&str]) -> Option<f64> {
    formats.iter().find_map(|format| {
        let (day, rest) = NaiveDate::parse_and_remainder(cell, format).ok()?;
        // Version numbers and grades, such as 1.2.10, are not dates.
        let padded = *format != "%d.%m.%y" || cell.len() - rest.len() == 8;
        let (time, offset) = clock(rest).filter(|_| day.year() >= 1000 && padded)?;
        Some(day.and_time(time).and_utc().timestamp_micros() as f64 / 1e6 - f64::from(offset))
    })
}

/// The time after a date, and its offset in seconds.
fn clock(text: &str) -> Option<(NaiveTime, i32)> {
    if text.is_empty() {
        return Some((NaiveTime::MIN, 0));
    }
    let text = text.strip_prefix(['T', ' ', ':', ','])?.trim_start();
    let (time, zone) =
        TIMES.iter().find_map(|form| NaiveTime::parse_and_remainder(text, form).ok())?;
    let offset = match zone.trim_start() {
        "" | "Z" | "UTC" | "GMT" => return Some((time, 0)),
        hours if hours.len() == 3 => format!("{hours}:00").parse::<FixedOffset>(),
        zone => zone.parse(),
    };
    Some((time, offset.ok()?.local_minus_utc()))
}

/// A value of a date column in ISO 8601, without the time at midnight.
pub fn format(seconds: f64) -> String {
    match DateTime::from_timestamp_micros((seconds * 1e6).round() as i64).map(|t| t.naive_utc()) {
        Some(moment) if moment.time() == NaiveTime::MIN => moment.date().to_string(),
        Some(moment) => moment.to_string(),
        None => seconds.to_string(),
    }
}

/// The moment of a spreadsheet's day number.
pub fn from_serial(day: f64) -> f64 {
    const UNIX_EPOCH: f64 = 25_569.0;
    ((day - UNIX_EPOCH) * 86_400.0).round()
}

/// A number such as 20240131.
pub fn from_digits(value: f64) -> Option<f64> {
    let digits = (value.fract() == 0.0 && (18e6..22e6).contains(&value)).then_some(value as u32)?;
    let day = NaiveDate::from_ymd_opt(digits as i32 / 10_000, digits / 100 % 100, digits % 100)?;
    Some(day.and_time(NaiveTime::MIN).and_utc().timestamp() as f64)
}

/// A time of day or a duration, to the second.
pub fn format_clock(seconds: f64) -> String {
    let (sign, seconds) = (if seconds < 0.0 { "-" } else { "" }, seconds.abs().round() as u64);
    format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
