//! A spreadsheet formula. A blank is an error value, which spreads through arithmetic.

use thumbrule_table::Message;

use super::branches::{Branches, branches};
use super::syntax::{Level, Syntax, as_number, distinct};
use super::{Limits, Program, Source, needs_types};

/// Excel's limits on a formula, on the functions nested in it, and on a string in it.
const MAX_LENGTH: usize = 8192;
const MAX_DEPTH: usize = 64;
const MAX_STRING: usize = 255;

pub(super) fn write(program: &Program) -> Result<String, Message> {
    // With a decimal comma beside its points, a cell stays text or is read right.
    let is_doubtful = |source: &&Source| {
        source.needs_text() && source.repairs().iter().all(|(from, _)| from != ",")
    };
    if let Some(source) = program.sources.iter().find(is_doubtful) {
        return Err(needs_types(
            source.name,
            "a spreadsheet may take its points for decimal marks",
        ));
    }
    let Branches { tried, otherwise } = branches(&Excel(program), program);
    let choose = |otherwise, (test, answer)| format!("IF({test},{answer},{otherwise})");
    let mut formula = tried.into_iter().rev().fold(otherwise, choose);
    // An absent column, or a formula in the wrong row, must not pass for blanks.
    let found: Vec<String> = program.sources.iter().map(position).collect();
    if !found.is_empty() {
        formula = format!("IF(OR(ISNA({}),ROW()<>ROW($A2)),NA(),{formula})", found.join("+"));
    }
    if formula.encode_utf16().count() >= MAX_LENGTH || depth(&formula) > MAX_DEPTH {
        return Err(
            "a spreadsheet formula cannot hold this much (8192 characters, 64 levels deep); \
                    export to sql, python or r"
                .into(),
        );
    }
    Ok(format!("={formula}\n"))
}

