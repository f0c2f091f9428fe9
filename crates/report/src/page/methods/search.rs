//! The sentences about a search for rules.

use thumbrule::results::ProofStatus;
use thumbrule::{Missing, RulesResult, ValidationOptions};

use super::data::{blanks, metric, names, validation};
use crate::words::{counted, in_words, margin};

pub fn limits(result: &RulesResult) -> Option<String> {
    let search = &result.options.search;
    let shares = [
        ("sensitivity of at least", search.floors.min_sensitivity),
        ("specificity of at least", search.floors.min_specificity),
        ("precision of at least", search.floors.min_precision),
        ("a flagged share of at most", search.floors.max_flagged),
        (
            "coverage of at least",
            match search.missing {
                Missing::Omit { min_coverage } => Some(min_coverage),
                Missing::NotMet => None,
            },
        ),
    ];
    let mut limits: Vec<String> =
        shares.iter().filter_map(|(name, share)| Some(format!("{name} {}", (*share)?))).collect();
    limits.extend(
        (!search.required.is_empty()).then(|| format!("the use of {}", names(&search.required))),
    );
    let directed = Vec::from_iter(search.directions.keys().cloned());
    limits.extend(
        (!directed.is_empty()).then(|| format!("a fixed direction for {}", names(&directed))),
    );
    limits.extend(search.budget.map(|budget| format!("a measuring cost of at most {budget}")));
    (!limits.is_empty()).then(|| format!("We required {}.", limits.join("; ")))
}

pub fn search(result: &RulesResult) -> Vec<String> {
    let (options, all) = (&result.options.search, || result.outcomes.iter().map(|of| &of.search));
    let event = match result.outcomes.as_slice() {
        [only] => only.event.clone(),
        _ => format!("each class of {} against the rest", result.target),
    };
    let mut text = vec![format!(
        "We searched for rules of up to {} (Human Knowledge Models), joined by AND, OR and “at \
         least k of”, that best predict {event} by {}. Each numeric column had up to {} \
         at rounded, class-balanced quantiles{}. A rule was a candidate only if each of its \
         conditions improved its score.",
        counted(options.max_conditions, "condition"),
        metric(options.metric),
        counted(options.cuts, "cut"),
        if options.own_cuts.is_empty() { "" } else { ", unless we gave its cuts" },
    )];
    text.extend((!options.plain).then(|| {
        "Levels could form short sets. Small pilot searches on the training rows added a cut where \
         it gained beyond chance, and a condition against its column’s own link with the outcome \
         only where that gained clearly."
            .to_owned()
    }));
    let derived = Vec::from_iter(all().flat_map(|of| of.derived.iter().cloned()));
    text.extend(
        (!derived.is_empty()).then(|| format!("Derived columns were {}.", names(&derived))),
    );
    text.extend(limits(result));
    text.extend(
        margin(result).map(|margin| format!("The rule was {margin}; the folds chose that margin.")),
    );
    text.push(blanks(result.model.omit_missing));
    text.push(match (result.proof.status, result.proof.up_to) {
        (ProofStatus::NothingToTry, _) => {
            "No column gave a condition, so there was no rule to try.".into()
        }
        (ProofStatus::Proven, _) => format!(
            "The search was exact: the best rule of each size is the one that trying all {} rules \
             would give. That proof is about the training rows and these cuts only.",
            in_words(result.proof.rules)
        ),
        (ProofStatus::ByMargin, _) => {
            "Many columns share a scale, so we also ranked them within each \
            row, and took a majority of the disjoint pairs whose order differs most surely between \
            the classes. It was preferred unless a searched rule led it by two standard errors."
                .into()
        }
        (_, 0) => "The search was not exhaustive, so no rule is proven best.".into(),
        (_, size) => format!(
            "The search was exact up to {}, on the training rows and these cuts; larger rules are \
             the best that a greedy search found.",
            counted(size, "condition")
        ),
    });
    text.extend(result.stop.map(|_| "The run was stopped before its end.".to_owned()));
    text.extend(result.model.classes.event.is_none().then(|| {
        "The rules were joined into a list, the most precise first, with the commonest remaining \
         class as the default."
            .to_owned()
    }));
    text
}

pub fn rule_validation(result: &RulesResult, steps: &str) -> Vec<String> {
    let options = ValidationOptions { folds: result.folds, ..result.options.validation };
    let mut text = validation(&options, &result.options.data, &result.data, steps);
    if result.folds > 0 {
        let choice = match result.options.score {
            None => {
                "the smallest size whose held-out score is within half a paired standard error of \
                 the best"
            }
            Some(_) => {
                "the size with the least held-out log loss; under floors, and for any-of lists, \
                 the best training score less what that size lost in the folds"
            }
        };
        text.push(format!(
            "Since folds share training rows, a rule’s cross-validated variance was multiplied \
             by up to 2, the more its answers changed between fits. We recommend {choice}."
        ));
        text.extend((result.data.test_rows == 0).then(|| {
            "The headline figures pool the folds, each at the size that the other folds chose; \
             they estimate the whole procedure, since a fold’s rule can differ from the final one."
                .to_owned()
        }));
    }
    if let Some(size) = result.proof.folds_quick_beyond.filter(|_| result.options.score.is_none()) {
        text.push(format!(
            "Beyond {} the folds used the greedy search.",
            counted(size, "condition")
        ));
    }
    if let Some(of) = result.outcomes.iter().find_map(|of| of.shuffled.as_ref()) {
        let shuffles = counted(of.scores.len(), "shuffle");
        text.push(format!("As a reference we repeated the search on {shuffles} of the outcome."));
    }
    text
}
