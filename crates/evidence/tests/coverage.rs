//! Seeded simulations of how often intervals cover the truth, and how wide they are.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use thumbrule_evidence::{Answers, ClassScore, Cohort, Estimate, Performance, Question};
use thumbrule_rules::{Floors, Metric};

const STUDIES: u64 = 400;
const ASKED: Question = Question {
    event: 1,
    metric: Metric::BalancedAccuracy,
    floors: Floors {
        min_sensitivity: None,
        min_specificity: None,
        min_precision: None,
        max_flagged: None,
    },
};

/// Groups of rows, whose share of right answers is `right` give or take `spread` for a group.
#[derive(Clone, Copy, Debug)]
struct Design {
    groups: u32,
    size: u32,
    right: f64,
    spread: f64,
    /// Whether a group's rows are copies of one.
    copies: bool,
    /// The weight of a non-event.
    control_weight: f64,
}

const ROWS: Design =
    Design { groups: 300, size: 1, right: 0.9, spread: 0.0, copies: false, control_weight: 1.0 };

impl Design {
    fn draw(self, seed: u64, classes: u32) -> (Cohort, Vec<bool>) {
        let (mut random, mut rows) = (ChaCha8Rng::seed_from_u64(seed), Vec::new());
        for _ in 0..self.groups {
            let right = self.right + self.spread * random.random_range(-1.0..1.0);
            let mut row = || (random.random_range(0..classes), random.random_bool(right));
            let first = row();
            rows.extend((0..self.size).map(|_| if self.copies { first } else { row() }));
        }
        let (classes, right): (Vec<u32>, _) = rows.into_iter().unzip();
        let weight = |&class: &u32| if class == 0 { self.control_weight } else { 1.0 };
        let cohort = Cohort {
            rows: (0..classes.len() as u32).collect(),
            weights: Some(classes.iter().map(weight).collect()),
            groups: (self.size > 1)
                .then(|| (0..classes.len() as u32).map(|row| row / self.size).collect()),
            classes,
            ..Cohort::default()
        };
        (cohort, right)
    }

    fn performance(self, seed: u64) -> Performance {
        let (cohort, right) = self.draw(seed, 2);
        let answer = |row: u32| Some((cohort.class(row) == 1) == right[row as usize]);
        ASKED.performance(&cohort, &Answers::of_rows(&cohort.rows, answer))
    }
}

/// The share of intervals that hold `truth`, and their width over that of the central 95% of figures.
fn quality(estimates: &[Estimate], truth: f64) -> (f64, f64) {
    let mean = |of: &dyn Fn(&Estimate) -> f64| {
        estimates.iter().map(of).sum::<f64>() / estimates.len() as f64
    };
    let spread = 3.92 * mean(&|of| (of.score - truth).powi(2)).sqrt();
    (
        mean(&|of| (of.low <= truth && truth <= of.high).into()),
        mean(&|of| of.high - of.low) / spread,
    )
}

#[test]
fn intervals_cover_and_are_no_wider_than_they_need_be() {
    let designs = [
        ROWS,
        Design { groups: 12, right: 0.7, ..ROWS },
        Design { control_weight: 40.0, ..ROWS },
        Design { groups: 100, size: 4, copies: true, ..ROWS },
        Design { groups: 100, size: 4, right: 0.7, spread: 0.3, ..ROWS },
        Design { groups: 17, size: 100, right: 0.96, ..ROWS },
        Design { groups: 17, size: 100, right: 0.85, spread: 0.12, ..ROWS },
    ];
    for design in designs {
        let studies = Vec::from_iter((0..STUDIES).map(|seed| design.performance(seed)));
        let sensitivities = Vec::from_iter(studies.iter().filter_map(|of| of.sensitivity));
        for estimates in [sensitivities, studies.iter().map(|of| of.score).collect()] {
            let (coverage, width) = quality(&estimates, design.right);
            assert!(coverage >= 0.92 && width <= 1.3, "{design:?}: {coverage}, {width}");
        }
    }
}

#[test]
fn so_do_those_of_several_classes() {
    for design in [ROWS, Design { groups: 17, size: 60, right: 0.7, spread: 0.2, ..ROWS }] {
        let accuracy = |seed| {
            let (cohort, right) = design.draw(seed, 4);
            let answer =
                |row: u32| Some((cohort.class(row) + usize::from(!right[row as usize])) % 4);
            ClassScore::new(&cohort, 4, &Answers::of_rows(&cohort.rows, answer)).accuracy
        };
        let (coverage, width) = quality(&Vec::from_iter((0..STUDIES).map(accuracy)), design.right);
        assert!(coverage >= 0.92 && width <= 1.3, "{design:?}: {coverage}, {width}");
    }
}

#[test]
fn ratios_are_those_of_the_textbook() {
    let cohort = Cohort {
        rows: (0..1000).collect(),
        classes: (0..1000).map(|row| u32::from(row < 200)).collect(),
        ..Cohort::default()
    };
    let of = ASKED.performance(
        &cohort,
        &Answers::of_rows(&cohort.rows, |row| Some((40..280).contains(&row))),
    );
    let yes = of.positive_likelihood_ratio.unwrap();
    // Simel's interval: exp(ln 8 ± 1.96 √(0.2 / 160 + 0.9 / 80)).
    for (figure, wanted) in [
        (yes.score, 8.0),
        (yes.low, 6.43),
        (yes.high, 9.96),
        (of.lift.unwrap().score, 10.0 / 3.0),
        (of.negative_likelihood_ratio.unwrap().score, 2.0 / 9.0),
    ] {
        assert!((figure / wanted - 1.0).abs() < 0.01, "{figure} is not {wanted}");
    }
}
