use thumbrule::{Floors, Metric};

/// What a rule is judged by.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Objective")]
pub struct ObjectiveArgs {
    /// f1, an F-beta such as f2, accuracy, balanced-accuracy, youden, mcc, sensitivity,
    /// specificity, precision, cost:fp=1,fn=5 (the cost of a
    /// false alarm and of a miss) or net-benefit:0.1 (the risk threshold)
    /// [default: specificity under --min-sensitivity, precision under --max-flagged, else f1]
    #[arg(long, value_name = "NAME")]
    pub metric: Option<Metric>,
    /// The least share of events to flag on unseen rows, from 0 to 1
    #[arg(long, value_name = "SHARE")]
    min_sensitivity: Option<f64>,
    /// The least share of non-events to clear
    #[arg(long, value_name = "SHARE")]
    min_specificity: Option<f64>,
    /// The least share of flagged rows that are events
    #[arg(long, value_name = "SHARE")]
    min_precision: Option<f64>,
    /// The largest share of rows to flag
    #[arg(long, value_name = "SHARE")]
    max_flagged: Option<f64>,
}

impl ObjectiveArgs {
    pub fn floors(&self) -> Floors {
        let Self { min_sensitivity, min_specificity, min_precision, max_flagged, .. } = *self;
        Floors { min_sensitivity, min_specificity, min_precision, max_flagged }
    }
}
