//! A plan's outside program, and all that is found out about it by playing.
//!
//! - [`discovery`] plays a match or a few to learn the metrics, and ends the command if none can be played.
//! - [`repetition`] plays matches twice: to learn whether the game repeats, and to check stored matches against it.
//! - [`seed_watch`] notices a game that ignores its seed.
//! - [`ProgramSlot`] is one thread's source of the program's matches during the study.

mod discovery;
mod repetition;
mod seed_watch;
mod slot;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use self::seed_watch::SeedWatch;
pub(super) use self::slot::ProgramSlot;
use super::plan::Plan;
use super::{Failure, Job};
use crate::context::Context;
use crate::error::Result;
use crate::external::{Client, Columns, Match, Program, Receiver, Request, Stop};
use crate::files::{FileStamp, stamp};
use crate::lock;
use crate::model::engine::{ModelInstance, Playable};

/// A match's reply, or why it has none.
type Outcome = Result<Vec<u8>, Failure>;

pub(crate) struct OutsideGame {
    pub section: usize,
    pub program: Program,
    /// What it adds to the plan's rows. Replies may come to have more, which [`Plan::adopt_late_columns`] takes in.
    pub columns: Columns,
    /// The metrics that the scenario counts on, which get a column even if no reply has had them.
    promised: Vec<String>,
    /// Matches that were played before the study began, by key and seed, so that it need not play them again.
    played_early: Mutex<HashMap<u128, BTreeMap<u64, Outcome>>>,
    /// The files that the command line names, each with its length and time before the program first started.
    named_files: Vec<(PathBuf, Option<FileStamp>)>,
    repeats: AtomicBool,
    seed_watch: SeedWatch,
}

impl OutsideGame {
    fn new(section: usize, program: Program) -> Self {
        let named_files = program.named_files().into_iter().map(|path| (path.clone(), stamp(&path))).collect();
        let (columns, promised, played_early, seed_watch) = Default::default();
        Self { section, program, columns, promised, played_early, named_files, repeats: true.into(), seed_watch }
    }

    /// The files that the command line names, and that have not changed since the program started. The others are its
    /// output, such as a log.
    pub fn input_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.named_files.iter().filter(|(path, before)| stamp(path) == *before).map(|(path, _)| path)
    }

    /// The columns for every reply so far.
    pub(super) fn latest_columns(&self) -> Columns {
        self.program.columns(&self.promised)
    }

    /// About how long a reply is.
    pub fn reply_bytes(&self) -> usize {
        lock(&self.played_early).values().flat_map(BTreeMap::values).flatten().map(Vec::len).max().unwrap_or_default()
    }

    pub fn repeats(&self) -> bool {
        self.repeats.load(Relaxed)
    }

    pub fn set_repeats(&self, repeats: bool) {
        self.repeats.store(repeats, Relaxed);
    }

    /// Whether some parameters have been played on several seeds, and no seed has ever changed a reply.
    pub fn ignores_seed(&self) -> bool {
        self.repeats() && self.seed_watch.no_seed_mattered()
    }

    /// What a job asks of the program. `instance` is one of the program's section.
    fn request(&self, plan: &Plan, instance: &mut dyn ModelInstance, job: &Job) -> Result<Arc<Request>> {
        plan.prepare(instance, self.section, job.point, job.overrides())?;
        let Playable::Program(input) = instance.playable() else { unreachable!("this is the program's section") };
        Ok(Request::new(input.clone()))
    }

    /// The request and first seed of each job.
    fn requests(&self, plan: &Plan, jobs: &[Job]) -> Result<Vec<(Arc<Request>, u64)>> {
        let mut instance = plan.scenario.sections[self.section].section.instance();
        jobs.iter().map(|job| Ok((self.request(plan, &mut *instance, job)?, job.seeds.start))).collect()
    }

    /// The outcomes of matches that the study will want too. Those not yet played are shared among some `threads`.
    fn play_early(
        &self,
        requests: &[(Arc<Request>, u64)],
        threads: usize,
        context: &Context,
        check: &ReplyCheck,
    ) -> Result<Vec<Outcome>> {
        let mut unplayed = matches(requests);
        let mut asked = HashSet::new();
        unplayed.retain(|game| self.early_outcome(*game).is_none() && asked.insert((game.request.key, game.seed)));
        let share = unplayed.len().div_ceil(threads).max(1);
        let outcomes =
            in_parallel(&unplayed, share, context, |share| play(&mut Client::new(&self.program), share, check))?;
        unplayed.into_iter().zip(outcomes).for_each(|(game, outcome)| self.keep_early(game, outcome));
        Ok(matches(requests).into_iter().filter_map(|game| self.early_outcome(game)).collect())
    }

    fn keep_early(&self, game: Match, outcome: Outcome) {
        lock(&self.played_early).entry(game.request.key).or_default().insert(game.seed, outcome);
    }

    fn early_outcome(&self, game: Match) -> Option<Outcome> {
        lock(&self.played_early).get(&game.request.key)?.get(&game.seed).cloned()
    }
}

fn matches(requests: &[(Arc<Request>, u64)]) -> Vec<Match<'_>> {
    requests.iter().map(|(request, seed)| Match { request, seed: *seed }).collect()
}

/// Gives each thread a share of at least `least` items, and joins their results in order.
fn in_parallel<I: Sync, T: Send>(
    items: &[I],
    least: usize,
    context: &Context,
    work: impl Fn(&[I]) -> Result<Vec<T>> + Sync + Send,
) -> Result<Vec<T>> {
    let shares = items.par_chunks(items.len().div_ceil(context.threads()).max(least));
    Ok(context.install(|| shares.map(work).collect::<Result<Vec<_>>>())?.into_iter().flatten().collect())
}

/// Says why the reply to a seed is nonsense, if it is.
type ReplyCheck<'a> = dyn Fn(&[u8], u64) -> Result<(), Stop> + Sync + 'a;

/// Plays matches, passing by the store.
fn play(client: &mut Client, matches: &[Match], check: &ReplyCheck) -> Result<Vec<Outcome>> {
    struct Collector<'a> {
        matches: &'a [Match<'a>],
        check: &'a ReplyCheck<'a>,
        outcomes: Vec<Outcome>,
    }
    impl Receiver for Collector<'_> {
        fn reply(&mut self, index: usize, line: &[u8]) -> Result<(), Stop> {
            (self.check)(line, self.matches[index].seed).map(|()| self.outcomes.push(Ok(line.to_vec())))
        }

        fn failure(&mut self, _: usize, failure: Failure) -> Result<()> {
            self.outcomes.push(Err(failure));
            Ok(())
        }
    }
    let mut collector = Collector { matches, check, outcomes: Vec::new() };
    client.play(matches, &mut collector)?;
    Ok(collector.outcomes)
}
