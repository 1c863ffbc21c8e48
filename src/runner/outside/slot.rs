//! One thread's source of an outside program's matches: the store if it has them, and otherwise the program.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Outcome, OutsideGame};
use crate::error::{Diagnostic, Error, Result};
use crate::external::{Client, Match, Receiver, ReplyReader, ReplyRow, Request, Stop};
use crate::lock;
use crate::model::engine::ModelInstance;
use crate::runner::plan::Plan;
use crate::runner::selection::Selection;
use crate::runner::worker::Rows;
use crate::runner::{BLOCK_TIME, Failure, Job, MatchStore, Stored};
use crate::stats::Series;

/// Replies that took this long are written to disk at once, so that `kill -9` cannot lose them.
const SLOW: Duration = Duration::from_millis(2);
/// The most matches that are asked for at once on the strength of the pace at other parameters, which may be far quicker.
const MOST_UNPACED_MATCHES: u64 = 16;

pub(in crate::runner) struct ProgramSlot<'a> {
    plan: &'a Plan,
    game: &'a OutsideGame,
    instance: Box<dyn ModelInstance>,
    /// The last request made, and the values that it was made from.
    request: Option<(Selection, Arc<Request>)>,
    client: Client<'a>,
    reader: ReplyReader<'a>,
    /// Matches that have been fetched and not yet passed, the next ones first.
    fetched: VecDeque<Fetched>,
    pace: Pace,
    /// Stored matches were found to come from another version of the game.
    has_changed: bool,
}

/// How fast the program played when it was last asked.
#[derive(Default)]
struct Pace {
    /// The parameters of the last match.
    key: u128,
    /// How many such matches it can be expected to play in [`BLOCK_TIME`].
    matches: u64,
}

/// Consecutive matches of one job.
struct Fetched {
    /// The job's place among those given to the runner.
    index: usize,
    key: u128,
    seeds: Range<u64>,
    /// For each match, a value for each metric and category, and the entries of each curve.
    values: Vec<f64>,
    curves: Vec<Vec<f64>>,
    failures: BTreeMap<u64, Failure>,
}

impl Fetched {
    /// Reads the reply to `seed` into its row.
    fn read(&mut self, seed: u64, line: &[u8], reader: &mut ReplyReader, game: &OutsideGame) -> Result<(), Stop> {
        let (nth, width, curves) =
            ((seed - self.seeds.start) as usize, game.columns.width(), game.columns.curves.len());
        let row = ReplyRow {
            values: &mut self.values[nth * width..][..width],
            curves: &mut self.curves[nth * curves..][..curves],
        };
        reader.read(line, seed, row)?;
        game.seed_watch.observe(self.key, seed, || reader.fingerprint());
        Ok(())
    }
}

impl<'a> ProgramSlot<'a> {
    pub fn new(plan: &'a Plan, game: &'a OutsideGame) -> Self {
        Self {
            plan,
            game,
            instance: plan.scenario.sections[game.section].section.instance(),
            request: None,
            client: Client::new(&game.program),
            reader: ReplyReader::new(&game.program, &game.columns),
            fetched: VecDeque::new(),
            pace: Pace::default(),
            has_changed: false,
        }
    }

    pub fn start_block(&mut self) {
        self.fetched.clear();
    }

    /// Whether this match of a job, or any later one of the block, has been fetched.
    pub fn has_fetched(&self, index: usize, seed: u64) -> bool {
        self.fetched.back().is_some_and(|last| (last.index, last.seeds.end) > (index, seed))
    }

    /// The first of the job's seeds that is not stored.
    pub fn first_missing(&mut self, job: &Job) -> Result<u64> {
        let key = self.request_for(job)?.key;
        Ok(self.plan.store().map_or(job.seeds.start, |store| store.first_missing(key, job.seeds.clone())))
    }

    /// Asks for many of a block's next matches at once, since waking a program costs more than a quick match does. A
    /// batch takes them all. Otherwise it takes as many as the program's last pace allows.
    pub fn fetch_ahead(&mut self, jobs: &VecDeque<(usize, Job)>) -> Result<()> {
        let (index, first) = &jobs[0];
        if self.has_fetched(*index, first.seeds.start) {
            return Ok(());
        }
        let is_batch = self.game.program.batch_size().is_some();
        let is_paced = self.request_for(first)?.key == self.pace.key;
        let mut room = self.pace.matches;
        let mut wanted = Vec::new();
        for (nth, (index, job)) in jobs.iter().enumerate() {
            if nth > 0 || !is_paced {
                room = room.min(MOST_UNPACED_MATCHES);
            }
            let count = (job.seeds.end - job.seeds.start).min(if is_batch { u64::MAX } else { room });
            if count == 0 {
                break;
            }
            wanted.push((*index, job, job.seeds.start..job.seeds.start + count));
            room = room.saturating_sub(count);
        }
        self.fetched.clear();
        self.fetch_all(wanted.into_iter())
    }

