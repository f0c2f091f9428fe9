//! The quick search: grow good small rules, exchange conditions one at a time, and search a
//! shortlist exactly. Which subsets it tries depends on the data alone, never on timing.

mod probe;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use thumbrule_rules::Floors;
use thumbrule_table::Monitor;

use crate::bound::Layout;
use crate::exact::Exact;
use crate::judge::{Candidate, Judge, Ranking, SmallSet, for_each_task, with_lanes};
use crate::objective::{Mass, Sample};
use crate::space::Space;
use crate::{Shard, survivors};
pub(crate) use probe::SPARSE;
use probe::{Probed, probe};

/// How many rules of one size are kept to grow and to improve.
pub(crate) const BEAM: usize = 32;
/// The most rounds of exchanges before and after the shortlist.
const ROUNDS: usize = 3;
/// About how many subsets are probed between two looks at the list.
const BATCH_SUBSETS: usize = 200_000;

/// How much the quick search may do for one size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    /// Probes in each round.
    pub probes: usize,
    /// Splits in the shortlist.
    pub shortlist: usize,
    pub seconds: f64,
}

pub(crate) struct Quick<'a> {
    space: &'a Space,
    monitor: &'a dyn Monitor,
    blocks: OnceLock<Vec<Probed>>,
}

impl<'a> Quick<'a> {
    pub fn new(space: &'a Space, monitor: &'a dyn Monitor) -> Self {
        Self { space, monitor, blocks: OnceLock::new() }
    }

    /// Fills the judge's ranking, starting from `smaller`: the best rules of each smaller size.
    pub fn search(&self, judge: &Judge<'_>, smaller: &[Vec<Candidate>], effort: Effort) {
        let mut tried = BTreeSet::new();
        let parents = smaller.last().map_or(&[][..], Vec::as_slice);
        self.extend(judge, splits_of(judge, parents), effort.probes, &mut tried);
        let guides = self.guides(judge, parents.len(), effort);
        self.extend(judge, splits_of(judge, &guides), effort.probes, &mut tried);
        self.exchange(judge, effort, &mut tried);
        let best = judge.ranking().best_first();
        if effort.shortlist == 0
            || self.monitor.cancelled()
            || best.first().is_some_and(|best| judge.objective.is_unbeatable(&best.score))
        {
            return;
        }
        let lists = [&best, &guides].into_iter().chain(smaller.iter().rev());
        let lists: Vec<_> = lists.collect();
        let mut shortlist = self.shortlist(judge, &lists, effort.shortlist);
        while survivors::outlook(judge, &shortlist).survivors > effort.seconds {
            shortlist = self.shortlist(judge, &lists, shortlist.len() * 3 / 4);
        }
        if !shortlist.is_empty() {
            Exact::new(&Layout::new(self.space, shortlist), judge, Shard::WHOLE)
                .run(self.monitor, |_| ());
            self.exchange(judge, effort, &mut tried);
        }
    }

    /// Smaller rules to grow where too few qualify: a floor or a required column may be out of a
    /// small rule's reach. They are found without floors, by a metric that any signal raises.
    fn guides(&self, judge: &Judge<'_>, parents: usize, effort: Effort) -> Vec<Candidate> {
        let floors = judge.objective.floors;
        let are_enough = parents >= judge.ranking().capacity.min(BEAM / 2);
        if are_enough && floors == Floors::default() || self.monitor.cancelled() {
            return Vec::new();
        }
        let objective = judge.objective.guide(self.space.training.total);
        let mut guides = Vec::new();
        for size in 1..judge.size {
            let ranking = Ranking::new(objective, BEAM, []);
            let guide = Judge::new(self.space, size, judge.required.min(size), ranking);
            if size == 1 {
                self.singles(&guide);
            }
            self.extend(&guide, splits_of(&guide, &guides), effort.probes, &mut BTreeSet::new());
            guides = guide.ranking().best_first();
        }
        guides
    }

    /// Ranks every rule of one condition.
    pub fn singles(&self, judge: &Judge<'_>) -> bool {
        self.probe_all(judge, &[SmallSet::sorted([])])
    }

