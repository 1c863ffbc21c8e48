//! Users' text, made fit for a line of a message or a word of a command.

use std::borrow::Cow;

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

/// A word of a command that the user may paste into a shell.
pub(crate) fn quote(word: impl AsRef<std::ffi::OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    shlex::try_quote(&word).map_or_else(|_| "''".into(), Into::into)
}

/// A whole number that stands for `text` in a row of metrics and in formulas. It is a hash, so it is the same in every
/// thread, shard and run, and it is small enough for an `f64` to hold exactly.
pub(crate) fn code(text: &str) -> f64 {
    (xxhash_rust::xxh3::xxh3_64(text.as_bytes()) >> 14) as f64
}
