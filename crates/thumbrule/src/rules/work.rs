use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use thumbrule_rules::Predicate;
use thumbrule_search::{Found, Shard};

use super::fit::{Fit, search_options};
use super::{Marks, RulesOptions, RulesResult, Split, list, notes, outcome};
use crate::data::{Classes, Cohort, DataSummary, hash_text};
use crate::files::read_bytes;
use crate::validation::folds;
use crate::{Error, Inputs, Result, VERSION};

/// Why a run ended before its plan did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The monitor cancelled it.
    Interrupted,
    /// The time limit passed.
    TimeLimit,
}

/// What the searches of a [`Study`](crate::Study) found, whole or one shard of it. It holds each
/// row's class and answers, and none of the predictors' cells.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Work {
    pub(super) identity: String,
    pub(super) shard: Option<Shard>,
    pub(super) stop: Option<Stop>,
    pub(super) fits: Vec<Fit>,
    /// The answers of every best rule, by its text.
    pub(super) marks: BTreeMap<String, Marks>,
    /// The columns behind the best rules of the final fits.
    pub(super) inputs: Inputs,
    /// Only the first shard carries it.
    pub(super) setting: Option<Setting>,
}

/// What is the same for all shards.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Setting {
    pub options: RulesOptions,
    pub classes: Classes,
    pub cohort: Cohort,
    pub summary: DataSummary,
    pub compared: Vec<(Predicate, Marks)>,
    pub notes: Vec<String>,
}

/// Work as a file holds it.
#[derive(Serialize, Deserialize)]
struct Envelope<W> {
    thumbrule_shard: String,
    checksum: String,
    work: W,
}

impl Work {
    /// Estimated core-seconds of the exact searches that were planned.
    pub fn planned_seconds(&self) -> f64 {
        self.fits.iter().filter(|fit| fit.needs_proof).map(|fit| fit.planned_seconds).sum()
    }

