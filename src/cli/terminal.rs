//! Talking to the user: results on stdout, progress and messages on stderr.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::{Error, Result};
use crate::text::quote_program;

/// Writes results.
pub(crate) fn print(text: impl AsRef<[u8]>) -> Result<()> {
    print_with(|stdout| stdout.write_all(text.as_ref()))
}

/// Writes a typed result as JSON, without holding all of the text.
pub(crate) fn print_json(result: &impl serde::Serialize) -> Result<()> {
    print_with(|stdout| {
        serde_json::to_writer_pretty(&mut *stdout, result).map_err(Into::into).and_then(|()| writeln!(stdout))
    })
}

/// Writes to stdout. A closed pipe, as after `| head`, is not an error.
fn print_with(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::writing(Path::new("standard output"))(cause)),
        _ => Ok(()),
    }
}

/// Silences every panic after the first. A model's panic is a failed match, and a run may have thousands.
pub(crate) fn print_only_the_first_panic() {
    let (usual, has_panicked) = (std::panic::take_hook(), AtomicBool::new(false));
    std::panic::set_hook(Box::new(move |panic| {
        if !has_panicked.swap(true, Relaxed) {
            usual(panic);
        }
    }));
}

/// Writes a line of message. Colour is stripped for a log and under `NO_COLOR`.
pub(crate) fn say(message: impl AsRef<str>) {
    // A failed write is ignored, so that a run goes on after its terminal is closed.
    let _ = writeln!(anstream::stderr(), "{}", message.as_ref());
}

/// Writes a message that starts with `note:`.
pub(crate) fn note(message: impl Display) {
    say(format!("note: {message}"));
}

/// This program as the user called it, for a command that they may paste.
pub(crate) fn program() -> String {
    quote_program(std::env::args_os().next().unwrap_or_default())
}
