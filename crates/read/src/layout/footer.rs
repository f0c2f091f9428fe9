//! Notes and totals below the table.

use thumbrule_table::{Setting, advice, counted, message};

use super::profile::Profile;
use super::row::SplitRow;
use crate::notes::Notes;
use crate::spelling::{blank, number};

const NOTE_ROWS: usize = 30;

pub struct Footer<'a> {
    pub profile: Profile<'a>,
    /// How many empty cells make a row, if any do.
    pub least_blank_width: Option<usize>,
    pub width: usize,
    /// The user's own count.
    pub rows: Option<usize>,
    /// Whether the rows are for a saved model: a few typed by hand may be mostly blank.
    pub is_new_data: bool,
}

impl Footer<'_> {
    /// Where the data ends among `rows`, the last of a file. That may be one past the file's end.
    pub fn cut<'r>(&self, rows: impl Iterator<Item = SplitRow<'r>>, notes: &mut Notes) -> usize {
        // Each row that holds something, and whether an empty one comes before it.
        let mut tail = Vec::new();
        let (mut after_gap, mut end_of_blanks) = (false, None);
        for row in rows {
            let gap = std::mem::replace(&mut after_gap, row.is_empty());
            if !after_gap {
                let goes_on = end_of_blanks.take().is_some() && self.could_be_data(&row);
                tail.push((row, gap && !goes_on));
            } else if row.is_blank_row(self.least_blank_width) {
                // With its line end, which may be all there is to it.
                end_of_blanks = Some(row.span.end + 1);
            }
        }
        let kept = match self.rows {
            Some(count) => tail.len().saturating_sub(count),
            None => self.data_rows(&tail),
        };
        let dropped: Vec<_> =
            tail[kept..].iter().filter(|(row, _)| !row.cells[0].starts_with('!')).collect();
        if let (Some((first, _)), None) = (dropped.first(), self.rows) {
            notes.warn(message!(
                "Left out {} of notes or totals below the table, from {}{}.",
                counted(dropped.len(), "row"),
                first.shown(),
                advice!("; {} keeps all", Setting::SkipFooter.to_bare(0))
            ));
        }
        if let Some(end) = end_of_blanks.filter(|_| kept == tail.len()) {
            return end;
        }
        if after_gap {
            notes.tell("Left out the empty rows at the end.");
        }
        tail[..kept].last().map_or(0, |(row, _)| row.span.end)
    }

    fn data_rows(&self, tail: &[(SplitRow, bool)]) -> usize {
        let earliest = tail.len().saturating_sub(NOTE_ROWS).max(1).min(tail.len());
        let odd = |row: &SplitRow| self.profile.is_sparse(row) || self.is_total(row, tail);
        let run = tail[earliest..].iter().rev().take_while(|(row, _)| odd(row)).count();
        let run = tail.len() - run;
        // Past an empty row even numbers are notes, unless empty rows are the file's habit.
        let spaced = tail[..run].iter().skip(1).rev().take(NOTE_ROWS).any(|&(_, gap)| gap)
            || (self.is_new_data && tail.len() <= NOTE_ROWS);
        let is_unlike =
            |row: &SplitRow| !self.has_key(row) && self.profile.votes(row).familiar == 0;
        let apart = (run..tail.len())
            .find(|&at| tail[at].1 && !spaced && tail[at..].iter().all(|(row, _)| is_unlike(row)));
        let is_note = |row: &SplitRow| self.is_total(row, tail) || self.is_prose(row);
        let end = apart.unwrap_or(tail.len());
        let kept = end - tail[run..end].iter().rev().take_while(|(row, _)| is_note(row)).count();
        let end = (kept..end).find(|&at| self.is_total(&tail[at].0, tail)).unwrap_or(end);
        let all_plausible = tail[kept..end].iter().all(|(row, gap)| {
            let is_whole = row.cells.len() >= self.width;
            // An answer for a note does less harm than none for a row.
            let answerable = self.is_new_data && is_whole && self.profile.votes(row).misplaced == 0;
            (!gap || (spaced && is_whole))
                && (self.could_be_data(row) || (answerable && !gap && !row.is_comment()))
        });
        if all_plausible { end } else { kept }
    }

    fn is_prose(&self, row: &SplitRow) -> bool {
        let short = row.cells.len() < self.width;
        let votes = self.profile.votes(row);
        (short && row.is_comment()) || (votes.for_data() + votes.rounded == 0 && !self.has_key(row))
    }

    /// `Total` and `Average` can be labels too, so the rows above must bear the figures out.
    fn is_total(&self, row: &SplitRow, tail: &[(SplitRow, bool)]) -> bool {
        let Some(label) = total_label(row) else { return false };
        let once = tail.iter().filter(|(other, _)| total_label(other) == Some(label)).count() == 1;
        if !once || self.profile.votes(row).familiar > 0 {
            return false;
        }
        let value = |cell: &str| number::parse(cell.trim()).map(|number| number.roughly());
        let above: Vec<&SplitRow> =
            tail.iter().map(|(row, _)| row).filter(|row| total_label(row).is_none()).collect();
        let figure = |(column, cell): (usize, &str)| {
            let figure = value(cell)?;
            let values: Vec<f64> =
                above.iter().filter_map(|other| value(other.cells.get(column)?)).collect();
            (values.len() >= 3).then(|| (is_sum(figure, &values), is_mean(figure, cell, &values)))
        };
        let figures: Vec<(bool, bool)> = row.filled().filter_map(figure).collect();
        figures.iter().any(|&(sum, _)| sum)
            || 2 * figures.iter().filter(|&&(_, mean)| mean).count() > figures.len()
    }

    /// Whether the row starts with an identifier such as 17 or P17.
    fn has_key(&self, row: &SplitRow) -> bool {
        let first = &row.cells[0];
        first.contains(|c: char| c.is_ascii_digit()) && !first.contains([' ', ':'])
    }

    /// A name or a few labels with nothing measured yet are a row, not a note.
    fn could_be_data(&self, row: &SplitRow) -> bool {
        row.filled().all(|(column, cell)| {
            let is_remark = cell.starts_with(['*', '#', '!', '`'])
                || (cell.contains(':') && !cell.starts_with(|c: char| c.is_ascii_digit()))
                || is_sentence(cell);
            blank::is_blank(cell) || !(is_remark || (column == 0 && self.profile.is_measured(0)))
        })
    }
}

