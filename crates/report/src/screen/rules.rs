use thumbrule::results::{
    Comparison, Estimate, Figure, Outcome, PlainRule, Proof, ProofStatus, RuleSummary, SizeResult,
};
use thumbrule::{Metric, RulesResult};

use super::figures;
use super::layout::{blocks, fact, grid, one_line};
use super::score::risk_table;
use crate::score::{grades, noun, price, proof, risk_rows};
use crate::words::{self, counted, estimate, in_words, percent, score};

/// How many recurring columns are named.
const RECURRING: usize = 4;

/// The screen of `rules`: the answer first, then the evidence.
pub fn rules(result: &RulesResult) -> String {
    let (event, parts) = match result.outcomes.as_slice() {
        [only] => {
            let risk = result.options.data.follow_up.horizon.map(|_| only.event_share);
            (figures::event(&only.event, (only.events, result.rows), risk), one_event(result, only))
        }
        all => (format!("{} ({} classes)", result.target, all.len()), several_classes(result)),
    };
    let (rows, columns) = (counted(result.rows, "row"), counted(result.data.columns, "column"));
    let title = one_line(&format!("{}: {rows}, {columns}. Predicting {event}.", result.data.name));
    blocks([title].into_iter().chain(parts))
}

fn one_event(result: &RulesResult, outcome: &Outcome) -> Vec<String> {
    let metric = result.options.search.metric;
    let baseline = words::baseline(metric, outcome.baseline, outcome.baseline_flagged);
    let search = fact("Search", search(result));
    let Some(rule) = &outcome.recommended else {
        let why = format!(
            "  No {} is recommended: {}.\n",
            noun(result),
            outcome.reason.as_deref().unwrap_or_default()
        );
        return vec![why, fact("Baseline", [baseline]) + &search];
    };
    let evidence = match &outcome.performance {
        Some(unseen) => {
            fact(unseen_label(result), figures::performance(metric, unseen, &result.options.data))
        }
        None => fact("In training", in_training(metric, rule, &baseline)),
    };
    let compared = outcome
        .compared
        .iter()
        .map(|typed| fact("Compared with", comparison(metric, outcome, typed)));
    let facts = [
        evidence,
        fact("", outcome.score.iter().flat_map(grades)),
        fact("Risk by then", outcome.risk.iter().flat_map(figures::risks)),
        fact("Simplicity", price(result, outcome)),
        compared.collect(),
        fact("Plainer", plain(metric, outcome)),
        fact("Shuffled", shuffled(metric, outcome)),
        fact("Validation", validation(result).into_iter().chain(steadiness(outcome))),
        search,
    ];
    vec![
        figures::rule_block(&rule.text),
        figures::glossary(&result.model),
        outcome.score.iter().map(|of| risk_table(&rule.text, of, risk_rows(result))).collect(),
        facts.concat(),
        figures::by_level(words::by_column(result), metric, &outcome.by),
        sizes(result, outcome),
        alternatives(metric, outcome),
    ]
}

fn several_classes(result: &RulesResult) -> Vec<String> {
    let metric = result.options.search.metric;
    let weight = result.list.as_ref().and(result.options.data.weight.as_deref());
    let unseen = result.list.iter().flat_map(figures::class_score).chain(figures::weighted(weight));
    let shuffled = result.outcomes.iter().flat_map(|outcome| {
        shuffled(metric, outcome).map(|line| format!("{}: {line}", outcome.positive))
    });
    let facts = [
        fact(unseen_label(result), unseen),
        fact("Shuffled", shuffled),
        fact("Validation", validation(result)),
        fact("Search", search(result)),
    ];
    let other = |of: Option<Estimate>| of.map_or("-".into(), |of| score(metric, of.score));
    let line = |outcome: &Outcome| {
        let training = outcome.recommended.as_ref().map(|rule| score(metric, rule.score));
        let unseen = outcome.held_out.map(|unseen| estimate(metric, &unseen));
        let [training, unseen] = [training, unseen].map(|figure| figure.unwrap_or("-".into()));
        vec![
            outcome.positive.clone(),
            outcome.events.to_string(),
            score(metric, outcome.baseline),
            training,
            unseen,
        ]
        .into_iter()
        .chain(outcome.reference.iter().flat_map(|of| [of.score, of.black_box]).map(other))
        .collect()
    };
    let heading = format!("Unseen {metric}");
    let mut header = vec!["Rule for", "Rows", "Baseline", "Training", &heading];
    header.extend(result.outcomes[0].reference.iter().flat_map(|_| ["Score", "Black box"]));
    vec![
        figures::list_block(&result.model),
        figures::glossary(&result.model),
        facts.concat(),
        figures::list_by_level(words::by_column(result), &result.by),
        grid(&header, result.outcomes.iter().map(line)),
    ]
}

