use thumbrule::{FollowUpOptions, Table};

use super::lists::{column_names, possible_names};

/// An event by a horizon.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Time to an event")]
pub struct FollowUpArgs {
    /// The column of follow-up times, or a start and an end date; the target is then a status
    #[arg(long, value_name = "COL|START,END")]
    follow_up: Vec<String>,
    /// Predict the event within this time, in the column's unit; between dates, in days
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    horizon: Option<f64>,
    /// A status that rules the event out, such as death from another cause; repeatable
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    competing: Vec<String>,
}

impl FollowUpArgs {
    pub fn options(&self, table: &Table) -> FollowUpOptions {
        let (columns, competing) = (column_names(&self.follow_up, table), self.competing.clone());
        FollowUpOptions { columns, horizon: self.horizon, competing }
    }

    /// Every column that the options could mean, before the table is known.
    pub fn possible_columns(&self) -> impl Iterator<Item = String> {
        possible_names(&self.follow_up)
    }
}
