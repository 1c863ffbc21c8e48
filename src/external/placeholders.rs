//! Text with `{{placeholders}}` in it: an argument of the command line, or a file of a template.

use std::ffi::OsStr;
use std::path::Path;

use memchr::memmem;

use crate::params::{Name, Value};

const PARAMETER_PREFIX: &str = "external.";

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Placeholder {
    Seed,
    Dir,
    Requests,
    Replies,
    /// `{{external.PATH}}`, with the keys of the path.
    Parameter(Vec<Name>),
}

impl Placeholder {
    /// What stands between the braces. Anything that is not one of ours is left for the program.
    fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "seed" => Self::Seed,
            "dir" => Self::Dir,
            "requests" => Self::Requests,
            "replies" => Self::Replies,
            _ if name.contains(['{', '\n']) => return None,
            _ => Self::Parameter(name.strip_prefix(PARAMETER_PREFIX)?.split('.').map(Name::from).collect()),
        })
    }

    /// Whether its value changes from one match to the next.
    pub fn is_per_match(&self) -> bool {
        matches!(self, Self::Seed | Self::Parameter(_))
    }
}

/// What the placeholders stand for when one process starts.
#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    /// Empty unless the command needs a scratch folder.
    pub dir: &'a Path,
    /// The match, for a program that is started for each.
    pub game: Option<(u64, &'a Value)>,
}

impl Values<'_> {
    pub const REQUESTS_FILE: &'static str = "requests.jsonl";
    pub const REPLIES_FILE: &'static str = "replies.jsonl";

    fn text(self, placeholder: &Placeholder) -> String {
        let (seed, params) = self.game.unzip();
        match placeholder {
            Placeholder::Dir => self.dir.display().to_string(),
            Placeholder::Requests => self.dir.join(Self::REQUESTS_FILE).display().to_string(),
            Placeholder::Replies => self.dir.join(Self::REPLIES_FILE).display().to_string(),
            Placeholder::Seed => seed.unwrap_or_default().to_string(),
            Placeholder::Parameter(path) => {
                params.and_then(|params| plain_text(params.at(path)?).ok()).expect("`prepare` checks every placeholder")
            }
        }
    }
}

/// A value as a placeholder gives it, or why it cannot: text from a scenario must never become code.
pub(super) fn plain_text(value: &Value) -> Result<String, String> {
    let is_harmless = |letter: char| letter.is_alphanumeric() || " _-./".contains(letter);
    match value {
        Value::Flag(_) | Value::Whole(_) | Value::Real(_) => Ok(value.to_json().to_string()),
        Value::Text(text) => match text.chars().find(|letter| !is_harmless(*letter)) {
            None => Ok(text.to_string()),
            Some(letter) => {
                Err(format!("a placeholder takes only letters, digits, spaces and `_ - . /`, not {letter:?}"))
            }
        },
        _ => Err("a placeholder takes one number, boolean or text, not a table or an array".into()),
    }
}

/// Bytes split at their placeholders. They need not be UTF-8, as long as ASCII is itself.
#[derive(Debug)]
pub(super) struct Pattern {
    /// Each placeholder, with the bytes before it.
    parts: Vec<(Vec<u8>, Placeholder)>,
    end: Vec<u8>,
}

impl Pattern {
    pub fn parse(bytes: &[u8]) -> Self {
        let (mut parts, mut copied) = (Vec::new(), 0);
        // Going by the closing braces finds `{{seed}}` inside `{"a":{{seed}}}` and `{{{seed}}}`.
        let mut searched = 0;
        for close in memmem::find_iter(bytes, b"}}") {
            let open = memmem::rfind(&bytes[searched..close], b"{{").map(|open| searched + open);
            searched = close + 2;
            let found =
                open.and_then(|open| Some((open, Placeholder::parse(str::from_utf8(&bytes[open + 2..close]).ok()?)?)));
            if let Some((open, placeholder)) = found {
                parts.push((bytes[copied..open].to_vec(), placeholder));
                copied = searched;
            }
        }
        Self { parts, end: bytes[copied..].to_vec() }
    }

    /// A word of the command line, if it has a placeholder.
    pub fn of_word(word: &OsStr) -> Option<Self> {
        Some(Self::parse(word.to_str()?.as_bytes())).filter(|pattern| !pattern.parts.is_empty())
    }

    pub fn placeholders(&self) -> impl Iterator<Item = &Placeholder> {
        self.parts.iter().map(|(_, placeholder)| placeholder)
    }

    pub fn fill(&self, values: Values) -> Vec<u8> {
        let mut filled = Vec::new();
        for (before, placeholder) in &self.parts {
            filled.extend_from_slice(before);
            filled.extend_from_slice(values.text(placeholder).as_bytes());
        }
        filled.extend_from_slice(&self.end);
        filled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_forms_are_filled_in() {
        let params = Value::Table([("hp".into(), Value::Whole(40)), ("rage".into(), Value::Real(2.0))].into());
        let values = Values { dir: Path::new("d"), game: Some((7, &params)) };
        for (text, filled) in [
            ("--hp={{external.hp}}x{{external.rage}}", "--hp=40x2.0"),
            (r#"{"a":{"b":{{seed}}}}"#, r#"{"a":{"b":7}}"#),
            ("{{{seed}}} {{dir}}/a", "{7} d/a"),
            ("{{ seed }} {{name}} {seed} }} {{", "{{ seed }} {{name}} {seed} }} {{"),
        ] {
            assert_eq!(Pattern::parse(text.as_bytes()).fill(values), filled.as_bytes());
        }
    }
}
