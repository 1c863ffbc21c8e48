//! Playing a match twice: to learn whether the game repeats, and whether it is still the game that played stored matches.

use std::collections::HashSet;

use super::{Outcome, OutsideGame, in_parallel, matches, play};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::external::{Client, Match};
use crate::runner::plan::Plan;
use crate::runner::{Job, MatchStore};

/// The test starts with this many seeds of the first point, and one match of the last point.
const FIRST_SEEDS: u64 = 3;
/// Replies that have few possible values, such as only a win, can agree by luck. Then this many more are played.
const MORE_SAMPLES: usize = 6;
/// Bounds the memory of the requests that one thread checks at a time.
const POINTS_AT_ONCE: usize = 1024;

/// What playing a few requests twice has shown.
#[derive(Debug, Clone)]
pub(crate) struct RepeatTest {
    /// The point and seed of a match that gave two different replies.
    pub difference: Option<(u32, u64)>,
    /// The fingerprints of the first few replies, or none for a failed match. All shards of a run play the same ones.
    pub probes: Vec<Option<u64>>,
}

/// What playing stored matches again has shown.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct SpotChecks {
    pub played: u64,
    /// The point and seed of the first that came out differently.
    pub difference: Option<(u32, u64)>,
}

impl OutsideGame {
    /// Plays a few requests twice, in different processes and in opposite orders.
    pub fn test_repeats(&self, plan: &Plan, context: &Context) -> Result<RepeatTest> {
        let one = |point: u32, seed: u64| Job::new(point, seed..seed + 1);
        let (first, last) = (plan.points[0], plan.points[plan.points.len() - 1]);
        let mut jobs: Vec<Job> = plan.seeds.clone().take(FIRST_SEEDS as usize).map(|seed| one(first, seed)).collect();
        let seeds = jobs.len();
        jobs.extend((last != first).then(|| one(last, plan.seeds.start)));
        let mut test = self.play_twice(plan, &jobs, context)?;

        let distinct: HashSet<_> = test.probes[..seeds].iter().flatten().collect();
        if test.difference.is_none() && distinct.len() < FIRST_SEEDS as usize {
            let is_new = |job: &Job| jobs.iter().all(|old| (old.point, &old.seeds) != (job.point, &job.seeds));
            let more: Vec<Job> = plan.scattered_matches().filter(is_new).take(MORE_SAMPLES).collect();
            test.difference = self.play_twice(plan, &more, context)?.difference;
        }
        Ok(test)
    }

    /// Half of the threads play the jobs for the study, while the other half play them again in fresh processes.
    fn play_twice(&self, plan: &Plan, jobs: &[Job], context: &Context) -> Result<RepeatTest> {
        let (requests, check) = (self.requests(plan, jobs)?, |line: &[u8], seed| self.program.check_reply(line, seed));
        let (all, threads) = (matches(&requests), context.threads());
        // To show a program that carries something over, a match must follow another in one process and not in the
        // other. A worker that has played before sees to that. Otherwise a fresh process plays at least two, backwards.
        let uses_old_worker =
            self.program.batch_size().is_none() && all.iter().any(|&it| self.early_outcome(it).is_none());
        let play_again = || {
            let has_not_failed = |nth: &usize| self.early_outcome(all[*nth]).is_none_or(|outcome| outcome.is_ok());
            let order: Vec<usize> = (0..all.len()).rev().filter(has_not_failed).collect();
            let share = order.len().div_ceil(threads.div_ceil(2)).max(if uses_old_worker { 1 } else { 2 });
            let outcomes = in_parallel(&order, share, context, |share| {
                let mut client = Client::fresh(&self.program);
                let outcomes = play(&mut client, &share.iter().map(|&nth| all[nth]).collect::<Vec<_>>(), &check)?;
                client.close().map(|_| outcomes)
            })?;
            Ok::<Vec<_>, Error>(order.into_iter().zip(self.fingerprints(&outcomes)).collect())
        };
        let play_first = || self.play_early(&requests, (threads / 2).max(1), context, &check);
        let (first, again) = context.install(|| rayon::join(play_first, play_again));
        let probes = self.fingerprints(&first?);
        let differs = |(nth, second): &(usize, Option<u64>)| probes[*nth].zip(*second).is_some_and(|(a, b)| a != b);
        let difference = again?.into_iter().rfind(differs).map(|(nth, _)| (jobs[nth].point, jobs[nth].seeds.start));
        Ok(RepeatTest { difference, probes })
    }

    fn fingerprints(&self, outcomes: &[Outcome]) -> Vec<Option<u64>> {
        outcomes.iter().map(|outcome| self.program.fingerprint(outcome.as_deref().ok()?)).collect()
    }

    /// Plays again the stored matches that the store offers for the plan's points.
    pub fn spot_check_points(&self, plan: &Plan, store: &dyn MatchStore, context: &Context) -> Result<SpotChecks> {
        let shares = in_parallel(&plan.points, 1, context, |points| {
            let (mut client, mut checks) = (Client::new(&self.program), Vec::new());
            for points in points.chunks(POINTS_AT_ONCE) {
                let jobs: Vec<Job> = points.iter().map(|&point| Job::new(point, plan.seeds.clone())).collect();
                let requests = self.requests(plan, &jobs)?;
                checks.push(self.spot_check(points.iter().copied().zip(matches(&requests)), store, &mut client)?);
                if checks.last().is_some_and(|checks| checks.difference.is_some()) {
                    break;
                }
            }
            Ok(checks)
        })?;
        let difference = shares.iter().find_map(|checks| checks.difference);
        Ok(SpotChecks { played: shares.iter().map(|checks| checks.played).sum(), difference })
    }

    /// The same for some points with their requests. The seeds are the store's choice.
    pub(super) fn spot_check<'r>(
        &self,
        requests: impl Iterator<Item = (u32, Match<'r>)>,
        store: &dyn MatchStore,
        client: &mut Client,
    ) -> Result<SpotChecks> {
        let (mut due, mut stored) = (Vec::new(), Vec::new());
        for (point, Match { request, .. }) in requests {
            if let Some((seed, line)) = store.take_spot_check(request.key)? {
                due.push(Match { request, seed });
                stored.push((point, seed, self.program.fingerprint(&line)));
            }
        }
        let replayed = self.fingerprints(&play(client, &due, &|line, seed| self.program.check_reply(line, seed))?);
        let differing = stored.iter().zip(replayed).find(|((.., before), now)| before != now);
        Ok(SpotChecks { played: due.len() as u64, difference: differing.map(|(&(point, seed, _), _)| (point, seed)) })
    }
}
