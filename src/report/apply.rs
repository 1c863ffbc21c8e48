//! What `apply` prints: a diff, and the values that are left to do.

use std::fmt::Write;
use std::path::Path;

use diffy::{DiffOptions, PatchFormatter};

use crate::scenario::changes::{Change, PatchedFile};
use crate::scenario::tuned::relative_path;
use crate::text::one_line;

/// The unified diff of one file.
pub(crate) fn diff(file: &PatchedFile) -> String {
    let name = relative_path(Path::new("."), &file.path);
    let patch = DiffOptions::new()
        .set_context_len(2)
        .set_original_filename(format!("a/{name}"))
        .set_modified_filename(format!("b/{name}"))
        .create_patch(file.old.text(), file.new.text());
    let text = PatchFormatter::new().suppress_blank_empty(false).fmt_patch(&patch).to_string();
    text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), " ")
}

/// The list of the values that must be written by hand, each with its place and the reason.
pub(crate) fn left_to_do<'a>(left: impl ExactSizeIterator<Item = (&'a Change, &'a str)>) -> String {
    let mut text = String::from(if left.len() == 0 { "" } else { "Left to do, by hand:\n" });
    for (Change { parameter, was, tuned, file, place }, reason) in left {
        let was = if was.is_empty() { String::new() } else { format!(" from {was}") };
        let line = format!("{}, {place}: set {parameter}{was} to {tuned} ({reason})", file.display());
        let _ = writeln!(text, "  {}", one_line(&line));
    }
    text
}
