//! Cells of the CSV files that we write.

use std::borrow::Cow;

use crate::text::one_line;

/// A user's text on one line, with an apostrophe before anything that a spreadsheet would run.
pub(crate) fn harmless(text: &str) -> Cow<'_, str> {
    let text = one_line(text);
    if looks_like_formula(&text) { format!("'{text}").into() } else { text }
}

/// The text that [`harmless`] was given, for where nothing can run it.
pub(crate) fn original(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| looks_like_formula(text)).unwrap_or(cell)
}

fn looks_like_formula(text: &str) -> bool {
    let is_negative_number = || text.starts_with('-') && text.parse::<f64>().is_ok_and(f64::is_finite);
    text.trim_start().starts_with(['=', '+', '-', '@']) && !is_negative_number()
}

/// Appends a cell of text. Rows are built as bytes, on many threads, so the quoting is done here.
pub(crate) fn write_text(out: &mut Vec<u8>, text: &str) {
    let text = harmless(text);
    // A spreadsheet may be set to split at semicolons too.
    if text.contains([',', ';', '"']) {
        out.extend_from_slice(format!("\"{}\"", text.replace('"', "\"\"")).as_bytes());
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}

/// The first cells of a row, each with its comma.
pub(crate) fn opening<S: AsRef<str>>(cells: impl IntoIterator<Item = S>) -> Vec<u8> {
    let mut out = Vec::new();
    for cell in cells {
        write_text(&mut out, cell.as_ref());
        out.push(b',');
    }
    out
}

/// A whole row of text.
pub(crate) fn row<S: AsRef<str>>(cells: impl IntoIterator<Item = S>) -> Vec<u8> {
    let mut out = opening(cells);
    out.pop();
    out.push(b'\n');
    out
}
