use indexmap::IndexMap;
use serde::Serialize;
use thumbrule_table::{Message, Setting, advice, listed, message};

/// One guess or repair made in reading.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Note {
    /// A sentence for the user.
    pub text: Message,
    /// Whether every command should show it. The others are for `inspect`.
    pub important: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Notes(pub Vec<Note>);

impl Notes {
    pub fn add(&mut self, important: bool, text: impl Into<Message>) {
        self.0.push(Note { text: text.into(), important });
    }

    /// Records a guess that is all but certain.
    pub fn tell(&mut self, text: impl Into<Message>) {
        self.add(false, text);
    }

    /// Records a guess that the user should check.
    pub fn warn(&mut self, text: impl Into<Message>) {
        self.add(true, text);
    }

    /// Adds the notes of many columns, saying each thing once.
    pub fn gather<'a>(&mut self, columns: impl Iterator<Item = (&'a str, Notes)>) {
        let mut names = IndexMap::<Note, Vec<&str>>::new();
        for (name, notes) in columns {
            for note in notes.0 {
                names.entry(note).or_default().push(name);
            }
        }
        self.0.extend(names.into_iter().map(|(note, names)| {
            let noun = if names.len() == 1 { "Column" } else { "Columns" };
            Note { text: message!("{noun} {}: {}", listed(&names), note.text), ..note }
        }));
    }
}

/// The end of a note on a guess that `setting` replaces.
pub(crate) fn overruled_by(setting: Setting) -> Message {
    advice!("; {} says otherwise", setting)
}
