//! Weka's ARFF, dense or sparse.

use thumbrule_table::{Kind, counted};

use crate::delimited::text::Text;
use crate::error::{Result, refuse};
use crate::notes::Notes;
use crate::raw::RawTable;
use crate::{Decimal, ReadOptions, Request, Source, limits};

pub fn is_arff(start: &[u8]) -> bool {
    let text = String::from_utf8_lossy(start);
    content(&text).next().is_some_and(|(_, line)| keyword(line, "@relation").is_some())
}

struct Attribute {
    name: String,
    kind: Option<Kind>,
    /// What a sparse row means by leaving it out.
    default: String,
}

pub fn load(source: &Source, request: &Request, notes: &mut Notes) -> Result<RawTable> {
    let text = Text::open(source, request.options)?.all()?;
    let mut lines = content(&text);
    let header = lines.by_ref().take_while(|(_, line)| keyword(line, "@data").is_none());
    let declarations = header.filter_map(|(_, line)| keyword(line, "@attribute"));
    let attributes = declarations.map(attribute).collect::<Result<Vec<_>>>()?;
    limits::check_columns(attributes.len())?;
    let lines: Vec<_> = lines.collect();
    limits::check_unpacked((2 * lines.len() * attributes.len()) as u64, text.len() as u64)?;

    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(attributes.iter().map(|attribute| &attribute.name))?;
    for (number, line) in lines {
        let Some(cells) = row(line, &attributes) else {
            refuse!(
                "line {number} does not fit the {}",
                counted(attributes.len(), "declared attribute")
            );
        };
        csv.write_record(cells)?;
    }
    let layout = ReadOptions {
        header: Some(true),
        skip_rows: Some(0),
        skip_footer: Some(0),
        decimal: Some(Decimal::Point),
        ..request.options.clone()
    };
    let labels: foldhash::HashSet<&str> =
        attributes.iter().filter(|a| a.kind.is_some()).map(|a| &*a.name).collect();
    let request =
        Request { as_text: &|name| labels.contains(name) || (request.as_text)(name), ..*request };
    let mut raw = super::load_converted(csv.into_inner()?, &request, layout, notes)?;
    for (column, attribute) in raw.columns.iter_mut().zip(&attributes) {
        column.declared = attribute.kind;
    }
    notes.tell("Read as ARFF.");
    Ok(raw)
}

/// The lines that are neither empty nor comments, with their numbers.
fn content(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, l)| !l.is_empty() && !l.starts_with('%'))
}

fn keyword<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then(|| rest.trim_start())
}

fn attribute(mut declaration: &str) -> Result<Attribute> {
    let name = token(&mut declaration, &[' ', '\t', '{']);
    if keyword(declaration, "relational").is_some() {
        refuse!("attribute {name:?} holds a table of its own; flatten it first");
    }
    Ok(match declaration.strip_prefix('{') {
        Some(mut levels) => {
            Attribute { name, kind: Some(Kind::Category), default: token(&mut levels, &[',', '}']) }
        }
        None => Attribute { name, kind: None, default: "0".to_owned() },
    })
}

/// Takes a value, quoted or not, off the front of `text`, and leaves what ended it.
fn token(text: &mut &str, ends: &[char]) -> String {
    let start = text.trim_start();
    let Some(quote) = start.chars().next().filter(|c| "'\"".contains(*c)) else {
        let (value, rest) = start.split_at(start.find(ends).unwrap_or(start.len()));
        *text = rest.trim_start();
        return value.trim_end().to_owned();
    };
    let (mut value, mut chars) = (String::new(), start[1..].chars());
    while let Some(c) = chars.next().filter(|&c| c != quote) {
        value.push(match (c == '\\').then(|| chars.next()).flatten() {
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            escaped => escaped.unwrap_or(c),
        });
    }
    *text = chars.as_str().trim_start();
    value
}

fn row(mut line: &str, attributes: &[Attribute]) -> Option<Vec<String>> {
    if let Some(mut pairs) = line.strip_prefix('{') {
        let mut cells: Vec<String> = attributes.iter().map(|a| a.default.clone()).collect();
        while !pairs.trim_start().starts_with('}') {
            let index: usize = token(&mut pairs, &[' ', '\t']).parse().ok()?;
            *cells.get_mut(index)? = token(&mut pairs, &[',', '}']);
            pairs = pairs.strip_prefix(',').unwrap_or(pairs);
        }
        return Some(cells);
    }
    let mut cells = Vec::with_capacity(attributes.len());
    while !line.is_empty() && !line.starts_with('%') {
        cells.push(token(&mut line, &[',', '\t', '%']));
        line = line.strip_prefix(',').unwrap_or(line);
    }
    (cells.len() == attributes.len()).then_some(cells)
}
