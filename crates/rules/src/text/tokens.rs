use super::ParseError;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    /// A bare word: a keyword, a column or a level.
    Word(String),
    /// A column's name in backticks.
    Name(String),
    /// Text in quotes.
    Quoted(String),
    /// Digits, as they were typed.
    Number(String),
    Symbol(&'static str),
    End,
}

/// Words that a column's name cannot be without backticks.
const RESERVED: [&str; 7] = ["and", "or", "not", "is", "at", "where", "inf"];

/// Spellings and what they mean, the longer before their prefixes.
const SYMBOLS: [(&str, &str); 29] = [
    ("<=", "<="),
    ("≤", "<="),
    (">=", ">="),
    ("≥", ">="),
    ("!=", "!="),
    ("<>", "!="),
    ("≠", "!="),
    ("==", "="),
    ("=", "="),
    ("<", "<"),
    (">", ">"),
    ("&&", "and"),
    ("&", "and"),
    ("||", "or"),
    ("|", "or"),
    ("!", "not"),
    ("(", "("),
    (")", ")"),
    (",", ","),
    (";", ","),
    (":", ":"),
    ("+", "+"),
    ("-", "-"),
    ("−", "-"),
    ("–", "-"),
    ("*", "*"),
    ("×", "*"),
    ("/", "/"),
    ("÷", "/"),
];

fn starts_word(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

fn continues_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

pub(super) fn is_reserved(word: &str) -> bool {
    RESERVED.iter().any(|reserved| word.eq_ignore_ascii_case(reserved))
}

/// Whether `name` reads as a column without backticks.
pub(super) fn is_plain_name(name: &str) -> bool {
    name.starts_with(starts_word) && name.chars().all(continues_word) && !is_reserved(name)
}

/// The tokens with their byte offsets, ending in [`Token::End`]. `names` are taken whole.
pub(super) fn tokens(text: &str, names: &[&str]) -> Result<Vec<(Token, usize)>, ParseError> {
    let mut found: Vec<(Token, usize)> = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let offset = text.len() - rest.len();
        let is_value = |name: &&str| match found.last() {
            Some((Token::Symbol("<" | "<=" | ">" | ">="), _)) => name.parse::<f64>().is_ok(),
            last => matches!(last, Some((Token::Symbol("!="), _))),
        };
        let (token, length) = match whole_name(rest, names).filter(|name| !is_value(name)) {
            Some(name) => (Token::Name(name.to_owned()), name.len()),
            None => token(rest).map_err(|problem| ParseError::new(text, offset, problem))?,
        };
        found.push((token, offset));
        rest = rest[length..].trim_start();
    }
    found.push((Token::End, text.len()));
    Ok(found)
}

fn whole_name<'a>(rest: &str, names: &[&'a str]) -> Option<&'a str> {
    let ends_here = |after: &str| !after.starts_with(continues_word);
    let stands_here = |name: &&str| {
        !name.is_empty() && !is_reserved(name) && rest.strip_prefix(name).is_some_and(ends_here)
    };
    names.iter().copied().filter(stands_here).max_by_key(|name| name.len())
}

fn token(rest: &str) -> Result<(Token, usize), &'static str> {
    let as_text = |(text, length)| (Token::Quoted(text), length);
    match rest.chars().next() {
        Some('`') => quoted(rest, &['`']).map(|(name, length)| (Token::Name(name), length)),
        Some('"') => quoted(rest, &['"']).map(as_text),
        Some('\'') => quoted(rest, &['\'']).map(as_text),
        Some('“' | '”' | '„') => quoted(rest, &['”', '“', '"']).map(as_text),
        Some('‘' | '’') => quoted(rest, &['’', '‘', '\'']).map(as_text),
        Some(c) if continues_word(c) => Ok(word_or_number(rest)),
        _ => SYMBOLS
            .iter()
            .find(|(spelling, _)| rest.starts_with(spelling))
            .map(|&(spelling, meaning)| (Token::Symbol(meaning), spelling.len()))
            .ok_or("this sign has no meaning; put a name in `backticks` and a label in \"quotes\""),
    }
}

fn word_or_number(rest: &str) -> (Token, usize) {
    let end_from = |start: usize| {
        rest[start..].find(|c| !continues_word(c)).map_or(rest.len(), |end| start + end)
    };
    let end = end_from(0);
    if !rest.starts_with(starts_word) {
        let signed_exponent =
            rest[..end].ends_with(['e', 'E']) && rest[end..].starts_with(['+', '-']);
        let end = if signed_exponent { end_from(end + 1) } else { end };
        if rest[..end].parse::<f64>().is_ok() {
            return (Token::Number(rest[..end].to_owned()), end);
        }
    }
    (Token::Word(rest[..end].to_owned()), end)
}

/// The text up to a closing mark. A doubled mark stands for itself.
fn quoted(rest: &str, closers: &[char]) -> Result<(String, usize), &'static str> {
    let mut text = String::new();
    let mut chars = rest.char_indices().skip(1).peekable();
    while let Some((offset, c)) = chars.next() {
        if closers.contains(&c) && chars.next_if(|&(_, next)| next == c).is_none() {
            return Ok((text, offset + c.len_utf8()));
        }
        text.push(c);
    }
    Err("this quote is never closed")
}
