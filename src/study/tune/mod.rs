//! Finds values of the parameters that meet the targets, by Bayesian optimisation under constraints.
//!
//! Matches are the cost, so what each shows is pooled in a model of the whole space. [`Problem::solve`] asks the
//! [`search`] for matches, plays them, and tells it the results, until it ends. Every decision rests on whole batches
//! of seeds, so neither the threads nor the clock can change one.
//!
//! | module | job |
//! | --- | --- |
//! | [`problem`], [`space`], [`statistic`] | what may vary, and what must hold |
//! | [`matches`], [`trials`] | what has been played |
//! | [`design`] | candidates that are played only to learn from |
//! | [`surrogate`] | a Gaussian process for each statistic |
//! | [`acquisition`], [`optimizer`], [`shortlist`] | how promising a candidate is, the best new one, and the best of all |
//! | [`allocation`] | how many seeds a candidate gets, and which |
//! | [`confirmation`] | the test of the winner on fresh seeds |
//! | [`answer`], [`result`] | what is reported |

mod acquisition;
mod allocation;
mod answer;
mod confirmation;
mod design;
mod matches;
mod optimizer;
mod problem;
mod result;
mod search;
mod shortlist;
mod space;
mod statistic;
mod surrogate;
#[cfg(test)]
mod tests;
mod trials;

pub(crate) use self::answer::Answer;
use self::matches::Matches;
pub(crate) use self::problem::Problem;
pub(crate) use self::result::{ANSWER_JSON, read_answer};
pub use self::result::{TargetStatus, TuneBasis, TuneVerdict, Tuned, TunedParameter, TunedTarget};
use self::search::Search;
use crate::error::{Error, Result};
use crate::runner::Runner;

impl Problem<'_> {
    /// Searches, and confirms the winner. An error that comes once some candidate has been played is in the answer.
    pub fn solve(&self) -> Result<Answer> {
        let (runner, mut search, mut rounds) = (Runner::new(self.plan, self.context), Search::new(self), Vec::new());
        let interruption = self.play_out(&mut search, &runner, &mut rounds).err();
        // Replies that were out of step may belong to other candidates, so no answer stands if closing fails.
        if let Err(error) = runner.close() {
            return Err(interruption.unwrap_or(error));
        }
        let Some(best) = search.best.clone().map(|best| search.trials.at(best)) else {
            let refusal = search.trials.all.iter().rev().find_map(|trial| trial.refusal.as_deref());
            let why = refusal.map_or(String::new(), |why| format!(", such as for this: {why}"));
            return Err(
                interruption.unwrap_or(Error::Failed(format!("no candidate could be played at every point{why}")))
            );
        };
        Ok(Answer { interruption, rounds, ..Answer::of(&search, best) })
    }

    /// Notes in `rounds` how many matches were played at a time.
    fn play_out(&self, search: &mut Search, runner: &Runner, rounds: &mut Vec<u64>) -> Result<()> {
        let progress = self.context.progress(0, self.matches_in(self.budget_seeds));
        while let Some(requests) = search.ask() {
            self.context.check_cancelled()?;
            if requests.is_empty() {
                continue;
            }
            let played = Matches::play(runner, &search.trials, &requests)?;
            rounds.push(self.matches_in(played.iter().map(|matches| matches.seeds).sum()));
            requests.iter().zip(played).for_each(|(request, matches)| search.tell(request, matches));
            progress.set(self.matches_in(search.trials.spent_seeds));
        }
        Ok(())
    }
}
