//! The risk table of a point score.

use thumbrule::Predicate;
use thumbrule::results::{Band, ScoreFigures, TIERS};

use super::layout::{blocks, grid};
use crate::score::{risk, totals, unit};
use crate::words::floor;

/// The bands, and the tiers if there are any. `rows` follows "Risk", as in "on unseen rows".
pub fn risk_table(rule: &Predicate, of: &ScoreFigures, rows: &str) -> String {
    let (unit, heading) = (unit(rule.rule()), format!("Risk {rows}"));
    let line = |band: &Band| vec![totals(band), band.rows.to_string(), risk(band)];
    let bands = grid(&[unit, "Rows", &heading], of.bands.iter().map(line));
    if of.tiers.is_empty() {
        return bands;
    }
    let tier = |(name, band): (&&str, &Band)| [vec![(*name).to_owned()], line(band)].concat();
    let tiers = grid(&["Tier", unit, "Rows", &heading], TIERS.iter().zip(&of.tiers).map(tier));
    let check =
        of.rule_in_floor.iter().map(|check| format!("  For ruling in, {}.\n", floor(check)));
    let lead = "  No one threshold keeps both floors, so yes means not ruled out:\n";
    blocks([bands, format!("{lead}{tiers}{}", String::from_iter(check))])
}
