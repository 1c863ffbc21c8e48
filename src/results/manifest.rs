//! `run.json`: what a folder was made from, what it holds, and whether it is finished.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::{Checksum, Sweep};
use crate::error::{Error, Result};
use crate::runner::plan::Plan;
use crate::scenario::save::Saved;

pub(super) const MANIFEST: &str = "run.json";
/// Raise it when a stored folder would read differently. Format 2 only adds to format 1: each new field has a default
/// that is true of the older folders.
const FORMAT: u32 = 2;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(super) format: u32,
    /// The command whose folder it is.
    pub command: String,
    pub finished: bool,
    /// The version and a hash of the executable, which covers the rules of a game built into it.
    pub build: String,
    /// A hash of the resolved scenario, the files that it reads, and whatever else decides the results.
    pub inputs: String,
    /// Which version of an outside program played it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) game: Option<GameHashes>,
    /// What the tables hold, if the folder is a sweep's.
    pub sweep: Option<Sweep>,
    /// Each file that the tool wrote or will write, with a checksum if it must stay as written.
    pub files: BTreeMap<String, Option<Checksum>>,
    /// The results of a few matches that every shard of an outside program plays, to show that it was the same program.
    /// They are only ever compared with each other. Null stands for a match that failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) probes: Vec<serde_json::Value>,
    /// Files made for the user to work in. Each is the tool's only for as long as it matches its checksum.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) exports: BTreeMap<String, Checksum>,
}

/// Hashes stand in for the command line, which may hold secrets.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct GameHashes {
    pub command: String,
    /// The contents of the files that the game is known to be made of.
    pub files: String,
}

/// Why a folder's manifest cannot be used.
pub(super) enum Unreadable {
    /// It is not a manifest's JSON, as after a torn write.
    Garbled(Error),
    Other(Error),
}

impl Manifest {
    /// The manifest of an unfinished folder for `command`. `more` is anything that decides its results
    /// besides the saved scenario, and `files` are those that it will write besides that scenario's.
    pub fn new(command: &str, plan: &Plan, saved: &Saved, more: &str, files: &[&str]) -> Result<Self> {
        let program = plan.scenario.program().unwrap_or_default().iter().map(String::as_bytes);
        let inputs = saved.inputs.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
        let names = saved.inputs.iter().map(|(name, _)| &**name).chain([super::SCENARIO]).chain(files.iter().copied());
        Self::of_inputs(
            command,
            [saved.toml.as_bytes(), more.as_bytes()].into_iter().chain(inputs).chain(program),
            names,
        )
    }

    /// The manifest of an unfinished folder that `command` makes from `inputs`, with or without a scenario.
    pub fn of_inputs<'a>(
        command: &str,
        inputs: impl Iterator<Item = &'a [u8]>,
        files: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self> {
        Ok(Self {
            format: FORMAT,
            command: command.into(),
            finished: false,
            build: crate::executable::identity()?.into(),
            inputs: hash_parts(inputs),
            game: None,
            sweep: None,
            files: files.into_iter().map(|name| (name.into(), None)).collect(),
            probes: Vec::new(),
            exports: BTreeMap::new(),
        })
    }

    /// The manifest in `dir`, if there is one.
    pub fn read(dir: &Path) -> Result<Option<Self>> {
        Self::try_read(dir).map_err(|(Unreadable::Garbled(error) | Unreadable::Other(error))| error)
    }

    pub(super) fn try_read(dir: &Path) -> Result<Option<Self>, Unreadable> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = dir.join(MANIFEST);
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|cause| Unreadable::Other(Error::reading(&path)(cause)))?,
        };
        let damaged = |why: &dyn std::fmt::Display| {
            Error::input(format!("{} is damaged, or was not written by this tool: {why}", path.display()))
        };
        let Version { format } = serde_json::from_slice(&bytes).map_err(|why| Unreadable::Garbled(damaged(&why)))?;
        if format > FORMAT {
            let message = format!(
                "{} has format {format}, and this version reads up to {FORMAT}: upgrade the tool",
                dir.display()
            );
            return Err(Unreadable::Other(Error::input(message)));
        }
        let manifest: Self = serde_json::from_slice(&bytes).map_err(|why| Unreadable::Garbled(damaged(&why)))?;
        let is_inside = |name: &String| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        if !manifest.files.keys().chain(manifest.exports.keys()).all(is_inside) {
            return Err(Unreadable::Other(damaged(&"it lists a file outside its folder")));
        } else if manifest.sweep.as_ref().is_some_and(|sweep| !sweep.is_sound()) {
            return Err(Unreadable::Garbled(damaged(&"its numbers do not agree")));
        }
        Ok(Some(manifest))
    }

    /// Whether the two were made from the same inputs, by the same build and game, to hold the same files.
    pub fn is_same_run(&self, other: &Self) -> bool {
        let options = |manifest: &Self| manifest.sweep.as_ref().map(|sweep| (sweep.summary_only, sweep.shard));
        (&self.command, &self.build, &self.inputs, &self.game, options(self))
            == (&other.command, &other.build, &other.inputs, &other.game, options(other))
    }

    /// The first file in `dir` that has a checksum and is no longer as it was written.
    pub fn first_changed(&self, dir: &Path) -> Option<&str> {
        let mut checked = self.files.iter().filter_map(|(name, checksum)| Some((name, (*checksum)?)));
        checked.find(|(name, checksum)| !checksum.matches(&dir.join(name))).map(|(name, _)| &**name)
    }
}

/// A hash of some byte strings, which also tells where each one ends.
pub(super) fn hash_parts(parts: impl IntoIterator<Item: AsRef<[u8]>>) -> String {
    let mut hash = Xxh3Default::new();
    for part in parts {
        hash.update(&(part.as_ref().len() as u64).to_le_bytes());
        hash.update(part.as_ref());
    }
    format!("{:032x}", hash.digest128())
}
