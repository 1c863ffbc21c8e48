//! What `tune` and `sensitivity` both print.

use std::path::Path;

use super::{Outcome, terminal};
use crate::error::Result;
use crate::number::count;
use crate::simulator::vary_study::{Reuse, StudyEstimate};

/// Says how much of a study was already in its folder, if any.
pub(super) fn say_reuse(reuse: Reuse, dir: &Path) {
    match reuse {
        Reuse::Answer => super::say_finished(dir),
        Reuse::Matches(0) => {}
        Reuse::Matches(matches) => terminal::say(super::reused(matches)),
    }
}

/// Prints what `--dry-run` found.
pub(super) fn print_estimate(estimate: &StudyEstimate) -> Result<Outcome> {
    let StudyEstimate { parameters, matches, usual_matches, match_s, threads } = *estimate;
    let time = |matches: u64| super::run::duration(matches as f64 * match_s / threads as f64);
    let (matches, time) = match usual_matches {
        Some(usual) => (
            format!("often about {usual}, at most {matches}"),
            format!("often about {}, at most about {}", time(usual), time(matches)),
        ),
        None => (matches.to_string(), format!("about {}", time(matches))),
    };
    let threads = count(threads as u64, "thread");
    terminal::print(format!("parameters  {parameters}\nmatches     {matches}\ntime        {time} on {threads}\n"))?;
    Ok(Outcome::Done)
}
