//! One pass over a sweep's matches, from the runner into the journal.
//!
//! Threads format rows and tally values as they play, and finish on the spot any point that fits in their block. What
//! reaches the recorder is bytes to append, and partial tallies of the points that did not fit.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::estimate::{MOST_DISTINCT_VALUES, too_many_values};
use super::journal::{Journal, Recovered};
use super::partial_tally::PartialTally;
use super::tables::Rows;
use super::{Sweep, precision};
use crate::context::Progress;
use crate::error::{Error, Result};
use crate::runner::plan::Plan;
use crate::runner::{Blocks, Job, Played, Runner};
use crate::stats::Tally;

/// The most work that `kill -9` can lose, beyond the matches being played.
const CHECKPOINT_EVERY: Duration = Duration::from_millis(250);

type Replay<'a> = &'a (dyn Fn(u32, u64) -> String + Sync);

pub(super) struct Recorder<'a> {
    plan: &'a Plan,
    sweep: &'a Sweep,
    journal: Journal,
    /// The open point's matches that a checkpoint holds, and those since.
    saved: Option<PartialTally>,
    unsaved: Option<PartialTally>,
    /// How many points are behind. The jobs read it, to skip the rest of a point that has reached its precision.
    points_ended: &'a AtomicU32,
    progress: Progress<'a>,
    last_checkpoint: Instant,
    /// A write failed, so the files are in no state that a checkpoint could describe.
    is_torn: bool,
    /// No match of the sweep has been seen yet.
    is_at_start: bool,
}

impl Recovered {
    /// How many of the sweep's matches are behind.
    pub(super) fn seeds_played(&self, sweep: &Sweep) -> u64 {
        sweep.matches_in(self.checkpoint.points) + self.open_point.as_ref().map_or(0, PartialTally::seeds_played)
    }
}

impl Recorder<'_> {
    /// Plays the matches that come after those `recovered`, and returns the journal with all of them in it. After an
    /// error, the folder keeps what can be trusted.
    pub fn play(
        runner: &Runner,
        sweep: &Sweep,
        journal: Journal,
        recovered: Recovered,
        replay: Replay,
    ) -> Result<Journal> {
        let (done, points_ended) = (recovered.seeds_played(sweep), AtomicU32::new(recovered.checkpoint.points));
        let jobs =
            jobs(runner, sweep, recovered.open_point.as_ref().map_or(0, PartialTally::seeds_played), &points_ended);
        let mut recorder = Recorder {
            plan: runner.plan,
            sweep,
            journal,
            saved: recovered.open_point,
            unsaved: None,
            points_ended: &points_ended,
            progress: runner.context.progress(done, sweep.matches_in(sweep.points)),
            last_checkpoint: Instant::now(),
            is_torn: false,
            is_at_start: done == 0,
        };
        let blocks = if sweep.precision.is_some() { Blocks::OneJob } else { Blocks::Packed };
        let digest = |digest: &mut Digest, played: Played| digest.add(runner.plan, sweep, &played, replay);
        let played = runner.stream(jobs, blocks, digest, |digest| recorder.take(digest));
        recorder.finish(played, runner.close())
    }

    /// A runner that did not close cleanly may have paired replies with the wrong matches, so its rows are discarded.
    fn finish(mut self, played: Result<()>, closed: Result<()>) -> Result<Journal> {
        if let Err(error) = closed {
            self.journal.discard()?;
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
        Ok(self.journal)
    }

    fn take(&mut self, digest: Digest) -> Result<()> {
        if std::mem::take(&mut self.is_at_start) && digest.starts_with_failure {
            self.plan.refuse_models_that_always_panic()?;
        }
        self.is_torn = true;
        digest.parts.into_iter().try_for_each(|part| self.take_part(part))?;
        self.is_torn = false;
        self.progress.set(self.sweep.matches_in(self.points_ended.load(Relaxed)) + self.open_seeds());
        if self.last_checkpoint.elapsed() > CHECKPOINT_EVERY {
            self.checkpoint()?;
            if self.saved.iter().flat_map(|point| &point.tallies).map(Tally::distinct_values).sum::<usize>()
                > MOST_DISTINCT_VALUES
            {
                return Err(Error::Failed(too_many_values("has")));
            }
        }
        Ok(())
    }

    fn take_part(&mut self, part: Part) -> Result<()> {
        if part.nth < self.points_ended.load(Relaxed) {
            return Ok(());
        }
        self.journal.append_all(&part.rows)?;
        if let Some(tally) = part.tally {
            let is_last = tally.seeds.end == self.sweep.seeds_of(part.nth).end;
            PartialTally::join(&mut self.unsaved, tally);
            if !is_last && !self.is_precise() {
                return Ok(());
            }
            self.keep_unsaved();
            let mut rows = Rows::default();
            self.saved.take().iter_mut().for_each(|whole| self.sweep.write_point(whole, &mut rows));
            self.journal.append_all(&rows)?;
        }
        self.points_ended.store(part.nth + 1, Relaxed);
        self.journal.end_points(part.nth + 1);
        Ok(())
    }

    fn open_seeds(&self) -> u64 {
        self.saved.iter().chain(&self.unsaved).map(PartialTally::seeds_played).sum()
    }

    fn is_precise(&self) -> bool {
        let Some((metric, within)) = self.sweep.precision.filter(|_| precision::is_look(self.open_seeds())) else {
            return false;
        };
        let mut tally = Tally::default();
        self.saved.iter().chain(&self.unsaved).for_each(|part| tally.absorb(&part.tallies[metric]));
        precision::is_enough(&tally.stats(self.sweep.metrics[metric].kind()), within)
    }

    fn keep_unsaved(&mut self) {
        self.unsaved.take().into_iter().for_each(|tally| PartialTally::join(&mut self.saved, tally));
    }

    fn checkpoint(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.is_torn, true) {
            self.journal.checkpoint(self.unsaved.as_mut())?;
            self.keep_unsaved();
            (self.is_torn, self.last_checkpoint) = (false, Instant::now());
        }
        Ok(())
    }
}

