//! Base R, over all rows at once. A blank is NA.

use super::writer::{Dialect, Level, branches, commas, escaped, stacked};
use super::{Limits, Program, Source};

const INDENT: &str = "  ";

pub(super) fn write(program: &Program) -> String {
    let branch = |(test, label): (String, Option<&str>)| {
        let (test, label) = (test.replace('\n', "\n  "), label.map_or("NA".into(), escaped));
        format!("  say({label}, {test})\n")
    };
    let branches: String = branches(&R, program).into_iter().map(branch).collect();
    let limits = match program.limits {
        Limits::Unexpected => "",
        Limits::Value => "\n      text <- sub(\"^[<>=\\u2264\\u2265]+\", \"\", text)",
        Limits::Blank => "\n      text[grepl(\"^[<>\\u2264\\u2265]\", text)] <- NA",
    };
    format!(
        r#"# Returns the label of each row of a data frame.
predict_rule <- function(data) {{
  column <- function(name) {{
    found <- intersect(c(name, make.names(name)), names(data))
    if (length(found) == 0) stop("there is no column ", name)
    data[[found[1]]]
  }}
  label <- function(name, codes = NULL) {{
    cells <- column(name)
    text <- if (is.numeric(cells)) sprintf("%.15g", cells) else trimws(as.character(cells))
    replace(text, text %in% c(codes, {blanks}), NA)
  }}
  number <- function(name, codes = NULL) {{
    values <- column(name)
    if (!is.numeric(values)) {{
      text <- label(name, codes){limits}
      text[tolower(text) %in% c({blank_numbers})] <- NA
      values <- tryCatch(as.numeric(text), warning = function(w) stop(name, " must hold numbers"))
    }}
    replace(as.numeric(values), values %in% suppressWarnings(as.numeric(codes)), NA)
  }}
  among <- function(text, ...) ifelse(is.na(text), NA, text %in% c(...))
  over <- function(left, right) left / ifelse(right == 0, NA, right)
  holding <- function(...) rowSums(cbind(...), na.rm = TRUE)
  answers <- rep({default}, nrow(data))
  open <- rep(TRUE, nrow(data))
  say <- function(answer, when) {{
    rows <- which(open & when)
    answers[rows] <<- answer
    open[rows] <<- FALSE
  }}

{comments}{branches}  answers
}}
"#,
        blanks = commas(program.blanks, escaped),
        blank_numbers = commas(program.blank_numbers, escaped),
        comments = program.comments(INDENT).replace(|c: char| !c.is_ascii(), "?"),
        default = escaped(program.default),
    )
}

fn call(function: &str, source: &Source) -> String {
    match commas(source.text_codes(), escaped).as_str() {
        "" => format!("{function}({})", escaped(source.name)),
        codes => format!("{function}({}, c({codes}))", escaped(source.name)),
    }
}

struct R;

impl Dialect for R {
    const EQUALITY: [&'static str; 2] = ["==", "!="];

    fn number(&self, source: &Source) -> String {
        call("number", source)
    }

    fn label(&self, source: &Source) -> String {
        call("label", source)
    }

    fn is_blank(&self, value: &str, _: bool) -> String {
        format!("is.na({value})")
    }

    fn not(&self, test: &str) -> String {
        format!("!{test}")
    }

    fn at_least(&self, count: usize, parts: &[String]) -> String {
        match count {
            1 => stacked(parts, ["", " |"], INDENT),
            _ if count == parts.len() => stacked(parts, ["", " &"], INDENT),
            _ => format!("holding{} >= {count}", stacked(parts, ["", ","], INDENT)),
        }
    }

    fn points(&self, needed: i64, items: &[(i64, String)]) -> String {
        let terms =
            Vec::from_iter(items.iter().map(|(points, test)| format!("{points} * ({test})")));
        format!("holding{} >= {needed}", stacked(&terms, ["", ","], INDENT))
    }

    fn matches(&self, source: &Source, level: &Level, wanted: bool) -> String {
        let label = self.label(source);
        let label = if level.caseless { format!("tolower({label})") } else { label };
        let test = format!("among({label}, {})", commas(&level.spellings, escaped));
        if wanted { test } else { self.not(&test) }
    }

    fn truth_value(&self, level: &str) -> Option<&'static str> {
        match level {
            "t" => Some("true"),
            "f" => Some("false"),
            _ => None,
        }
    }

    fn divide(&self, left: &str, right: &str) -> String {
        format!("over({left}, {right})")
    }
}
