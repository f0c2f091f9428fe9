//! The candidates of one fit, and which of them some folds speak for.

use thumbrule_rules::Counts;

use crate::choice;
use crate::cohort::Cohort;
use crate::floors::Limit;
use crate::question::Question;

/// A fitted model that says yes or no.
pub trait Candidate {
    /// Its answer for any row of the cohort, unless it gives none.
    fn answer(&self, row: u32) -> Option<bool>;

    /// Its counts on the rows that it was learned from.
    fn training(&self) -> Counts;

    /// Whether it has merits that the metric does not see, so that another must be clearly better.
    fn is_preferred(&self) -> bool {
        false
    }

    /// Whether it has few thresholds to choose from, so that its counts jump from fit to fit.
    fn is_coarse(&self) -> bool {
        false
    }

    /// The risk that it gives a row, if it was fitted to give risks.
    fn risk(&self, _row: u32) -> Option<f64> {
        None
    }
}

/// A candidate, or the better constant answer where a fit has none.
#[derive(Debug)]
pub struct Entry<'a, C> {
    /// `None` for the constant answer.
    pub candidate: Option<&'a C>,
    /// Its counts on the rows that it was learned from.
    pub training: Counts,
}

impl<C: Candidate> Entry<'_, C> {
    /// Its answer for a row.
    pub fn answer(&self, row: u32) -> Option<bool> {
        let constant = Some(self.training.tp + self.training.fp > 0.0);
        self.candidate.map_or(constant, |candidate| candidate.answer(row))
    }
}

/// What one fit offers. For each of [`Question::training_floors`] it has a list of candidates, the
/// simplest first, with a gap where it found none.
pub type Offer<'a, C> = Vec<&'a [Option<C>]>;

/// Where a candidate stands in an [`Offer`]. It means the same in every fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// Which of the training floors it was fitted to.
    pub margin: usize,
    /// Its position in that list, such as a rule's size less one.
    pub step: usize,
}

#[derive(Debug)]
pub(crate) struct Lineup<'a, C> {
    offer: Offer<'a, C>,
    constant: Counts,
    pub chosen: Option<Place>,
    /// In a fold, for each margin and step, the counts on its held-out rows.
    held_out: Vec<Vec<Counts>>,
    /// In a fold, for each step, the log loss of its held-out rows, if all have risks. It tells
    /// the steps apart with far less noise than counts do, but knows nothing of floors.
    losses: Option<Vec<f64>>,
}

impl<'a, C: Candidate> Lineup<'a, C> {
    pub fn new(offer: Offer<'a, C>, cohort: &Cohort, asked: Question, rows: &[u32]) -> Self {
        let all = asked.counts(cohort, rows, |_| Some(true));
        // A constant answer cannot flag a share of the rows, but it can keep the floors.
        let says_yes = asked.baseline_rate(&all) == 1.0 || asked.floors.min_sensitivity > Some(0.0);
        Self {
            offer,
            constant: all.always(says_yes),
            chosen: None,
            held_out: Vec::new(),
            losses: None,
        }
    }

    pub fn tested(mut self, cohort: &Cohort, asked: Question, rows: &[u32]) -> Self {
        let counts = |place| {
            let entry = self.entry(Some(place));
            asked.counts(cohort, rows, |row| entry.answer(row))
        };
        let steps = |margin: usize| {
            (0..self.offer[margin].len()).map(|step| counts(Place { margin, step })).collect()
        };
        self.held_out = (0..self.offer.len()).map(steps).collect();
        let unit = cohort.typical_weight(rows.iter().copied());
        let loss = |step: usize| {
            let own = self.entry(Some(Place { margin: 0, step })).candidate?;
            let of_row = |&row: &u32| {
                let risk = own.risk(row)?;
                let chance = if cohort.class(row) == asked.event { risk } else { 1.0 - risk };
                Some(-chance.ln() * cohort.weight(row) / unit)
            };
            rows.iter().map(of_row).sum::<Option<f64>>()
        };
        let steps = self.held_out.first().filter(|_| Limit::all(asked.floors).next().is_none());
        // Steps before the first candidate, as required columns leave, are never chosen.
        let loss = |step| {
            if self.places().all(|at| at.step > step) { Some(f64::INFINITY) } else { loss(step) }
        };
        self.losses = steps.and_then(|steps| (0..steps.len()).map(loss).collect());
        self.losses.take_if(|losses| losses.iter().all(|loss| loss.is_infinite()));
        self
    }