    /// Gets some of `seeds`, from the first, ready for [`Self::copy_rows`]. Returns the seed after them, and its failure
    /// if that is why they end there.
    pub fn fetch(&mut self, index: usize, job: &Job, seeds: Range<u64>) -> Result<(u64, Option<Failure>)> {
        while self
            .fetched
            .pop_front_if(|passed| passed.index != index || !passed.seeds.contains(&seeds.start))
            .is_some()
        {}
        if self.fetched.is_empty() {
            self.fetch_all([(index, job, seeds.clone())].into_iter())?;
        }
        let end = seeds.end.min(self.fetched[0].seeds.end);
        let failure = self.fetched[0].failures.range(seeds.start..end).next();
        Ok(failure.map_or((end, None), |(seed, failure)| (*seed, Some(failure.clone()))))
    }

    /// Puts the matches last fetched into the rows that follow those counted in `rows`.
    pub fn copy_rows(&self, seeds: Range<u64>, rows: &mut Rows) {
        let (fetched, columns, own) = (&self.fetched[0], &self.game.columns, &self.plan.columns[self.game.section]);
        rows.series.resize_with(columns.curves.len(), Series::default);
        for (row, seed) in (rows.matches..).zip(seeds) {
            let nth = (seed - fetched.seeds.start) as usize;
            let (metrics, categories) = fetched.values[nth * columns.width()..][..columns.width()].split_at(own.len());
            rows.values[row * self.plan.metrics.len()..][own.clone()].copy_from_slice(metrics);
            rows.categories.extend_from_slice(categories);
            let curves = &fetched.curves[nth * columns.curves.len()..];
            rows.series.iter_mut().zip(curves).for_each(|(series, steps)| series.add_match(steps));
        }
    }

    /// Lets the program leave. It fails if the matches that this slot has played cannot be trusted.
    pub fn close(&mut self) -> Result<()> {
        self.client.close()?;
        if self.has_changed { Err(Error::input("the game has changed since its matches were stored")) } else { Ok(()) }
    }

    /// Fetches these seeds of these jobs, asking the program for all that are not stored in one go.
    fn fetch_all<'j>(&mut self, jobs: impl Iterator<Item = (usize, &'j Job, Range<u64>)>) -> Result<()> {
        let jobs = jobs.map(|(index, job, seeds)| Ok((index, job.point, self.request_for(job)?, seeds)));
        let jobs = jobs.collect::<Result<Vec<_>>>()?;
        self.spot_check(jobs.iter().map(|(_, point, request, seeds)| (*point, Match { request, seed: seeds.start })))?;

        let (game, store) = (self.game, self.plan.store());
        let mut intake = Intake::new(game, store, &mut self.reader, &mut self.fetched);
        let (mut unplayed, mut owners) = (Vec::new(), Vec::new());
        for (nth, (index, _, request, seeds)) in jobs.iter().enumerate() {
            for seed in intake.recall(*index, request.key, seeds.clone())? {
                unplayed.push(Match { request, seed });
                owners.push((nth, seed));
            }
        }
        intake.asked = owners;
        let started = Instant::now();
        let played = self.client.play(&unplayed, &mut intake);
        if let Some(last) = unplayed.last() {
            let matches = (unplayed.len() as f64 * BLOCK_TIME.div_duration_f64(started.elapsed()).min(8.0)) as u64;
            self.pace = Pace { key: last.request.key, matches };
        }
        intake.store_pending(false).and(played)
    }

    fn request_for(&mut self, job: &Job) -> Result<Arc<Request>> {
        let selection = Selection::of(self.plan, self.game.section, job);
        let request = match self.request.take().filter(|(last, _)| *last == selection) {
            Some((_, request)) => request,
            None => self.game.request(self.plan, &mut *self.instance, job)?,
        };
        Ok(self.request.insert((selection, request)).1.clone())
    }

    /// A sweep's points are checked before it starts. A search's candidates can be checked only as it comes to them.
    fn spot_check<'r>(&mut self, requests: impl Iterator<Item = (u32, Match<'r>)>) -> Result<()> {
        let Some(store) = self.plan.store().filter(|_| self.game.repeats()) else { return Ok(()) };
        let Some((_, seed)) = self.game.spot_check(requests, store, &mut self.client)?.difference else {
            return Ok(());
        };
        self.has_changed = true;
        let message =
            format!("the game has changed since its matches were stored: one on seed {seed} now gives another reply");
        let help =
            "undo the change to carry on, give --out DIR to start another folder, or --overwrite to discard them";
        Err(Diagnostic::new(message).help(help.to_owned()).into())
    }
}

