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

/// A user's text in quotes, cut short if long.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{:?}", format!("{}…", &text[..end])),
        None => format!("{text:?}"),
    }
}

/// The first few of `items` in quotes, and how many more there are.
pub(crate) fn listed(items: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 6;
    let shown: Vec<_> = items.iter().take(SHOWN).map(|item| quoted(item.as_ref())).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
