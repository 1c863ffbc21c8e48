//! What the program is asked to play.

use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use crate::model::engine::{ProgramInput, hash_parameters};
use crate::params::Value;

/// All that decides a match but its seed.
pub(crate) struct Request {
    pub(super) input: ProgramInput,
    /// The rest of a request's line after its seed.
    line_end: String,
    /// A hash of the parameters and files, under which its matches are stored.
    pub key: u128,
}

/// One match to play.
#[derive(Clone, Copy)]
pub(crate) struct Match<'a> {
    pub request: &'a Request,
    pub seed: u64,
}

impl Request {
    const LINE_START: &str = "{\"seed\":";

    pub fn new(input: ProgramInput) -> Arc<Self> {
        let mut hash = Xxh3Default::new();
        hash_parameters(&input.params, &mut hash);
        for (name, bytes) in input.files.iter() {
            hash_parameters(&Value::Text(name.as_str().into()), &mut hash);
            hash.update(&xxhash_rust::xxh3::xxh3_128(bytes).to_le_bytes());
        }
        let mut line_end = serde_json::to_string(&input.params).expect("a value has only text keys");
        line_end.insert_str(0, ",\"params\":");
        Arc::new(Self { input, line_end, key: hash.digest128() })
    }

    /// About how long a line is.
    pub(super) fn line_bytes(&self) -> usize {
        Self::LINE_START.len() + self.line_end.len()
    }
}

impl Match<'_> {
    /// Appends the line that asks for it, with its line break.
    pub(super) fn write_line(self, is_trace: bool, out: &mut String) {
        let end = if is_trace { ",\"trace\":true}\n" } else { "}\n" };
        out.extend([Request::LINE_START, itoa::Buffer::new().format(self.seed), &self.request.line_end, end]);
    }
}