/// Takes outcomes into their rows, and passes new ones on to the store.
struct Intake<'i, 'a> {
    game: &'a OutsideGame,
    store: Option<&'a dyn MatchStore>,
    reader: &'i mut ReplyReader<'a>,
    fetched: &'i mut VecDeque<Fetched>,
    /// For each match that the program is asked for, its place in `fetched` and its seed.
    asked: Vec<(usize, u64)>,
    /// Replies that are not yet stored: their key, their consecutive seeds, and their lines.
    pending: (u128, Range<u64>, Vec<u8>),
    last_stored: Instant,
}

impl<'i, 'a> Intake<'i, 'a> {
    fn new(
        game: &'a OutsideGame,
        store: Option<&'a dyn MatchStore>,
        reader: &'i mut ReplyReader<'a>,
        fetched: &'i mut VecDeque<Fetched>,
    ) -> Self {
        Self {
            game,
            store,
            reader,
            fetched,
            asked: Vec::new(),
            pending: Default::default(),
            last_stored: Instant::now(),
        }
    }

    /// Makes rows for some matches, fills those that have been played before, and returns the seeds of the others.
    fn recall(&mut self, index: usize, key: u128, seeds: Range<u64>) -> Result<Vec<u64>> {
        let (count, columns) = ((seeds.end - seeds.start) as usize, &self.game.columns);
        let (values, curves) = (vec![0.0; count * columns.width()], vec![Vec::new(); count * columns.curves.len()]);
        let mut fetched = Fetched { index, key, seeds: seeds.clone(), values, curves, failures: BTreeMap::new() };
        let mut is_known = vec![false; count];
        if let Some(store) = self.store {
            store.read(key, seeds.clone(), &mut |seed, stored| {
                is_known[(seed - seeds.start) as usize] = match stored {
                    Stored::Line(line) => is_accepted(fetched.read(seed, line, self.reader, self.game))?,
                    Stored::Failed(failure) => {
                        fetched.failures.insert(seed, failure);
                        true
                    }
                };
                Ok(())
            })?;
        }
        self.fetched.push_back(fetched);

        let mut unplayed: Vec<u64> =
            seeds.clone().zip(is_known).filter(|(_, known)| !known).map(|(seed, _)| seed).collect();
        let is_wanted = |(seed, _): &(&u64, _)| unplayed.binary_search(seed).is_ok();
        let early: Vec<(u64, Outcome)> = match lock(&self.game.played_early).get(&key) {
            Some(early) => early.iter().filter(is_wanted).map(|(seed, outcome)| (*seed, outcome.clone())).collect(),
            None => Vec::new(),
        };
        for (seed, outcome) in early {
            let place = (self.fetched.len() - 1, seed);
            let is_taken = match outcome {
                Ok(line) => is_accepted(self.take_reply(place, &line))?,
                Err(failure) => self.take_failure(place, failure).map(|()| true)?,
            };
            unplayed.retain(|other| !is_taken || *other != seed);
        }
        Ok(unplayed)
    }

    fn take_reply(&mut self, (nth, seed): (usize, u64), line: &[u8]) -> Result<(), Stop> {
        self.fetched[nth].read(seed, line, self.reader, self.game)?;
        let key = self.fetched[nth].key;
        if (self.pending.0, self.pending.1.end) != (key, seed) {
            self.store_pending(false)?;
            (self.pending.0, self.pending.1) = (key, seed..seed);
        }
        self.pending.1.end += 1;
        self.pending.2.extend_from_slice(line);
        self.pending.2.push(b'\n');
        if self.last_stored.elapsed() > SLOW {
            self.store_pending(true)?;
        }
        Ok(())
    }

    fn take_failure(&mut self, (nth, seed): (usize, u64), failure: Failure) -> Result<()> {
        self.store.iter().try_for_each(|store| store.write_failure(self.fetched[nth].key, seed, &failure))?;
        self.fetched[nth].failures.insert(seed, failure);
        Ok(())
    }

    fn store_pending(&mut self, were_slow: bool) -> Result<()> {
        let (key, seeds, lines) = &mut self.pending;
        if let Some(store) = self.store.filter(|_| !lines.is_empty()) {
            store.write(*key, seeds.clone(), lines, were_slow)?;
        }
        seeds.start = seeds.end;
        lines.clear();
        if were_slow {
            self.last_stored = Instant::now();
        }
        Ok(())
    }
}

impl Receiver for Intake<'_, '_> {
    fn reply(&mut self, index: usize, line: &[u8]) -> Result<(), Stop> {
        self.take_reply(self.asked[index], line)
    }

    fn failure(&mut self, index: usize, failure: Failure) -> Result<()> {
        self.take_failure(self.asked[index], failure)
    }
}

/// An earlier reply that no longer makes sense, as after a change to `[metrics]`, is played again.
fn is_accepted(read: Result<(), Stop>) -> Result<bool> {
    match read {
        Ok(()) => Ok(true),
        Err(Stop::Failed(_)) => Ok(false),
        Err(Stop::Error(error)) => Err(error),
    }
}
