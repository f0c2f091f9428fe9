//! GEO series matrices: lines about the samples, then a table with a row for each probe.

use indexmap::{IndexMap, IndexSet};
use thumbrule_table::{Kind, Setting, listed};

use crate::delimited::text::{Text, TextBlock};
use crate::delimited::{self, fields};
use crate::error::{Result, refuse};
use crate::notes::Notes;
use crate::raw::{RawCells, RawColumn, RawTable};
use crate::spelling::number::DecimalMarks;
use crate::{Decimal, ReadOptions, Request, Source, names, reshape};

const TABLE_MARK: &str = "!series_matrix_table_begin";

/// The text through the table's first row, and where the table's mark stands in it.
fn head(source: &Source, options: &ReadOptions) -> Result<(TextBlock, usize)> {
    let head = Text::open(source, options)?.through(TABLE_MARK, 3)?;
    let Some(begin) = head.text.find(TABLE_MARK) else {
        refuse!("this GEO file has no table; use the series matrix file");
    };
    Ok((head, begin))
}

/// A row for each sample, with its accession and its description.
pub fn load_samples(source: &Source, options: &ReadOptions) -> Result<RawTable> {
    let (head, begin) = head(source, options)?;
    let header = fields::rows(&head.text[begin..], b'\t').nth(1);
    let samples: IndexSet<String> = header
        .iter()
        .flat_map(|row| row.filled().skip(1))
        .map(|(_, name)| name.to_owned())
        .collect();
    let accessions = RawCells::Texts(samples.iter().collect());
    let mut columns = descriptions(&head.text[..begin], &samples, &accessions);
    columns.insert(
        0,
        RawColumn { declared: Some(Kind::Text), ..RawColumn::new("geo_accession", accessions) },
    );
    Ok(RawTable { columns, marks: DecimalMarks::POINT })
}

pub fn load(source: &Source, options: &ReadOptions, notes: &mut Notes) -> Result<RawTable> {
    let (head, begin) = head(source, options)?;
    let mut table = fields::rows(&head.text[begin..], b'\t').skip(2);
    if table.next().is_none_or(|row| row.cells[0].starts_with('!')) {
        refuse!(
            "this series matrix holds no measurements, as is usual for sequencing; \
             read the series' supplementary table with {}, and give this file to {}",
            Setting::Transpose,
            Setting::Labels
        );
    }
    let layout = &ReadOptions {
        delimiter: Some('\t'),
        decimal: Some(Decimal::Point),
        header: Some(true),
        skip_rows: Some(head.line_at(begin)),
        encoding: options.encoding.clone(),
        ..ReadOptions::default()
    };
    let request = Request { options: layout, as_text: &|name| name == "ID_REF" };
    let upright = delimited::load(source, &request, &mut Notes::default())?;
    let samples: IndexSet<String> =
        upright.columns.iter().skip(1).map(|c| c.name.clone()).collect();
    let mut raw = reshape::transpose(upright, options, notes)?;
    let described = descriptions(&head.text[..begin], &samples, &raw.columns[0].cells);
    let added: Vec<&String> = described.iter().map(|column| &column.name).collect();
    notes
        .warn(format!("Read as a GEO series matrix; samples are described by {}.", listed(&added)));
    raw.columns.splice(1..1, described);
    names::settle_columns(&mut raw.columns, options, notes);
    Ok(raw)
}

/// A column for each `key: value` among the characteristics, and for titles and sources.
fn descriptions(metadata: &str, samples: &IndexSet<String>, kept: &RawCells) -> Vec<RawColumn> {
    let mut fields = IndexMap::<(String, Option<Kind>), Vec<String>>::new();
    let mut unkeyed = 0;
    // Submitters paste text with carriage returns into their descriptions.
    let metadata = metadata.replace('\r', if metadata.contains('\n') { " " } else { "\n" });
    let lines = metadata.lines().filter_map(|line| fields::rows(line, b'\t').next());
    for row in lines {
        let Some(tag) = row.cells[0].strip_prefix("!Sample_") else { continue };
        let is_characteristic = tag.starts_with("characteristics");
        if !(is_characteristic || tag == "title" || tag.starts_with("source_name")) {
            continue;
        }
        unkeyed += usize::from(is_characteristic);
        let channel = if tag.ends_with("_ch2") { "_ch2" } else { "" };
        for (sample, cell) in row.filled().skip(1).filter(|&(at, _)| at <= samples.len()) {
            // A sample that lacks one characteristic has its others on earlier lines.
            let (key, value) = match cell.split_once(':') {
                Some((key, value)) if is_characteristic => {
                    ((format!("{}{channel}", key.trim()), None), value)
                }
                _ if is_characteristic => ((format!("characteristics_{unkeyed}"), None), cell),
                // These often restate the outcome, so they are not predictors.
                _ => ((tag.trim_end_matches("_ch1").to_owned(), Some(Kind::Text)), cell),
            };
            let values = fields.entry(key).or_insert_with(|| vec![String::new(); samples.len()]);
            let slot = &mut values[sample - 1];
            slot.extend([if slot.is_empty() { "" } else { "; " }, value.trim()]);
        }
    }
    let order: Vec<usize> = kept.texts().filter_map(|name| samples.get_index_of(&name)).collect();
    let column = |((name, declared), values): ((String, _), Vec<String>)| {
        let cells = RawCells::Texts(order.iter().map(|&sample| &values[sample]).collect());
        RawColumn { declared, ..RawColumn::new(name, cells) }
    };
    fields.into_iter().map(column).collect()
}
