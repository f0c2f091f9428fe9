//! Options as the command spells them.

use thumbrule::table::{Argument, Mention};

pub fn flag(Mention { setting, argument }: &Mention) -> String {
    let flag = format!("--{}", setting.name().replace('_', "-"));
    let is_word = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "-_.,=:/".contains(c));
    match argument {
        None => flag,
        Some(Argument::Text(text)) if text.is_empty() || !is_word(text) => {
            format!("{flag} {text:?}")
        }
        Some(Argument::Text(word) | Argument::Bare(word)) => format!("{flag} {word}"),
    }
}
