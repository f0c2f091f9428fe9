//! Splits the proofs of a study into shards, and joins them again.

use std::path::Path;

use serde::{Deserialize, Serialize};
use thumbrule_evidence::folds;
use thumbrule_search::{Found, Shard};
use thumbrule_table::{Monitor, Setting, message};

use super::conclusion::{Background, conclude};
use super::fit::{Fit, Split};
use super::progress::Latched;
use super::result::{RulesResult, Stop};
use super::score::result::Reference;
use super::study::Study;
use crate::data::hash_text;
use crate::error::{Error, Result};
use crate::{VERSION, files};

/// The most parts that a search can be split into.
const MAX_SHARDS: usize = 1_000_000;

/// What the searches of a [`Study`] have found so far. It holds each row's class and answers, and
/// none of the predictors' cells.
///
/// Call [`Self::warm`] once, [`Self::prove`] on that with each shard, and [`Self::merge`] the parts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Work {
    identity: String,
    shard: Option<Shard>,
    stop: Option<Stop>,
    fits: Vec<Fit>,
    references: Vec<Reference>,
    /// Only the first shard carries it.
    background: Option<Background>,
}

/// Work as a file holds it.
#[derive(Serialize, Deserialize)]
struct Envelope<W> {
    thumbrule_shard: String,
    checksum: String,
    work: W,
}

impl Work {
    /// Runs the quick searches, and plans the exact ones.
    pub fn warm(study: &Study, monitor: &dyn Monitor) -> Result<Self> {
        let monitor = Latched::new(monitor);
        let watch = study.watch(&monitor);
        let (fits, stop) = study.quick_pass(watch)?;
        let (references, stop) = (study.references(watch)?, stop.or(watch.stop()));
        let background = Some(study.background.clone());
        Ok(Self { identity: identity(study), shard: None, stop, fits, references, background })
    }

    /// Runs one shard of each exact search that was planned.
    pub fn prove(mut self, study: &Study, shard: Shard, monitor: &dyn Monitor) -> Result<Self> {
        if shard.index >= shard.count || shard.count > MAX_SHARDS {
            let option = Setting::Shard.to_bare("I/N");
            let problem = message!("{} needs I from 1 to N, and N of at most {MAX_SHARDS}", option);
            return Err(Error::Options(problem));
        }
        if self.identity != identity(study) || self.shard.is_some() {
            return Err(Error::Saved("the warm start is from other data or options".into()));
        }
        if self
            .stop
            .or(study.exact_pass(
                &mut self.fits,
                Some(shard),
                study.watch(&Latched::new(monitor)),
            )?)
            .is_some()
        {
            return Err(Error::Saved(
                "the shard stopped before its end, so it was not written".into(),
            ));
        }
        let background = self.background.filter(|_| shard.index == 0);
        Ok(Self { shard: Some(shard), background, ..self })
    }

    /// Estimated core-seconds of the exact searches that were planned.
    pub fn planned_seconds(&self) -> f64 {
        self.fits.iter().filter_map(|fit| fit.proof_seconds).sum()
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
            Error::Saved(message!("not a whole shard, as {} writes it ({cause})", Setting::Shard))
        })?;
        let problem = match envelope.thumbrule_shard {
            version if version != VERSION => {
                format!("a shard from version {version}, not {VERSION}")
            }
            _ if envelope.checksum != envelope.work.checksum() => "the shard is damaged".to_owned(),
            _ => return Ok(envelope.work),
        };
        Err(Error::Saved(message!("{problem}; run it again")))
    }

    /// Reads a shard's file.
    pub fn load(path: &Path) -> Result<Self> {
        files::load(path, Self::from_json)
    }

    fn checksum(&self) -> String {
        format!("{:016x}", hash_text(&serde_json::to_string(self).unwrap_or_default()))
    }

    /// Joins all the shards of one study, in any order, into what a single run gives.
    pub fn merge(mut parts: Vec<Self>) -> Result<RulesResult> {
        check_shards(&parts).map_err(|problem| Error::Saved(problem.into()))?;
        parts.sort_by_key(|part| part.shard.map(|shard| shard.index));
        let Self { mut fits, references, background, stop, .. } = parts.remove(0);
        let damaged = || Error::Saved("a shard is damaged; run it again".into());
        let background = background.ok_or_else(damaged)?;
        for (at, fit) in fits.iter_mut().enumerate().filter(|(_, fit)| fit.proof_seconds.is_some())
        {
            let others = parts.iter().filter_map(|part| part.fits.get(at));
            *fit = merged(&Vec::from_iter([&*fit].into_iter().chain(others)), &background);
        }
        if !is_sound(&background, &fits) {
            return Err(damaged());
        }
        let folds = folds(&background.cohort, &background.options.validation, &mut Vec::new())?;
        Ok(conclude(&background, &folds, &fits, &references, stop))
    }
}

/// The best rule of a size is the best of the shard that found it, which has its answers.
fn merged(parts: &[&Fit], background: &Background) -> Fit {
    let mut options = parts[0].split.search_options(&background.options.search);
    options.floors = parts[0].floors;
    let found = Found::merge(parts.iter().map(|part| part.found.clone()).collect(), &options);
    let best = |at: usize| {
        let winner = &found.sizes[at].rules.first()?.rule;
        let mut own = parts.iter().filter_map(|part| part.best.get(at)?.as_ref());
        own.find(|best| best.rule.rule() == winner).cloned()
    };
    let mut whole = parts[0].clone();
    let vote = whole.best.iter().skip(found.sizes.len()).cloned();
    whole.best = (0..found.sizes.len()).map(best).chain(vote).collect();
    whole.found = found;
    whole
}

/// Equal for shards that belong together. Answers go by row, so the order of rows counts.
fn identity(study: &Study) -> String {
    let Background { options, summary, cohort, compared, .. } = &study.background;
    let parts = (VERSION, options, &summary.checksum, compared, &cohort.rows, &cohort.test_rows);
    format!("{:016x}", hash_text(&serde_json::to_string(&parts).unwrap_or_default()))
}

fn is_sound(of: &Background, fits: &[Fit]) -> bool {
    let lists = fits.iter().flat_map(|fit| fit.plain.iter().chain([&fit.best]));
    let mut applied = lists.flatten().flatten().chain(&of.compared);
    let finals = fits.iter().filter(|fit| fit.split == Split::All).map(|fit| fit.class);
    of.classes.is_sound()
        && of.cohort.is_sound(of.classes.labels.len())
        && of.strata.as_ref().is_none_or(|strata| strata.is_sound(&of.cohort))
        && finals.eq(of.classes.with_rules())
        && applied.all(|rule| rule.rows() == of.cohort.classes.len())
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
