//! `run.json`: what a folder was made from, what it holds, and whether it is finished.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::Shard;
use super::spot_check::SpotCheck;
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::model::Metric;
use crate::params::Margin;
use crate::runner::plan::{LeftOut, Plan};
use crate::scenario::axis::AxisKind;
use crate::scenario::save::Saved;

pub(super) const MANIFEST: &str = "run.json";
/// Raise it, and migrate older folders in [`Manifest::read`], when a stored folder would read differently.
const FORMAT: u32 = 1;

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
    /// What the tables hold, if the folder is a sweep's.
    pub sweep: Option<Sweep>,
    /// Each file that the tool wrote or will write, with a checksum if it must stay as written.
    pub files: BTreeMap<String, Option<Checksum>>,
    /// A few matches that every shard of an outside program plays, to show that it was the same program.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) probes: Vec<SpotCheck>,
    /// Files made for the user to work in. Each is the tool's only for as long as it matches its checksum.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) exports: BTreeMap<String, Checksum>,
}

/// The shape of a sweep's tables.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sweep {
    pub axes: Vec<AxisInfo>,
    pub metrics: Vec<Metric>,
    /// The quantities in `timeline.csv`, if there is one.
    pub timelines: Vec<Metric>,
    /// How many points are played, over all shards.
    pub points: u32,
    pub left_out: LeftOut,
    pub first_seed: u64,
    /// Seeds a point; the cap, with `precision`.
    pub seeds: u32,
    pub random: bool,
    /// The column of the metric that stops a point, and how near it must be known.
    pub precision: Option<(usize, Margin)>,
    pub summary_only: bool,
    pub shard: Option<Shard>,
    /// Whether an outside program plays it. Its command line, which may hold secrets, is only hashed.
    pub outside_program: bool,
    /// Whether the game was found not to repeat: the same request gets different replies. Seeds then pair nothing.
    #[serde(default)]
    pub unrepeatable: bool,
    /// Whether no seed ever changed an outside program's reply. Every figure then rests on one match, with no interval.
    #[serde(default)]
    pub ignores_seed: bool,
    /// An outside program's metrics that are text. They are the last columns of `matches.csv`, and fill `shares.csv`.
    #[serde(default)]
    pub categories: Vec<Metric>,
    /// How many matches failed. `failures.csv` lists them, and no other table has them.
    #[serde(default)]
    pub failed_matches: u64,
    /// The name of the score, if the scenario has `[matchups]`. Its seats are then the last two axes.
    #[serde(default)]
    pub matchups: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct AxisInfo {
    pub name: String,
    pub kind: AxisKind,
    pub levels: u32,
    /// Each column's name and unit.
    pub columns: Vec<(String, String)>,
    /// The metrics of the sections that it leaves alone, which it cannot change.
    pub spares: Vec<Range<usize>>,
}

/// The length and checksum of a file, or of its start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Checksum {
    pub bytes: u64,
    crc32: u32,
}

impl Checksum {
    pub fn of(bytes: &[u8]) -> Self {
        Self::default().extended(bytes)
    }

    /// The checksum once `bytes` are appended.
    pub fn extended(self, bytes: &[u8]) -> Self {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc32);
        hasher.update(bytes);
        Self { bytes: self.bytes + bytes.len() as u64, crc32: hasher.finalize() }
    }

    /// The checksum once all that `reader` gives is appended.
    pub fn extended_by(mut self, reader: impl BufRead) -> io::Result<Self> {
        for_each_chunk(reader, |chunk| self = self.extended(chunk))?;
        Ok(self)
    }

    /// Whether the file at `path` is exactly what was marked.
    pub fn matches(self, path: &Path) -> bool {
        let read = |file: File| Self::default().extended_by(buffered(file).take(self.bytes + 1));
        File::open(path).and_then(read).is_ok_and(|found| found == self)
    }
}

pub(super) fn buffered<R: Read>(reader: R) -> BufReader<R> {
    BufReader::with_capacity(1 << 16, reader)
}

