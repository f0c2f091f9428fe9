//! Python without imports. A blank number is NaN, and a blank label is `None`.

use super::branches::{Branches, branches};
use super::syntax::{Level, Syntax, commas, escaped, only_if, stacked};
use super::{Limits, Program, Source};

const INDENT: &str = "    ";

pub(super) fn write(program: &Program, typed: bool) -> String {
    let Branches { tried, otherwise } = branches(&Python(program), program);
    let branch = |(test, answer): (String, String)| {
        format!("    if {}:\n        return {answer}\n", test.replace('\n', "\n    "))
    };
    format!(
        r#"def predict_rule(row):
    """Return {subject} of one row: a dict, or anything else indexed by column name."""
    blanks = [{blanks}]
    nan = float("nan")

{cell}{label}{number}
    def is_nan(value):
        return value != value

{comments}{tried}    return {otherwise}
"#,
        subject = program.subject(),
        blanks =
            if typed { r#""", "nan", "<NA>""#.into() } else { commas(&program.blanks, escaped) },
        cell = cell_function(program),
        label = label_function(program),
        number =
            only_if(program.sources.iter().any(|source| source.numeric), &number_function(program)),
        comments = program.comments(INDENT),
        tried = String::from_iter(tried.into_iter().map(branch)),
        otherwise = otherwise.replace('\n', "\n    "),
    )
}

fn cell_function(program: &Program) -> String {
    let renamed = program.sources.iter().filter(|source| source.origin.header.is_some());
    let headers = commas(renamed, |source| {
        format!("{}: [{}]", escaped(source.name), commas(source.headers(), escaped))
    });
    let lookup = format!(
        "        headers = {{{headers}}}.get(name, [name])\n        \
         name = next((header for header in headers if header in row.keys()), headers[0])\n"
    );
    let exposed =
        commas(program.sources.iter().filter(|source| source.origin.is_none_a_level), |source| {
            escaped(source.header())
        });
    let check = format!(
        "        if name in [{exposed}] and isinstance(row[name], float):\n            \
         raise ValueError(f'pandas took \"None\" in {{name}} for NaN; use keep_default_na=False')\n"
    );
    let (lookup, check) =
        (only_if(!headers.is_empty(), &lookup), only_if(!exposed.is_empty(), &check));
    format!("    def cell(name):\n{lookup}{check}        return row[name]\n")
}

fn label_function(program: &Program) -> String {
    let has_codes =
        |source: &Source| source.levels.iter().any(|level| source.as_code(level).is_some());
    format!(
        r#"
    def label(name, codes=()):
        value = cell(name){decimals}
        text = "" if value is None else str(value).strip()
        return None if text in blanks or text in codes else text
{lower}"#,
        decimals = only_if(
            program.sources.iter().any(has_codes),
            "\n        value = float(value) if hasattr(value, \"as_tuple\") else value  # a Decimal"
        ),
        lower = only_if(
            program.sources.iter().any(|source| !source.caseless.is_empty()),
            "\n    def lower(text):\n        return text and text.lower()\n"
        ),
    )
}

fn number_function(program: &Program) -> String {
    let any = |has: fn(&Source) -> bool| program.sources.iter().any(has);
    let aliases = any(|source| source.numeric && !source.origin.aliases.is_empty());
    let repairs = any(|source| !source.repairs().is_empty());
    let limits = match program.limits {
        Limits::Unexpected => "",
        Limits::Value => "\n            value = value.lstrip(\"<>=\\u2264\\u2265\")",
        Limits::Blank => "\n            value = nan if text[0] in \"<>\\u2264\\u2265\" else value",
    };
    format!(
        r#"
    def number(name, codes=(){more}{yet_more}):
        text, value = label(name, codes), cell(name)
        if text is None or text.lower() in [{blank_numbers}]:
            return nan
        if isinstance(value, str):
            value = text{repairs}{limits}{aliases}{needs_text}
        return nan if float(value) in codes else float(value)
"#,
        more = only_if(repairs, ", repairs=()"),
        yet_more = only_if(aliases, ", aliases=()"),
        blank_numbers = commas(program.blank_numbers, escaped),
        repairs = only_if(
            repairs,
            "\n            for old, new in repairs:\n                value = value.replace(old, new)"
        ),
        aliases = only_if(aliases, "\n            value = dict(aliases).get(text, value)"),
        needs_text = only_if(
            any(|source| source.needs_text()),
            "\n        elif (\".\", \"\") in repairs:\n            \
             raise ValueError(f\"points separate thousands in {name}, so load it as text\")"
        ),
    )
}

fn call(function: &str, source: &Source, codes: &[String], more: &str) -> String {
    let codes = if codes.is_empty() { String::new() } else { format!(", [{}]", codes.join(", ")) };
    format!("{function}({}{codes}{more})", escaped(source.name))
}

fn pairs<'a>(keyword: &str, pairs: impl IntoIterator<Item = &'a (String, String)>) -> String {
    match commas(pairs, |(old, new)| format!("({}, {})", escaped(old), escaped(new))) {
        none if none.is_empty() => none,
        pairs => format!(", {keyword}=[{pairs}]"),
    }
}

