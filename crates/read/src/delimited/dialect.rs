//! The delimiter and the decimal mark, judged from the first rows.

use super::fields::rows;
use crate::error::{Result, refuse};
use crate::layout::row::{SplitRow, usual_width};
use crate::notes::Notes;
use crate::spelling::number::{self, DecimalMarks};
use crate::{Decimal, ReadOptions};

const SAMPLE_ROWS: usize = 100;

pub fn checked(delimiter: char) -> Result<u8> {
    if !delimiter.is_ascii() || delimiter.is_alphanumeric() || "\"\r\n.+-".contains(delimiter) {
        refuse!("{delimiter:?} cannot separate cells; use a comma, semicolon, tab or the like")
    }
    Ok(delimiter as u8)
}

/// The delimiter in Excel's `sep=;` line.
pub fn hinted(text: &str) -> Option<char> {
    let line = text.split(['\r', '\n']).next()?.trim_matches('"');
    let hint = line.strip_prefix("sep=").or_else(|| line.strip_prefix("SEP="))?;
    hint.chars().next()
}

/// The delimiter that splits the most rows alike. Spaces count only if nothing else does.
pub fn sniff(text: &str) -> u8 {
    let score = |delimiter: u8| {
        let is_content = |row: &SplitRow| {
            let line = &text[row.span.clone()];
            !line.trim().is_empty() && !line.starts_with(['#', '!'])
        };
        let sample: Vec<SplitRow> =
            rows(text, delimiter).filter(is_content).take(SAMPLE_ROWS).collect();
        let width = usual_width(&sample);
        // R leaves the column of row names out of the header.
        let fits = |(at, row): &(usize, &SplitRow)| {
            row.cells.len() + usize::from(*at == 0) >= width
                && row.cells.len() <= width
                && row.cells.len() > 1
        };
        let alike = sample.iter().enumerate().filter(fits).count();
        let cells =
            sample.last().map_or(&[][..], |row| &row.cells[..width.min(row.cells.len()).min(100)]);
        let numbers = cells.iter().filter(|cell| number::parse(cell).is_some()).count();
        let whole = cells.iter().filter(|cell| !cell.contains(['\t', ';', '|'])).count();
        let share = |count: usize, of: usize| 1000 * count / of.max(1);
        (share(alike, sample.len()), share(whole, cells.len()), share(numbers, cells.len()))
    };
    let present = [b',', b'|', b';', b'\t'].into_iter().filter(|&d| text.contains(char::from(d)));
    let best =
        present.map(|delimiter| (score(delimiter), delimiter)).max_by_key(|(score, _)| *score);
    match best {
        Some(((1.., ..), delimiter)) => delimiter,
        _ if matches!(score(b' '), (900.., _, 1..)) => b' ',
        _ => b',',
    }
}

pub fn name(delimiter: u8) -> String {
    match delimiter {
        b',' => "commas".to_owned(),
        b';' => "semicolons".to_owned(),
        b'\t' => "tabs".to_owned(),
        b' ' => "spaces".to_owned(),
        other => format!("{:?}", char::from(other)),
    }
}

/// The user's mark, or the one that most cells prove. Without proof, only the delimiter's own
/// custom is trusted.
pub fn marks(
    rows: &[SplitRow],
    delimiter: u8,
    options: &ReadOptions,
    notes: &mut Notes,
) -> DecimalMarks {
    let cells = rows.iter().flat_map(|row| row.filled().take(1000));
    let proofs = cells.filter_map(|(_, cell)| number::parse(cell)?.evidence());
    let (commas, points): (Vec<_>, Vec<_>) = proofs.partition(|&mark| mark == Decimal::Comma);
    match (options.decimal.or((commas.len() > points.len()).then_some(Decimal::Comma)), delimiter) {
        (Some(Decimal::Comma), _) => {
            notes.tell("The decimal mark is a comma.");
            DecimalMarks::always(Decimal::Comma)
        }
        (Some(Decimal::Point), _) | (_, b',') => DecimalMarks::POINT,
        _ if !points.is_empty() => DecimalMarks::POINT,
        (_, b';') => DecimalMarks { for_point: None, for_comma: None },
        _ => DecimalMarks { for_comma: None, ..DecimalMarks::POINT },
    }
}
