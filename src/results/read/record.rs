//! Splits one line of a table into its cells.
//!
//! The tool's own tables have a row on each line, and hardly ever a quoted cell. Reading them so is several times as
//! fast as the `csv` crate, whose reader also takes long to make.

use std::str::Utf8Error;

/// The cells of one row.
#[derive(Clone, Default)]
pub(super) struct Record {
    /// The cells, unquoted, with one byte between each and the next.
    text: String,
    /// Where each cell starts in `text`, and then where another would.
    starts: Vec<usize>,
}

impl Record {
    /// Replaces the cells with the first `most_cells` of a line, which has no line break at its end.
    pub fn parse(&mut self, line: &[u8], most_cells: usize) -> Result<(), Utf8Error> {
        self.clear();
        self.starts.push(0);
        self.push_starts(line, most_cells);
        let wanted = &line[..self.starts.get(most_cells).map_or(line.len(), |next| next - 1)];
        if memchr::memchr(b'"', wanted).is_some() {
            self.starts.truncate(1);
            self.push_quoted(str::from_utf8(line)?);
        } else {
            self.text.push_str(str::from_utf8(wanted)?);
        }
        self.starts.push(self.text.len() + 1);
        self.starts.truncate(most_cells.saturating_add(1));
        Ok(())
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.starts.clear();
    }

    /// Notes the offset after each comma, testing eight bytes at a time, until it has passed `most_cells`.
    fn push_starts(&mut self, line: &[u8], most_cells: usize) {
        const COMMAS: u64 = u64::from_le_bytes([b','; 8]);
        const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
        let (words, rest) = line.as_chunks::<8>();
        let mut last = [0; 8];
        last[..rest.len()].copy_from_slice(rest);
        for (index, word) in words.iter().chain([&last]).enumerate() {
            // A comma becomes a zero byte. Adding 0x7f to the low bits of any other byte sets its top bit, unless that
            // was its only bit. So `commas` has the top bit of each comma, and nothing else.
            let bytes = u64::from_le_bytes(*word) ^ COMMAS;
            let mut commas = !(((bytes & LOW_BITS) + LOW_BITS) | bytes | LOW_BITS);
            while commas != 0 {
                self.starts.push(index * 8 + commas.trailing_zeros() as usize / 8 + 1);
                commas &= commas - 1;
            }
            if self.starts.len() > most_cells {
                break;
            }
        }
    }

    /// Adds the cells of a line with RFC 4180 quoting. Its quotes divide it into parts that are outside and inside
    /// quotes in turn, and a doubled quote leaves an empty part outside.
    fn push_quoted(&mut self, line: &str) {
        let mut parts = line.split('"').enumerate().peekable();
        while let Some((index, part)) = parts.next() {
            let is_inside = index % 2 == 1;
            if !is_inside {
                let offset = self.text.len();
                self.starts.extend(memchr::memchr_iter(b',', part.as_bytes()).map(|comma| offset + comma + 1));
            }
            let is_doubled_quote = !is_inside && part.is_empty() && index > 0 && parts.peek().is_some();
            self.text.push_str(if is_doubled_quote { "\"" } else { part });
        }
    }

    /// How many cells it has, which is 0 until a line is parsed.
    pub fn len(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    /// The `nth` cell, from 0. It is empty if there are too few.
    #[inline]
    pub fn cell(&self, nth: usize) -> &str {
        match self.starts.get(nth..nth + 2) {
            Some(&[start, next]) => &self.text[start..next - 1],
            _ => "",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells_of(line: &str, most_cells: usize) -> Vec<String> {
        let mut record = Record::default();
        record.parse(b"an,\"earlier\",row", usize::MAX).unwrap();
        record.parse(line.as_bytes(), most_cells).unwrap();
        (0..record.len()).map(|nth| record.cell(nth).to_owned()).collect()
    }

    #[test]
    fn it_reads_back_every_row_of_three_awkward_cells() {
        // The second byte of `¬` is a comma with its top bit set.
        let texts = ["", "7", "1234567", "12345678", "a-+b", "¬é", ",", "\"", "\"\"", "a,\"b\";c", "\",\""];
        for row in texts.iter().flat_map(|a| texts.iter().flat_map(move |b| texts.map(|c| [*a, *b, c]))) {
            let line = String::from_utf8(crate::cell::row(row)).unwrap();
            for most_cells in [1, 2, 3, usize::MAX] {
                assert_eq!(cells_of(line.trim_end_matches('\n'), most_cells), row[..most_cells.min(3)], "{line}");
            }
        }
    }
}
