//! Delimited text. The first lines decide the layout; then the rows stream through in blocks.

mod body;
mod chunk;
pub mod dialect;
pub mod fields;
pub mod text;

use thumbrule_table::Setting;

use crate::error::{Result, refuse};
use crate::layout::row::SplitRow;
use crate::layout::{self, Layout};
use crate::notes::Notes;
use crate::options::Request;
use crate::raw::{RawCells, RawColumn, RawTable};
use crate::spelling::number::{self, DecimalMarks};
use crate::{Decimal, ReadOptions, Source};
use chunk::{Grammar, Take};
use text::{Text, TextBlock};

pub fn load(source: &Source, request: &Request, notes: &mut Notes) -> Result<RawTable> {
    let options = request.options;
    let mut text = Text::open(source, options)?;
    text.skip_lines(options.skip_rows.unwrap_or(0))?;
    let head = text.head()?;
    let (delimiter, rows) = sample(&head, options, notes)?;
    let mut layout = Layout::find(&rows, delimiter == b',', options, notes)?;
    let marks = dialect::marks(layout.data, delimiter, options, notes);
    let line = layout.header.first().map(|row| &head.text[row.span.clone()]);
    let is_worded = |row: &SplitRow| row.filled().any(|(_, cell)| number::parse(cell).is_none());
    let header = line.filter(|_| is_worded(&layout.header[0])).map(str::to_owned);
    let least_width = least_width(&layout.headings);
    // A single column's blank is an empty line, unless doubled returns put one after every row.
    let is_single = layout.names.len() == 1 && !head.text.contains("\r\r\n");
    let blank_width = if is_single { 0 } else { least_width };
    let least_blank_width = options.keeps_blank_rows().then_some(blank_width);
    let grammar = Grammar { delimiter, marks, least_width, header, least_blank_width };

    let Some(first) = first_row(&head, &layout, &grammar) else {
        refuse!("the file has a header but no rows")
    };
    let footer = layout.footer(least_blank_width);
    let pass = |plan: &[Take], notes: &mut Notes| {
        let mut body = Text::open(source, options)?;
        body.skip_lines(head.line_at(first) - 1)?;
        let columns = body::read(&mut body, &grammar, plan, &footer, notes)?;
        body.describe(options, notes);
        Ok(columns)
    };
    let mut columns = read_all(pass, &plan(&layout.names, layout.data, marks, request), notes)?;
    for column in &mut columns {
        if marks.for_comma == Some(Decimal::Comma) && matches!(column.cells, RawCells::Numbers(_)) {
            column.origin.repairs.push((",".to_owned(), ".".to_owned()));
        }
    }
    let padded = fields::padded_cells(line.unwrap_or_default(), delimiter);
    for (heading, padded) in layout.headings.iter_mut().zip(padded) {
        if heading.trim() == padded.trim() {
            *heading = padded.into_owned();
        }
    }
    Ok(RawTable { columns: layout.assemble(columns, notes), marks })
}

/// The delimiter, and the first rows that hold something.
fn sample<'a>(
    head: &'a TextBlock,
    options: &ReadOptions,
    notes: &mut Notes,
) -> Result<(u8, Vec<SplitRow<'a>>)> {
    let zeros = head.text.bytes().take(1000).filter(|&byte| byte == 0).count();
    if zeros > head.text.len().min(1000) / 5 {
        let wide = Setting::Encoding.to("utf-16le");
        refuse!("this is not text; if it is UTF-16 without a mark, use {}", wide);
    }
    let hint = dialect::hinted(&head.text);
    let delimiter = match options.delimiter.or(hint) {
        Some(delimiter) => dialect::checked(delimiter)?,
        None => dialect::sniff(&head.text),
    };
    if options.delimiter.is_none() {
        notes.tell(format!("Cells are separated by {}.", dialect::name(delimiter)));
    }
    let rows = fields::rows(&head.text, delimiter).skip(usize::from(hint.is_some()));
    Ok((delimiter, layout::sample(rows)?))
}

/// A row may stop short of a few unnamed columns at the end.
fn least_width(header: &[String]) -> usize {
    const FEW: usize = 50;
    let named = header.iter().rposition(|name| !name.trim().is_empty());
    named.map_or(header.len(), |last| header.len().saturating_sub(FEW).max(last + 1))
}

/// Where the data starts in `head`, which may be at a row of blanks.
fn first_row(head: &TextBlock, layout: &Layout, grammar: &Grammar) -> Option<usize> {
    let from = layout.above.last().map_or(0, |row| row.span.start);
    let filled = layout.data.first().map(|row| row.span.start);
    let mut between =
        fields::rows(&head.text[from..filled.unwrap_or(head.text.len())], grammar.delimiter);
    let blank = between.find(|row| row.is_blank_row(grammar.least_blank_width));
    blank.map(|row| from + row.span.start).or(filled)
}

/// Takes a column as numbers if its first cells are, and have no leading zeros to remark on.
fn plan(names: &[String], data: &[SplitRow], marks: DecimalMarks, request: &Request) -> Vec<Take> {
    let first_rows = &data[..data.len().div_ceil(2).min(1 + 100_000 / names.len())];
    let plain = |cell: &str| marks.plain(cell).is_some() && !number::is_padded(cell);
    let take = |(at, name): (usize, &String)| {
        // The first column may hold the sample names on which labels are joined.
        let is_key = at == 0 && (request.options.labels.is_some() || request.options.transpose);
        let numeric = || first_rows.iter().all(|row| row.cells.get(at).is_none_or(|c| plain(c)));
        if is_key || (request.as_text)(name) || !numeric() { Take::Text } else { Take::Number }
    };
    names.iter().enumerate().map(take).collect()
}

/// A column whose later cells are not numbers needs its spelling, and so a second pass.
fn read_all(
    pass: impl Fn(&[Take], &mut Notes) -> Result<Vec<Option<RawColumn>>>,
    plan: &[Take],
    notes: &mut Notes,
) -> Result<Vec<RawColumn>> {
    let mut cells = pass(plan, notes)?;
    if cells.iter().any(Option::is_none) {
        let again =
            |cells: &Option<RawColumn>| if cells.is_none() { Take::Text } else { Take::Skip };
        let texts = pass(&cells.iter().map(again).collect::<Vec<_>>(), &mut Notes::default())?;
        cells = cells.into_iter().zip(texts).map(|(first, second)| first.or(second)).collect();
    }
    Ok(cells.into_iter().flatten().collect())
}
