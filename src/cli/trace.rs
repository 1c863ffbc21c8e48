//! `trace`

use std::path::PathBuf;

use clap::Args;

use super::options::PlayArgs;
use super::terminal;
use super::{Cli, Outcome};
use crate::error::Result;
use crate::simulator::TraceOptions;

/// Replay one match: its events and then its metrics, as CSV
#[derive(Args)]
#[command(after_help = "Example:\n  balance-sim trace configs/capacity_ore.toml --point 3 --seed 7 --html match.html")]
pub(super) struct Trace {
    #[command(flatten)]
    play: PlayArgs,
    /// The match's seed
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(..1_000_000_000_000_000))]
    seed: u64,
    /// The match's point, as numbered in the results [default: the first]
    #[arg(long, value_name = "P")]
    point: Option<u32>,
    /// Also draw the match, into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Also write a page that plays the match, with a time slider, into this file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Trace {
    pub fn run(self, cli: Cli) -> Result<Outcome> {
        let options = TraceOptions::seed(self.seed).point(self.point);
        let options = self.svg.iter().fold(options, TraceOptions::svg);
        let options = self.html.iter().fold(options, TraceOptions::html);
        let trace = self.play.experiment(cli).trace(&options)?;
        terminal::print(trace.to_csv())?;
        if !trace.repeatable {
            terminal::note("this game does not repeat, so this is a new match and not the stored one.");
        }
        if !self.play.quiet {
            terminal::say(format!("Replayed seed {} at {}.", trace.seed, trace.point_description));
        }
        Ok(Outcome::Done)
    }
}
