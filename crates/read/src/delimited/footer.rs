//! Notes and totals below the table.

use super::fields::{Row, rows};
use super::header::is_comment;
use super::profile::Profile;
use crate::notes::{Notes, counted, quoted};
use crate::values::{blank, number};

const NOTE_ROWS: usize = 30;

pub struct Footer<'a> {
    pub profile: &'a Profile<'a>,
    pub delimiter: u8,
    pub width: usize,
    /// The user's own count.
    pub rows: Option<usize>,
    /// Whether the rows are for a saved model: a few typed by hand may be mostly blank.
    pub is_new_data: bool,
}

impl Footer<'_> {
    /// Where the data ends in `text`, the last rows of a file.
    pub fn cut(&self, text: &str, notes: &mut Notes) -> usize {
        // Each row that holds something, and whether an empty one comes before it.
        let mut tail = Vec::new();
        let mut after_gap = false;
        for row in rows(text, self.delimiter) {
            let gap = std::mem::replace(&mut after_gap, row.is_empty());
            if !after_gap {
                tail.push((row, gap));
            }
        }
        let kept = match self.rows {
            Some(count) => tail.len().saturating_sub(count),
            None => self.data_rows(&tail),
        };
        let dropped: Vec<_> =
            tail[kept..].iter().filter(|(row, _)| !row.line.starts_with('!')).collect();
        if let (Some((first, _)), None) = (dropped.first(), self.rows) {
            let cells: Vec<&str> = first.filled().map(|(_, cell)| cell).collect();
            notes.warn(format!(
                "Left out {} of notes or totals below the table, from {}; --skip-footer 0 keeps all.",
                counted(dropped.len(), "row"),
                quoted(&cells.join(" "))
            ));
        }
        if after_gap {
            notes.tell("Left out the empty rows at the end.");
        }
        tail[..kept].last().map_or(0, |(row, _)| row.end())
    }

    fn data_rows(&self, tail: &[(Row, bool)]) -> usize {
        let earliest = tail.len().saturating_sub(NOTE_ROWS).max(1).min(tail.len());
        let odd = |row: &Row| self.profile.is_sparse(row) || self.is_total(row, tail);
        let run = tail[earliest..].iter().rev().take_while(|(row, _)| odd(row)).count();
        let run = tail.len() - run;
        // Past an empty row even numbers are notes, unless empty rows are the file's habit.
        let spaced = tail[..run].iter().skip(1).rev().take(NOTE_ROWS).any(|&(_, gap)| gap)
            || (self.is_new_data && tail.len() <= NOTE_ROWS);
        let is_unlike = |row: &Row| !self.has_key(row) && self.profile.votes(row).familiar == 0;
        let apart = (run..tail.len())
            .find(|&at| tail[at].1 && !spaced && tail[at..].iter().all(|(row, _)| is_unlike(row)));
        let is_note = |row: &Row| self.is_total(row, tail) || self.is_prose(row);
        let end = apart.unwrap_or(tail.len());
        let kept = end - tail[run..end].iter().rev().take_while(|(row, _)| is_note(row)).count();
        let all_plausible = tail[kept..end].iter().all(|(row, gap)| {
            (!gap || (spaced && row.cells.len() >= self.width))
                && self.could_be_data(row)
                && !self.is_total(row, tail)
        });
        if all_plausible { end } else { kept }
    }

    fn is_prose(&self, row: &Row) -> bool {
        let short = row.cells.len() < self.width;
        let votes = self.profile.votes(row);
        (short && is_comment(row)) || (votes.for_data() + votes.rounded == 0 && !self.has_key(row))
    }

    /// `Total` and `Average` can be labels too, so a short table must bear the figures out.
    fn is_total(&self, row: &Row, tail: &[(Row, bool)]) -> bool {
        let Some(label) = total_label(row) else { return false };
        let once = tail.iter().filter(|(other, _)| total_label(other) == Some(label)).count() == 1;
        let value = |cell: &str| number::parse(cell.trim()).map(|number| number.roughly());
        let adds_up = |(column, cell): (usize, &str)| {
            let above = tail.iter().filter(|(other, _)| total_label(other).is_none());
            let values: Vec<f64> =
                above.filter_map(|(other, _)| value(other.cells.get(column)?)).collect();
            let sum: f64 = values.iter().sum();
            let near =
                |goal: f64| value(cell).is_some_and(|v| (v - goal).abs() < 0.002 * goal.abs());
            values.len() >= 3 && (near(sum) || near(sum / values.len() as f64))
        };
        once && self.profile.votes(row).familiar == 0
            && (tail.len() > NOTE_ROWS || row.filled().any(adds_up))
    }

    /// Whether the row starts with an identifier such as 17 or P17.
    fn has_key(&self, row: &Row) -> bool {
        let first = &row.cells[0];
        first.contains(|c: char| c.is_ascii_digit()) && !first.contains([' ', ':'])
    }

    /// A name or a few labels with nothing measured yet are a row, not a note.
    fn could_be_data(&self, row: &Row) -> bool {
        row.filled().all(|(column, cell)| {
            let is_remark = cell.starts_with(['*', '#', '!', '`'])
                || cell.contains(':')
                || cell.split(' ').count() > 3;
            blank::is_blank(cell) || !(is_remark || (column == 0 && self.profile.is_measured(0)))
        })
    }
}

fn total_label<'a>(row: &'a Row) -> Option<&'a str> {
    const WORDS: [&str; 9] =
        ["total", "totals", "grand total", "sum", "mean", "average", "summe", "gesamt", "totaal"];
    let label = row.filled().next()?.1.trim_end_matches(':');
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(label)).then_some(label)
}
