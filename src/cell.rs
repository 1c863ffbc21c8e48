//! Text cells of the CSV files that the tool writes: quoting, and protection against formula injection.

use std::borrow::Cow;

use crate::text::one_line;

/// A user's text on one line. If a spreadsheet would take it for a formula, it gets an apostrophe in front.
pub(crate) fn harmless(text: &str) -> Cow<'_, str> {
    let text = one_line(text);
    if looks_like_formula(&text) { format!("'{text}").into() } else { text }
}

/// Removes the apostrophe that [`harmless`] added, for output in which text cannot run as a formula.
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

/// The start of a row: these cells, each followed by a comma.
pub(crate) fn opening<S: AsRef<str>>(cells: impl IntoIterator<Item = S>) -> Vec<u8> {
    let mut out = Vec::new();
    for cell in cells {
        write_text(&mut out, cell.as_ref());
        out.push(b',');
    }
    out
}

/// A whole row of text cells, with its line ending.
pub(crate) fn row<S: AsRef<str>>(cells: impl IntoIterator<Item = S>) -> Vec<u8> {
    let mut out = opening(cells);
    out.pop();
    out.push(b'\n');
    out
}
