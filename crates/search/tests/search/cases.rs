//! Seeded tables with the features that trip searches up.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use thumbrule_rules::{Floors, Metric};
use thumbrule_search::{Deriving, Direction, Missing, Problem, Search, SearchOptions};
use thumbrule_table::{Column, Silent, Table};

#[derive(Clone)]
pub struct Case {
    pub table: Table,
    pub events: Vec<bool>,
    /// Multiples of a quarter, so that the oracle can count in whole numbers.
    pub weights: Option<Vec<f64>>,
    pub options: SearchOptions,
    pub random: ChaCha8Rng,
}

pub const METRICS: [Metric; 11] = [
    Metric::F1,
    Metric::FBeta(0.5),
    Metric::Accuracy,
    Metric::BalancedAccuracy,
    Metric::Mcc,
    Metric::Cost { false_alarm: 0.25, miss: 1.5 },
    Metric::NetBenefit { threshold: 0.25 },
    Metric::Youden,
    Metric::Sensitivity,
    Metric::Specificity,
    Metric::Precision,
];

impl Case {
    /// Numbers and categories, with blanks, copies, near-copies and constants. The outcome is
    /// anything from noise to an exact rule.
    pub fn new(seed: u64, rows: usize, columns: usize, cuts: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut cells: Vec<Vec<f64>> = Vec::new();
        for _ in 0..columns {
            let values = *[1, 2, 2, 3, 3, 5, 50, 50].choose(&mut random).unwrap();
            let blank = *[0.0, 0.0, 0.0, 0.03, 0.4].choose(&mut random).unwrap();
            let copied = cells.choose(&mut random).filter(|_| random.random_bool(0.25));
            let changed = *[0.0, 0.0, 0.05].choose(&mut random).unwrap();
            let cell = |row: usize| match copied {
                Some(original) if !random.random_bool(changed) => original[row],
                _ if random.random_bool(blank) => f64::NAN,
                _ => f64::from(random.random_range(0..values)),
            };
            cells.push((0..rows).map(cell).collect());
        }
        let causes: Vec<&Vec<f64>> =
            (0..random.random_range(1..=4)).map(|_| cells.choose(&mut random).unwrap()).collect();
        let (needed, pivot) = (random.random_range(1..=causes.len()), random.random_range(0..rows));
        let noise = *[0.0, 0.1, 0.4, 1.0].choose(&mut random).unwrap();
        let rate = *[0.1, 0.5, 0.8].choose(&mut random).unwrap();
        let event = |row: usize| match random.random_bool(noise) {
            true => random.random_bool(rate),
            false => causes.iter().filter(|x| x[row] >= x[pivot]).count() >= needed,
        };
        let mut events: Vec<bool> = (0..rows).map(event).collect();
        events[0] = !events[1];
        let column = |(index, values): (usize, Vec<f64>)| {
            let name = format!("{}{index}", random.random_range('a'..='z'));
            let label = |value: &f64| (!value.is_nan()).then(|| format!("level {}", value % 5.0));
            match random.random_bool(0.25) {
                true => Column::category(name, values.iter().map(label)),
                false => Column::number(name, values),
            }
        };
        let table = Table::new(cells.into_iter().enumerate().map(column).collect()).unwrap();
        let top = *[1, 3, 20].choose(&mut random).unwrap();
        let options = SearchOptions { cuts, top, plain: seed % 3 == 1, ..SearchOptions::default() };
        Self { table, events, weights: None, options, random }
    }

    /// Turns on a random mix of every option that steers the search.
    pub fn steered(mut self) -> Self {
        let (random, options) = (&mut self.random, &mut self.options);
        options.metric = *METRICS.choose(random).unwrap();
        let mut floor =
            || random.random_bool(0.15).then(|| f64::from(random.random_range(2..10)) / 10.0);
        options.floors = Floors {
            min_sensitivity: floor(),
            min_specificity: floor(),
            min_precision: floor(),
            max_flagged: floor(),
        };
        let limit = Some(f64::from(random.random_range(2..10)) / 10.0);
        let Floors { min_sensitivity, min_specificity, min_precision, max_flagged } =
            &mut options.floors;
        match (options.metric, random.random_range(0..3)) {
            (Metric::Specificity, _) | (Metric::Precision, 0) => *min_sensitivity = limit,
            (Metric::Sensitivity, 0) => *min_specificity = limit,
            (Metric::Sensitivity, 1) => *min_precision = limit,
            (Metric::Sensitivity | Metric::Precision, _) => *max_flagged = limit,
            _ => {}
        }
        if random.random_bool(0.3) {
            options.missing = Missing::Omit { min_coverage: 0.5 };
        }
        if random.random_bool(0.3) {
            let weight = |row| f64::from(random.random_range(i32::from(row < 2)..9)) / 4.0;
            self.weights = Some((0..self.events.len()).map(weight).collect());
        }
        options.budget = random.random_bool(0.2).then_some(4.0);
        let requiring = random.random_bool(0.25);
        for column in self.table.columns() {
            let name = column.name().to_owned();
            options.costs.insert(name.clone(), f64::from(random.random_range(0..4)));
            if requiring && options.required.len() < 3 && random.random_bool(0.3) {
                options.required.push(name.clone());
            }
            if column.kind() == thumbrule_table::Kind::Number && random.random_bool(0.15) {
                let direction = *[Direction::High, Direction::Low].choose(random).unwrap();
                options.directions.insert(name, direction);
            }
        }
        self
    }

    pub fn search(&self) -> Search {
        let problem = Problem {
            table: &self.table,
            columns: &(0..self.table.columns().len()).collect::<Vec<_>>(),
            rows: &(0..self.table.rows() as u32).collect::<Vec<_>>(),
            events: &self.events,
            weights: self.weights.as_deref(),
        };
        Search::learn(&problem, Deriving { own: &[], automatic: true }, &self.options, &Silent)
            .unwrap()
    }

    /// Drops columns until the oracle can manage the conditions.
    pub fn within(mut self, conditions: usize) -> Self {
        while self.search().conditions() > conditions {
            let kept: Vec<usize> = (1..self.table.columns().len()).collect();
            let gone = self.table.columns()[0].name().to_owned();
            self.table = self.table.select(&kept).unwrap();
            self.options.costs.remove(&gone);
            self.options.directions.remove(&gone);
            self.options.required.retain(|name| *name != gone);
        }
        self
    }
}
