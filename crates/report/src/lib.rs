//! Results in words: a screen, one HTML page and JSON. Nothing is judged here.

mod page;
mod score;
pub mod screen;
mod words;

use serde::Serialize;
use thumbrule::table::Host;
use thumbrule::{Discovery, Evaluation, Message, PatternsResult, RulesResult, SelectResult};

pub use page::figures;

/// A result, as a front end shows it. `host` spells the options that its words mention.
pub trait Show: Serialize + Clone {
    /// One screen of text, without the notes.
    fn screen(&self, host: Host) -> String;

    /// A page that needs no network and no scripts, and holds no individual's row.
    fn page(&self) -> String;

    /// What the user should know.
    fn notes(&self) -> &[Message];

    /// Every list of notes that the JSON holds.
    fn all_notes(&mut self) -> Vec<&mut Vec<Message>>;

    /// The result as it goes into JSON, where each note is a string.
    fn spelt(&self, host: Host) -> Self {
        let mut own = self.clone();
        own.all_notes().into_iter().flatten().for_each(|note| *note = note.spelt(host).into());
        own
    }
}

macro_rules! show {
    ($result:ty, $page:path, $screen:expr, $($notes:ident).+ $(, $($more:ident).+)*) => {
        impl Show for $result {
            fn screen(&self, host: Host) -> String {
                $screen(self, host)
            }

            fn page(&self) -> String {
                $page(self)
            }

            fn notes(&self) -> &[Message] {
                &self.$($notes).+
            }

            fn all_notes(&mut self) -> Vec<&mut Vec<Message>> {
                vec![&mut self.$($notes).+ $(, &mut self.$($more).+)*]
            }
        }
    };
}

show!(RulesResult, page::rules, |result, _| screen::rules(result), notes);
show!(Evaluation, page::evaluation, |result, _| screen::evaluation(result), notes);
show!(PatternsResult, page::patterns, |result, _| screen::largest_patterns(result), notes);
show!(SelectResult, page::selection, screen::selection, notes);
show!(Discovery, page::discovery, screen::discovery, rules.notes, select.notes, patterns.notes);