    fn exchange(&self, judge: &Judge<'_>, effort: Effort, tried: &mut BTreeSet<SmallSet>) {
        for _ in 0..ROUNDS {
            let best = judge.ranking().best_first();
            if judge.is_settled() {
                return;
            }
            let each_left_out = |splits: SmallSet| {
                let without = move |gone| (0..judge.size).filter(move |&kept| kept != gone);
                (0..judge.size).map(move |gone| SmallSet::sorted(without(gone).map(|i| splits[i])))
            };
            let beam = &best[..best.len().min(BEAM)];
            self.extend(
                judge,
                splits_of(judge, beam).flat_map(each_left_out),
                effort.probes,
                tried,
            );
        }
    }

    /// Probes the first `count` of `seeds` that are new.
    fn extend(
        &self,
        judge: &Judge<'_>,
        seeds: impl Iterator<Item = SmallSet>,
        count: usize,
        tried: &mut BTreeSet<SmallSet>,
    ) {
        // Splits that already part the classes pass the bound with any other, and need none.
        let is_mixed = |cell: &Mass| cell.events > 0 && cell.others > 0;
        let is_useful = |seed: &SmallSet| self.space.cells(seed).iter().any(is_mixed);
        let seeds = seeds.filter(|&seed| tried.insert(seed)).filter(is_useful);
        let seeds = Vec::from_iter(seeds.take(count));
        // Once the list is full of perfect rules, further probes could only change their names.
        for batch in seeds.chunks((BATCH_SUBSETS / self.space.splits.len()).max(2)) {
            if !judge.is_settled() && !self.monitor.cancelled() {
                self.probe_all(judge, batch);
            }
        }
    }

    fn probe_all(&self, judge: &Judge<'_>, seeds: &[SmallSet]) -> bool {
        let blocks = self.blocks.get_or_init(|| Probed::all(self.space));
        let splits = self.space.splits.len();
        let pick = |[seed, split, ..]: [f64; 4]| {
            let mut sides = seeds[(seed * seeds.len() as f64) as usize].padded();
            sides[judge.size - 1] = 2 * (split * splits as f64) as u32;
            sides
        };
        let work = ((seeds.len() * splits) as f64, self.space.training.len() as f64 + 100.0);
        let sample = Sample::new(self.space, judge.size, work, pick);
        for_each_task(
            judge,
            seeds.iter(),
            (&sample, self.monitor),
            |_| (),
            |seed, pass| with_lanes!(judge, pass, probe(judge, blocks, seed, pass)),
            |_| (),
        )
    }

    /// Up to `limit` splits: those of the best rules of each list in turn, and the other cuts of
    /// their columns.
    fn shortlist(&self, judge: &Judge<'_>, lists: &[&Vec<Candidate>], limit: usize) -> Vec<u32> {
        /// A category with hundreds of levels must not fill the list.
        const NEIGHBOURS: u32 = 9;
        let splits = &self.space.splits;
        let by_rank =
            (0..BEAM).flat_map(|rank| lists.iter().filter_map(move |list| list.get(rank)));
        let used: Vec<u32> = by_rank.flat_map(|rule| judge.sides_of(rule).to_vec()).collect();
        let with_neighbours = |&side: &u32| {
            let near = (side / 2).saturating_sub(NEIGHBOURS)..=side / 2 + NEIGHBOURS;
            let column_of = |split: u32| splits.get(split as usize).map(|split| split.column);
            near.filter(move |&split| column_of(split) == column_of(side / 2))
        };
        let mut chosen = BTreeSet::new();
        let own = used.iter().map(|side| side / 2).filter(|&split| chosen.insert(split));
        let room = limit - own.take(limit / 2).count();
        let near = used.iter().flat_map(with_neighbours).filter(|&split| chosen.insert(split));
        near.take(room).for_each(drop);
        chosen.into_iter().collect()
    }
}

/// Each rule's splits, whichever side it takes.
fn splits_of(judge: &Judge<'_>, rules: &[Candidate]) -> impl Iterator<Item = SmallSet> {
    rules.iter().map(|rule| SmallSet::sorted(judge.sides_of(rule).iter().map(|side| side & !1)))
}
