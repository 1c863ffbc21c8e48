//! The program's command line. Its placeholders choose the way to connect.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Launch;
use super::placeholders::{Pattern, Placeholder, Values, plain_text};
use super::template::Template;
use crate::error::{Diagnostic, Error, Result};
use crate::params::{Mistake, Name, Value};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Way {
    /// One long-lived process a thread, on stdin and stdout.
    Worker,
    /// One process for many matches, through two files.
    Batches,
    PerMatch,
}

#[derive(Debug)]
pub(super) struct Command {
    /// Each word, and its pattern if it has a placeholder.
    words: Vec<(OsString, Option<Pattern>)>,
    pub template: Option<Template>,
    pub way: Way,
    /// Whether `{{dir}}` is used, so that the program can find files in the scratch folder.
    pub has_dir: bool,
    /// The path of each parameter that a placeholder names, once, and where the first such placeholder is.
    parameters: Vec<(Vec<Name>, String)>,
}

impl Command {
    pub fn parse(launch: &Launch) -> Result<Self> {
        let words: Vec<_> = launch.words.iter().map(|word| (word.clone(), Pattern::of_word(word))).collect();
        if let Some((program, Some(_))) = words.first() {
            let message = format!("the program's name, `{}`, cannot have a placeholder", program.display());
            return Err(Diagnostic::new(message).help("only its arguments can".to_owned()).into());
        }
        let template = launch.template.as_deref().map(Template::read).transpose()?;
        let in_words = words.iter().flat_map(|(_, pattern)| pattern.iter().flat_map(Pattern::placeholders));
        let in_template = template.iter().flat_map(Template::placeholders);
        let placeholders: Vec<(&Placeholder, String)> = (in_words.map(|it| (it, "the command line".to_owned())))
            .chain(in_template.map(|(it, file)| (it, file.display().to_string())))
            .collect();
        let has = |wanted: Placeholder| placeholders.iter().any(|(it, _)| **it == wanted);
        let is_per_match = template.is_some() || placeholders.iter().any(|(it, _)| it.is_per_match());
        let way = match (has(Placeholder::Requests), has(Placeholder::Replies), is_per_match) {
            (false, false, false) => Way::Worker,
            (false, false, true) => Way::PerMatch,
            (true, true, false) => Way::Batches,
            (true, true, true) => {
                return Err(Error::input(
                    "a program that takes {{requests}} plays many matches, so it cannot also take {{seed}}, \
                     {{external.PATH}} or --template: each request line has its seed and parameters",
                ));
            }
            _ => return Err(Error::input("{{requests}} and {{replies}} go together: give the program both")),
        };
        let mut parameters = indexmap::IndexMap::new();
        for (placeholder, place) in &placeholders {
            if let Placeholder::Parameter(path) = placeholder {
                parameters.entry(path.clone()).or_insert_with(|| place.clone());
            }
        }
        let has_dir = has(Placeholder::Dir);
        Ok(Self { words, template, way, has_dir, parameters: parameters.into_iter().collect() })
    }

    pub fn is_per_match(&self) -> bool {
        self.way == Way::PerMatch
    }

    pub fn is_batched(&self) -> bool {
        self.way == Way::Batches
    }

    pub fn needs_scratch(&self) -> bool {
        self.has_dir || self.is_batched() || self.template.is_some()
    }

    pub fn words(&self) -> impl Iterator<Item = String> {
        self.words.iter().map(|(word, _)| word.to_string_lossy().into_owned())
    }

    /// The words to start a process with. A value stays inside its own argument, and no shell sees it.
    pub fn fill(&self, values: Values) -> Vec<OsString> {
        let fill = |pattern: &Pattern| String::from_utf8_lossy(&pattern.fill(values)).into_owned().into();
        self.words.iter().map(|(word, pattern)| pattern.as_ref().map_or_else(|| word.clone(), fill)).collect()
    }

    /// What keeps these parameters from being put in their placeholders.
    pub fn mistakes(&self, params: &Value) -> Vec<Mistake> {
        let mistakes = self.parameters.iter().filter_map(|(path, place)| {
            let why = match params.at(path).map(plain_text) {
                Some(Ok(_)) => return None,
                Some(Err(why)) => {
                    format!("{why}. A worker, or a program that takes {{{{requests}}}} and {{{{replies}}}}, can get any value")
                }
                None => {
                    let siblings = params.at(&path[..path.len() - 1]).map_or(&[][..], Value::entries);
                    let help = crate::error::suggest(&path[path.len() - 1], siblings.iter().map(|(key, _)| &**key));
                    format!("{place} has a placeholder for it, but the scenario has no such parameter; {help}")
                }
            };
            Some(Mistake::new(path.join("."), why))
        });
        mistakes.collect()
    }

    /// The files that the words name, and those of the template.
    pub fn named_files(&self) -> Vec<PathBuf> {
        // A word may be a whole command for `sh -c`, or an option such as `--data=units.csv`.
        let words = self.words().flat_map(|word| shlex::split(&word).into_iter().flatten().chain([word]));
        let names =
            words.flat_map(|word| word.split_once('=').map(|(_, value)| value.to_owned()).into_iter().chain([word]));
        let files = names.map(PathBuf::from).filter(|path| path.is_file());
        files.chain(self.template.iter().flat_map(Template::files)).collect()
    }

    /// The executable that the `PATH` gives for the program's name, if that is a bare name.
    pub fn executable_on_path(&self) -> Option<PathBuf> {
        let name = Path::new(&self.words.first()?.0);
        let folders = std::env::var_os("PATH").filter(|_| name.components().count() == 1)?;
        let mut candidates = std::env::split_paths(&folders).flat_map(|folder| {
            [folder.join(name), folder.join(name).with_added_extension(std::env::consts::EXE_EXTENSION)]
        });
        candidates.find(|path| path.is_file())
    }
}
