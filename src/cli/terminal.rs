//! Talking to the user: results on stdout, progress and messages on stderr.

use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::error::{Error, Result};
use crate::text::quote_program;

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

/// This program as the user called it, for a command that they may paste.
pub(crate) fn program() -> String {
    quote_program(std::env::args_os().next().unwrap_or_default())
}
