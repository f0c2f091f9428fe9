//! Select, reduce, and then find patterns and rules in what is left.

use std::time::Instant;

use serde::{Deserialize, Serialize};
use thumbrule_evidence::Fold;
use thumbrule_table::{Monitor, Table};

use crate::data::{Dataset, scale_counts};
use crate::error::Result;
use crate::patterns::{PatternsOptions, PatternsResult, TreeModel, refuse_weights};
use crate::pool::with_threads;
use crate::rules::{RulesOptions, RulesResult, Split, Study};
use crate::selection::{SelectOptions, SelectResult, Selected, SelectionOptions, Selector};

/// How many of the strongest columns go on when none passes.
const FALLBACK_COLUMNS: usize = 20;
/// When more columns than this pass, rules are sought in a panel of this many of them, which is
/// few enough for a proof.
const RULE_COLUMNS: usize = 30;

/// Everything that steers [`discover`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DiscoverOptions {
    /// The search for rules. Its columns' roles, folds and threads serve every step.
    pub rules: RulesOptions,
    /// Which columns are kept.
    pub selection: SelectionOptions,
}

/// The outcome of [`discover`]. Its held-out figures repeat every step inside each fold.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Discovery {
    /// The kept columns. If it gives a `reason`, none passed, and they are merely the strongest.
    pub select: SelectResult,
    /// The patterns over those columns.
    pub patterns: PatternsResult,
    /// The rules over `shortlist`.
    pub rules: RulesResult,
    /// The columns that the rule search had. A proof covers these alone. Unless a size was given,
    /// comparisons of genes may use others.
    pub shortlist: Vec<String>,
    /// The tree over the kept columns.
    #[serde(skip)]
    pub tree: TreeModel,
}

/// Runs the whole chain on `table`, whose target must be classes or have a `positive` condition.
/// Unseen rows are those of `test`, or else those held out by cross-validation.
pub fn discover(
    table: &Table,
    test: Option<&Table>,
    options: &DiscoverOptions,
    monitor: &dyn Monitor,
) -> Result<Discovery> {
    let started = Instant::now();
    let RulesOptions { mut data, validation, threads, search, .. } = options.rules.clone();
    data.keep.extend(search.required.into_iter().filter(|name| table.get(name).is_some()));
    let steps = SelectOptions { data, validation, selection: options.selection, threads };
    steps.check()?;
    refuse_weights(&steps.data)?;
    with_threads(threads, || {
        let study = Study::new(table, test, &options.rules)?.started_at(started);
        let watch = study.watch(monitor);
        let (unscaled, folds) = with_outcomes(&study);
        let mut dataset = unscaled.clone();
        let are_counts = scale_counts(&mut dataset)?;
        let selector = Selector::new(&dataset, &steps, monitor)?;
        let selector = Selector { fallback: FALLBACK_COLUMNS, ..selector };
        let Selected { result: select, kept, kept_in_folds } =
            selector.run(&steps, &folds, watch.deadline)?;
        let settling =
            PatternsOptions { data: steps.data.clone(), validation, ..Default::default() };
        let (patterns, tree) = TreeModel::described(&unscaled, &kept, &settling, monitor)?;
        // The tree holds counts as they are, so the selection's figure is not its own.
        let scored = select.comparison.as_ref().filter(|_| !are_counts);
        let performance = scored.map(|both| both.after.clone());

        let first = for_rules(&selector, kept, &dataset.cohort.rows, &dataset.cohort.classes)?;
        let shortlist = first.iter().map(|&at| dataset.table.columns()[at].name().into()).collect();
        let timed = Selector { monitor: &watch, ..selector };
        let study = study.narrowed(|split, rows, classes| {
            let kept = || match split {
                Split::Fold(fold) => Ok(kept_in_folds[fold].clone()),
                _ => timed.kept((rows, classes)).map(|kept| timed.in_table(&kept)),
            };
            // Past the time limit no search is made but the final one.
            let columns = match split {
                Split::All | Split::Shuffle(0) => Some(first.clone()),
                _ => watch.in_time(|| for_rules(&timed, kept()?, rows, classes))?,
            };
            Ok(columns.into_iter().flatten().collect())
        })?;
        let rules = study.pairing_all_genes(steps.selection.size.is_none()).run(monitor)?;
        let patterns = PatternsResult { performance, ..patterns };
        Ok(Discovery { select, patterns, rules, shortlist, tree })
    })
}

/// Selection and patterns take no weights, so they learn from the rows that follow-up did not lose.
fn with_outcomes(study: &Study) -> (Dataset, Vec<Fold>) {
    let (all, mut dataset) = (&study.dataset.cohort, study.dataset.clone());
    dataset.cohort.rows = all.with_outcome(&all.rows);
    dataset.cohort.test_rows = all.with_outcome(&all.test_rows);
    let known = |fold: &Fold| Fold {
        train: all.with_outcome(&fold.train),
        test: all.with_outcome(&fold.test),
        ..*fold
    };
    (dataset, study.folds.iter().map(known).collect())
}

fn for_rules(
    selector: &Selector,
    kept: Vec<usize>,
    rows: &[u32],
    classes: &[u32],
) -> Result<Vec<usize>> {
    if kept.len() <= RULE_COLUMNS || selector.options.size.is_some() {
        return Ok(kept);
    }
    let panel =
        selector.panel(&selector.dataset.table.select(&kept)?, (rows, classes), RULE_COLUMNS)?;
    Ok(panel.iter().map(|member| kept[member.column]).collect())
}
