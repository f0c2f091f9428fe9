//! A spreadsheet formula. A blank is an error value, which spreads through arithmetic.

use super::writer::{Dialect, Level, branches};
use super::{ExportError, Limits, Program, Source};

/// Excel's limits on a formula, on the functions nested in it, and on a string in it.
const MAX_LENGTH: usize = 8192;
const MAX_DEPTH: usize = 64;
const MAX_STRING: usize = 255;

pub(super) fn write(program: &Program) -> Result<String, ExportError> {
    let choose = |otherwise: String, (test, label): (String, Option<&str>)| {
        format!("IF({test},{},{otherwise})", quoted(label.unwrap_or_default()))
    };
    let branches = branches(&Excel(program), program);
    let mut formula = branches.into_iter().rev().fold(quoted(program.default), choose);
    // An absent column, or a formula in the wrong row, must not pass for blanks.
    let found: Vec<String> = program.sources.iter().map(position).collect();
    if !found.is_empty() {
        formula = format!("IF(OR(ISNA({}),ROW()<>ROW($A2)),NA(),{formula})", found.join("+"));
    }
    if formula.encode_utf16().count() >= MAX_LENGTH || depth(&formula) > MAX_DEPTH {
        return Err(ExportError::TooLong);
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
    let literal = source.name.replace('~', "~~").replace('*', "~*").replace('?', "~?");
    format!("MATCH({},$1:$1,0)", quoted(&literal))
}

/// OFFSET, since INDEX over the formula's own row would be a circular reference.
fn text(source: &Source) -> String {
    format!("TRIM(OFFSET($A2,0,{}-1))", position(source))
}

/// As TRIM leaves it.
fn trimmed(text: &str) -> String {
    text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

struct Excel<'a>(&'a Program<'a>);

impl Dialect for Excel<'_> {
    const EQUALITY: [&'static str; 2] = ["=", "<>"];

    fn number(&self, source: &Source) -> String {
        let signs = if self.0.limits == Limits::Value { "<>=≤≥" } else { "" };
        let without = |text, sign| format!("SUBSTITUTE({text},\"{sign}\",\"\")");
        let value = format!("VALUE({})", signs.chars().fold(text(source), without));
        let is_code = |&code: &f64| format!("{value}={}", self.constant(code));
        match Vec::from_iter(source.number_codes().iter().map(is_code)).as_slice() {
            [] => value,
            codes => format!("IF(OR({}),NA(),{value})", codes.join(",")),
        }
    }

    fn label(&self, source: &Source) -> String {
        let (text, codes) = (text(source), source.text_codes());
        let blanks = self.0.blanks.iter().copied().chain(codes.iter().map(String::as_str));
        let blanks = quoted(&format!("|{}|", Vec::from_iter(blanks).join("|")));
        format!("IF(ISNUMBER(FIND(\"|\"&{text}&\"|\",{blanks})),NA(),{text})")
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

    fn points(&self, needed: i64, items: &[(i64, String)]) -> String {
        let terms = Vec::from_iter(items.iter().map(|(points, test)| format!("{points}*{test}")));
        format!("(({})>={needed})", terms.join("+"))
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
