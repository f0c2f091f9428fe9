//! Weka's ARFF, dense or sparse.

use thumbrule_table::{Column, Kind, Setting, Values, counted, message, quoted};

use super::java_date::{from_java, moment};
use crate::delimited::text::Text;
use crate::error::{Result, refuse};
use crate::notes::Notes;
use crate::options::Request;
use crate::raw::{RawCells, RawColumn, RawTable, TextsBuilder};
use crate::spelling::date;
use crate::spelling::number::DecimalMarks;
use crate::{Source, limits, names};

/// The column that takes the rows' own weights.
const WEIGHTS: &str = "instance_weight";

pub fn is_arff(start: &[u8]) -> bool {
    let text = String::from_utf8_lossy(start);
    content(&text).next().is_some_and(|(_, line)| keyword(line, "@relation").is_some())
}

enum Attribute {
    Numeric,
    Nominal(Vec<String>),
    /// With its format as chrono writes it.
    Date(String),
    Text,
}

/// A cell of a row; `None` for a bare `?`.
type Token = Option<String>;

pub fn load(source: &Source, request: &Request, notes: &mut Notes) -> Result<RawTable> {
    let options = request.options;
    let text = Text::open(source, options)?.all()?;
    let mut lines = content(&text);
    let header = lines.by_ref().take_while(|(_, line)| keyword(line, "@data").is_none());
    let declarations = header.filter_map(|(_, line)| keyword(line, "@attribute"));
    let (headings, attributes): (Vec<_>, Vec<_>) =
        declarations.map(attribute).collect::<Result<_>>()?;
    limits::check_columns(attributes.len())?;
    let names = names::settle(&headings, options, notes);
    let lines: Vec<_> = lines.collect();
    limits::check_unpacked((2 * lines.len() * attributes.len()) as u64, text.len() as u64)?;

    let start = |(attribute, name): (&Attribute, &String)| match attribute {
        Attribute::Numeric if !(request.as_text)(name) => Filling::Numbers(Vec::new()),
        _ => Filling::Texts(Box::default()),
    };
    let mut fillings: Vec<_> = attributes.iter().zip(&names).map(start).collect();
    let mut weights = Vec::new();
    for (number, line) in lines {
        let Some((cells, weight)) = row(line, &attributes) else {
            refuse!(
                "line {number} does not fit the {}",
                counted(attributes.len(), "declared attribute")
            );
        };
        weights.push(weight);
        for (at, cell) in cells.iter().enumerate() {
            let cell = cell.as_deref().unwrap_or_default();
            if fillings[at].push(cell, &attributes[at]).is_none() {
                let (cell, name) = (quoted(cell), quoted(&names[at]));
                refuse!("line {number} has {cell}, which is not what {name} is declared to hold");
            }
        }
    }
    let mut columns: Vec<_> = fillings.into_iter().zip(&attributes).map(Filling::finish).collect();
    names::give(&mut columns, &names, &headings);
    if weights.iter().any(|&weight| weight != 1.0) {
        let (weigh, drop) = (Setting::Weight.to(WEIGHTS), Setting::Drop.to(WEIGHTS));
        let flaw =
            message!("holds the weights that the file gives its rows; use {} or {}", weigh, drop);
        let flaw = (options.weight.as_deref() != Some(WEIGHTS)).then_some(flaw);
        columns
            .push(RawColumn { flaw, ..RawColumn::new(WEIGHTS, RawCells::Numbers(weights.into())) });
    }
    notes.tell("Read as ARFF.");
    Ok(RawTable { columns, marks: DecimalMarks::POINT })
}

/// A column in the making.
enum Filling {
    Numbers(Vec<f64>),
    Texts(Box<TextsBuilder>),
}

impl Filling {
    fn push(&mut self, cell: &str, attribute: &Attribute) -> Option<()> {
        match (self, attribute) {
            (Self::Numbers(values), _) => {
                values.push(DecimalMarks::POINT.plain(cell).or_else(|| cell.parse().ok())?)
            }
            (Self::Texts(texts), Attribute::Date(form)) if !cell.is_empty() => {
                texts.push(&date::format(moment(cell, form)?))
            }
            (Self::Texts(texts), _) => texts.push(cell),
        }
        Some(())
    }

