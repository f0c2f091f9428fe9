//! What pandas records beside its columns: which are the index, and which count periods.

use arrow_schema::{Field, Schema};
use chrono::{Months, NaiveDate, NaiveTime};
use serde::Deserialize;

/// One level of a data frame's index.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum IndexLevel {
    Stored(String),
    /// Evenly spaced numbers, which the file does not hold.
    Range {
        name: Option<String>,
        start: f64,
        step: f64,
    },
}

pub fn index(schema: &Schema) -> Vec<IndexLevel> {
    #[derive(Deserialize)]
    struct Frame {
        index_columns: Vec<IndexLevel>,
    }
    let frame = schema.metadata().get("pandas").and_then(|json| serde_json::from_str(json).ok());
    frame.map_or_else(Vec::new, |Frame { index_columns }| index_columns)
}

/// Whether `name` stands in for a level of the index that has none.
pub fn is_placeholder(name: &str) -> bool {
    name.starts_with("__index_level_") && name.ends_with("__")
}

/// The frequency, such as `M` or `Q-DEC`, of a column of periods.
pub fn frequency(field: &Field) -> Option<String> {
    #[derive(Deserialize)]
    struct Period {
        freq: String,
    }
    field.extension_type_name().filter(|&name| name == "pandas.period")?;
    serde_json::from_str(field.extension_type_metadata()?).ok().map(|Period { freq }| freq)
}

/// The start, in seconds, of the period that pandas numbers `ordinal`.
pub fn period_start(ordinal: f64, frequency: &str) -> Option<f64> {
    const DAY: f64 = 86_400.0;
    let frequency = frequency.trim_start_matches(|c: char| c.is_ascii_digit());
    let (unit, last) = frequency.split_once('-').unwrap_or((frequency, ""));
    let position = |names: &str| names.split(' ').position(|name| name == last).unwrap_or(0) as f64;
    // A fiscal year is named for the calendar year in which it ends.
    let early = position("DEC NOV OCT SEP AUG JUL JUN MAY APR MAR FEB JAN");
    let month = |since_1970: f64| {
        let months = Months::new(u32::try_from(since_1970 as i64 + 1970 * 12).ok()?);
        let day = NaiveDate::from_ymd_opt(0, 1, 1)?.checked_add_months(months)?;
        Some(day.and_time(NaiveTime::MIN).and_utc().timestamp() as f64)
    };
    Some(match unit {
        _ if ordinal.is_nan() => ordinal,
        "Y" | "A" | "YE" => month(12.0 * ordinal - early)?,
        "Q" | "QE" => month(3.0 * ordinal - early)?,
        "M" | "ME" => month(ordinal)?,
        "W" => (7.0 * ordinal - 10.0 + position("SUN MON TUE WED THU FRI SAT")) * DAY,
        "B" => (ordinal + 2.0 * (ordinal + 3.0).div_euclid(5.0)) * DAY,
        "D" => ordinal * DAY,
        "h" | "H" => ordinal * 3600.0,
        "min" | "T" => ordinal * 60.0,
        "s" | "S" => ordinal,
        "ms" | "L" => ordinal / 1e3,
        "us" | "U" => ordinal / 1e6,
        _ => return None,
    })
}
