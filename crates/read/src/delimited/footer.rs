//! Notes and totals below the table.

use super::fields::{Row, rows};
use super::header::is_comment;
use super::profile::Profile;
use crate::notes::{Notes, counted, quoted};

const NOTE_ROWS: usize = 30;

pub struct Footer<'a> {
    pub profile: &'a Profile<'a>,
    pub delimiter: u8,
    pub width: usize,
    /// The user's own count.
    pub rows: Option<usize>,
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
        let odd = |row: &Row| self.profile.is_sparse(row) || self.is_total(row);
        let run = tail[earliest..].iter().rev().take_while(|(row, _)| odd(row)).count();
        let run = tail.len() - run;
        // Past an empty row even numbers are notes, unless empty rows are the file's habit.
        let spaced = tail[..run].iter().skip(1).rev().take(NOTE_ROWS).any(|&(_, gap)| gap);
        let apart = (run..tail.len()).find(|&at| {
            tail[at].1 && !spaced && tail[at..].iter().all(|(row, _)| !self.has_key(row))
        });
        let is_note = |row: &Row| self.is_total(row) || self.is_prose(row);
        let end = apart.unwrap_or(tail.len());
        let kept = end - tail[run..end].iter().rev().take_while(|(row, _)| is_note(row)).count();
        let names_only = tail[kept..end].iter().all(|(row, gap)| !gap && self.could_be_name(row));
        if names_only { end } else { kept }
    }

    fn is_prose(&self, row: &Row) -> bool {
        let short = row.cells.len() < self.width;
        let votes = self.profile.votes(row);
        (short && is_comment(row)) || (votes.for_data() + votes.rounded == 0 && !self.has_key(row))
    }

    fn is_total(&self, row: &Row) -> bool {
        const WORDS: [&str; 9] = [
            "total",
            "totals",
            "grand total",
            "sum",
            "mean",
            "average",
            "summe",
            "gesamt",
            "totaal",
        ];
        row.filled().next().is_some_and(|(column, cell)| {
            WORDS.contains(&cell.trim_end_matches(':').to_lowercase().as_str())
                && !self.profile.is_familiar(column, cell)
                && self.profile.votes(row).familiar == 0
        })
    }

    /// Whether the row starts with an identifier such as 17 or P17.
    fn has_key(&self, row: &Row) -> bool {
        let first = &row.cells[0];
        first.contains(|c: char| c.is_ascii_digit()) && !first.contains([' ', ':'])
    }

    /// A name with nothing measured yet is a row, not a note.
    fn could_be_name(&self, row: &Row) -> bool {
        let first = row.cells[0].trim();
        let worded = first.starts_with(char::is_alphanumeric) && !first.contains(':');
        (worded
            && first.split(' ').count() <= 3
            && !self.profile.is_measured(0)
            && !self.is_total(row))
            || row.filled().all(|(_, cell)| crate::values::blank::is_blank(cell))
    }
}
