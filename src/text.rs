//! Helpers for users' text: putting it on one line, quoting it for a shell, and encoding it as a number.

use std::borrow::Cow;
use std::ffi::OsStr;

/// Replaces line breaks and other control characters with spaces.
pub(crate) fn one_line(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) { text.replace(char::is_control, " ").into() } else { text.into() }
}

/// Cuts `text` to at most `most` characters, and ends it with `...` if any were cut.
pub(crate) fn shorten(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        text.into()
    } else {
        text.chars().take(most - 3).chain("...".chars()).collect()
    }
}

/// Quotes an argument of a command that the user may paste into one of this system's shells.
pub(crate) fn quote(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    if cfg!(windows) { quote_for_windows(&word) } else { quote_for_posix(&word) }
}

/// Quotes the first word of such a command.
pub(crate) fn quote_program(path: impl AsRef<OsStr>) -> String {
    let path = path.as_ref().to_string_lossy();
    if cfg!(windows) { quote_program_for_windows(&path) } else { quote_for_posix(&path) }
}

fn quote_for_posix(word: &str) -> String {
    // Only a NUL cannot be quoted, and no argument can hold one.
    shlex::try_quote(word).map_or_else(|_| "''".into(), Into::into)
}

/// Quotes a word for both PowerShell and cmd, since there is no telling which one it will be pasted into.
///
/// Double quotes mean the same in both. A few characters, such as `$`, have no spelling that both read alike. Those
/// are written for PowerShell, in a way that cmd passes on as text with extra characters and never expands or runs.
fn quote_for_windows(word: &str) -> String {
    if is_plain_on_windows(word) {
        return word.into();
    }
    let mut quoted = String::from('"');
    for (at, character) in word.char_indices() {
        let rest = &word[at + character.len_utf8()..];
        match character {
            '"' => quoted += "\"\"",
            // A program takes backslashes before a quote, the closing one included, as escapes unless they are doubled.
            '\\' if matches!(rest.trim_start_matches('\\').chars().next(), None | Some('"')) => quoted += "\\\\",
            // PowerShell also ends a string at a curly quote.
            '$' | '`' | '“' | '”' | '„' => quoted.extend(['`', character]),
            // cmd expands `%NAME%` even in quotes. `$()` spoils the name for cmd, and is empty text to PowerShell.
            '%' if rest.starts_with(|next: char| next.is_alphabetic() || next == '_') => quoted += "%$()",
            _ if character.is_control() => quoted += &format!("$([char]{})", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

fn is_plain_on_windows(word: &str) -> bool {
    // PowerShell splits a word such as `-Dx.y` in two.
    let is_split = word.starts_with('-') && !word.starts_with("--") && word.contains(['.', ':']);
    let is_plain = |character: char| character.is_alphanumeric() || "_-+=./:\\".contains(character);
    !word.is_empty() && !is_split && word.chars().all(is_plain)
}

/// PowerShell takes a line that starts with a quote for a string, and cmd rejects the `&` that would make it a command.
/// So the quote opens inside the path, as in `C:\"Program Files\balance-sim.exe"`.
fn quote_program_for_windows(path: &str) -> String {
    let path = path.replace('/', "\\");
    match path.split_inclusive('\\').next().filter(|start| is_plain_on_windows(start)) {
        Some(start) if start == path => path,
        Some(start) => format!("{start}{}", quote_for_windows(&path[start.len()..])),
        None => format!(".\\{}", quote_for_windows(&path)),
    }
}

/// A whole number that stands for `text` in a row of metrics and in formulas. It is a hash, so it is the same in every
/// thread, shard and run, and it is small enough for an `f64` to hold exactly.
pub(crate) fn code(text: &str) -> f64 {
    (xxhash_rust::xxh3::xxh3_64(text.as_bytes()) >> 14) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_words_are_quoted_only_when_a_shell_would_change_them() {
        for plain in [r"results\full.1", "economy.speed=1.5", "--hp=1.5", "-s", "--", r"C:\jeux\été.toml"] {
            assert_eq!(quote_for_windows(plain), plain);
        }
        for word in ["", "my game.toml", "{{seed}}", "a=[1,2]", "a&b", "it's", "@list", "-Dx.y", "within=1%", "a;b"] {
            assert_eq!(quote_for_windows(word), format!("\"{word}\""));
        }
    }

    #[test]
    fn nothing_in_a_windows_word_ends_its_quotes_or_is_expanded() {
        for (word, quoted) in [
            (r#"name="a" & calc"#, r#""name=""a"" & calc""#),
            (r"my results\", r#""my results\\""#),
            (r#"a\b\\" c"#, r#""a\b\\\\"" c""#),
            ("$(calc)`”", "\"`$(calc)```”\""),
            ("%PATH%", "\"%$()PATH%\""),
            ("a\nb", "\"a$([char]10)b\""),
        ] {
            assert_eq!(quote_for_windows(word), quoted);
        }
    }

    #[test]
    fn a_windows_command_never_starts_with_a_quote() {
        for (path, quoted) in [
            ("balance-sim", "balance-sim"),
            ("./balance-sim.exe", r".\balance-sim.exe"),
            (r"C:\Program Files\balance-sim.exe", r#"C:\"Program Files\balance-sim.exe""#),
            (r"\\server\my tools\sim.exe", r#"\"\server\my tools\sim.exe""#),
            (r"my tools\sim.exe", r#".\"my tools\sim.exe""#),
        ] {
            assert_eq!(quote_program_for_windows(path), quoted);
        }
    }
}
