//! The first matches of an outside program, which show what its metrics are and whether it can play at all.

use std::time::Instant;

use super::{OutsideGame, matches, play};
use crate::context::{Context, Event};
use crate::error::Result;
use crate::external::{Client, Columns, Program, ReplyReader, ReplyRow, Stop};
use crate::runner::plan::{Plan, SAMPLES_BEFORE_GIVING_UP};
use crate::runner::{Failure, Job};

/// How many matches have been played after each round. Usually the first is enough.
const ROUNDS: [usize; 4] = [1, 4, SAMPLES_BEFORE_GIVING_UP, 40];

impl OutsideGame {
    /// Plays `samples` until one succeeds and every metric that the scenario names has had a value, or there are no more.
    pub(in crate::runner) fn discover(
        plan: &Plan,
        section: usize,
        program: Program,
        samples: &[Job],
        context: &Context,
    ) -> Result<Self> {
        let (mut game, named) = (Self::new(section, program), plan.scenario.named_metrics());
        for count in ROUNDS.map(|count| count.min(samples.len())) {
            let (requests, started) = (game.requests(plan, &samples[..count])?, Instant::now());
            let outcomes =
                game.play_early(&requests, context.threads(), context, &|line, seed| game.learn_from(line, seed))?;
            if let Some(Err(failure)) = outcomes.first().filter(|_| outcomes.iter().all(Result::is_err)) {
                // A program that hangs every time has cost the user minutes by the second round.
                let has_hung = count > 1 && started.elapsed() > game.program.time_limit();
                if has_hung || count >= SAMPLES_BEFORE_GIVING_UP.min(samples.len()) {
                    return Err(plan.nothing_plays(count, &samples[0], failure));
                }
            } else if game.has_seen_enough(plan, &named) {
                break;
            }
        }
        let is_declared = |name: &String| plan.scenario.metrics.iter().any(|declaration| declaration.covers(name));
        game.promised = named.into_iter().filter(|name| is_declared(name) && !plan.is_rust_metric(name)).collect();
        game.columns = game.latest_columns();
        Ok(game)
    }

    /// Plays the one match of a trace, and reports the game's log. Whatever it lacks of the named metrics is missing.
    pub(in crate::runner) fn trace(
        plan: &Plan,
        section: usize,
        program: Program,
        job: &Job,
        context: &Context,
    ) -> Result<Self> {
        let mut game = Self::new(section, program);
        let (requests, mut client) = (game.requests(plan, std::slice::from_ref(job))?, Client::fresh(&game.program));
        let outcome = play(&mut client, &matches(&requests), &|line, seed| game.learn_from(line, seed))?.remove(0);
        client.close()?.iter().for_each(|line| context.notify(Event::GameLog { line }));
        drop(client);
        // The whole log has just been shown.
        let failed =
            |failure| plan.failure_error(job.point, job.seeds.start, &Failure { log: String::new(), ..failure });
        let outcome = Ok(outcome.map_err(failed)?);
        game.keep_early(matches(&requests)[0], outcome);
        game.promised = plan.scenario.named_metrics().into_iter().filter(|name| !plan.is_rust_metric(name)).collect();
        game.columns = game.latest_columns();
        Ok(game)
    }

    /// Adds a reply's names and types to those that the program is known to have.
    fn learn_from(&self, line: &[u8], seed: u64) -> Result<(), Stop> {
        ReplyReader::new(&self.program, &Columns::default()).read(
            line,
            seed,
            ReplyRow { values: &mut [], curves: &mut [] },
        )
    }

    fn has_seen_enough(&self, plan: &Plan, named: &[String]) -> bool {
        let columns = self.latest_columns();
        // More matches would only delay the message about a name that is a slip of the keyboard from one that was seen.
        let is_typo = |name: &str| {
            let mut seen = columns.metrics.iter().chain(&columns.categories).map(|metric| &*metric.name);
            !name.contains(|letter: char| letter.is_ascii_digit())
                && seen.any(|seen| strsim::damerau_levenshtein(name, seen) == 1)
        };
        let is_settled = |name: &String| self.program.has_seen(name) || plan.is_rust_metric(name) || is_typo(name);
        columns != Columns::default() && named.iter().all(is_settled)
    }
}
