//! Recognises follow-up times and other outcomes, which are not known when a prediction is made.

use thumbrule_table::{Column, Kind, Table, Values};

use super::identifiers::words;

/// Words for a length of time. `duration`, `term`, `tenure` and `age` are known at the start.
const TIMES: [&str; 6] = ["time", "days", "months", "years", "weeks", "tte"];
/// Words that name an outcome, or the following of it.
const ENDPOINTS: [&str; 37] = [
    "os",
    "pfs",
    "dfs",
    "rfs",
    "efs",
    "dss",
    "dfi",
    "pfi",
    "ttp",
    "dmfs",
    "mfs",
    "survival",
    "surv",
    "death",
    "dead",
    "died",
    "mortality",
    "recur",
    "recurrence",
    "relapse",
    "progression",
    "metastasis",
    "event",
    "failure",
    "censor",
    "censored",
    "censoring",
    "cens",
    "fu",
    "fup",
    "follow",
    "followup",
    "lastfollowup",
    "status",
    "stat",
    "vital",
    "outcome",
];
const FILLERS: [&str; 12] = [
    "to", "of", "in", "up", "last", "overall", "disease", "free", "total", "until", "known",
    "contact",
];
/// By how many standard errors the times of the events must be shorter.
const SHORTER: f64 = 2.0;
/// A column of times with fewer values is more likely a term that was agreed.
const FEWEST_VALUES: usize = 20;

/// The columns of a table that come after the start of follow-up.
#[derive(Debug, Default)]
pub(super) struct Later<'a> {
    /// Follow-up times, the likeliest to be the target's own first.
    pub times: Vec<&'a Column>,
    /// Other outcomes, which have times of their own.
    pub outcomes: Vec<&'a Column>,
}

/// What a name is made of, if it has only the words above and those of the target.
struct Name {
    is_time: bool,
    /// Its other telling words. That of `rtime` is `r`.
    subjects: Vec<String>,
}

impl Name {
    fn read(name: &str, target: &[String]) -> Option<Self> {
        let mut read = Self { is_time: false, subjects: Vec::new() };
        let is_subject =
            |word: &str| ENDPOINTS.contains(&word) || target.iter().any(|own| own == word);
        for word in words(name) {
            let glued = |ends: &[&str]| {
                ends.iter().find_map(|end| {
                    word.strip_suffix(end).filter(|stem| stem.len() == 1 || is_subject(stem))
                })
            };
            if TIMES.contains(&word.as_str()) {
                read.is_time = true;
            } else if let Some(stem) = glued(&["time", "days", "months"]) {
                read.is_time = true;
                read.subjects.push(stem.to_owned());
            } else if is_subject(&word) {
                read.subjects.push(word);
            } else if let Some(stem) = glued(&["stat", "status"]) {
                read.subjects.extend([stem, "status"].map(str::to_owned));
            } else if !FILLERS.contains(&word.as_str()) {
                return None;
            }
        }
        Some(read)
    }
}

