//! One process a match, for a game that cannot be changed. Its reply is read from whatever it prints.

use std::fs;
use std::time::Duration;

use serde_json::{Map, Value as Json};

use super::{Accept, Launcher, Stop, Transport, check_length, crashed, is_reply, trim};
use crate::external::Match;
use crate::external::log::{Log, Stream};
use crate::model::Declaration;

pub(super) struct PerMatch {
    pub launcher: Launcher,
}

impl PerMatch {
    /// Plays one match, and returns its reply as a worker would have written it.
    fn play(&mut self, game: Match) -> Result<Vec<u8>, Stop> {
        let setup = self.launcher.setup.clone();
        let process = self.launcher.start(Some(game), |values| {
            setup.command.template.iter().try_for_each(|template| template.write(values))?;
            game.request.input.files.iter().try_for_each(|(name, bytes)| fs::write(values.dir.join(name), bytes))
        })?;
        let mut output = [Vec::new(), Vec::new()];
        let collect = |stream, bytes: &[u8]| output[stream as usize].extend_from_slice(bytes);
        match self.launcher.run_to_end(process, 1, setup.time_limit, || Duration::ZERO, collect)? {
            None => Err(self.launcher.timed_out("it must exit when its match ends, and ")),
            Some(status) if !status.success() => Err(crashed(status)),
            Some(_) => {
                Ok(reply(&output[Stream::Stdout as usize], &output[Stream::Stderr as usize], &setup.declarations)?)
            }
        }
    }
}

impl Transport for PerMatch {
    fn attempt(&mut self, matches: &[Match], accept: Accept) -> Result<(), Stop> {
        matches.iter().try_for_each(|game| accept(&self.play(*game)?))
    }

    fn log(&self) -> &Log {
        &self.launcher.log
    }
}

/// One line of JSON: the last object on stdout, and over it whatever the patterns find.
fn reply(stdout: &[u8], stderr: &[u8], declarations: &[Declaration]) -> Result<Vec<u8>, String> {
    let object = last_object(stdout);
    object.iter().try_for_each(|object| check_length(object))?;
    let patterns: Vec<_> = declarations.iter().filter_map(|it| Some((&it.name, it.pattern.as_ref()?))).collect();
    if patterns.is_empty() {
        let nothing = "the program printed no JSON object, and the scenario has no [metrics.NAME] with a `pattern`";
        // Outside its strings, JSON reads the same with spaces for line breaks.
        let on_one_line = |object: &[u8]| object.iter().map(|&byte| if byte == b'\n' { b' ' } else { byte }).collect();
        return object.map(on_one_line).ok_or_else(|| nothing.into());
    }
    let mut fields: Map<String, Json> = match object.map(serde_json::from_slice) {
        Some(Err(cause)) => return Err(format!("the last JSON object that the program printed is broken: {cause}")),
        parsed => parsed.and_then(Result::ok).unwrap_or_default(),
    };
    let outputs = [stdout, stderr].map(String::from_utf8_lossy);
    for (name, pattern) in patterns {
        let found = outputs.iter().find_map(|output| pattern.captures_iter(output).last());
        let value = match found {
            _ if pattern.captures_len() == 1 => Some(found.is_some().into()),
            found => found.and_then(|found| found.iter().skip(1).flatten().next().map(|group| typed(group.as_str()))),
        };
        fields.extend(value.map(|value| (name.to_string(), value)));
    }
    Ok(Json::Object(fields).to_string().into())
}

/// The last JSON object that starts a line, which may run over several. One that is broken is given as its first line,
/// so that the match fails and an earlier object is not taken for its result.
fn last_object(mut stdout: &[u8]) -> Option<&[u8]> {
    let mut last = None;
    while let Some(line) = stdout.split_inclusive(|byte| *byte == b'\n').next() {
        let mut length = line.len();
        if is_reply(line) {
            let start = memchr::memchr(b'{', line).unwrap_or_default();
            let mut values =
                serde_json::Deserializer::from_slice(&stdout[start..]).into_iter::<serde::de::IgnoredAny>();
            if let Some(Ok(_)) = values.next() {
                length = start + values.byte_offset();
                last = Some(&stdout[start..length]);
            } else if stdout[start + 1..].trim_ascii_start().starts_with(b"\"") {
                last = Some(trim(line));
            }
        }
        stdout = &stdout[length..];
    }
    last
}

/// What a pattern found, as a number or a boolean if it reads as one.
fn typed(text: &str) -> Json {
    let text = text.trim();
    let number = text.parse().ok().and_then(serde_json::Number::from_f64).map(Json::Number);
    number.or_else(|| text.to_ascii_lowercase().parse().ok().map(Json::Bool)).unwrap_or_else(|| text.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_object_is_found_among_other_lines() {
        for (stdout, object) in [
            ("banner\n{\"a\":1}\n{\"a\":2} bye\n{braces}\n", Some("{\"a\":2}")),
            ("{\n \"a\": [\n  {\"b\": 1}\n ]\n}\ndone", Some("{\n \"a\": [\n  {\"b\": 1}\n ]\n}")),
            ("{\"a\":1}\n{\"a\":NaN}\n", Some("{\"a\":NaN}")),
            ("score: {\"a\":1}\n", None),
        ] {
            assert_eq!(last_object(stdout.as_bytes()), object.map(str::as_bytes));
        }
    }
}
