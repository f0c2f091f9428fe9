//! Delimited text. The first lines decide the layout; then the rows stream through in blocks.

mod body;
mod chunk;
mod dialect;
pub mod fields;
mod footer;
mod header;
mod profile;
pub mod text;

use thumbrule_table::{Setting, counted, message, quoted};

use crate::error::{Result, refuse};
use crate::notes::{Notes, overruled_by};
use crate::raw::{RawCells, RawColumn, RawTable};
use crate::spelling::number::{self, DecimalMarks};
use crate::{Decimal, ReadOptions, Request, Source, limits, names};
use chunk::{Grammar, Take};
use fields::SplitRow;
use footer::Footer;
use header::Start;
use profile::Profile;
use text::{Text, TextBlock};

pub fn load(source: &Source, request: &Request, notes: &mut Notes) -> Result<RawTable> {
    let options = request.options;
    let mut text = Text::open(source, options)?;
    text.skip_lines(options.skip_rows.unwrap_or(0))?;
    let head = text.head()?;
    let (delimiter, rows) = sample(&head, options, notes)?;
    let start = header::find(&rows, options);
    let data = &rows[start.first_data_row()..];
    describe(&start, &rows, notes);

    let header = header_cells(&start, &rows);
    limits::check_columns(header.len())?;
    let names = names::settle(&header, options, notes);

    let marks =
        options.decimal.map_or_else(|| dialect::marks(data, delimiter), DecimalMarks::always);
    if marks.for_comma == Some(Decimal::Comma) {
        notes.tell("The decimal mark is a comma.");
    }
    let least_width = least_width(&header);
    // A single column's blank is an empty line, unless doubled returns put one after every row.
    let is_single = header.len() == 1 && !head.text.contains("\r\r\n");
    let grammar = Grammar {
        delimiter,
        marks,
        least_width,
        header: Some(&rows[start.top])
            .filter(|row| start.has_header && row.filled().any(|(_, c)| number::parse(c).is_none()))
            .map(|row| row.line.to_owned()),
        least_blank_width: options.keeps_blank_rows().then_some(if is_single {
            0
        } else {
            least_width
        }),
    };
    let Some(first) = first_row(&head, &rows, &start, &grammar) else {
        refuse!("the file has a header but no rows")
    };
    let profile = Profile::new(data, names.len());
    let footer = Footer {
        profile: &profile,
        grammar: &grammar,
        width: names.len(),
        rows: options.skip_footer,
        is_new_data: options.needed.is_some(),
    };
    let pass = |plan: &[Take], notes: &mut Notes| {
        let mut body = Text::open(source, options)?;
        body.skip_lines(head.line_at(first) - 1)?;
        let cells = body::read(&mut body, &grammar, plan, &footer, notes)?;
        body.describe(options, notes);
        Ok(cells)
    };
    let cells = read_all(pass, &plan(&names, data, marks, request), notes)?;
    let unnamed = |at: usize| {
        names::is_unnamed(header[at]) && !options.kinds.contains_key(&names::numbered(at))
    };
    let columns = assemble(names, cells, unnamed, start.has_header, notes);
    Ok(RawTable { columns, marks: marks })
}

