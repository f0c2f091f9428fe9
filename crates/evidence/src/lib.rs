//! How a learner does on rows that it has not seen. Nothing here knows a particular learner.
//!
//! [`folds`] deals the rows of a [`Cohort`]. A [`Learner`] of one model goes to
//! [`cross_validate`]; one that offers several, such as a rule of each size, enters them in a
//! [`Contest`]. Either way the held-out [`Answers`] become figures with intervals, and a [`Verdict`].

mod answers;
mod bands;
mod choice;
mod classes;
mod cohort;
mod concordance;
mod contest;
mod floors;
mod folds;
mod follow_up;
mod forecasts;
mod incidence;
mod levels;
mod lineup;
mod options;
mod performance;
mod question;
mod shuffle;
mod skill;
mod tally;
mod verdict;

pub use answers::{Answers, Learner, cross_validate};
pub use bands::bands;
pub use classes::ClassScore;
pub use cohort::Cohort;
pub use contest::{Contest, SplitScore, Unseen};
pub use floors::{Figure, FloorCheck, FloorStatus, Limit};
pub use folds::{Fold, folds};
pub use follow_up::{Fate, FollowUp};
pub use forecasts::{Calibration, Forecasts};
pub use incidence::{Curve, Risks};
pub use levels::Level;
pub use lineup::{Candidate, Entry, Offer, Place};
pub use options::{MAX_SPLITS, Refusal, ValidationOptions};
pub use performance::{Lead, Performance};
pub use question::Question;
pub use shuffle::{Shuffled, shuffled};
pub use skill::{Skill, Truth};
pub use tally::{Estimate, Tally};
pub use verdict::{Change, Verdict};
