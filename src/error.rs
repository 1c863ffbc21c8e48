//! The crate's error type, and the messages that point at a place in the user's input.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::Place;

/// The most mistakes that are printed. More would bury the first, which is often the cause of the rest.
const MOST_SHOWN: usize = 10;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a command stopped short.
#[derive(Debug)]
pub enum Error {
    /// Bad input. Nothing was written.
    Input(Vec<Diagnostic>),
    /// The disk or a model failed. Finished work is kept.
    Failed(String),
    /// The process got this signal. Finished work is kept.
    Interrupted(u8),
}

impl Error {
    /// Bad input that has no place in a file.
    pub(crate) fn input(message: impl Into<String>) -> Self {
        Diagnostic::new(message).into()
    }

    /// For `map_err` on a write to `path`.
    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Failed(format!("cannot write {}: {cause}", path.display()))
    }

    /// For `map_err` on a read of a `path` that the user named.
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::input(format!("cannot read {}: {cause}", path.display()))
    }

    /// Points each mistake that has no place yet at `place`, where the value of `key` is written, and starts its
    /// message with the key.
    pub(crate) fn located(mut self, place: &Place, key: &str) -> Self {
        if let Self::Input(diagnostics) = &mut self {
            for diagnostic in diagnostics.iter_mut().filter(|diagnostic| diagnostic.place.is_none()) {
                diagnostic.message = format!("`{key}`: {}", diagnostic.message);
                diagnostic.place = Some(place.clone());
            }
        }
        self
    }

    /// Starts each mistake's message with `place`, for input that has no line to show, such as a workbook's cell.
    pub(crate) fn within(mut self, place: &str) -> Self {
        if let Self::Input(diagnostics) = &mut self {
            diagnostics.iter_mut().for_each(|diagnostic| diagnostic.message.insert_str(0, &format!("{place}: ")));
        }
        self
    }

    /// Adds a hint to each mistake.
    pub(crate) fn with_help(mut self, help: &str) -> Self {
        if let Self::Input(diagnostics) = &mut self {
            diagnostics.iter_mut().for_each(|diagnostic| diagnostic.help.push(help.into()));
        }
        self
    }

    /// The status that the process exits with.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Input(_) => 2,
            Self::Failed(_) => 3,
            Self::Interrupted(signal) => 128 + signal,
        }
    }

    pub(crate) fn render(&self, renderer: &Renderer) -> String {
        let render = |diagnostic: &Diagnostic| diagnostic.render(renderer);
        match self {
            Self::Input(diagnostics) => {
                let mut parts: Vec<_> = diagnostics.iter().take(MOST_SHOWN).map(render).collect();
                if diagnostics.len() > MOST_SHOWN {
                    parts.push(format!("and {} more mistakes", diagnostics.len() - MOST_SHOWN));
                }
                parts.join("\n\n")
            }
            Self::Failed(message) => render(&Diagnostic::new(message)),
            Self::Interrupted(_) => "Interrupted. Finished work is kept. Give the same command to finish.".into(),
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Error {}

/// One mistake in the user's input: what is wrong, where, and what to try.
#[derive(Debug, Clone)]
pub struct Diagnostic {
    message: String,
    place: Option<Place>,
    help: Vec<String>,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None, help: Vec::new() }
    }

    pub(crate) fn at(place: &Place, message: impl Into<String>) -> Self {
        Self { place: Some(place.clone()), ..Self::new(message) }
    }

    pub(crate) fn help(mut self, help: impl Into<Option<String>>) -> Self {
        self.help.extend(help.into());
        self
    }

    fn render(&self, renderer: &Renderer) -> String {
        let snippet = self.place.iter().map(|place| {
            // Pass only the mistake's line and the one before: the renderer indexes every line that it is given, and a
            // file may have millions.
            let (text, span) = (place.source.text(), place.first_line_of_span());
            let before = text[..span.start].strip_suffix('\n').unwrap_or(&text[..span.start]);
            let start = before.rfind('\n').map_or(0, |at| at + 1);
            let end = text[span.end..].find('\n').map_or(text.len(), |at| span.end + at + 1);
            Snippet::source(&text[start..end])
                .line_start(1 + text[..start].bytes().filter(|byte| *byte == b'\n').count())
                .path(place.source.name())
                .annotation(AnnotationKind::Primary.span(span.start - start..span.end - start))
        });
        let report = Group::with_title(Level::ERROR.primary_title(&self.message))
            .elements(snippet)
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        renderer.render(&[report])
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(vec![diagnostic])
    }
}

/// Collects the values of `steps`. It carries on past bad input, so that the user is told of many mistakes at once, but
/// stops at any other error.
pub(crate) fn gather<T>(steps: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut values, mut diagnostics) = (Vec::new(), Vec::new());
    for step in steps {
        match step {
            Ok(value) => values.push(value),
            Err(Error::Input(more)) => diagnostics.extend(more),
            Err(other) => return Err(other),
        }
        if diagnostics.len() > 10 * MOST_SHOWN {
            break;
        }
    }
    if diagnostics.is_empty() { Ok(values) } else { Err(Error::Input(diagnostics)) }
}

/// Two steps' values, or the mistakes of both.
pub(crate) fn both<A, B>(first: Result<A>, second: Result<B>) -> Result<(A, B)> {
    match (first, second) {
        (Err(Error::Input(first)), Err(Error::Input(second))) => Err(Error::Input([first, second].concat())),
        (first, second) => Ok((first?, second?)),
    }
}

/// The end of a message about an unknown `name`. It suggests the known name that is most like it, or lists them all if
/// they are few and none is close.
pub(crate) fn suggest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    const MOST_LISTED: usize = 30;
    let known: Vec<S> = known.into_iter().collect();
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let typed: String = name.to_lowercase().chars().take(100).collect();
    let likeness = |name: &str| strsim::jaro_winkler(&typed, &name.to_lowercase());
    let scored = known.iter().map(|name| (likeness(name), name));
    match scored.min_by(|a, b| b.0.total_cmp(&a.0)) {
        None => "there are none".into(),
        Some((likeness, nearest)) if likeness > 0.75 || known.len() > MOST_LISTED => {
            format!("did you mean `{nearest}`?")
        }
        Some(_) => format!("expected one of: {}", known.join(", ")),
    }
}
