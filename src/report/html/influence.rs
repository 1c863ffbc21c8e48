//! Which metrics an axis changes.
//!
//! Averages cannot tell: where points are left out, they differ along an axis that does nothing. So this
//! compares points on the same line, which differ on that axis alone.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::axes::Axis;
use crate::results::Sweep;

/// What all the axes together may remember of the lines' first points.
const MOST_VALUES: usize = 1 << 20;

pub(super) struct Influence {
    /// Only lines whose hash is at most this are followed.
    threshold: u32,
    /// Where in `firsts` each line's first point is.
    lines: HashMap<u32, usize>,
    firsts: Vec<u64>,
    /// Whether any two points differ on this axis alone.
    pub has_compared: bool,
    changed: Vec<bool>,
}

impl Influence {
    /// For one of so many `axes`.
    pub fn new(sweep: &Sweep, axis: &Axis, axes: usize, metrics: usize) -> Self {
        let lines = (sweep.grid() / u64::from(axis.levels)).min(sweep.points.into());
        let share = (MOST_VALUES / axes / (metrics + 4)) as f64 / lines as f64;
        let threshold = (share * f64::from(u32::MAX)) as u32;
        Self {
            threshold,
            lines: HashMap::new(),
            firsts: Vec::new(),
            has_compared: false,
            changed: vec![false; metrics],
        }
    }

    /// Adds a point of the line that starts at the point `line`.
    pub fn add(&mut self, line: u32, weighted: &[[f64; 2]]) {
        if line.wrapping_mul(0x9e37_79b1) > self.threshold {
            return;
        }
        let prints = weighted.iter().map(|[weight, total]| weight.to_bits().rotate_left(32) ^ total.to_bits());
        match self.lines.entry(line) {
            Entry::Vacant(entry) => {
                entry.insert(self.firsts.len());
                self.firsts.extend(prints);
            }
            Entry::Occupied(entry) => {
                self.has_compared = true;
                let differs = prints.zip(&self.firsts[*entry.get()..]).map(|(print, first)| print != *first);
                self.changed.iter_mut().zip(differs).for_each(|(changed, differs)| *changed |= differs);
            }
        }
    }

    /// An axis that never moves alone, as among mixes of equal cost, may change anything.
    pub fn may_change(&self, nth: usize) -> bool {
        self.changed[nth] || !self.has_compared
    }

    pub fn is_sampled(&self) -> bool {
        self.threshold < u32::MAX
    }
}