/// The matches still to play, after the points that have ended and `open_seeds` of the next one.
fn jobs(
    runner: &Runner,
    sweep: &Sweep,
    mut open_seeds: u64,
    points_ended: &AtomicU32,
) -> impl Iterator<Item = Job> + Send {
    let (plan, threads) = (runner.plan, runner.context.threads() as u64);
    // With a precision, threads play ahead of the decision to stop, so each stretch up to a look is cut into small jobs.
    // A program that plays batches would start too often for that.
    let jobs_a_look = if plan.batch_size().is_some() { 1 } else { 5 * threads };
    let points = (points_ended.load(Relaxed)..sweep.points).map(|nth| (nth, sweep.seeds_of(nth)));
    points.filter(|(_, seeds)| !seeds.is_empty()).flat_map(move |(nth, seeds)| {
        let mut next = seeds.start + std::mem::take(&mut open_seeds);
        std::iter::from_fn(move || {
            let (played, look) = (next - seeds.start, precision::next_look(next - seeds.start));
            let step = sweep.precision.map_or(seeds.end - next, |_| (look - played).min(look / jobs_a_look + 4));
            let job = Job::new(plan.points[nth as usize], next..seeds.end.min(next + step));
            next = job.seeds.end;
            (!job.seeds.is_empty() && points_ended.load(Relaxed) <= nth).then_some(job)
        })
    })
}

/// A block's matches, ready to append.
#[derive(Default)]
struct Digest {
    parts: Vec<Part>,
    starts_with_failure: bool,
    /// Memory for the next partial tally.
    spare: PartialTally,
}

/// Rows that end with the `nth` point played: with all of it, or else with the matches in `tally`.
#[derive(Default)]
struct Part {
    nth: u32,
    rows: Rows,
    tally: Option<PartialTally>,
}

impl Digest {
    fn add(&mut self, plan: &Plan, sweep: &Sweep, played: &Played, replay: Replay) {
        self.starts_with_failure |= self.parts.is_empty() && played.failure.is_some();
        // Points are nearly always consecutive, which saves a search.
        let next = self
            .parts
            .last()
            .map(|part| part.nth + 1)
            .filter(|&nth| plan.points.get(nth as usize) == Some(&played.point));
        let nth = next.unwrap_or_else(|| plan.points.partition_point(|point| *point < played.point) as u32);
        let is_whole = played.seeds == sweep.seeds_of(nth);
        let mut part = self.parts.pop_if(|part| is_whole && part.tally.is_none()).unwrap_or_default();
        let tally = &mut self.spare;
        tally.refill(plan, played);
        sweep.write_matches(plan, tally, played, &mut part.rows);
        if let Some(failure) = played.failure {
            Sweep::write_failure(tally, failure, &replay(played.point, played.seeds.start), &mut part.rows);
        }
        if is_whole {
            sweep.write_point(tally, &mut part.rows);
        } else {
            part.tally = Some(std::mem::take(tally));
        }
        self.parts.push(Part { nth, ..part });
    }
}
