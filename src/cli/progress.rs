//! Shows the library's events: a bar on a terminal, an occasional plain line in a log, and notes.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressState, ProgressStyle};

use super::signals;
use super::terminal::{note, say};
use crate::number::{count, percent};
use crate::{CancelToken, Event, NotReused, Simulator, lock};

/// How often a log gets a line of progress.
const LOG_EVERY: Duration = Duration::from_secs(10);

/// Has a simulator report to the terminal, and stop at Ctrl-C.
pub(super) fn attach(simulator: Simulator, quiet: bool) -> Simulator {
    let (cancel, display) = (CancelToken::default(), Mutex::new(None));
    simulator.cancel_with(cancel.clone()).on_event(move |event| match event {
        Event::Writing => signals::listen(&cancel),
        Event::Progress { .. } if quiet => {}
        Event::Progress { done, total } => {
            lock(&display).get_or_insert_with(|| ProgressDisplay::new(done, total)).set(done)
        }
        Event::Played => *lock(&display) = None,
        Event::Resuming { dir, share } => say(format!("Resuming {} at {}.", dir.display(), percent(share))),
        Event::MovedAside { to } => say(format!("The earlier results moved to {}.", to.display())),
        Event::GameLog { line } => say(line),
        Event::Warning { text } => note(text),
        Event::MatchFailed { .. } if quiet => {}
        Event::MatchFailed { seed, cause } => note(format!("a match on seed {seed} failed: {cause}")),
        Event::Checked { files, matches } => note(describe_checks(files, matches)),
        Event::NotReused(why @ NotReused::Unwatched) => note(format!(
            "the stored matches are not reused, as {why}. To reuse them, list its files under [run], as in \
             `watch = [\"game.py\", \"data/**\"]`."
        )),
        Event::NotReused(why) => note(format!("the stored matches are not reused, as {why}.")),
        Event::ChangedWhilePlaying { file } => note(format!(
            "{} was edited during the run. The workers had started by then, so the results are from before the edit, \
             unless they read it again. Listing it in `run.watch` stops a run at such an edit.",
            file.display()
        )),
        Event::Retried { seed, cause } => {
            note(format!("seed {seed} needed a second try, in a fresh process, as {cause}"));
        }
    })
}

/// Says how it was checked that an outside program is still the one that played the stored matches.
fn describe_checks(files: usize, matches: Option<u64>) -> String {
    let replayed = match matches {
        None => ", and stored matches are played again as a spot check".into(),
        Some(0) => String::new(),
        Some(matches) => format!(", and a spot check of {} agreed", count(matches, "stored match")),
    };
    format!(
        "checked that the game is the same: its command line and the {} that it names are unchanged{replayed}. A \
         small change to another file can go unseen; list such files in `run.watch`.",
        count(files as u64, "file")
    )
}

/// A bar on a terminal, or a line every [`LOG_EVERY`] in a log.
struct ProgressDisplay {
    bar: ProgressBar,
    /// When the log last got a line, if stderr is a log and not a terminal.
    logged: Option<Instant>,
}

impl ProgressDisplay {
    /// For `total` matches, of which `done` were played by an earlier process.
    fn new(done: u64, total: u64) -> Self {
        let is_terminal = std::io::stderr().is_terminal();
        let bar = if is_terminal { ProgressBar::new(total) } else { ProgressBar::hidden() };
        let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} matches, {rate}, {eta} left")
            .unwrap_or_else(|_| ProgressStyle::default_bar())
            .with_key("rate", |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                let _ = out.write_str(&rate(state.per_sec()));
            });
        let bar = bar.with_style(style).with_position(done);
        bar.set_length(total);
        bar.reset_eta();
        Self { bar, logged: (!is_terminal).then(Instant::now) }
    }

    fn set(&mut self, done: u64) {
        self.bar.set_position(done);
        if let Some(logged) = self.logged.as_mut().filter(|logged| logged.elapsed() > LOG_EVERY) {
            *logged = Instant::now();
            let [done, total] = [done, self.bar.length().unwrap_or(done)].map(HumanCount);
            let (rate, left) = (rate(self.bar.per_sec()), HumanDuration(self.bar.eta()));
            say(format!("{done} of {total} matches, {rate}, {left} left"));
        }
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// A rate in the shortest unit of time that gives it two digits.
fn rate(per_second: f64) -> String {
    let units = [(1.0, "a second"), (60.0, "a minute")];
    let (seconds, unit) =
        units.into_iter().find(|(seconds, _)| per_second * seconds >= 10.0).unwrap_or((3600.0, "an hour"));
    format!("{} {unit}", HumanCount((per_second * seconds).round() as u64))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_slow_rate_is_given_by_the_minute_or_the_hour() {
        assert_eq!([12_345.6, 0.5, 0.01].map(super::rate), ["12,346 a second", "30 a minute", "36 an hour"]);
    }
}
