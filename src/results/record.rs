//! Plays a sweep into a folder.
//!
//! Threads format rows and tally values as they play, and finish on the spot any point that fits in their
//! block. What reaches the recorder is bytes to append, and pieces of the points that did not fit.

use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::journal::{Journal, Recovered};
use super::partial_tally::PartialTally;
use super::spot_check::{self, SpotCheck};
use super::tables::Rows;
use super::{Claim, Folder, Manifest, REPORT, Sweep, precision};
use crate::context::{Event, Progress};
use crate::error::{Error, Result};
use crate::runner::plan::Plan;
use crate::runner::{Blocks, Job, Played, Runner};

/// The most work that `kill -9` can lose, beyond the matches being played.
const CHECKPOINT_EVERY: Duration = Duration::from_millis(250);
/// The first few matches stay as witnesses, and the last of these places follows the run.
const WITNESSES: usize = 4;

/// Where and how to record a sweep.
pub(crate) struct Recording<'a> {
    pub command: &'a str,
    pub dir: &'a Path,
    pub sweep: Sweep,
    pub overwrite: bool,
}

/// Plays whatever the folder still lacks of the sweep. Returns it finished, with how it was found.
pub(crate) fn record(runner: &Runner, recording: Recording) -> Result<(Folder, Claim)> {
    let (Recording { command, dir, sweep, overwrite }, plan, context) = (recording, runner.plan, runner.context);
    let saved = plan.scenario.save(sweep.seeds);
    let files: Vec<&str> =
        sweep.tables().map(|table| table.file()).chain(sweep.shard.is_none().then_some(REPORT)).collect();
    let manifest = Manifest { sweep: Some(sweep.clone()), ..Manifest::new(command, plan, &saved, "", &files)? };
    let (mut folder, claim) = Folder::claim(dir, manifest, overwrite, !sweep.outside_program, context)?;
    if claim == Claim::Finished {
        // The process that finished it may have died before tidying up.
        folder.remove_work_files()?;
        return Ok((folder, claim));
    }
    let recovered = if claim == Claim::Unfinished { Recovered::find(&folder, &sweep) } else { Recovered::default() };
    spot_check::replay(runner, &recovered.checkpoint.witnesses, &folder.dir)?;
    if sweep.outside_program && sweep.shard.is_some() {
        folder.manifest.probes = spot_check::probe(runner)?;
    }
    folder.write_scenario(&saved)?;
    let journal = Journal::open(&folder, &sweep, &recovered)?;

    let (points, total) = (recovered.checkpoint.points, sweep.matches_in(sweep.points));
    let open_matches = recovered.open_point.as_ref().map_or(0, PartialTally::matches);
    let done = sweep.matches_in(points) + open_matches;
    if claim == Claim::Unfinished {
        context.notify(Event::Resuming { dir: &folder.dir, share: done as f64 / total.max(1) as f64 });
    }
    let ended = AtomicU32::new(points);
    let jobs = jobs(runner, &sweep, open_matches, &ended);
    let (saved, progress, checkpointed) = (recovered.open_point, context.progress(done, total), Instant::now());
    let mut recorder = Recorder {
        sweep: &sweep,
        journal,
        saved,
        unsaved: None,
        ended: &ended,
        progress,
        checkpointed,
        is_torn: false,
    };
    let blocks = if sweep.precision.is_some() { Blocks::OneJob } else { Blocks::Packed };
    let digest = |batch: &mut Batch, played: Played| batch.add(plan, &sweep, &played);
    let played = runner.stream(jobs, blocks, digest, |batch| recorder.take(batch));
    recorder.finish(played, runner.close(), &mut folder)?;
    Ok((folder, claim))
}

/// The matches still to play, after the `ended` points and `open_matches` of the next that has any.
fn jobs(runner: &Runner, sweep: &Sweep, mut open_matches: u64, ended: &AtomicU32) -> impl Iterator<Item = Job> + Send {
    let (plan, threads) = (runner.plan, runner.context.threads() as u64);
    let points = (ended.load(Relaxed)..sweep.points).map(|nth| (nth, sweep.seeds_of(nth)));
    points.filter(|(_, seeds)| !seeds.is_empty()).flat_map(move |(nth, seeds)| {
        let mut next = seeds.start + std::mem::take(&mut open_matches);
        std::iter::from_fn(move || {
            // With a precision, threads play ahead of the decision to stop, so they go in small steps.
            let (played, look) = (next - seeds.start, precision::next_look(next - seeds.start));
            let step = sweep.precision.map_or(seeds.end - next, |_| (look - played).min(look / (5 * threads) + 4));
            let job = Job::new(plan.points[nth as usize], next..seeds.end.min(next + step));
            next = job.seeds.end;
            (!job.seeds.is_empty() && ended.load(Relaxed) <= nth).then_some(job)
        })
    })
}

/// A block's matches, ready to append.
#[derive(Default)]
struct Batch {
    parts: Vec<Part>,
    witness: Option<SpotCheck>,
    /// Memory for the next piece.
    spare: PartialTally,
}