struct Python<'a>(&'a Program<'a>);

impl Syntax for Python<'_> {
    const EQUALITY: [&'static str; 2] = ["==", "!="];

    fn number(&self, source: &Source) -> String {
        let numbers = source.number_codes().into_iter().map(|code| self.constant(code));
        let words =
            self.0.further_blanks(source).into_iter().filter(|text| text.parse::<f64>().is_err());
        let more = pairs("repairs", source.repairs()) + &pairs("aliases", &source.origin.aliases);
        call("number", source, &Vec::from_iter(numbers.chain(words.map(escaped))), &more)
    }

    fn label(&self, source: &Source) -> String {
        call(
            "label",
            source,
            &Vec::from_iter(self.0.further_blanks(source).iter().map(escaped)),
            "",
        )
    }

    fn is_blank(&self, value: &str, numeric: bool) -> String {
        if numeric { format!("is_nan({value})") } else { format!("{value} is None") }
    }

    fn not(&self, test: &str) -> String {
        format!("not {test}")
    }

    fn at_least(&self, count: usize, parts: &[String]) -> String {
        match count {
            1 => stacked(parts, ["or ", ""], INDENT),
            _ if count == parts.len() => stacked(parts, ["and ", ""], INDENT),
            _ => format!("sum({}) >= {count}", stacked(parts, ["", ","], INDENT)),
        }
    }

    fn sum(&self, items: &[(i64, String)]) -> String {
        let terms =
            Vec::from_iter(items.iter().map(|(points, test)| format!("{points} * ({test})")));
        stacked(&terms, ["+ ", ""], INDENT)
    }

    fn pick(&self, position: &str, values: &[f64]) -> String {
        format!("[{}][{position}]", commas(values, |&value| self.constant(value)))
    }

    fn answer(&self, label: Option<&str>) -> String {
        label.map_or("None".into(), escaped)
    }

    fn matches(&self, source: &Source, level: &Level, wanted: bool) -> String {
        let label = self.label(source);
        let label = if level.caseless { format!("lower({label})") } else { label };
        let test = if wanted { "in [" } else { "not in [None, " };
        format!("{label} {test}{}]", commas(&level.spellings, escaped))
    }

    fn divide(&self, left: &str, right: &str) -> String {
        format!("({left} / ({right} or nan))")
    }

    /// Always a float, since Python compares a long integer exactly.
    fn constant(&self, value: f64) -> String {
        format!("{value:?}")
    }

    fn compare(&self, value: &str, sign: &str, cut: f64, _: bool) -> String {
        let cut = self.constant(cut);
        // NaN is unequal to everything, and must not meet the test.
        if sign == "!=" {
            format!("abs({value} - {cut}) > 0")
        } else {
            format!("{value} {sign} {cut}")
        }
    }
}
