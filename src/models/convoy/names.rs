//! Turns the user's names into indices, and collects what is wrong on the way.

use std::fmt::Arguments;
use std::ops::Index;

use crate::params::{Mistake, Mistakes, Name};

/// Each unknown name costs a search for a similar one to suggest, so checking stops after this many.
const MOST_MISTAKES: usize = 100;

/// The names of one kind of thing. A thing's index is its place in name order.
#[derive(Debug)]
pub(super) struct Names {
    kind: &'static str,
    /// Copies, since threads that shared the names would contend for their reference counts.
    sorted: Vec<Box<str>>,
}

impl Names {
    pub fn new<'a>(kind: &'static str, names: impl IntoIterator<Item = &'a Name>) -> Self {
        let mut sorted: Vec<Box<str>> = names.into_iter().map(|name| (**name).into()).collect();
        sorted.sort();
        sorted.dedup();
        Self { kind, sorted }
    }

    pub fn len(&self) -> usize {
        self.sorted.len()
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.sorted.binary_search_by(|known| (**known).cmp(name)).ok()
    }

    /// The index of `name`, or else a mistake at `path`.
    pub fn find(&self, name: &str, path: Arguments) -> Result<usize, Mistake> {
        self.position(name).ok_or_else(|| Mistake::unknown(path.to_string(), self.kind, name, &self.sorted))
    }
}

impl Index<usize> for Names {
    type Output = str;

    fn index(&self, index: usize) -> &str {
        &self.sorted[index]
    }
}

/// The mistakes found so far. Paths and messages are formatted only when there is one.
#[derive(Default)]
pub(super) struct MistakeCollector(Mistakes);

impl MistakeCollector {
    fn is_full(&self) -> bool {
        self.0.0.len() >= MOST_MISTAKES
    }

    pub fn refuse(&mut self, path: Arguments, message: Arguments) {
        if !self.is_full() {
            self.0.push(Mistake::new(path.to_string(), message.to_string()));
        }
    }

    pub fn find(&mut self, names: &Names, name: &str, path: Arguments) -> Option<usize> {
        if self.is_full() { None } else { self.0.take(names.find(name, path)) }
    }

    /// The sorted indices of an array of names, none of which may be repeated.
    pub fn find_each(&mut self, names: &Names, listed: &[Name], path: Arguments) -> Vec<usize> {
        let found = |(name, nth): (&Name, usize)| Some((self.find(names, name, format_args!("{path}.{nth}"))?, nth));
        let mut found: Vec<_> = listed.iter().zip(1..).filter_map(found).collect();
        found.sort_unstable();
        for &[(earlier, _), (index, nth)] in found.array_windows() {
            if index == earlier {
                let message = format_args!("{} `{}` is listed twice", names.kind, &names[index]);
                self.refuse(format_args!("{path}.{nth}"), message);
            }
        }
        found.into_iter().map(|(index, _)| index).collect()
    }

    /// The mistakes so far as an error, if there are any. Call it before checks that would only repeat them.
    pub fn stop_if_any(&mut self) -> Result<(), Mistakes> {
        std::mem::take(&mut self.0).into_result()
    }
}
