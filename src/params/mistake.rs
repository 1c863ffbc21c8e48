//! The errors that a model reports for parameters that are each in range, but do not fit together.

use crate::error::suggest;

/// One thing wrong with a model's parameters. The user is shown the place in the scenario where its path was written.
#[derive(Debug, Clone, PartialEq)]
pub struct Mistake {
    pub(crate) path: String,
    pub(crate) message: String,
    /// The line and column given to [`Self::in_text`].
    pub(crate) in_text: Option<(usize, usize)>,
    /// Set by [`Self::unless_swept`].
    pub(crate) spares_sweep: bool,
}

impl Mistake {
    /// A mistake at a path within the model's section, such as `lines.main.to` or `orders.1.at_s`.
    pub fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into(), in_text: None, spares_sweep: false }
    }

    /// A `name` that is not among the `known` names of its `kind`, such as `"weapon"`. The message suggests the
    /// closest.
    pub fn unknown<S: AsRef<str>>(
        path: impl Into<String>,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        Self::new(path, format!("unknown {kind} `{name}`; {}", suggest(name, known)))
    }

    /// Points at a line and column, both counted from 0, within the text or file that the path holds, such as a map.
    pub fn in_text(self, line: usize, column: usize) -> Self {
        Self { in_text: Some((line, column)), ..self }
    }

    /// Makes the mistake non-fatal if the value at its path comes from an axis of the sweep. The sweep then leaves that
    /// point out, and the scenario is not refused.
    pub fn unless_swept(self) -> Self {
        Self { spares_sweep: true, ..self }
    }
}

/// Everything wrong with a model's parameters, collected so that the user can be told it all at once.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mistakes(pub(crate) Vec<Mistake>);

impl Mistakes {
    /// Adds a mistake.
    pub fn push(&mut self, mistake: Mistake) {
        self.0.push(mistake);
    }

    /// The value of `step` if it succeeded. If it failed, adds its mistakes to these and returns `None`.
    pub fn take<T>(&mut self, step: Result<T, impl Into<Self>>) -> Option<T> {
        step.map_err(|mistakes| self.0.extend(mistakes.into().0)).ok()
    }

    /// Puts `key` in front of each path, for a model that holds another model's parameters under that key. With
    /// `"combat"`, the path `weapon` becomes `combat.weapon`.
    pub fn under(mut self, key: &str) -> Self {
        for mistake in &mut self.0 {
            mistake.path = format!("{key}.{}", mistake.path).trim_end_matches('.').into();
        }
        self
    }

    /// `Ok` if there are no mistakes, and otherwise the mistakes as an error.
    pub fn into_result(self) -> Result<(), Self> {
        if self.0.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl From<Mistake> for Mistakes {
    fn from(mistake: Mistake) -> Self {
        Self(vec![mistake])
    }
}
