//! The syntax of a parameter's path: keys joined by dots, with quotes round a key that has a dot of its own, as in
//! `data.units."Mk. II".hp`.

use std::borrow::Cow;

use crate::params::Name;

/// The keys of a path.
pub(crate) fn split(path: &str) -> Vec<Name> {
    let mut keys = Vec::new();
    let mut rest = path;
    loop {
        let is_whole_key = |(_, after): &(Name, &str)| after.trim().is_empty() || after.trim_start().starts_with('.');
        let (key, after) = quoted(rest.trim_start()).filter(is_whole_key).unwrap_or_else(|| {
            let (key, after) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
            (key.trim().into(), after)
        });
        keys.push(key);
        match after.trim_start().strip_prefix('.') {
            Some(next) => rest = next,
            None => return keys,
        }
    }
}

/// The path that [`split`] reads as these keys.
pub(crate) fn spell(keys: &[Name]) -> String {
    keys.iter().map(|key| spell_key(key)).collect::<Vec<_>>().join(".")
}

/// One key as a path has it.
pub(crate) fn spell_key(key: &str) -> Cow<'_, str> {
    let needs_quotes = key.contains('.') || key.starts_with(['"', '\'']) || key.trim() != key;
    if needs_quotes { format!("\"{}\"", key.replace('"', "\"\"")).into() } else { key.into() }
}

/// The words in the single or double quotes that `text` starts with, and what follows them. As in a spreadsheet, a
/// quote inside them is written twice.
pub(super) fn quoted(text: &str) -> Option<(Name, &str)> {
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    let mut words = String::new();
    let mut rest = &text[1..];
    loop {
        let (part, after) = rest.split_once(quote)?;
        words += part;
        let Some(after_second) = after.strip_prefix(quote) else { return Some((words.into(), after)) };
        words.push(quote);
        rest = after_second;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_keys_are_read_back_from_their_path() {
        let keys = ["data", "Mk. II", "damage/shot", "6\" gun", "\"Ace\"", "'Mech", " x", "a\".\"b"].map(Name::from);
        assert_eq!(split(&spell(&keys)), keys);
        assert_eq!(split("a . 'b.c' .d"), ["a", "b.c", "d"].map(Name::from));
    }
}
