//! Talking to the user: results on stdout, progress and messages on stderr.

use std::borrow::Cow;
use std::io::{ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use comfy_table::{CellAlignment, Table};
use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};

use crate::error::{Error, Result};

/// How often a log gets a line of progress.
const LOG_EVERY: Duration = Duration::from_secs(10);

/// Writes results. A reader that has gone, as `head` does, is no failure.
pub(crate) fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::writing(Path::new("standard output"))(cause)),
        _ => Ok(()),
    }
}

/// Writes a line of message. Colour is stripped for a log and under `NO_COLOR`.
pub(crate) fn say(message: impl AsRef<str>) {
    // A run must outlive its terminal.
    let _ = writeln!(anstream::stderr(), "{}", message.as_ref());
}

/// Aligned columns under a header, with those that start with a number to the right.
pub(crate) fn table(header: &[String], rows: &[Vec<String>]) -> String {
    let mut table = Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(header).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        let mut cells =
            rows.iter().filter_map(|row| row.get(index)).filter(|cell| !["", "-", "..."].contains(&&***cell));
        let is_numeric =
            cells.all(|cell| cell.trim_end_matches('%').trim_start_matches(['<', '>']).parse::<f64>().is_ok());
        column.set_padding((0, 2)).set_cell_alignment(if is_numeric {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    table.trim_fmt() + "\n"
}

/// A user's text with no line break or other control character.
pub(crate) fn one_line(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) { text.replace(char::is_control, " ").into() } else { text.into() }
}

/// `text`, cut to `most` characters.
pub(crate) fn shorten(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        text.into()
    } else {
        text.chars().take(most - 3).chain("...".chars()).collect()
    }
}

/// This program as the user called it, for a command that they may paste.
pub(crate) fn program() -> String {
    quote(std::env::args_os().next().unwrap_or_default())
}

/// A word of a command that the user may paste into a shell.
pub(crate) fn quote(word: impl AsRef<std::ffi::OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    shlex::try_quote(&word).map_or_else(|_| "''".into(), Into::into)
}

/// A bar on a terminal, and an occasional plain line in a log.
pub(crate) struct Progress {
    bar: ProgressBar,
    /// When the log last got a line, if there is a log.
    logged: Option<Instant>,
}

impl Progress {
    /// For `total` matches, of which `done` were played by an earlier process.
    pub fn new(done: u64, total: u64, quiet: bool) -> Self {
        let is_terminal = std::io::stderr().is_terminal();
        let bar = if is_terminal && !quiet { ProgressBar::new(total) } else { ProgressBar::hidden() };
        let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} matches, {rate}/s, {eta} left")
            .unwrap_or_else(|_| ProgressStyle::default_bar())
            .with_key("rate", |state: &indicatif::ProgressState, out: &mut dyn std::fmt::Write| {
                let _ = write!(out, "{}", HumanCount(state.per_sec() as u64));
            });
        let bar = bar.with_style(style).with_position(done);
        bar.set_length(total);
        bar.reset_eta();
        Self { bar, logged: (!is_terminal && !quiet).then(Instant::now) }
    }

    pub fn set(&mut self, done: u64) {
        self.bar.set_position(done);
        if let Some(logged) = self.logged.as_mut().filter(|logged| logged.elapsed() > LOG_EVERY) {
            *logged = Instant::now();
            let [done, total, rate] =
                [done, self.bar.length().unwrap_or(done), self.bar.per_sec() as u64].map(HumanCount);
            say(format!("{done} of {total} matches, {rate} a second, {} left", HumanDuration(self.bar.eta())));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
