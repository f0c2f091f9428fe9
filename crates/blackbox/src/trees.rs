//! Boosted trees, from the crate forust.

use forust_ml::{GradientBooster, Matrix};

use crate::sample::Rows;

/// Learns from `rows` for as long as that helps on `check`, and gives the log odds of `check` and
/// of the `unseen` cells.
pub(crate) fn answer(rows: &Rows, check: &Rows, unseen: &[f64]) -> Option<[Vec<f64>; 2]> {
    /// Fewer features than this all go to every tree.
    const FEW: usize = 4;
    let features = rows.features();
    let matrix = |cells| Matrix::new(cells, <[f64]>::len(cells) / features, features);
    let mut booster = GradientBooster::default()
        .set_parallel(false)
        .set_iterations(150)
        .set_early_stopping_rounds(Some(12))
        .set_learning_rate(0.15)
        .set_max_depth(5)
        .set_nbins(64)
        .set_l2(2.0)
        .set_colsample_bytree(if features <= FEW { 1.0 } else { 0.6 });
    let checks = vec![(matrix(&check.cells), &check.events[..], &check.weights[..])];
    booster.fit(&matrix(&rows.cells), &rows.events, &rows.weights, Some(checks)).ok()?;
    Some([&check.cells, unseen].map(|cells| booster.predict(&matrix(cells), false)))
}
