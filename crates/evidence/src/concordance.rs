use crate::answers::Answers;
use crate::cohort::Cohort;
use crate::follow_up::Fate;
use crate::tally::Estimate;

/// Harrell's C: how often, of two rows, the one that has the event first has the higher `marks`,
/// with ties as half. It spans the whole follow-up, and a competing outcome counts as censoring.
/// `None` without follow-up, or without such a pair.
pub(crate) fn concordance(
    cohort: &Cohort,
    marks: &Answers<f64>,
    widening: f64,
) -> Option<Estimate> {
    let follow_up = cohort.follow_up.as_ref()?;
    let (mut score, mut variance, mut events, repeats) = (0.0, 0.0, 0.0, marks.0.len() as f64);
    for repeat in &marks.0 {
        let mut rows = Vec::from_iter(repeat.iter().map(|&(row, mark)| (row as usize, mark)));
        let mut levels = Vec::from_iter(rows.iter().map(|of| of.1));
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        // A row that is censored at the time of an event has outlasted it.
        let moment =
            |of: &(usize, f64)| (follow_up.times[of.0], follow_up.fates[of.0] != Fate::Event);
        rows.sort_by(|a, b| {
            moment(a).0.total_cmp(&moment(b).0).then(moment(a).1.cmp(&moment(b).1))
        });
        let is_event = |row: usize| follow_up.fates[row] == Fate::Event;
        // For each row, the weight of its pairs and of those among them that are in order.
        let mut pairs = vec![[0.0; 2]; follow_up.times.len()];
        for forward in [true, false] {
            let mut passed = RunningSums::new(levels.len());
            let mut moments = Vec::from_iter(rows.chunk_by(|a, b| moment(a) == moment(b)));
            if !forward {
                moments.reverse();
            }
            for alike in moments {
                let level = |mark: f64| levels.partition_point(|&other| other < mark);
                for &(row, mark) in alike.iter().filter(|of| forward || is_event(of.0)) {
                    let all = passed.below(levels.len());
                    let lower = (passed.below(level(mark)) + passed.below(level(mark) + 1)) / 2.0;
                    pairs[row][0] += all;
                    pairs[row][1] += if forward { all - lower } else { lower };
                }
                for &(row, mark) in alike.iter().filter(|of| !forward || is_event(of.0)) {
                    passed.add(level(mark), follow_up.weights[row]);
                }
            }
        }
        let [all, ordered] = [0, 1].map(|part| {
            rows.iter().map(|of| follow_up.weights[of.0] * pairs[of.0][part]).sum::<f64>() / 2.0
        });
        let own = Some(ordered / all).filter(|own| own.is_finite())?;
        let influence = |&(row, _): &(usize, f64)| {
            (row as u32, follow_up.weights[row] * (pairs[row][1] - own * pairs[row][0]) / all)
        };
        score += own / repeats;
        variance += cohort.variance(rows.iter().map(influence)) / repeats;
        events += rows.iter().filter(|of| is_event(of.0)).count() as f64 / repeats;
    }
    (events > 0.0).then(|| cohort.share_with(score, variance * widening, events))
}

/// Sums of the weight below each level, as weight is added (Fenwick's tree).
struct RunningSums(Vec<f64>);

impl RunningSums {
    fn new(levels: usize) -> Self {
        Self(vec![0.0; levels])
    }

    fn add(&mut self, mut level: usize, weight: f64) {
        while let Some(sum) = self.0.get_mut(level) {
            *sum += weight;
            level |= level + 1;
        }
    }

    fn below(&self, level: usize) -> f64 {
        let ends = std::iter::successors(Some(level), |&end| Some(end & end.wrapping_sub(1)));
        ends.take_while(|&end| end > 0).map(|end| self.0[end - 1]).sum()
    }
}
