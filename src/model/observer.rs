//! How a match reports its events. A trace runs the same code as a sweep, with an observer that records them.

/// Receives a match's events, in the order in which they happen. Any `FnMut(f64, E)` is an observer.
pub trait Observer<E> {
    /// False when nobody listens, so that work done only for an event's sake compiles away.
    const LISTENING: bool = true;

    /// `event` happened at `time_s`.
    fn notice(&mut self, time_s: f64, event: E);
}

/// An observer that ignores every event, and so costs nothing. Sweeps use it.
#[derive(Debug, Clone, Copy)]
pub struct Nobody;

impl<E> Observer<E> for Nobody {
    const LISTENING: bool = false;

    #[inline(always)]
    fn notice(&mut self, _: f64, _: E) {}
}

impl<E, F: FnMut(f64, E)> Observer<E> for F {
    fn notice(&mut self, time_s: f64, event: E) {
        self(time_s, event);
    }
}

/// An event in the columns that the traces of all models share.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TraceRow {
    pub(crate) event: &'static str,
    pub(crate) subject: String,
    pub(crate) position: [Option<f64>; 3],
    pub(crate) value: Option<f64>,
    pub(crate) detail: String,
}

impl TraceRow {
    /// A row for this kind of event, such as `deposit`.
    pub fn new(event: &'static str) -> Self {
        Self { event, ..Self::default() }
    }

    /// Who or what it happened to.
    pub fn subject(self, subject: impl ToString) -> Self {
        Self { subject: subject.to_string(), ..self }
    }

    /// Where, on a map.
    pub fn at(self, x: f64, y: f64) -> Self {
        Self { position: [Some(x), Some(y), None], ..self }
    }

    /// Where, in space.
    pub fn at_3d(self, x: f64, y: f64, z: f64) -> Self {
        Self { position: [x, y, z].map(Some), ..self }
    }

    /// The amount involved.
    pub fn value(self, value: impl Into<f64>) -> Self {
        Self { value: Some(value.into()), ..self }
    }

    /// Anything else, in words.
    pub fn detail(self, detail: impl ToString) -> Self {
        Self { detail: detail.to_string(), ..self }
    }
}
