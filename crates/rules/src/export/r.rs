//! Base R, over all rows at once. A blank is NA.

use super::branches::{Branches, branches};
use super::syntax::{Level, Syntax, commas, escaped, only_if, stacked};
use super::{Limits, Program, Source};

const INDENT: &str = "  ";

pub(super) fn write(program: &Program, typed: bool) -> String {
    let Branches { tried, otherwise } = branches(&R(program), program);
    let branch = |(test, answer): (String, String)| {
        format!("  say({answer}, {})\n", test.replace('\n', "\n  "))
    };
    format!(
        r#"# Returns {subject} of each row of a data frame.
predict_rule <- function(data) {{
  column <- function(name) {{
    found <- intersect(name, names(data))
    if (length(found) == 0) {{
      # read.csv turns both CD4+ and CD4- into CD4., and numbers the second.
      found <- intersect(make.names(name), names(data))
      if (length(found) == 0) stop("there is no column ", name[1])
      if (paste0(found[1], ".1") %in% names(data))
        stop("several columns could be ", name[1], "; read them with check.names = FALSE")
    }}
    data[[found[1]]]
  }}
  label <- function(name, codes = NULL) {{
    cells <- column(name)
    text <- if (is.numeric(cells)) sprintf("%.15g", cells) else trimws(as.character(cells))
    replace(text, is.na(cells) | text %in% c(codes, {blanks}), NA)
  }}
{number}  among <- function(text, ...) ifelse(is.na(text), NA, text %in% c(...))
  over <- function(left, right) left / ifelse(right == 0, NA, right)
  holding <- function(...) rowSums(cbind(...), na.rm = TRUE)
  answers <- rep_len({otherwise}, nrow(data))
  open <- rep(TRUE, nrow(data))
  say <- function(answer, when) {{
    rows <- which(open & when)
    answers[rows] <<- answer
    open[rows] <<- FALSE
  }}

{comments}{tried}  answers
}}
"#,
        subject = program.subject(),
        blanks = commas(&program.blanks, escaped),
        number = number_function(program, typed),
        otherwise = otherwise.replace('\n', "\n  "),
        comments = program.comments(INDENT).replace(|c: char| !c.is_ascii(), "?"),
        tried = String::from_iter(tried.into_iter().map(branch)),
    )
}

fn number_function(program: &Program, typed: bool) -> String {
    let any = |has: fn(&Source) -> bool| program.sources.iter().any(has);
    let aliases = any(|source| source.numeric && !source.origin.aliases.is_empty());
    let repairs = any(|source| !source.repairs().is_empty());
    let limits = match program.limits {
        Limits::Unexpected => "",
        Limits::Value => "\n      text <- sub(\"^[<>=\\u2264\\u2265]+\", \"\", text)",
        Limits::Blank => "\n      text[grepl(\"^[<>\\u2264\\u2265]\", text)] <- NA",
    };
    let blank_numbers = format!(
        "\n      text[tolower(text) %in% c({})] <- NA",
        commas(program.blank_numbers, escaped)
    );
    format!(
        r#"  number <- function(name, codes = NULL{more}{yet_more}) {{
    values <- column(name){needs_text}
    if (!is.numeric(values)) {{
      text <- label(name, codes){blank_numbers}{aliases}{repairs}{limits}{aliased}
      values <- tryCatch(as.numeric(text), warning = function(w) stop(name[1], " must hold numbers"))
    }}
    replace(as.numeric(values), values %in% suppressWarnings(as.numeric(codes)), NA)
  }}
"#,
        more = only_if(repairs, ", repairs = NULL"),
        yet_more = only_if(aliases, ", aliases = NULL"),
        needs_text = only_if(
            any(|source| source.needs_text()),
            "\n    if (is.numeric(values) && \".\" %in% sapply(repairs, `[`, 1))\n      \
             stop(\"points separate thousands in \", name[1], \", so load it as text\")"
        ),
        blank_numbers = only_if(!typed, &blank_numbers),
        aliases = only_if(aliases, "\n      written <- text"),
        repairs = only_if(
            repairs,
            "\n      for (pair in repairs) text <- gsub(pair[1], pair[2], text, fixed = TRUE)"
        ),
        aliased =
            only_if(aliases, "\n      for (pair in aliases) text[written %in% pair[1]] <- pair[2]"),
    )
}

fn call(function: &str, source: &Source, codes: &[String], more: &str) -> String {
    let name = match &source.headers()[..] {
        [name] => escaped(name),
        names => format!("c({})", commas(names, escaped)),
    };
    let codes =
        if codes.is_empty() { String::new() } else { format!(", c({})", commas(codes, escaped)) };
    format!("{function}({name}{codes}{more})")
}

fn pairs<'a>(keyword: &str, pairs: impl IntoIterator<Item = &'a (String, String)>) -> String {
    match commas(pairs, |(old, new)| format!("c({}, {})", escaped(old), escaped(new))) {
        none if none.is_empty() => none,
        pairs => format!(", {keyword} = list({pairs})"),
    }
}

struct R<'a>(&'a Program<'a>);

impl Syntax for R<'_> {
    const EQUALITY: [&'static str; 2] = ["==", "!="];

    fn number(&self, source: &Source) -> String {
        let numbers = source.number_codes().into_iter().map(|code| self.constant(code));
        let words =
            self.0.further_blanks(source).into_iter().filter(|text| text.parse::<f64>().is_err());
        let more = pairs("repairs", source.repairs()) + &pairs("aliases", &source.origin.aliases);
        call("number", source, &Vec::from_iter(numbers.chain(words)), &more)
    }

    fn label(&self, source: &Source) -> String {
        call("label", source, &self.0.further_blanks(source), "")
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

    fn sum(&self, items: &[(i64, String)]) -> String {
        let terms =
            Vec::from_iter(items.iter().map(|(points, test)| format!("{points} * ({test})")));
        format!("holding{}", stacked(&terms, ["", ","], INDENT))
    }

    fn pick(&self, position: &str, values: &[f64]) -> String {
        format!("c({})[1 + {position}]", commas(values, |&value| self.constant(value)))
    }

    fn answer(&self, label: Option<&str>) -> String {
        label.map_or("NA".into(), escaped)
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
