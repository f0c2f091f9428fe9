//! Ridge logistic regression, which small tables and smooth effects suit better than trees.

use crate::sample::Rows;

/// Learns from `rows` with ever less penalty for as long as that helps on `check`, and gives the
/// log odds of `check` and of the `unseen` cells.
pub(crate) fn answer(rows: &Rows, check: &Rows, unseen: &[f64]) -> [Vec<f64>; 2] {
    const PENALTIES: [f64; 7] = [300.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3];
    let mut model = Model::new(rows);
    let mut best = (f64::INFINITY, Default::default());
    for penalty in PENALTIES {
        (0..2).for_each(|_| model.improve(rows, penalty));
        let odds = model.odds(&check.cells);
        let loss = check.loss(&odds);
        if loss >= best.0 {
            break;
        }
        best = (loss, [odds, model.odds(unseen)]);
    }
    best.1
}

struct Model {
    intercept: f64,
    slopes: Vec<f64>,
    /// Each feature's mean, which a blank takes.
    means: Vec<f64>,
}

impl Model {
    fn new(rows: &Rows) -> Self {
        let mean = |values: &[f64]| {
            let known = values.iter().filter(|value| !value.is_nan());
            known.clone().sum::<f64>() / known.count().max(1) as f64
        };
        let events = dot(&rows.events, &rows.weights);
        let intercept = (events / (rows.weights.iter().sum::<f64>() - events)).ln();
        let means: Vec<f64> = rows.cells.chunks(rows.len()).map(mean).collect();
        Self { intercept, slopes: vec![0.0; means.len()], means }
    }

    fn odds(&self, cells: &[f64]) -> Vec<f64> {
        let mut odds = vec![self.intercept; cells.len() / self.slopes.len()];
        for ((values, slope), &mean) in
            cells.chunks(odds.len().max(1)).zip(&self.slopes).zip(&self.means)
        {
            odds.iter_mut().zip(values).for_each(|(odds, &of)| *odds += slope * centred(of, mean));
        }
        odds
    }

    /// One round of Newton's method, solved by two sweeps over the features.
    fn improve(&mut self, rows: &Rows, penalty: f64) {
        /// Keeps a step short where the model is already sure.
        const LEAST_CURVATURE: f64 = 0.02;
        let (mut residuals, mut curvatures) = (Vec::new(), Vec::new());
        for ((odds, event), weight) in
            self.odds(&rows.cells).iter().zip(&rows.events).zip(&rows.weights)
        {
            let risk = 1.0 / (1.0 + (-odds).exp());
            residuals.push(weight * (event - risk));
            curvatures.push(weight * (risk * (1.0 - risk)).max(LEAST_CURVATURE));
        }
        let (mut own, mut bent) = (vec![1.0; rows.len()], vec![0.0; rows.len()]);
        let mut step = |own: &[f64], slope: f64, penalty: f64| {
            bent.iter_mut().zip(own).zip(&curvatures).for_each(|((to, own), of)| *to = own * of);
            let step = (dot(own, &residuals) - penalty * slope) / (dot(own, &bent) + penalty);
            residuals.iter_mut().zip(&bent).for_each(|(residual, bent)| *residual -= step * bent);
            step
        };
        for _ in 0..2 {
            for ((values, slope), &mean) in
                rows.cells.chunks(rows.len()).zip(&mut self.slopes).zip(&self.means)
            {
                own.iter_mut().zip(values).for_each(|(own, &value)| *own = centred(value, mean));
                *slope += step(&own, *slope, penalty);
            }
            own.fill(1.0);
            self.intercept += step(&own, 0.0, 0.0);
        }
    }
}

fn centred(value: f64, mean: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value - mean }
}

/// Four sums side by side let the compiler use vectors.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let add = |sums: [f64; 4], (a, b): (&[f64; 4], &[f64; 4])| {
        std::array::from_fn(|at| sums[at] + a[at] * b[at])
    };
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    a.iter().zip(b).fold([0.0; 4], add).into_iter().chain(rest).sum()
}
