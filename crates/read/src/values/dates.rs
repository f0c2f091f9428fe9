//! Whether a column holds dates, and which way round.

use thumbrule_table::{Numbers, Setting, advice};

use super::context::Context;
use crate::DateOrder;
use crate::error::{Result, refuse};
use crate::notes::Notes;
use crate::raw::Texts;
use crate::spelling::blank::is_blank_measurement;
use crate::spelling::date::{Readings, from_digits, from_serial, parse};

/// The dates in a column of numbers whose name and values all say so, and their form.
pub fn from_numbers(name: &str, numbers: &Numbers) -> Option<(Numbers, &'static str)> {
    const SHORT_NAMES: [&str; 7] = ["dt", "dob", "dod", "day", "datum", "ymd", "yyyymmdd"];
    let name = name.to_lowercase();
    let words = || name.split(|c: char| !c.is_alphabetic());
    let all = |moment: fn(f64) -> Option<f64>| {
        let known = |&value: &f64| if value.is_nan() { Some(value) } else { moment(value) };
        let seconds: Vec<f64> = numbers.to_f64().iter().map(known).collect::<Option<_>>()?;
        seconds.iter().any(|value| !value.is_nan()).then(|| seconds.into())
    };
    // Spending to date is not a date.
    let named = words().any(|word| word == "date") && !words().any(|word| word == "to");
    // Few other numbers pass for yyyymmdd, so a hint in the name will do.
    let hinted = name.contains("date") || words().any(|word| SHORT_NAMES.contains(&word));
    let serials = || Some((named.then(|| all(recent_serial))??, "a spreadsheet's dates"));
    serials().or_else(|| Some((hinted.then(|| all(from_digits))??, "dates (yyyymmdd)")))
}

/// A day number for 1982 to 2050.
fn recent_serial(day: f64) -> Option<f64> {
    (30_000.0..55_000.0).contains(&day).then(|| from_serial(day))
}

/// Reads the day numbers of cells that lost their format, where they lie near the other dates.
fn readings<'a>(cells: impl Iterator<Item = &'a String> + Clone) -> Vec<Readings> {
    const NEAR: f64 = 20.0 * 365.0 * 86_400.0;
    let mut readings: Vec<Readings> = cells.clone().map(|cell| parse(cell)).collect();
    let known = || readings.iter().flatten().flatten().copied();
    let span = known().fold(f64::INFINITY, f64::min) - NEAR
        ..known().fold(f64::NEG_INFINITY, f64::max) + NEAR;
    for (reading, cell) in readings.iter_mut().zip(cells) {
        let serial = cell.parse().ok().filter(|&day| day >= 10_000.0).map(from_serial);
        if let Some(seconds) = serial.filter(|seconds| span.contains(seconds)) {
            *reading = [Some(seconds); 2];
        }
    }
    readings
}

/// Whether most of a spread of the levels are dates.
pub fn look_like_dates(texts: &Texts) -> bool {
    let spread = texts.levels.iter().step_by(texts.levels.len() / 50 + 1);
    // Among many day numbers, the few written dates must not be missed.
    let written = texts.levels.iter().filter(|cell| cell.contains(['-', '/'])).take(5);
    let readings = readings(spread.chain(written).filter(|cell| !is_unknown(cell)));
    !readings.is_empty()
        && 5 * readings.iter().filter(|reading| **reading != [None; 2]).count()
            >= 4 * readings.len()
}

fn is_unknown(cell: &str) -> bool {
    cell.is_empty() || is_blank_measurement(cell)
}

/// Each level's moment.
pub fn values(texts: &Texts, context: &Context, notes: &mut Notes) -> Result<Vec<f64>> {
    let readings = readings(texts.levels.iter());
    let misfit = |side: usize| {
        let fits =
            |level: usize| readings[level][side].is_some() || is_unknown(&texts.levels[level]);
        (0..readings.len()).find(|&level| !fits(level))
    };
    let differing = readings.iter().position(|[day, month]| day != month);
    let side = match (context.options.date_order, differing) {
        (Some(DateOrder::Dmy), _) | (None, None) => 0,
        (Some(DateOrder::Mdy), _) => 1,
        (None, Some(level)) => match (misfit(0), misfit(1)) {
            (None, None) => refuse!(
                "has dates such as {}, whose day and month could be swapped{}",
                texts.place(level),
                advice!(
                    "; use {} or {}",
                    Setting::DateOrder.to("dmy"),
                    Setting::DateOrder.to("mdy")
                )
            ),
            (day, month) => usize::from(day.unwrap_or(usize::MAX) < month.unwrap_or(usize::MAX)),
        },
    };
    if let Some(level) = misfit(side) {
        refuse!(
            "has dates, but {} is not one of the same form{}",
            texts.place(level),
            advice!("; correct it, or use {} if it means a blank", Setting::MissingCode)
        );
    }
    if texts.levels.iter().any(|cell| cell.parse::<f64>().is_ok()) {
        notes.warn("the numbers among its dates are read as a spreadsheet's dates.");
    }
    if differing.is_some() {
        notes.tell(format!("dates have the {} first.", ["day", "month"][side]));
    }
    Ok(readings.iter().map(|reading| reading[side].unwrap_or(f64::NAN)).collect())
}
