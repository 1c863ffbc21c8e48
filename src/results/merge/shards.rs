//! Checks that some folders are all the shards of one run, each once.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::error::{Error, Result, gather};
use crate::results::{Manifest, Shard, Sweep};

pub(super) struct ShardFolder<'a> {
    pub dir: &'a Path,
    pub manifest: Manifest,
    shard: Shard,
    /// The whole of which it is a part, as far as this shard has seen it.
    pub sweep: Sweep,
}

pub(super) fn open_all(dirs: &[PathBuf]) -> Result<Vec<ShardFolder<'_>>> {
    let shards = gather(dirs.par_iter().map(|dir| ShardFolder::open(dir)).collect::<Vec<_>>())?;
    // The odd one out is the foreign one, wherever it stands in the list.
    let compares_probes = shards.iter().all(|shard| !shard.sweep.unrepeatable);
    let kin = |one: &&ShardFolder| {
        shards.iter().filter(|other| other.difference_from(one, compares_probes).is_none()).count()
    };
    let usual =
        shards.iter().take(16).rev().max_by_key(kin).ok_or_else(|| Error::input("there is no shard to merge"))?;
    let mut found: Vec<Option<&Path>> = vec![None; usual.shard.count as usize];
    gather(shards.iter().map(|folder| {
        let (dir, shard) = (folder.dir.display(), folder.shard);
        let why = if let Some(difference) = folder.difference_from(usual, compares_probes) {
            format!("{dir} (shard {shard}) is foreign: it comes from {difference} than {}", usual.dir.display())
        } else if let Some(first) = found[shard.index as usize - 1].replace(folder.dir) {
            format!("shard {shard} is repeated: {} and {dir}", first.display())
        } else {
            return Ok(());
        };
        Err(Error::input(why))
    }))?;
    let missing = found.iter().zip(1..).filter(|(dir, _)| dir.is_none());
    gather::<()>(
        missing.map(|(_, index)| Err(Error::input(format!("shard {} is missing", Shard { index, ..usual.shard })))),
    )?;
    Ok(shards)
}

impl<'a> ShardFolder<'a> {
    fn open(dir: &'a Path) -> Result<Self> {
        let refuse = |why: &str| Error::input(format!("{} {why}", dir.display()));
        let manifest = Manifest::read(dir)?.ok_or_else(|| refuse("holds no run"))?;
        let mut sweep = manifest.sweep.clone().ok_or_else(|| refuse("is not a shard"))?;
        let shard = sweep.shard.take().ok_or_else(|| refuse("is a whole run, not a shard"))?;
        if !manifest.finished {
            return Err(refuse(&format!("is unfinished: run shard {shard} again to finish it")));
        } else if let Some(name) = manifest.first_changed(dir) {
            return Err(refuse(&format!("is damaged: its {name} is missing or has changed; run shard {shard} again")));
        }
        Ok(Self { dir, manifest, shard, sweep })
    }

    /// What it comes from that `other` does not, if it cannot be of the same run.
    fn difference_from(&self, other: &Self, compares_probes: bool) -> Option<&'static str> {
        let (own, theirs) = (&self.manifest, &other.manifest);
        let mut probes =
            own.probes.iter().zip(&theirs.probes).filter(|(own, theirs)| !own.is_null() && !theirs.is_null());
        let differences = [
            (own.inputs != theirs.inputs, "another scenario, or other files or options"),
            (own.build != theirs.build, "another build of the tool"),
            (own.game != theirs.game, "another version of the game's files"),
            (self.shard.count != other.shard.count, "another number of shards"),
            (self.sweep.summary_only != other.sweep.summary_only, "another choice of --summary-only"),
            (
                self.sweep.outside_metrics.is_none() && self.sweep.metrics != other.sweep.metrics,
                "a program with other metrics",
            ),
            (compares_probes && probes.any(|(own, theirs)| own != theirs), "a program that gives other results"),
        ];
        differences.into_iter().find(|(differs, _)| *differs).map(|(_, what)| what)
    }
}
