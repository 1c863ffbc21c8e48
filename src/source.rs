//! The user's input files and arguments, and places in them for error messages to point at.

pub(crate) mod tiled;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::error::{Diagnostic, Error, Result};

/// The size of the largest input file that is read.
pub(crate) const MOST_MEGABYTES: u64 = 64;

pub(crate) const BACKSLASH_HINT: &str =
    r#"in double quotes a backslash starts an escape, so write a path as "maps/a.txt" or as 'maps\a.txt'"#;

/// The text of a file, or of a command-line argument.
#[derive(Debug)]
pub(crate) struct Source {
    /// Where it was read from, or the option that gave it.
    pub(crate) path: PathBuf,
    /// The file's exact bytes.
    pub(crate) bytes: Vec<u8>,
    text: String,
    named: Mutex<NamedFiles>,
}

/// The files that a source refers to, such as a scenario's maps. Each is read once, however often it is named.
#[derive(Debug, Default)]
struct NamedFiles {
    /// By the path as it is written.
    by_name: BTreeMap<String, Arc<Source>>,
    /// By the start and end, in bytes, of each place where the path is written.
    by_span: BTreeMap<(usize, usize), Arc<Source>>,
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        // Equal text is enough, as when only line endings differ, unless decoding lost some bytes: two images may
        // differ only in those.
        let is_text = || !self.text.contains(char::REPLACEMENT_CHARACTER);
        std::ptr::eq(self, other) || self.bytes == other.bytes || self.text == other.text && is_text()
    }
}

impl Source {
    /// Reads UTF-8, or UTF-16 with a byte-order mark. Other bytes become U+FFFD, which is harmless in
    /// a comment and refused wherever the text matters.
    pub(crate) fn read(path: &Path) -> Result<Arc<Self>> {
        let (limit, mut bytes) = (MOST_MEGABYTES << 20, Vec::new());
        File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(Error::reading(path))?;
        if bytes.len() as u64 > limit {
            return Err(Error::input(format!("{} is over the limit of {MOST_MEGABYTES} MB", path.display())));
        }
        Ok(Self::new(path, bytes))
    }

    /// Reads the file that the value of `key`, written at `place`, names.
    pub(crate) fn read_named(place: &Place, key: &str, name: &str) -> Result<Arc<Self>> {
        // `"data\new.csv"` is valid TOML, with a line break in it.
        if name.contains(char::is_control) && place.text().contains('\\') {
            let message = format!("`{key}`: this path has a control character in it");
            return Err(Diagnostic::at(place, message).help(BACKSLASH_HINT.to_owned()).into());
        }
        let mut named = crate::lock(&place.source.named);
        let file = match named.by_name.get(name) {
            Some(file) => file.clone(),
            None => Self::read(&place.source.beside(name))
                .and_then(tiled::embed_tilesets)
                .map_err(|error| error.located(place, key))?,
        };
        named.by_name.insert(name.into(), file.clone());
        named.by_span.insert((place.span.start, place.span.end), file.clone());
        Ok(file)
    }

    /// Each file that has been read through this text, with the byte range that names it, in the order written.
    pub(crate) fn named_files(&self) -> Vec<(Range<usize>, Arc<Self>)> {
        let named = crate::lock(&self.named);
        named.by_span.iter().map(|(&(start, end), file)| (start..end, file.clone())).collect()
    }

    pub(crate) fn new(path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Arc<Self> {
        let bytes = bytes.into();
        let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n");
        Arc::new(Self { path: path.into(), bytes, text, named: Mutex::default() })
    }

    /// The text, with `\n` for every line ending.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// Resolves a path that is written in this text, relative to the text's own folder.
    pub(crate) fn beside(&self, written: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(written.replace('\\', "/"))
    }
}

/// A range of bytes in a source's text.
#[derive(Debug, Clone)]
pub(crate) struct Place {
    pub source: Arc<Source>,
    pub span: Range<usize>,
}

impl Place {
    pub fn new(source: &Arc<Source>, span: Range<usize>) -> Self {
        Self { source: source.clone(), span }
    }

    pub fn all_of(source: &Arc<Source>) -> Self {
        Self::new(source, 0..source.text.len())
    }

    /// The file that was read because this place names it.
    pub fn named_file(&self) -> Option<Arc<Source>> {
        let named = crate::lock(&self.source.named);
        named.by_span.get(&(self.span.start, self.span.end)).cloned()
    }

    pub fn text(&self) -> &str {
        self.source.text.get(self.span.clone()).unwrap_or_default()
    }

    /// The number of the line that it starts on, from 1.
    pub fn line(&self) -> usize {
        1 + memchr::memchr_iter(b'\n', &self.source.text.as_bytes()[..self.span.start]).count()
    }

    /// The span cut to one line, so that a message about a long value stays short.
    pub fn first_line_of_span(&self) -> Range<usize> {
        let start = self.source.text.floor_char_boundary(self.span.start);
        start..start + self.text().lines().next().map_or(0, str::len)
    }

    /// The place of the character at a line and column within this place, both counted from 0.
    pub fn inside(&self, line: usize, column: usize) -> Self {
        let mut lines = self.text().split_inclusive('\n');
        let start = self.span.start + lines.by_ref().take(line).map(str::len).sum::<usize>();
        let characters = lines.next().unwrap_or_default().char_indices();
        let (offset, found) = characters.take(column + 1).last().unwrap_or((0, ' '));
        Self::new(&self.source, start + offset..(start + offset + found.len_utf8()).min(self.span.end))
    }
}