fn depth(formula: &str) -> usize {
    let outside_strings = formula.split('"').step_by(2).flat_map(str::chars);
    let depths = outside_strings.scan(0, |depth, c| {
        *depth = *depth + usize::from(c == '(') - usize::from(c == ')');
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// A string on one line, joined from pieces where it is long.
fn quoted(text: &str) -> String {
    let (mut formula, mut length) = (String::from('"'), 0);
    for c in text.chars() {
        let piece = match c {
            '"' => "\"\"".to_owned(),
            ..' ' => format!("\"&CHAR({})&\"", u32::from(c)),
            _ => c.to_string(),
        };
        if length + piece.len() > MAX_STRING {
            formula.push_str("\"&\"");
            length = 0;
        }
        formula.push_str(&piece);
        length += piece.len();
    }
    formula + "\""
}

fn position(source: &Source) -> String {
    let find = |name: &String| {
        let literal = name.replace('~', "~~").replace('*', "~*").replace('?', "~?");
        // MATCH itself takes no longer text, and takes no text for a number.
        match literal.len() <= MAX_STRING && as_number(name).is_none() {
            true => format!("MATCH({},$1:$1,0)", quoted(&literal)),
            false => format!("SUMPRODUCT(MATCH(TRUE,$1:$1&\"\"={},0))", quoted(name)),
        }
    };
    let numbers = as_number(source.header()).map(|number| number.to_string());
    let names = distinct(source.headers().into_iter().chain(numbers));
    let ways = names.iter().map(find).rev();
    ways.reduce(|later, first| format!("IFERROR({first},{later})")).unwrap_or_default()
}

/// OFFSET, since INDEX over the formula's own row would be a circular reference.
fn cell(source: &Source) -> String {
    format!("OFFSET($A2,0,{}-1)", position(source))
}

fn text(source: &Source) -> String {
    format!("TRIM({})", cell(source))
}

/// Whether the cell is one of `texts`.
fn is_among(source: &Source, texts: &[String]) -> String {
    let texts = quoted(&format!("|{}|", texts.join("|")));
    format!("ISNUMBER(FIND(\"|\"&{}&\"|\",{texts}))", text(source))
}

/// As TRIM leaves it.
fn trimmed(text: &str) -> String {
    text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

struct Excel<'a>(&'a Program<'a>);

impl Syntax for Excel<'_> {
    const EQUALITY: [&'static str; 2] = ["=", "<>"];

    fn number(&self, source: &Source) -> String {
        let substitute = |text, from: &str, to: &str| {
            format!("SUBSTITUTE({text},{},{})", quoted(from), quoted(to))
        };
        let (cell, repairs) = (cell(source), source.repairs());
        let mut plain =
            repairs.iter().fold(text(source), |text, (from, to)| substitute(text, from, to));
        for sign in (if self.0.limits == Limits::Value { "<>=≤≥" } else { "" }).chars() {
            plain = substitute(plain, &sign.to_string(), "");
        }
        let mut value = if repairs.is_empty() {
            format!("VALUE({plain})")
        } else {
            // The spreadsheet may have made a number of the cell itself, and 0.47 of 47%.
            let own = match repairs.iter().any(|(from, _)| from.contains('%')) {
                true => {
                    format!("IF(LEFT(CELL(\"format\",{cell}))=\"P\",ROUND(100*{cell},10),{cell})")
                }
                false => cell.clone(),
            };
            format!("IF(ISNUMBER({cell}),{own},VALUE(SUBSTITUTE({plain},\".\",MID(1/2,2,1))))")
        };
        for (written, meant) in &source.origin.aliases {
            value = format!("IF(EXACT({},{}),{meant},{value})", text(source), quoted(written));
        }
        let is_code = |&code: &f64| format!("{value}={}", self.constant(code));
        let mut tests = Vec::from_iter(source.number_codes().iter().map(is_code));
        // VALUE fails on most blanks, but not on all that hold a digit.
        let mut blanks = source.own_blanks(self.0.limits);
        blanks.retain(|blank| {
            blank.contains(|c: char| c.is_ascii_digit()) && as_number(blank).is_none()
        });
        tests.extend((!blanks.is_empty()).then(|| is_among(source, &blanks)));
        if tests.is_empty() { value } else { format!("IF(OR({}),NA(),{value})", tests.join(",")) }
    }

    fn label(&self, source: &Source) -> String {
        format!("IF({},NA(),{})", is_among(source, &self.0.likely_blanks(source)), text(source))
    }

    fn is_blank(&self, value: &str, _: bool) -> String {
        format!("ISERROR({value})")
    }

    fn not(&self, test: &str) -> String {
        format!("NOT({test})")
    }

    fn at_least(&self, count: usize, parts: &[String]) -> String {
        match count {
            1 => format!("OR({})", parts.join(",")),
            _ if count == parts.len() => format!("AND({})", parts.join(",")),
            _ => format!("(({})>={count})", parts.join("+")),
        }
    }

    fn sum(&self, items: &[(i64, String)]) -> String {
        let terms = Vec::from_iter(items.iter().map(|(points, test)| format!("{points}*{test}")));
        format!("({})", terms.join("+"))
    }

    fn reaches(&self, sum: &str, needed: i64) -> String {
        format!("({sum}>={needed})")
    }

    fn pick(&self, position: &str, values: &[f64]) -> String {
        let values = Vec::from_iter(values.iter().map(|&value| self.constant(value)));
        format!("CHOOSE(1+{position},{})", values.join(","))
    }

    fn answer(&self, label: Option<&str>) -> String {
        quoted(label.unwrap_or_default())
    }

    fn matches(&self, source: &Source, level: &Level, wanted: bool) -> String {
        let lower = |label| if level.caseless { format!("LOWER({label})") } else { label };
        let is = |(at, spelling): (usize, &String)| {
            // An error in one argument is an error of the whole, so one test for a blank serves.
            let label = if at == 0 && (level.like_blank || !wanted) {
                self.label(source)
            } else {
                text(source)
            };
            format!("EXACT({},{})", lower(label), quoted(&trimmed(spelling)))
        };
        let any = Vec::from_iter(level.spellings.iter().enumerate().map(is)).join("+");
        format!("IFERROR({any}{}0,FALSE)", if wanted { ">" } else { "=" })
    }

    fn divide(&self, left: &str, right: &str) -> String {
        format!("({left} / {right})")
    }

    fn compare_columns(&self, left: &str, sign: &str, right: &str) -> String {
        format!("IFERROR({left}{sign}{right},FALSE)")
    }

    /// Spreadsheets call numbers equal that agree to 15 digits, as 2.1 / 0.7 and 3 do. Taking
    /// nearly all of the cut from both sides is exact, and brings the last digits into view.
    fn compare(&self, value: &str, sign: &str, cut: f64, is_derived: bool) -> String {
        let written = self.constant(cut);
        let shift = if is_derived && cut != 0.0 { format!("-0.999*{written}") } else { "".into() };
        format!("IFERROR({value}{shift}{sign}{written}{shift},FALSE)")
    }
}
