//! Options as the package spells them.

use thumbrule::Message;
use thumbrule::table::{Argument, Mention, Setting};

pub fn parameter(Mention { setting, argument }: &Mention) -> String {
    let name = match setting {
        Setting::Threads => "n_jobs",
        Setting::Target => "y",
        Setting::Weight => "sample_weight",
        Setting::Stream => "stream=True",
        Setting::Json => "to_dict()",
        Setting::Out => "transform()",
        Setting::Save => "save()",
        Setting::Shard => "save_shard()",
        same => same.name(),
    };
    let value = match argument {
        None => return name.to_owned(),
        Some(Argument::Text(word)) if *setting == Setting::Header => {
            (if word == "yes" { "True" } else { "False" }).to_owned()
        }
        Some(Argument::Text(text)) => format!("{text:?}"),
        Some(Argument::Bare(value)) => value.clone(),
    };
    let is_list = matches!(setting, Setting::Drop | Setting::Keep | Setting::Category);
    if is_list { format!("{name}=[{value}]") } else { format!("{name}={value}") }
}

pub fn spelt<'a>(notes: impl IntoIterator<Item = &'a Message>) -> Vec<String> {
    notes.into_iter().map(|note| note.spelt(parameter)).collect()
}