/// `events` says of each row whether it is one. `own` is the follow-up that the user named.
pub(super) fn find<'a>(
    table: &'a Table,
    target: &str,
    events: &[Option<bool>],
    own: &[String],
) -> Later<'a> {
    let target_words = words(target);
    let is_status = Name::read(target, &[]).is_some_and(|name| !name.subjects.is_empty());
    let (mut times, mut outcomes) = (Vec::new(), Vec::new());
    for column in table
        .columns()
        .iter()
        .filter(|of| of.name() != target && !own.iter().any(|name| name == of.name()))
    {
        let Some(name) = Name::read(column.name(), &target_words) else { continue };
        let values = column.labels().levels().len();
        // An endpoint alone, such as `survival`, is a time or a status by its number of values.
        let is_endpoint = name.subjects.iter().any(|word| ENDPOINTS.contains(&word.as_str()));
        if values == 2 && !name.is_time && is_endpoint {
            outcomes.push(column);
        } else if column.kind() == Kind::Number
            && (name.is_time || (is_endpoint && values >= FEWEST_VALUES))
        {
            let is_bare = name.subjects.is_empty();
            let is_plain =
                shortness(column, events) >= SHORTER || (is_status && values >= FEWEST_VALUES);
            // `days` or `years` alone may measure anything, unless the target is a status.
            let is_named =
                !is_bare || is_status || words(column.name()).iter().any(|word| word == "time");
            let is_own = name
                .subjects
                .iter()
                .any(|word| target_words.iter().any(|own| own.starts_with(word.as_str())));
            times.push((is_plain && is_named, is_bare, !is_own, column));
        }
    }
    let has_own = !own.is_empty() || times.iter().any(|of| of.0);
    times.retain(|&(is_plain, is_bare, ..)| is_plain || (has_own && !is_bare));
    times.sort_by_key(|&(is_plain, _, is_other, column)| (!is_plain, is_other, column.name()));
    if times.len() + usize::from(!own.is_empty()) < 2 {
        outcomes.clear();
    }
    Later { times: times.into_iter().map(|of| of.3).collect(), outcomes }
}

/// In standard errors of the rank sum, how much shorter the events' times are than the others'.
/// Infinite where only one of the two has any.
fn shortness(column: &Column, events: &[Option<bool>]) -> f64 {
    let Values::Number(numbers) = column.values() else { return 0.0 };
    let known = |(row, event): (usize, &Option<bool>)| {
        Some((numbers.get(row), (*event)?)).filter(|of| !of.0.is_nan())
    };
    let mut rows = Vec::from_iter(events.iter().enumerate().filter_map(known));
    rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut own, mut others, mut longer) = (0.0, 0.0, 0.0);
    for alike in rows.chunk_by(|a, b| a.0 == b.0) {
        let events = alike.iter().filter(|of| of.1).count() as f64;
        longer += events * (others + (alike.len() as f64 - events) / 2.0);
        (own, others) = (own + events, others + alike.len() as f64 - events);
    }
    let pairs: f64 = own * others;
    if pairs == 0.0 {
        f64::INFINITY
    } else {
        (pairs / 2.0 - longer) / (pairs * (own + others + 1.0) / 12.0).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The columns left out, of `names`: outcomes where they start with `!`, and else times.
    fn later(target: &str, names: &str, shorter: bool) -> String {
        let events = Vec::from_iter((0..100).map(|row| Some(row % 2 == 0)));
        let column = |name: &str| {
            let time = |row: i32| f64::from(row / 2 + 40 * i32::from(shorter) * (row % 2));
            let cell =
                |row: i32| if name.starts_with('!') { f64::from(row % 2) } else { time(row) };
            Column::number(name.trim_start_matches('!'), Vec::from_iter((0..100).map(cell)))
        };
        let table = Table::new(names.split(',').map(column).collect()).unwrap();
        let Later { times, outcomes } = find(&table, target, &events, &[]);
        Vec::from_iter(times.iter().chain(&outcomes).map(|of| of.name())).join(",")
    }

    #[test]
    fn follow_up_is_told_from_what_is_known_at_the_start() {
        for name in [
            "time",
            "futime",
            "rfstime",
            "OS_MONTHS",
            "days_to_death",
            "Survival Months",
            "days_to_last_follow_up",
            "time_to_churn",
        ] {
            assert_eq!(later("churn", name, true), name);
            assert_eq!(later("churn", name, false), "");
        }
        let known = "duration,protime,time_in_hospital,months_employed,tenure,years,reaction time,churn_score,!relapse";
        assert_eq!(later("churn", known, true), "");
        assert_eq!(later("status", "time,age", false), "time");
        assert_eq!(later("recur", "dtime,rtime,!death,!chemo", true), "rtime,dtime,death");
        assert_eq!(
            later("OS_STATUS", "DFS_MONTHS,OS_MONTHS,!DFS_STATUS", true),
            "OS_MONTHS,DFS_MONTHS,DFS_STATUS"
        );
    }
}