fn unseen_label(result: &RulesResult) -> &'static str {
    if result.data.test_rows > 0 { "On test table" } else { "On unseen rows" }
}

fn in_training(metric: Metric, rule: &RuleSummary, baseline: &str) -> Vec<String> {
    let share = |share: Option<f64>| share.map_or("undefined".into(), words::share);
    let (sensitivity, specificity) =
        (share(rule.counts.sensitivity()), share(rule.counts.specificity()));
    vec![
        format!(
            "{metric} {}, sensitivity {sensitivity}, specificity {specificity}",
            score(metric, rule.score)
        ),
        baseline.to_owned(),
    ]
}

fn comparison(metric: Metric, outcome: &Outcome, typed: &Comparison) -> Vec<String> {
    let text = typed.rule.text.to_string();
    let Some((own, other)) = outcome.performance.as_ref().zip(typed.performance.as_ref()) else {
        let figure = format!("{metric} {} on the same rows", score(metric, typed.rule.score));
        return vec![text, figure, figures::counts(&typed.rule.counts)];
    };
    let figure = format!("{metric} {} on the same rows", estimate(metric, &other.score));
    let lead = words::lead(own, typed).map(|lead| format!("the new rule {lead}"));
    [text, figure, figures::counts(&other.counts)].into_iter().chain(lead).collect()
}

fn plain(metric: Metric, outcome: &Outcome) -> Vec<String> {
    let lines = |plain: &PlainRule| vec![plain.rule.text.to_string(), words::plain(metric, plain)];
    outcome.plain.as_ref().map(lines).unwrap_or_default()
}

fn shuffled(metric: Metric, outcome: &Outcome) -> Option<String> {
    let shuffled = outcome.shuffled.as_ref()?;
    let (scores, p) = (&shuffled.scores, shuffled.p_value);
    let [typical, best, real] = [scores[scores.len() / 2], *scores.last()?, shuffled.real]
        .map(|value| score(metric, value));
    let shuffles = counted(scores.len(), "shuffle");
    Some(format!(
        "{shuffles} train to {typical}, at best {best}; the real outcomes to {real} (p = {p:.3})"
    ))
}

fn validation(result: &RulesResult) -> Option<String> {
    let (options, data) = (&result.options, &result.data);
    if result.folds == 0 {
        return (data.test_rows == 0)
            .then(|| "none: training scores flatter, and are not evidence".into());
    }
    let mut parts = vec![counted(result.folds, "fold")];
    parts.extend(
        (options.validation.repeats > 1).then(|| format!("{} times", options.validation.repeats)),
    );
    parts.extend(options.data.time.as_ref().map(|time| format!("forward in {time}")));
    let group = data.group.as_deref().unwrap_or("sets of alike rows");
    parts.extend(data.groups.map(|count| format!("by {group} ({count} groups)")));
    parts.extend((data.test_rows > 0).then(|| "to choose the size".to_owned()));
    Some(parts.join(", "))
}

fn steadiness(outcome: &Outcome) -> Vec<String> {
    let gap = outcome.chosen().and_then(|list| list.stability);
    let gap = gap.map(|gap| {
        format!("training and unseen scores differ by {} in a typical fold", percent(gap))
    });
    let recurring = outcome.recurrence.iter().take(RECURRING);
    let recurring: Vec<String> =
        recurring.map(|of| format!("{} {}", of.column, percent(of.share))).collect();
    let recurring =
        (!recurring.is_empty()).then(|| format!("the folds chose {}", recurring.join(", ")));
    gap.into_iter().chain(recurring).collect()
}

