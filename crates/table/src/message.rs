//! Notes and errors that keep the options they mention apart from their words.

use std::cell::RefCell;
use std::fmt::{self, Display, Write};

use serde::{Deserialize, Serialize};

use crate::{Argument, Mention, Setting};

/// How a front end writes an option: a flag in the command, a parameter in Python.
pub type Host = fn(&Mention) -> String;

/// A note or an error, made by [`message!`](crate::message). It prints with options spelt as
/// Rust's fields, and plain text is saved as a plain string.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Message {
    /// Words, which may hold the user's own text.
    Text(String),
    /// An option.
    Mention(Mention),
    /// Words that serve only someone who can run the program again.
    Advice {
        /// Those words, with the punctuation that joins them on.
        advice: Box<Message>,
    },
    /// One part after another.
    Parts(Vec<Message>),
}

impl Message {
    /// The whole text, with options as `host` writes them.
    pub fn spelt(&self, host: Host) -> String {
        self.written(host, true)
    }

    /// The text for a reader who runs nothing: no advice, and options in plain words.
    pub fn for_reader(&self) -> String {
        self.written(|mention| mention.setting.name().replace('_', " "), false)
    }

    fn written(&self, host: Host, advises: bool) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Mention(mention) => host(mention),
            Self::Advice { advice } if advises => advice.written(host, advises),
            Self::Advice { .. } => String::new(),
            Self::Parts(parts) => parts.iter().map(|part| part.written(host, advises)).collect(),
        }
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelt(|Mention { setting, argument }| match argument {
            None => format!("`{}`", setting.name()),
            Some(Argument::Text(text)) => format!("`{}: {text:?}`", setting.name()),
            Some(Argument::Bare(value)) => format!("`{}: {value}`", setting.name()),
        }))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<usize> for Message {
    fn from(count: usize) -> Self {
        Self::Text(count.to_string())
    }
}

impl From<Mention> for Message {
    fn from(mention: Mention) -> Self {
        Self::Mention(mention)
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self::Mention(Mention { setting, argument: None })
    }
}

/// A [`Message`], written as with `format!`. Each `{}` takes text, a count, a [`Setting`], a [`Mention`]
/// or another message. Anything else goes in by name, as `{rows}`.
#[macro_export]
macro_rules! message {
    ($words:literal $(, $part:expr)* $(,)?) => {{
        let draft = $crate::Draft::default();
        draft.write(format_args!($words $(, draft.slot($crate::Message::from($part)))*))
    }};
}

/// As [`message!`], for the part of a message that a reader's page leaves out.
#[macro_export]
macro_rules! advice {
    ($($message:tt)*) => {
        $crate::Message::Advice { advice: Box::new($crate::message!($($message)*)) }
    };
}

/// A message in the making. The formatter writes words and slots in order, and a slot adds its
/// part here in place of printing it, so that no text is ever searched for options.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Draft(RefCell<Vec<Message>>);

impl Draft {
    pub fn slot(&self, part: Message) -> impl Display {
        Slot(self, part)
    }

    pub fn write(mut self: &Self, words: fmt::Arguments<'_>) -> Message {
        self.write_fmt(words).ok();
        <[Message; 1]>::try_from(self.0.take()).map_or_else(Message::Parts, |[only]| only)
    }

    fn add(&self, part: Message) -> fmt::Result {
        let mut parts = self.0.borrow_mut();
        match (parts.last_mut(), part) {
            (Some(Message::Text(text)), Message::Text(more)) => text.push_str(&more),
            (_, part) => parts.push(part),
        }
        Ok(())
    }
}

impl Write for &Draft {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.add(text.into())
    }
}

struct Slot<'a>(&'a Draft, Message);

impl Display for Slot<'_> {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.add(self.1.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_spells_options_and_leaves_the_users_text_alone() {
        let name = "--drop {}";
        let note = message!("Left out {name:?}{}.", advice!("; use {}", Setting::Keep.to(name)));
        let shouted = note.spelt(|mention| mention.setting.name().to_uppercase());
        assert_eq!(shouted, r#"Left out "--drop {}"; use KEEP."#);
        assert_eq!(note.for_reader(), r#"Left out "--drop {}"."#);
        assert_eq!(message!("{} rows", "3"), Message::from("3 rows"));
    }
}