fn for_each_chunk(mut reader: impl BufRead, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    while let chunk @ [_, ..] = reader.fill_buf()? {
        take(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(())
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
        let mut hash = Xxh3Default::new();
        for part in inputs {
            hash.update(&(part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        Ok(Self {
            format: FORMAT,
            command: command.into(),
            finished: false,
            build: this_build()?,
            inputs: format!("{:032x}", hash.digest128()),
            sweep: None,
            files: files.into_iter().map(|name| (name.into(), None)).collect(),
            probes: Vec::new(),
            exports: BTreeMap::new(),
        })
    }

    /// The manifest in `dir`, if there is one.
    pub fn read(dir: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = dir.join(MANIFEST);
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(Error::reading(&path))?,
        };
        let damaged = |why: &dyn std::fmt::Display| {
            Error::input(format!("{} is damaged, or was not written by this tool: {why}", path.display()))
        };
        let Version { format } = serde_json::from_slice(&bytes).map_err(|why| damaged(&why))?;
        if format != FORMAT {
            let message =
                format!("{} has format {format}, and this version reads {FORMAT}: upgrade the tool", dir.display());
            return Err(Error::input(message));
        }
        let manifest: Self = serde_json::from_slice(&bytes).map_err(|why| damaged(&why))?;
        let is_inside = |name: &String| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        if !manifest.files.keys().chain(manifest.exports.keys()).all(is_inside) {
            return Err(damaged(&"it lists a file outside its folder"));
        } else if manifest.sweep.as_ref().is_some_and(|sweep| !sweep.is_sound()) {
            return Err(damaged(&"its numbers do not agree"));
        }
        Ok(Some(manifest))
    }

    /// Whether the two were made from the same inputs, by the same build, to hold the same files.
    pub fn is_same_run(&self, other: &Self) -> bool {
        (&self.command, &self.build, &self.inputs, &self.sweep)
            == (&other.command, &other.build, &other.inputs, &other.sweep)
    }

    /// The first marked file in `dir` that is no longer as it was written.
    pub fn first_changed(&self, dir: &Path) -> Option<&str> {
        let mut marked = self.files.iter().filter_map(|(name, checksum)| Some((name, (*checksum)?)));
        marked.find(|(name, checksum)| !checksum.matches(&dir.join(name))).map(|(name, _)| &**name)
    }
}

impl Sweep {
    pub fn of(plan: &Plan, summary_only: bool, shard: Option<Shard>) -> Self {
        let axes = plan.scenario.axes.iter().map(|axis| AxisInfo {
            name: axis.name.clone(),
            kind: axis.kind,
            levels: axis.len,
            columns: axis.columns.iter().map(|column| (column.name.clone(), column.unit.into())).collect(),
            spares: (plan.columns.iter().enumerate())
                .filter(|(section, _)| axis.reach().all(|(address, _)| address.section != *section))
                .map(|(_, metrics)| metrics.clone())
                .collect(),
        });
        Self {
            axes: axes.collect(),
            metrics: plan.metrics.clone(),
            timelines: plan.timelines().map(|(_, quantity)| quantity.clone()).collect(),
            points: plan.points.len() as u32,
            left_out: plan.left_out.clone(),
            first_seed: plan.seeds.start,
            seeds: plan.seeds_a_point(),
            random: plan.random,
            precision: plan.precision,
            summary_only,
            shard,
            outside_program: plan.scenario.program().is_some(),
            unrepeatable: !plan.repeats,
            ignores_seed: false,
            categories: Vec::new(),
            failed_matches: 0,
            matchups: plan.scenario.matchups.as_ref().map(|matchups| matchups.score.to_string()),
        }
    }

    /// The names of the axes' columns.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.axes.iter().flat_map(|axis| &axis.columns).map(|(name, _)| &**name)
    }

    /// How many points the grid has, counting those left out.
    pub fn grid(&self) -> u64 {
        self.axes.iter().fold(1, |points, axis| u64::saturating_mul(points, axis.levels.into()))
    }

    pub fn layout(&self) -> Grid {
        Grid::new(self.axes.iter().map(|axis| axis.levels))
    }

    /// The metrics to show first: those that their models checksum, or else the first.
    pub fn headlines(&self) -> Vec<usize> {
        let marked: Vec<usize> = (0..self.metrics.len()).filter(|&metric| self.metrics[metric].headline).collect();
        if marked.is_empty() { (0..self.metrics.len()).take(1).collect() } else { marked }
    }

    fn is_sound(&self) -> bool {
        (1..=crate::scenario::MOST_POINTS.into()).contains(&self.grid())
            && !self.metrics.is_empty()
            && self.precision.is_none_or(|(metric, _)| metric < self.metrics.len())
            && self.shard.is_none_or(Shard::is_sound)
    }
}

fn this_build() -> Result<String> {
    // On Linux this is the running executable, even once a new build has replaced its file.
    let running = Path::new("/proc/self/exe");
    let file = if running.exists() { File::open(running) } else { std::env::current_exe().and_then(File::open) };
    let mut hash = Xxh3Default::new();
    file.and_then(|file| for_each_chunk(buffered(file), |chunk| hash.update(chunk)))
        .map_err(|cause| Error::Failed(format!("cannot read this executable to identify its build: {cause}")))?;
    Ok(format!("{}+{:016x}", env!("CARGO_PKG_VERSION"), hash.digest()))
}
