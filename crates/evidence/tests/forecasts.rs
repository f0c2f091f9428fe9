//! Thresholds, bands and the figures of forecasts, against their definitions.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use thumbrule_evidence::{Cohort, Forecasts, Level, Question, bands};
use thumbrule_rules::{Floors, Metric};

/// Rows whose true risks are few, so that many tie.
fn cohort(seed: u64, rows: usize) -> (Cohort, Vec<f64>) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let risks = Vec::from_iter((0..rows).map(|_| f64::from(random.random_range(1..10)) / 10.0));
    let classes = risks.iter().map(|&risk| u32::from(random.random_bool(risk))).collect();
    let weights =
        (seed % 2 == 1).then(|| (0..rows).map(|_| random.random_range(0.2..3.0)).collect());
    (Cohort { rows: (0..rows as u32).collect(), classes, weights, ..Cohort::default() }, risks)
}

fn forecasts<'a>(cohort: &'a Cohort, risk: impl Fn(usize) -> f64) -> Forecasts<'a> {
    Forecasts::of_rows((cohort, 1), &cohort.rows, |row| Some(risk(row as usize)))
}

#[test]
fn auc_and_brier_score_are_their_definitions() {
    for seed in 0..6 {
        let (cohort, risks) = cohort(seed, 80);
        let (mut right, mut pairs, mut error, mut weight) = (0.0, 0.0, 0.0, 0.0);
        for (&row, risk) in cohort.rows.iter().zip(&risks) {
            error += cohort.weight(row) * (risk - cohort.class(row) as f64).powi(2);
            weight += cohort.weight(row);
            for (&other, lower) in cohort.rows.iter().zip(&risks) {
                let is_pair = cohort.class(row) > cohort.class(other);
                let pair = f64::from(is_pair) * cohort.weight(row) * cohort.weight(other);
                right += pair * (f64::from(risk > lower) + f64::from(risk >= lower)) / 2.0;
                pairs += pair;
            }
        }
        let own = forecasts(&cohort, |row| risks[row]);
        assert!((own.auc(1.0).unwrap().score - right / pairs).abs() < 1e-12);
        assert!((own.brier(1.0).score - error / weight).abs() < 1e-12);
    }
}

#[test]
fn the_interval_of_the_auc_covers_with_weights_and_with_groups() {
    let truth = (1..10).flat_map(|a| (1..10).map(move |b| (a, b)));
    let right = |(a, b): (i32, i32)| f64::from(a * (10 - b) * ((a - b).signum() + 1)) / 2.0;
    let truth = truth.map(right).sum::<f64>() / 45.0 / 45.0;
    let covers = |&seed: &u64| {
        let (mut cohort, risks) = cohort(seed, 150);
        // Each row three times over tells no more than once.
        if seed % 3 == 0 {
            (cohort.rows, cohort.groups) =
                ((0..450).collect(), Some((0..450).map(|row| row % 150).collect()));
            (cohort.classes, cohort.weights) =
                (cohort.classes.repeat(3), cohort.weights.map(|of| of.repeat(3)));
        }
        let auc = forecasts(&cohort, |row| risks[row % 150]).auc(1.0).unwrap();
        assert!(auc.high - auc.low < 0.22);
        (auc.low..=auc.high).contains(&truth)
    };
    assert!((368..=394).contains(&(0..400).filter(covers).count()));
}

#[test]
fn calibration_tells_true_risks_from_bold_and_from_low_ones() {
    let (cohort, risks) = cohort(1, 20_000);
    let of = |change: fn(f64) -> f64| forecasts(&cohort, |row| change(risks[row])).calibration();
    let bold = of(|risk| risk * risk / (risk * risk + (1.0 - risk) * (1.0 - risk)));
    assert!((of(|risk| risk).slope.unwrap() - 1.0).abs() < 0.05);
    assert!((bold.slope.unwrap() - 0.5).abs() < 0.03);
    assert!((of(|risk| risk / 2.0).observed_to_expected.unwrap().score - 2.0).abs() < 0.05);
    assert_eq!(of(|_| 0.5).slope, None);
}

#[test]
fn the_threshold_is_the_best_that_keeps_the_floors() {
    for seed in 0..20 {
        let (cohort, risks) = cohort(seed, 200);
        let floors = Floors { min_sensitivity: (seed % 4 < 2).then_some(0.9), ..Floors::default() };
        let asked = Question { event: 1, metric: Metric::Mcc, floors };
        let counts = |from: f64| {
            asked.counts(&cohort, &cohort.rows, |row| Some(risks[row as usize] >= from))
        };
        let all = (2..10).map(|at| counts(f64::from(at) / 10.0)).filter(|of| floors.met_by(of));
        let best = all.map(|of| asked.metric.score(&of)).fold(f64::MIN, f64::max);
        let (from, own) = asked.threshold(&forecasts(&cohort, |row| risks[row]).levels()).unwrap();
        assert!((asked.metric.score(&counts(from)) - best).abs() < 1e-9);
        assert!((own.tp - counts(from).tp).abs() + (own.tn - counts(from).tn).abs() < 1e-9);
    }
}

#[test]
fn bands_rise_have_enough_rows_and_part_at_the_threshold() {
    let cells = [(0, 3), (5, 95), (20, 80), (15, 85), (50, 50), (53, 47), (90, 10), (2, 0)];
    let level = |(at, (events, others)): (u8, (u8, u8))| Level {
        value: at.into(),
        events: events.into(),
        others: others.into(),
    };
    let levels = Vec::from_iter((0..).zip(cells).map(level));
    assert_eq!(bands(&levels, &[]), [0.0, 2.0, 4.0, 6.0]);
    assert_eq!(bands(&levels, &[5.0]), [0.0, 2.0, 4.0, 5.0, 6.0]);
    assert_eq!(bands(&levels, &[3.0]), [0.0, 2.0, 4.0, 6.0]);
}