    /// Why the run ended early, if it did.
    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }

    /// The work as text, to save or to send to another process.
    pub fn to_json(&self) -> String {
        let (thumbrule_shard, checksum) = (VERSION.to_owned(), self.checksum());
        serde_json::to_string(&Envelope { thumbrule_shard, checksum, work: self })
            .unwrap_or_default()
    }

    /// Reads what [`Self::to_json`] of the same version wrote.
    pub fn from_json(text: &[u8]) -> Result<Self> {
        let envelope: Envelope<Self> = serde_json::from_slice(text).map_err(|cause| {
            Error::Saved(format!("not a whole shard, as `rules --shard` writes it ({cause})"))
        })?;
        let problem = match envelope.thumbrule_shard {
            version if version != VERSION => {
                format!("a shard from version {version}, not {VERSION}")
            }
            _ if envelope.checksum != envelope.work.checksum() => "the shard is damaged".to_owned(),
            _ => return Ok(envelope.work),
        };
        Err(Error::Saved(format!("{problem}; run it again")))
    }

    /// Reads a shard's file.
    pub fn load(path: &Path) -> Result<Self> {
        let named = |error| Error::Saved(format!("{}: {error}", path.display()));
        Self::from_json(&read_bytes(path)?).map_err(named)
    }

    fn checksum(&self) -> String {
        format!("{:016x}", hash_text(&serde_json::to_string(self).unwrap_or_default()))
    }

    /// Joins all the shards of one study, in any order, into what a single run gives.
    pub fn merge(mut parts: Vec<Self>) -> Result<Self> {
        check_shards(&parts).map_err(Error::Saved)?;
        parts.sort_by_key(|part| part.shard.map(|shard| shard.index));
        let mut whole = Self { shard: None, ..parts.remove(0) };
        let options = &whole.setting.as_ref().ok_or_else(damaged)?.options.search;
        for (position, fit) in whole.fits.iter_mut().enumerate().filter(|(_, fit)| fit.needs_proof)
        {
            let others = parts.iter().filter_map(|part| part.fits.get(position));
            let found = [&*fit].into_iter().chain(others).map(|fit| fit.found.clone()).collect();
            fit.found = Found::merge(found, &search_options(options, fit.split));
        }
        for part in parts {
            whole.marks.extend(part.marks);
            whole.inputs.columns.extend(part.inputs.columns);
        }
        Ok(whole)
    }

    /// Weighs the evidence, and recommends a rule for each class.
    pub fn finish(self) -> Result<RulesResult> {
        if self.shard.is_some_and(|shard| shard.count > 1) {
            return Err(Error::Saved("this is one shard; merge it with the others first".into()));
        }
        let setting = self.setting.as_ref().ok_or_else(damaged)?;
        let Setting { options, classes, cohort, summary, .. } = setting;
        if !self.is_sound(setting) {
            return Err(damaged());
        }
        let mut folds = folds(cohort, &options.validation, &mut Vec::new())?;
        let fold_fits = self.fits.iter().filter(|fit| matches!(fit.split, Split::Fold(_)));
        if fold_fits.count() < folds.len() * classes.with_rules().len() {
            folds.clear();
        }
        let judge = |class| outcome::Judged::new(&self, setting, &folds, class);
        let judged = classes.with_rules().into_iter().map(judge).collect::<Result<Vec<_>>>()?;
        let (model, list, idle) = list::finish(&self.inputs, setting, &folds, &judged);
        let mut result = RulesResult {
            rows: summary.rows,
            target: model.target.clone(),
            metric: options.search.metric.name(),
            outcomes: judged.iter().map(outcome::Judged::outcome).collect(),
            held_out: list.as_ref().map(|list| list.accuracy),
            list,
            model,
            folds: folds.len() / options.validation.repeats,
            stop: self.stop,
            data: summary.clone(),
            options: options.clone(),
            version: VERSION.to_owned(),
            notes: setting.notes.clone(),
        };
        result.notes.extend(idle);
        let leaks: Vec<_> = judged.iter().map(|judged| &judged.fit.scope.leaks).collect();
        result.notes.extend(notes::about(&result, &leaks));
        Ok(result)
    }

    fn is_sound(&self, setting: &Setting) -> bool {
        let mut marks = self.marks.values().chain(setting.compared.iter().map(|(_, marks)| marks));
        setting.classes.is_sound()
            && setting.cohort.is_sound(setting.classes.labels.len())
            && marks.all(|marks| marks.rows() == setting.cohort.classes.len())
    }
}

pub(super) fn damaged() -> Error {
    Error::Saved("a shard is damaged; run it again".into())
}

fn check_shards(parts: &[Work]) -> Result<(), String> {
    let shard = |part: &Work| part.shard.unwrap_or(Shard { index: 0, count: 1 });
    let first = parts.first().ok_or("there are no shards to merge")?;
    let count = shard(first).count;
    let name = |part| format!("shard {}/{}", shard(part).index + 1, shard(part).count);
    let mut seen = std::collections::BTreeSet::new();
    for part in parts {
        let problem = if part.identity != first.identity {
            format!("is from other data or options than {}", name(first))
        } else if shard(part).count != count || shard(part).index >= count {
            format!("is from another split of the search than {}", name(first))
        } else if !seen.insert(shard(part).index) {
            "is given twice".to_owned()
        } else if part.stop.is_some() {
            "was stopped before its end; run it again".to_owned()
        } else {
            continue;
        };
        return Err(format!("{} {problem}", name(part)));
    }
    let absent = (0..count).filter(|index| !seen.contains(index)).take(10);
    let absent: Vec<String> = absent.map(|index| format!("{}/{count}", index + 1)).collect();
    match count - seen.len() {
        0 => Ok(()),
        1 => Err(format!("shard {} is missing", absent[0])),
        missing => {
            Err(format!("{missing} shards are missing, starting with {}", absent.join(", ")))
        }
    }
}