    fn finish((filling, attribute): (Self, &Attribute)) -> RawColumn {
        let texts = match filling {
            Self::Numbers(values) => return RawColumn::new("", RawCells::Numbers(values.into())),
            Self::Texts(texts) => texts.finish(),
        };
        let (declared, is_literal) = match attribute {
            Attribute::Nominal(_) => (Some(Kind::Category), true),
            Attribute::Text if !texts.levels.iter().any(|cell| date::is_date(cell)) => {
                let values = Values::from_labels(texts.clone().into_categories());
                (Some(Column::new("", values).kind()), false)
            }
            _ => (None, false),
        };
        RawColumn { declared, is_literal, ..RawColumn::new("", RawCells::Texts(texts)) }
    }
}

/// The lines that are neither empty nor comments, with their numbers.
fn content(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, l)| !l.is_empty() && !l.starts_with('%'))
}

fn keyword<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then(|| rest.trim_start())
}

fn attribute(mut declaration: &str) -> Result<(String, Attribute)> {
    let name = token(&mut declaration, &[' ', '\t', '{']).unwrap_or_else(|| "?".to_owned());
    let attribute = if let Some(mut list) = declaration.strip_prefix('{') {
        let level = || {
            list = list.trim_start_matches([',', ' ', '\t']);
            let is_left = !list.is_empty() && !list.starts_with('}');
            is_left.then(|| token(&mut list, &[',', '}']).unwrap_or_else(|| "?".to_owned()))
        };
        Attribute::Nominal(std::iter::from_fn(level).collect())
    } else if let Some(mut rest) = keyword(declaration, "date") {
        let form = token(&mut rest, &['%']).filter(|form| !form.is_empty());
        let form = form.as_deref().unwrap_or("yyyy-MM-dd'T'HH:mm:ss");
        let Some(form) = from_java(form) else {
            refuse!(
                "the date format {} of attribute {} cannot be read",
                quoted(form),
                quoted(&name)
            );
        };
        Attribute::Date(form)
    } else if keyword(declaration, "relational").is_some() {
        refuse!("attribute {name:?} holds a table of its own; flatten it first");
    } else if keyword(declaration, "string").is_some() {
        Attribute::Text
    } else {
        Attribute::Numeric
    };
    Ok((name, attribute))
}

/// Takes a value, quoted or not, off the front of `text`, and leaves what ended it.
fn token(text: &mut &str, ends: &[char]) -> Token {
    let start = text.trim_start();
    let Some(quote) = start.chars().next().filter(|c| "'\"".contains(*c)) else {
        let (value, rest) = start.split_at(start.find(ends).unwrap_or(start.len()));
        *text = rest.trim_start();
        return Some(value.trim_end()).filter(|&value| value != "?").map(str::to_owned);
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
    Some(value)
}

/// A row's cells and its weight.
fn row(line: &str, attributes: &[Attribute]) -> Option<(Vec<Token>, f64)> {
    let (cells, rest) = match line.strip_prefix('{') {
        Some(pairs) => sparse(pairs, attributes)?,
        // Weka splits at spaces too, but other writers leave them unquoted in labels.
        None => {
            dense(line, attributes.len(), false).or_else(|| dense(line, attributes.len(), true))?
        }
    };
    match rest.trim_start_matches([',', ' ', '\t']).strip_prefix('{') {
        Some(weight) => Some((cells, weight.split_once('}')?.0.trim().parse().ok()?)),
        None => Some((cells, 1.0)),
    }
}

fn dense(mut line: &str, count: usize, as_weka: bool) -> Option<(Vec<Token>, &str)> {
    let ends = &[',', '\t', '%', '{', ' '][..4 + usize::from(as_weka)];
    let mut cells = Vec::with_capacity(count);
    while !line.is_empty() && !line.starts_with(['%', '{']) {
        cells.push(token(&mut line, ends));
        let once = line.strip_prefix(',').unwrap_or(line).trim_start();
        line = if as_weka { once.trim_start_matches([',', ' ', '\t']) } else { once };
    }
    (cells.len() == count).then_some((cells, line))
}

/// What a sparse row leaves out is zero, or the first level.
fn sparse<'a>(mut pairs: &'a str, attributes: &[Attribute]) -> Option<(Vec<Token>, &'a str)> {
    let default = |attribute: &Attribute| match attribute {
        Attribute::Numeric => Some("0".to_owned()),
        Attribute::Nominal(levels) => levels.first().cloned(),
        Attribute::Date(_) | Attribute::Text => None,
    };
    let mut cells: Vec<Token> = attributes.iter().map(default).collect();
    loop {
        pairs = pairs.trim_start_matches([',', ' ', '\t']);
        if let Some(rest) = pairs.strip_prefix('}') {
            return Some((cells, rest));
        }
        let index: usize = token(&mut pairs, &[' ', '\t'])?.parse().ok()?;
        *cells.get_mut(index)? = token(&mut pairs, &[',', '}']);
    }
}