    /// A gap is filled by the next simpler candidate.
    pub fn entry(&self, place: Option<Place>) -> Entry<'a, C> {
        let simpler =
            |at: Place| self.offer[at.margin].iter().take(at.step + 1).flatten().next_back();
        let candidate = place.and_then(simpler);
        Entry { candidate, training: candidate.map_or(self.constant, C::training) }
    }

    /// In a fold, the held-out counts of an entry. Another fit's list may be the longer.
    pub fn held_out_at(&self, at: Place) -> Counts {
        self.held_out[at.margin].iter().take(at.step + 1).next_back().copied().unwrap_or_default()
    }

    fn places(&self) -> impl Iterator<Item = Place> {
        let steps = self.offer.iter().map(|list| list.len()).max().unwrap_or(0);
        let all = (0..steps)
            .flat_map(|step| (0..self.offer.len()).map(move |margin| Place { margin, step }));
        all.filter(|at| self.offer[at.margin].get(at.step).is_some_and(Option::is_some))
    }

    /// The training and the held-out counts of all the candidates of one step in `folds`.
    fn pooled(folds: &[&Self], step: usize) -> [Counts; 2] {
        let alike = || {
            folds.iter().flat_map(|fold| {
                fold.places().filter(move |at| at.step == step).map(move |at| (fold, at))
            })
        };
        [
            alike().map(|(fold, at)| fold.entry(Some(at)).training).sum(),
            alike().map(|(fold, at)| fold.held_out_at(at)).sum(),
        ]
    }

    /// For each step, the mildest margin that is expected to keep the floors on unseen rows; or
    /// else whatever comes closest. A candidate is expected to lose what those of its step lost in
    /// `folds`. Its own held-out figure would be too noisy: the luckiest of many would win.
    fn contenders(&self, cohort: &Cohort, asked: Question, folds: &[&Self]) -> Vec<Place> {
        let loss = |limit: Limit, step: usize| {
            let [training, held_out] = Self::pooled(folds, step);
            if limit.whole(&held_out) > 0.0 {
                limit.of(&training) - limit.of(&held_out)
            } else {
                0.0
            }
        };
        let shortfall = |at: Place| {
            let own = self.entry(Some(at)).training;
            let of = |limit: Limit| {
                limit.shortfall(
                    limit.of(&own) - loss(limit, at.step),
                    limit.whole(&asked.in_rows(cohort, &own)),
                )
            };
            (at, Limit::all(asked.floors).filter(|_| !folds.is_empty()).map(of).sum::<f64>())
        };
        let mut all: Vec<(Place, f64)> = self.places().map(shortfall).collect();
        let least = all.iter().map(|of| of.1).fold(f64::INFINITY, f64::min);
        all.retain(|of| of.1 <= least);
        all.dedup_by_key(|of| of.0.step);
        all.into_iter().map(|of| of.0).collect()
    }

    /// Chooses by how the candidates did in some `folds`, or else by training.
    pub fn choice(
        &self,
        cohort: &Cohort,
        asked: Question,
        folds: &[&Self],
        repeats: usize,
    ) -> Option<Place> {
        let contenders = self.contenders(cohort, asked, folds);
        let order = Vec::from_iter(0..contenders.len());
        let counts =
            |fold: &&Self| Vec::from_iter(contenders.iter().map(|&at| fold.held_out_at(at)));
        let held_out = Vec::from_iter(folds.iter().map(counts));
        let held_out = Vec::from_iter(held_out.iter().map(Vec::as_slice));
        let entry = |at: usize| self.entry(Some(contenders[at]));
        let is_preferred = |&at: &usize| entry(at).candidate.is_some_and(C::is_preferred);
        // Without folds only the simplest is a fair rival: the others' training scores flatter.
        let stands = |&own: &usize| match folds {
            [] => choice::is_near(asked.metric, &entry(own).training, &entry(0).training),
            _ => order.iter().all(|&other| {
                !choice::clearly_leads(asked.metric, [other, own], &held_out, repeats)
            }),
        };
        if let Some(own) = order.iter().copied().find(is_preferred).filter(stands) {
            return Some(contenders[own]);
        }
        let losses: Option<Vec<_>> = folds.iter().map(|fold| fold.losses.as_ref()).collect();
        let training = |at: usize| asked.metric.score(&self.entry(Some(contenders[at])).training);
        // Good risks are no use without a threshold that beats the constant answer.
        let mut useful = order.clone();
        useful.retain(|&at| losses.is_some() && training(at) > asked.metric.score(&self.constant));
        let chosen = match folds {
            [] => choice::best_of(&order, training),
            _ if !useful.is_empty() => choice::best_of(&useful, |at| {
                /// The nats that each step must gain.
                const STEP_COST: f64 = 0.5;
                let step = contenders[at].step;
                let loss: f64 =
                    losses.iter().flatten().filter_map(|fold| fold.get(step).or(fold.last())).sum();
                -loss / repeats as f64 - STEP_COST * step as f64
            }),
            // What another fit scored at this place says little, but what it lost there does.
            _ if self.entry(contenders.first().copied()).candidate.is_some_and(C::is_coarse) => {
                choice::best_of(&order, |at| {
                    let [there, held_out] = Self::pooled(folds, contenders[at].step);
                    training(at) - (asked.metric.score(&there) - asked.metric.score(&held_out))
                })
            }
            _ => choice::by_held_out(asked.metric, &order, &held_out, repeats),
        };
        chosen.map(|at| contenders[at])
    }
}
