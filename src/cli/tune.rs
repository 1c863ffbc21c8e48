//! `tune`

use clap::Args;

use super::options::PlayMany;
use super::terminal;
use super::varied::{ANSWER, claim, plan_varied};
use super::{Cli, Outcome};
use crate::error::{Error, Result};
use crate::study::tune::{Answer, Problem};
use crate::text::quote;

const TUNED: &str = "tuned.toml";
const TRIALS: &str = "trials.csv";

/// Find values for [tune.vary] that meet [[tune.targets]]
///
/// The winner is confirmed on seeds that the search never saw. Exits 1 if a target is not met.
#[derive(Args)]
#[command(
    after_help = "Example:\n  balance-sim tune configs/tune_economy.toml",
    mut_arg("seeds", |arg| arg.help("Seeds that confirm the winner, and the most that a candidate gets [default: run.seeds, or as many as it takes]"))
)]
pub(super) struct Tune {
    #[command(flatten)]
    options: PlayMany,
    /// The most matches to play, in place of tune.budget [default: 1000000]
    #[arg(long, value_name = "MATCHES")]
    budget: Option<u64>,
}

impl Tune {
    pub fn run(mut self, cli: Cli) -> Result<Outcome> {
        let assignments = self.options.play.set.clone();
        self.options.play.set.extend(self.budget.map(|budget| format!("tune.budget={budget}")));
        let experiment = self.options.experiment(cli);
        let (plan, context, ranges) = plan_varied(&experiment)?;
        let problem = Problem::new(&plan, ranges, &context)?;
        let dir = experiment.dir(".tune");
        // tuned.toml is made of the user's own text, so even a comment makes this another run.
        let more = format!("{:?}{}", plan.scenario.run.seeds, plan.scenario.tuned(&assignments, &[], &dir)?);
        let (mut folder, finished) = claim(&experiment, &context, &plan, "tune", &more, &[TUNED, TRIALS])?;
        let text = match finished {
            Some(text) => text,
            None => {
                let (answer, error) = problem.solve();
                let Some(answer) = answer else {
                    return Err(
                        error.unwrap_or_else(|| Error::Failed("no candidate could be played at every point".into()))
                    );
                };
                let tuned = plan.scenario.tuned(&assignments, &answer.settings, &folder.dir)?;
                folder.write(TUNED, (tuned + &postscript(&answer)).as_bytes())?;
                folder.write(TRIALS, &answer.trials_csv)?;
                folder.write(ANSWER, answer.text.as_bytes())?;
                if let Some(error) = error {
                    terminal::print(answer.text)?;
                    terminal::say(format!("They are in {}.", folder.dir.join(TUNED).display()));
                    return Err(error);
                }
                folder.finish()?;
                answer.text
            }
        };
        terminal::print(&text)?;
        if !self.options.play.quiet {
            terminal::say(format!(
                "To play these values: {} run {}{}",
                terminal::program(),
                quote(folder.dir.join(TUNED)),
                self.options.play.program_words()
            ));
        }
        Ok(if Answer::is_met(&text) { Outcome::Done } else { Outcome::Unmet })
    }
}

/// The comment that ends `tuned.toml`. Its start stays the user's, with any `#:schema` line first.
fn postscript(answer: &Answer) -> String {
    let verdict = answer.text.lines().next().unwrap_or_default();
    let changes: String = answer.changes.iter().map(|change| format!("#   {change}\n")).collect();
    format!("\n# Written by `tune`. {verdict}\n{changes}")
}
