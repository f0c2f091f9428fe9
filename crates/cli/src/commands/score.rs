use thumbrule::{Form, ScoreOptions};

use super::rules::{self, StudyArgs};
use crate::args::word;
use crate::failure::Failure;

#[derive(Debug, clap::Args)]
#[command(mut_arg("max_conditions", |most| most.help("The most conditions in all items together [default: 12]")))]
#[command(mut_arg("top", |top| top.hide(true)))]
pub struct Args {
    /// Add up points, count the items that hold, or say yes if any does
    #[arg(long, value_name = "points|checklist|any", default_value = "points", value_parser = word::<Form>)]
    form: Form,
    /// The most items, up to 12; validation chooses how many
    #[arg(long, value_name = "N", default_value_t = ScoreOptions::default().items)]
    items: usize,
    /// The most points of one item, up to 10
    #[arg(long, value_name = "N", default_value_t = ScoreOptions::default().max_points)]
    max_points: usize,
    /// Give every item one condition, and never two
    #[arg(long)]
    no_pairs: bool,
    #[command(flatten)]
    study: StudyArgs,
}

pub fn run(Args { form, items, max_points, no_pairs, study }: Args) -> Result<(), Failure> {
    let score = ScoreOptions { form, items, max_points, pairs: !no_pairs, ..Default::default() };
    rules::study(&study, Some(score), None)
}
