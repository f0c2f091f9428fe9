//! Weighs the fits of a run into its result. The table is not needed.

use serde::{Deserialize, Serialize};
use thumbrule_evidence::{Answers, ClassScore, Cohort, Fold, Verdict};
use thumbrule_table::{Message, listed, message};

use super::applied::Applied;
use super::fit::{Fit, Split};
use super::list::List;
use super::notes;
use super::options::RulesOptions;
use super::outcome::{ClassFits, finished};
use super::result::{Outcome, Proof, RulesResult, Stop};
use super::score::result::Reference;
use super::supplement::Supplement;
use crate::VERSION;
use crate::data::{Classes, DataSummary, Strata, Stratum};

/// What a result needs beside the fits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Background {
    pub options: RulesOptions,
    pub classes: Classes,
    pub cohort: Cohort,
    pub summary: DataSummary,
    pub compared: Vec<Applied>,
    pub strata: Option<Strata>,
    pub notes: Vec<Message>,
}

pub(super) fn conclude(
    of: &Background,
    folds: &[Fold],
    fits: &[Fit],
    references: &[Reference],
    stop: Option<Stop>,
) -> RulesResult {
    let Background { options, classes, cohort, summary, compared, .. } = of;
    let finals = fits.iter().filter(|fit| fit.split == Split::All);
    let folds = finished(folds, fits);
    let all = Vec::from_iter(finals.map(|fit| ClassFits::new(fit, fits, (cohort, folds), options)));
    let outcome = |own: &ClassFits| own.outcome(classes, compared, of.strata.as_ref(), stop);
    let mut outcomes: Vec<Outcome> = all.iter().map(outcome).collect();
    outcomes.iter_mut().zip(references).for_each(|(own, of)| own.reference = Some(of.clone()));
    let entries = all.iter().map(|own| (own.fit.class, own.contest.chosen())).collect();
    let list = List::learn(entries, (cohort, classes), &cohort.rows);
    let (score, by) = list_score(of, folds, &all, &list).unzip();
    let verdict = match (&score, outcomes.as_slice()) {
        (Some(score), _) => score.verdict,
        (None, [only]) => only.verdict,
        (None, _) => Verdict::NotTested,
    };
    let mut model = list.model((cohort, classes), &options.data, &options.search);
    if let ([only], Some(_)) = (all.as_slice(), classes.event) {
        (model.score, model.floors) = (only.score().map(|score| score.model()), only.asked.floors);
    }
    let mut result = RulesResult {
        rows: summary.rows,
        target: options.data.target.clone().unwrap_or_default(),
        metric: options.search.metric.name(),
        proof: Proof::of(&outcomes),
        outcomes,
        held_out: score.as_ref().map(|score| score.accuracy),
        list: score,
        by: by.unwrap_or_default(),
        verdict,
        model,
        folds: folds.len() / options.validation.repeats,
        stop,
        data: summary.clone(),
        options: RulesOptions { threads: None, ..options.clone() },
        version: VERSION.to_owned(),
        supplement: Supplement::default(),
        notes: of.notes.iter().cloned().chain(idle_note(of, &all, &list)).collect(),
    };
    for note in all.iter().filter_map(|own| own.contest.chosen().candidate).flat_map(|of| &of.notes)
    {
        if !result.notes.contains(note) {
            result.notes.push(note.clone());
        }
    }
    let leaks: Vec<_> = all.iter().map(|own| &own.fit.scope.leaks).collect();
    result.notes.extend(notes::about(&result, &leaks));
    result
}

/// Each fold orders its own rules, and finds its own default.
fn list_score(
    of: &Background,
    folds: &[Fold],
    all: &[ClassFits],
    list: &List,
) -> Option<(ClassScore, Vec<Stratum<ClassScore>>)> {
    let Background { cohort, classes, strata, .. } = of;
    if classes.event.is_some() || (folds.is_empty() && cohort.test_rows.is_empty()) {
        return None;
    }
    let in_fold = |fold: usize| {
        let entries = all.iter().map(|own| (own.fit.class, own.contest.chosen_in(fold))).collect();
        let list = List::learn(entries, (cohort, classes), &folds[fold].train);
        folds[fold].test.iter().map(move |&row| list.answer(row))
    };
    let unseen = match cohort.test_rows.as_slice() {
        [] => Answers::of_folds(folds, in_fold),
        test_rows => Answers::of_rows(test_rows, |row| list.answer(row)),
    };
    // On a test table no answer differs from the list's own, so nothing is widened.
    let widening = unseen.widening(cohort, |row| cohort.class(row), |row| list.answer(row));
    let score = |answers: &_| ClassScore::widened(cohort, classes.labels.len(), answers, widening);
    Some((
        score(&unseen),
        strata.iter().flat_map(|strata| strata.figures(&unseen, score)).collect(),
    ))
}

/// A note on the classes whose rule is left out, or decides none of the training rows.
fn idle_note(of: &Background, all: &[ClassFits], list: &List) -> Option<Message> {
    let classes = all.iter().filter(|own| own.contest.place().is_some()).map(|own| own.fit.class);
    let idle = classes.filter(|&class| !list.uses(class, &of.cohort.rows));
    let labels: Vec<&String> = idle.map(|class| &of.classes.labels[class]).collect();
    (of.classes.event.is_none() && !labels.is_empty()).then(|| {
        message!(
            "Earlier lines of the list take every training row that meets the rule for {}. A \
             line that no row could ever reach is left out.",
            listed(&labels)
        )
    })
}