fn search(result: &RulesResult) -> Vec<String> {
    let Proof { status, up_to, folds_quick_beyond, rules } = result.proof;
    let cuts = format!("({} a column)", counted(result.options.search.cuts, "cut"));
    let beyond = format!("not proven beyond {} {cuts}", counted(up_to, "condition"));
    let rules = in_words(rules);
    let proof = match status {
        ProofStatus::NothingToTry => return vec!["no column gives a condition to try".to_owned()],
        ProofStatus::ByMargin => {
            let proof = "not proven best, but needs no normalising".to_owned();
            return vec![words::BY_MARGIN.to_owned(), proof];
        }
        _ if result.options.score.is_some() => {
            return Vec::from_iter([proof(result)].into_iter().chain(words::margin(result)));
        }
        ProofStatus::Proven => format!("proven best of {rules} rules {cuts}"),
        ProofStatus::BestOfItsSize => format!("proven best of its size, and {beyond}"),
        ProofStatus::NotProven if up_to > 0 => format!("{beyond}; larger rules are the best found"),
        ProofStatus::NotProven => format!("not proven: the best found among {rules} rules {cuts}"),
    };
    let in_folds =
        |size| format!("the folds used the quick search beyond {}", counted(size, "condition"));
    [proof]
        .into_iter()
        .chain(words::margin(result))
        .chain(folds_quick_beyond.map(in_folds))
        .collect()
}

fn sizes(result: &RulesResult, outcome: &Outcome) -> String {
    let metric = result.options.search.metric;
    if result.options.score.is_some() {
        return by_items(result, outcome);
    }
    let omits = result.model.omit_missing;
    let line = |list: &SizeResult| {
        let best = list.rules.first();
        let star = if Some(list) == outcome.chosen() { " *" } else { "" };
        let figure = |value: Option<f64>| value.map_or("-".into(), |value| score(metric, value));
        let mut cells = vec![format!("{}{star}", list.size), figure(best.map(|rule| rule.score))];
        cells.extend(
            (result.folds > 0).then(|| figure(best.and(list.held_out).map(|unseen| unseen.score))),
        );
        cells.extend(list.floors.iter().map(|of| best.map_or("-".into(), |_| words::reached(of))));
        cells.extend(omits.then(|| best.map_or("-".into(), |rule| percent(rule.coverage))));
        cells.push(
            best.map_or("none in which every condition counts".into(), |rule| {
                rule.text.to_string()
            }),
        );
        cells
    };
    let mut header = vec!["Conditions", "Training"];
    header.extend((result.folds > 0).then_some("Unseen"));
    let floors = outcome.sizes.first().into_iter().flat_map(|list| &list.floors);
    header.extend(floors.map(|of| match of.limit.figure {
        Figure::Sensitivity => "Its sensitivity",
        Figure::Specificity => "Its specificity",
        Figure::Precision => "Its PPV",
        Figure::Flagged => "It flags",
    }));
    header.extend(omits.then_some("Coverage"));
    header.push("Best rule");
    grid(&header, outcome.sizes.iter().map(line))
}

/// The scores of each size, side by side: their text would not fit a line.
fn by_items(result: &RulesResult, outcome: &Outcome) -> String {
    let metric = result.options.search.metric;
    let line = |name: String, cell: &dyn Fn(&SizeResult) -> String| {
        let lists = outcome.sizes.iter().filter(|list| !list.rules.is_empty());
        Vec::from_iter([name].into_iter().chain(lists.map(cell)))
    };
    let star = |list: &SizeResult| if Some(list) == outcome.chosen() { " *" } else { "" };
    let unseen = |list: &SizeResult| list.held_out.map_or("-".into(), |of| score(metric, of.score));
    let lines = [
        line("Items".into(), &|list| format!("{}{}", list.size, star(list))),
        line("Training".into(), &|list| score(metric, list.rules[0].score)),
    ];
    grid(&[], lines.into_iter().chain((result.folds > 0).then(|| line("Unseen".into(), &unseen))))
}

fn alternatives(metric: Metric, outcome: &Outcome) -> String {
    let line = |rule: &RuleSummary| {
        one_line(&format!("      {}  {}", score(metric, rule.score), rule.text))
    };
    match outcome.alternatives.iter().map(line).collect::<String>() {
        none if none.is_empty() => none,
        lines => format!("  Nearly as good in training, with other columns:\n{lines}"),
    }
}