/// Several words that, unlike those of a long name, are mostly without capitals.
fn is_sentence(cell: &str) -> bool {
    let words = cell.split(' ').count();
    let capitals = cell.split(' ').filter(|word| word.contains(char::is_uppercase)).count();
    words > 3 && (words > 8 || 5 * capitals < 2 * words)
}

/// The sum of a long table goes beyond that of `values`, its last rows.
fn is_sum(figure: f64, values: &[f64]) -> bool {
    figure.abs() >= 0.998 * values.iter().sum::<f64>().abs()
        && values.iter().all(|value| value.abs() < figure.abs())
}

fn is_mean(figure: f64, cell: &str, values: &[f64]) -> bool {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    // So many values may be only the last of the table's.
    let slack = if values.len() > 1000 { 0.05 } else { 0.002 };
    let decimals = cell.rsplit_once(['.', ',']).map(|(_, decimals)| decimals.len() as i32);
    let rounding = decimals.map_or(0.0, |decimals| 0.5 * 0.1_f64.powi(decimals));
    (figure - mean).abs() < rounding + slack * mean.abs()
}

fn total_label<'a>(row: &'a SplitRow) -> Option<&'a str> {
    const WORDS: [&str; 9] =
        ["total", "totals", "grand total", "sum", "mean", "average", "summe", "gesamt", "totaal"];
    let label = row.filled().next()?.1.trim_end_matches(':');
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(label)).then_some(label)
}
