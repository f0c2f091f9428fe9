//! The choice among candidates.

use thumbrule_evidence::{Candidate, Cohort, Contest, Fold, Question};
use thumbrule_rules::{Counts, Floors, Metric};

/// Says yes on every row that this number divides.
struct Every(u32);

impl Candidate for Every {
    fn answer(&self, row: u32) -> Option<bool> {
        Some(row.is_multiple_of(self.0))
    }

    fn training(&self) -> Counts {
        Counts { tp: 10.0, fp: 0.0, fn_: 0.0, tn: 10.0 }
    }
}

#[test]
fn a_fold_with_a_shorter_list_answers_with_its_last_candidate() {
    let rows = Vec::from_iter(0..40);
    let classes = rows.iter().map(|row| 1 - row % 2).collect();
    let (first, second) = (rows[..20].to_vec(), rows[20..].to_vec());
    let folds = [(&first, &second), (&second, &first)].map(|(train, test)| Fold {
        repeat: 0,
        train: train.clone(),
        test: test.clone(),
    });
    let cohort = Cohort { rows, classes, ..Cohort::default() };
    let asked = Question { event: 1, metric: Metric::F1, floors: Floors::default() };
    let (long, short) = ([None, Some(Every(2))], [Some(Every(2))]);
    let in_folds = [vec![&long[..]], vec![&short[..]]];
    let contest = Contest::new((&cohort, &folds), asked, vec![&long[..]], in_folds);
    let splits = contest.splits_at(contest.place().unwrap());
    assert_eq!(Vec::from_iter(splits.iter().map(|of| of.held_out)), [1.0, 1.0]);
}
