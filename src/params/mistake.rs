//! What a model says of parameters that are each in range but do not fit together.

use crate::error::suggest;

/// One thing wrong with a model's parameters. The scenario turns its path into a place in a file.
#[derive(Debug, Clone, PartialEq)]
pub struct Mistake {
    pub(crate) path: String,
    pub(crate) message: String,
    pub(crate) in_text: Option<(usize, usize)>,
    pub(crate) spares_sweep: bool,
}

impl Mistake {
    /// A mistake at a path within the model's section, such as `lines.main.to` or `orders.1.at_s`.
    pub fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into(), in_text: None, spares_sweep: false }
    }

    /// A `name` that is not among the `known` things of its kind. The message offers the nearest.
    pub fn unknown<S: AsRef<str>>(
        path: impl Into<String>,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        Self::new(path, format!("unknown {kind} `{name}`; {}", suggest(name, known)))
    }

    /// Narrows the place to a line and column, both from 0, of the text or file at the path.
    pub fn in_text(self, line: usize, column: usize) -> Self {
        Self { in_text: Some((line, column)), ..self }
    }

    /// Where an axis sets the path, leaves that point out instead of refusing the scenario.
    pub fn unless_swept(self) -> Self {
        Self { spares_sweep: true, ..self }
    }
}

/// Everything wrong with a model's parameters, so that the user hears it all at once.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mistakes(pub(crate) Vec<Mistake>);

impl Mistakes {
    /// Adds one.
    pub fn push(&mut self, mistake: Mistake) {
        self.0.push(mistake);
    }

    /// The value of a step that worked; or else none, and its mistakes are added to these.
    pub fn take<T>(&mut self, step: Result<T, impl Into<Self>>) -> Option<T> {
        step.map_err(|mistakes| self.0.extend(mistakes.into().0)).ok()
    }

    /// These mistakes, as seen from a model that holds the parameters under `key`.
    pub fn under(mut self, key: &str) -> Self {
        for mistake in &mut self.0 {
            mistake.path = format!("{key}.{}", mistake.path).trim_end_matches('.').into();
        }
        self
    }

    /// An error if there are any.
    pub fn into_result(self) -> Result<(), Self> {
        if self.0.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl From<Mistake> for Mistakes {
    fn from(mistake: Mistake) -> Self {
        Self(vec![mistake])
    }
}