/// Rows that end with the `nth` point played: all of it, or else the piece given.
#[derive(Default)]
struct Part {
    nth: u32,
    rows: Rows,
    piece: Option<PartialTally>,
}

impl Batch {
    fn add(&mut self, plan: &Plan, sweep: &Sweep, played: &Played) {
        let (piece, width) = (&mut self.spare, sweep.metrics.len());
        // Points are nearly always consecutive, which saves a search.
        let next = self
            .parts
            .last()
            .map(|part| part.nth + 1)
            .filter(|&nth| plan.points.get(nth as usize) == Some(&played.point));
        let nth = next.unwrap_or_else(|| plan.points.partition_point(|point| *point < played.point) as u32);
        let is_whole = played.seeds == sweep.seeds_of(nth);
        let mut part = self.parts.pop_if(|part| is_whole && part.piece.is_none()).unwrap_or_default();
        piece.refill(&plan.scenario, width, played);
        sweep.write_matches(piece, played, &mut part.rows);
        if is_whole {
            sweep.write_point(piece, &mut part.rows);
        } else {
            part.piece = Some(std::mem::take(piece));
        }
        self.parts.push(Part { nth, ..part });
        if sweep.outside_program {
            self.witness = Some(SpotCheck::of(played.point, played.seeds.start, &played.values[..width]));
        }
    }
}

struct Recorder<'a> {
    sweep: &'a Sweep,
    journal: Journal,
    /// The open point's matches that a checkpoint holds, and those since.
    saved: Option<PartialTally>,
    unsaved: Option<PartialTally>,
    /// How many points are behind, for the jobs to skip the rest of one that has stopped.
    ended: &'a AtomicU32,
    progress: Progress<'a>,
    checkpointed: Instant,
    /// A write failed, so the files are at no point that a checkpoint could describe.
    is_torn: bool,
}

impl Recorder<'_> {
    /// Finishes the folder, or after an error keeps what can be trusted. A runner that did not close
    /// cleanly may have paired replies with the wrong matches.
    fn finish(mut self, played: Result<()>, closed: Result<()>, folder: &mut Folder) -> Result<()> {
        if let Err(error) = closed {
            self.journal.disown()?;
            return Err(played.err().unwrap_or(error));
        } else if let Err(error) = played {
            // The first error is the one to tell. If this fails too, the last checkpoint stands.
            let could_not_write = self.is_torn;
            let _ = self.checkpoint();
            return Err(match error {
                Error::Failed(why) if could_not_write => {
                    Error::Failed(format!("{why}. Finished work is kept: make room, and give the same command again"))
                }
                error => error,
            });
        }
        self.journal.end_points(self.sweep.points);
        self.journal.finish(folder)
    }

    fn take(&mut self, batch: Batch) -> Result<()> {
        self.is_torn = true;
        batch.parts.into_iter().try_for_each(|part| self.take_part(part))?;
        self.is_torn = false;
        if let Some(witness) = batch.witness {
            self.journal.boundary.witnesses.truncate(WITNESSES - 1);
            self.journal.boundary.witnesses.push(witness);
        }
        self.progress.set(self.sweep.matches_in(self.ended.load(Relaxed)) + self.open_matches());
        if self.checkpointed.elapsed() > CHECKPOINT_EVERY { self.checkpoint() } else { Ok(()) }
    }

    fn take_part(&mut self, part: Part) -> Result<()> {
        if part.nth < self.ended.load(Relaxed) {
            return Ok(());
        }
        self.journal.append_all(&part.rows)?;
        if let Some(piece) = part.piece {
            let is_last = piece.seeds.end == self.sweep.seeds_of(part.nth).end;
            PartialTally::join(&mut self.unsaved, piece);
            if !is_last && !self.is_precise() {
                return Ok(());
            }
            self.keep_unsaved();
            let mut rows = Rows::default();
            self.saved.take().iter_mut().for_each(|whole| self.sweep.write_point(whole, &mut rows));
            self.journal.append_all(&rows)?;
        }
        self.ended.store(part.nth + 1, Relaxed);
        self.journal.end_points(part.nth + 1);
        Ok(())
    }

    fn open_matches(&self) -> u64 {
        self.saved.iter().chain(&self.unsaved).map(PartialTally::matches).sum()
    }

    fn is_precise(&self) -> bool {
        let Some((metric, within)) = self.sweep.precision.filter(|_| precision::is_look(self.open_matches())) else {
            return false;
        };
        let mut tally = crate::stats::Tally::default();
        self.saved.iter().chain(&self.unsaved).for_each(|piece| tally.absorb(&piece.tallies[metric]));
        precision::is_enough(&tally.stats(self.sweep.metrics[metric].kind()), within)
    }

    fn keep_unsaved(&mut self) {
        self.unsaved.take().into_iter().for_each(|piece| PartialTally::join(&mut self.saved, piece));
    }

    fn checkpoint(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.is_torn, true) {
            self.journal.checkpoint(self.unsaved.as_mut())?;
            self.keep_unsaved();
            (self.is_torn, self.checkpointed) = (false, Instant::now());
        }
        Ok(())
    }
}