/// The delimiter, and the first rows that hold something.
fn sample<'a>(
    head: &'a TextBlock,
    options: &ReadOptions,
    notes: &mut Notes,
) -> Result<(u8, Vec<SplitRow<'a>>)> {
    const COMMENTS: usize = 100_000;
    const ROWS: usize = 500;
    if head.text.bytes().take(1000).filter(|&byte| byte == 0).count()
        > head.text.len().min(1000) / 5
    {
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
    let mut rows = rows.filter(|row| !row.is_empty()).peekable();
    let mut sample: Vec<SplitRow> =
        std::iter::from_fn(|| rows.next_if(header::is_comment)).take(COMMENTS).collect();
    sample.extend(rows.take(ROWS));
    if sample.is_empty() {
        refuse!("the file is empty");
    }
    Ok((delimiter, sample))
}

fn describe(start: &Start, rows: &[SplitRow], notes: &mut Notes) {
    let shown =
        |row: &SplitRow| quoted(&row.filled().map(|(_, c)| c).collect::<Vec<_>>().join(" "));
    if start.top > 0 {
        let (count, first) = (counted(start.top, "row"), shown(&rows[0]));
        let advice = overruled_by(Setting::SkipRows);
        let text = message!("Left out {count} above the table, from {first}{}.", advice);
        notes.add(!rows[..start.top].iter().all(header::is_comment), text);
    }
    if !start.has_header {
        let text = "There is no header, so the columns are column_1, column_2 and so on";
        notes.warn(message!("{text}{}.", overruled_by(Setting::Header)));
    }
    if start.has_units {
        notes.warn(format!("Left out a row of units: {}.", shown(&rows[start.top + 1])));
    }
    if start.has_row_names {
        notes.warn("The header is one cell short, so the first column is taken as row names.");
    }
}

/// A cell for each column; all empty if there is no header.
fn header_cells<'a>(start: &Start, rows: &'a [SplitRow]) -> Vec<&'a str> {
    let top = &rows[start.top];
    if !start.has_header {
        return vec![""; dialect::usual_width(&rows[start.top..])];
    }
    let mut cells: Vec<&str> = top.cells.iter().map(|cell| cell.trim()).collect();
    if start.has_row_names {
        cells.insert(0, "");
    }
    cells
}

/// A row may stop short of a few unnamed columns at the end.
fn least_width(header: &[&str]) -> usize {
    const FEW: usize = 50;
    let named = header.iter().rposition(|name| !name.is_empty());
    named.map_or(header.len(), |last| header.len().saturating_sub(FEW).max(last + 1))
}

/// Where the data starts in `head`, which may be at a row of blanks.
fn first_row(
    head: &TextBlock,
    rows: &[SplitRow],
    start: &Start,
    grammar: &Grammar,
) -> Option<usize> {
    let (above, data) = rows.split_at(start.first_data_row());
    let (from, filled) = (above.last().map_or(0, |row| row.start), data.first().map(|r| r.start));
    let between = &head.text[from..filled.unwrap_or(head.text.len())];
    let blank = fields::rows(between, grammar.delimiter).find(|row| grammar.is_blank_row(row));
    blank.map(|row| from + row.start).or(filled)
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
    pass: impl Fn(&[Take], &mut Notes) -> Result<Vec<Option<RawCells>>>,
    plan: &[Take],
    notes: &mut Notes,
) -> Result<Vec<RawCells>> {
    let mut cells = pass(plan, notes)?;
    if cells.iter().any(Option::is_none) {
        let again =
            |cells: &Option<RawCells>| if cells.is_none() { Take::Text } else { Take::Skip };
        let texts = pass(&cells.iter().map(again).collect::<Vec<_>>(), &mut Notes::default())?;
        cells = cells.into_iter().zip(texts).map(|(first, second)| first.or(second)).collect();
    }
    Ok(cells.into_iter().flatten().collect())
}

fn assemble(
    names: Vec<String>,
    cells: Vec<RawCells>,
    unnamed: impl Fn(usize) -> bool,
    has_header: bool,
    notes: &mut Notes,
) -> Vec<RawColumn> {
    let width = names.len();
    let mut columns = Vec::with_capacity(width);
    for (at, (name, cells)) in names.into_iter().zip(cells).enumerate() {
        let name = if has_header { name } else { names::numbered(at) };
        if !(unnamed(at) && cells.texts().all(|cell| cell.is_empty())) {
            let is_index =
                has_header && unnamed(at) && columns.iter().all(|c: &RawColumn| c.is_index);
            columns.push(RawColumn { is_index, ..RawColumn::new(name, cells) });
        }
    }
    if columns.len() < width {
        let empty = counted(width - columns.len(), "empty column");
        notes.tell(format!("Left out {empty} with no name."));
    }
    columns
}
