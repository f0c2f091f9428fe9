use indexmap::IndexMap;
use serde::Serialize;

/// One guess or repair made in reading.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Note {
    /// A sentence for the user.
    pub text: String,
    /// Whether every command should show it. The others are for `inspect`.
    pub important: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Notes(pub Vec<Note>);

impl Notes {
    /// Records a guess that is all but certain.
    pub fn tell(&mut self, text: impl Into<String>) {
        self.0.push(Note { text: text.into(), important: false });
    }

    /// Records a guess that the user should check.
    pub fn warn(&mut self, text: impl Into<String>) {
        self.0.push(Note { text: text.into(), important: true });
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
            Note { text: format!("{noun} {}: {}", listed(&names), note.text), ..note }
        }));
    }
}

pub(crate) use thumbrule_table::{listed, quoted};
