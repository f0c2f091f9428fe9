//! Whether a column holds dates, and which way round.

use thumbrule_table::{Numbers, Setting, advice};

use super::context::Context;
use crate::DateOrder;
use crate::error::{Result, refuse};
use crate::notes::Notes;
use crate::raw::Texts;
use crate::spelling::blank::is_blank_measurement;
use crate::spelling::date::{Readings, from_digits, from_serial, is_date, parse};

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
    let serials = || Some((named.then(|| all(from_serial))??, "a spreadsheet's dates"));
    serials().or_else(|| Some((hinted.then(|| all(from_digits))??, "dates (yyyymmdd)")))
}

/// Whether most of a spread of the levels are dates.
pub fn look_like_dates(texts: &Texts) -> bool {
    let spread = texts.levels.iter().step_by(texts.levels.len() / 50 + 1);
    let known: Vec<_> = spread.filter(|cell| !is_unknown(cell)).collect();
    !known.is_empty() && 5 * known.iter().filter(|cell| is_date(cell)).count() >= 4 * known.len()
}

fn is_unknown(cell: &str) -> bool {
    cell.is_empty() || is_blank_measurement(cell)
}

/// Each level's moment.
pub fn values(texts: &Texts, context: &Context, notes: &mut Notes) -> Result<Vec<f64>> {
    let readings: Vec<Readings> = texts.levels.iter().map(|cell| parse(cell)).collect();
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
    if differing.is_some() {
        notes.tell(format!("dates have the {} first.", ["day", "month"][side]));
    }
    Ok(readings.iter().map(|reading| reading[side].unwrap_or(f64::NAN)).collect())
}
