//! What a study needs beyond rules to fit a point score, and the price of simplicity.
//!
//! A score goes through the [`Study`](crate::Study) of rules, with the number of items for a size.
//! `fit` sets the thresholds of the search's cards, `risk` gives each total a risk, and `figures`
//! weighs those on unseen rows.

pub(crate) mod figures;
mod fit;
mod reference;
pub(crate) mod result;
mod risk;
mod table;
pub(crate) mod totals;
