//! The search space: where each parameter can stand, how far apart two places are, and which numbers are round.
//!
//! A place on a dimension has two forms. Its *number* is the parameter's value, or the value's index if the values are
//! not numbers. Its *coordinate* runs from 0 to 1 across the range, and is what the surrogate sees.

use crate::params::Value;
use crate::scenario::domain::Domain;
use crate::scenario::vary::{ParamRange, to_places};

/// A number for each dimension.
pub(super) type Candidate = Vec<f64>;

/// Changing a parameter at all counts as much as moving it by this share of its range.
const COST_OF_TOUCHING: f64 = 0.02;
/// A range of more whole numbers than this is rounded as real numbers are.
const MOST_COARSE_LEVELS: u64 = 200;

pub(super) struct Dimension {
    pub range: ParamRange,
    /// The number that changes nothing, or the nearest that the range allows.
    pub original: f64,
    pub original_coordinate: f64,
    /// Its least and greatest numbers.
    pub low: f64,
    pub high: f64,
    /// Whether some values lie between others. Three weapons do not.
    pub is_ordered: bool,
    /// Whether it has so many values that some are rounder than others.
    pub is_fine: bool,
    is_numeric: bool,
}

impl Dimension {
    pub fn new(mut range: ParamRange) -> Self {
        let mut is_numeric = true;
        if let Domain::Listed(values) = &mut range.domain {
            is_numeric = values.iter().all(|value| value.number().is_some());
            if is_numeric {
                values.sort_by(|a, b| a.number().partial_cmp(&b.number()).expect("numbers are finite"));
            }
        }
        let (levels, own) = (range.levels(), range.selector.own());
        let mut dimension = Self {
            original: 0.0,
            original_coordinate: 0.0,
            low: 0.0,
            high: 0.0,
            is_ordered: is_numeric || levels <= Some(2),
            is_fine: !range.is_spaced && levels.is_none_or(|levels| levels > MOST_COARSE_LEVELS),
            is_numeric,
            range,
        };
        [dimension.low, dimension.high] = match dimension.range.domain {
            Domain::Between(from, to) => [from, to],
            _ => [0, levels.unwrap_or(1) - 1].map(|level| dimension.number_at_level(level)),
        };
        dimension.original = match (&dimension.range.domain, own.as_ref().and_then(Value::number)) {
            (Domain::Listed(values), _) if !is_numeric => {
                values.iter().position(|value| Some(value) == own.as_ref()).unwrap_or(0) as f64
            }
            (_, Some(own)) => dimension.snap(own),
            (_, None) => dimension.roundest_near(0.5, 0.1),
        };
        dimension.original_coordinate = dimension.coordinate(dimension.original);
        dimension
    }

    /// Games multiply their numbers, so a wide positive range is measured in ratios.
    fn is_logarithmic(&self) -> bool {
        self.is_numeric && self.low > 0.0 && self.high > self.low && (self.range.is_log || self.high >= 3.0 * self.low)
    }

    /// How much its whole range would move the logarithm of a result that was in proportion to it. It is a guess
    /// where the range has no ratio.
    pub fn log_span(&self) -> f64 {
        if self.is_numeric && self.low > 0.0 { libm::log(self.high / self.low).clamp(0.1, 6.0) } else { 1.5 }
    }

    /// The value at a level, counted from the least.
    fn value_at_level(&self, level: u64) -> Value {
        match &self.range.domain {
            Domain::Steps(steps) if steps.is_falling() => steps.at(steps.len - 1 - level),
            domain => domain.at(level),
        }
    }

    fn number_at_level(&self, level: u64) -> f64 {
        self.value_at_level(level).number().filter(|_| self.is_numeric).unwrap_or(level as f64)
    }

    /// The first level at or above a number, or else the last. `None` if the dimension takes any real number.
    fn level_from(&self, number: f64) -> Option<u64> {
        let (mut low, mut high) = (0, self.range.levels()? - 1);
        while low < high {
            let middle = low.midpoint(high);
            if self.number_at_level(middle) < number { low = middle + 1 } else { high = middle }
        }
        Some(low)
    }

    pub fn value(&self, number: f64) -> Value {
        self.level_from(number).map_or(Value::Real(number), |level| self.value_at_level(level))
    }

    /// The nearest numbers that it allows: one at or below `number`, and one at or above it.
    fn bracket(&self, number: f64) -> [f64; 2] {
        // Adding zero turns -0 into 0.
        let number = number.clamp(self.low, self.high) + 0.0;
        let Some(level) = self.level_from(number) else { return [number; 2] };
        let above = self.number_at_level(level);
        [if above == number { number } else { self.number_at_level(level.saturating_sub(1)) }, above]
    }

    /// The nearest number that it allows. A tie goes to the lower.
    fn snap(&self, number: f64) -> f64 {
        let [below, above] = self.bracket(number);
        if number - below <= above - number { below } else { above }
    }

    /// Values with no order keep their indices as coordinates, so any two are at least a whole range apart.
    pub fn coordinate(&self, number: f64) -> f64 {
        if !self.is_ordered {
            number
        } else if self.is_logarithmic() {
            libm::log(number / self.low) / libm::log(self.high / self.low)
        } else {
            (number - self.low) / (self.high - self.low).max(f64::MIN_POSITIVE)
        }
    }

    /// The inverse of [`Self::coordinate`]. The result need not be a number that it allows.
    fn unrounded(&self, coordinate: f64) -> f64 {
        match coordinate {
            _ if !self.is_ordered => coordinate,
            ..=0.0 => self.low,
            1.0.. => self.high,
            _ if self.is_logarithmic() => self.low * libm::pow(self.high / self.low, coordinate),
            _ => self.low + coordinate * (self.high - self.low),
        }
    }

    /// The nearest number to a coordinate.
    pub fn number(&self, coordinate: f64) -> f64 {
        if coordinate == self.original_coordinate { self.original } else { self.snap(self.unrounded(coordinate)) }
    }

    /// The numbers on either side of a coordinate, from the roundest to the nearest.
    pub fn roundings(&self, coordinate: f64) -> Vec<f64> {
        let number = self.unrounded(coordinate);
        if !self.is_fine || self.low == self.high {
            return self.bracket(number).into();
        }
        // In decimal places: from the size of the range, to a millionth of the range or four digits of the number.
        let coarsest = -libm::log10(self.high - self.low).ceil() as i32;
        let finest = (coarsest + 6).max(4 - libm::log10(number.abs().max(1e-12)).ceil() as i32);
        let mut found = Vec::new();
        for places in coarsest..=finest {
            for grain in [5.0, 1.0].map(|multiple| multiple * libm::pow(10.0, -f64::from(places))) {
                for grains in [(number / grain).floor(), (number / grain).ceil()] {
                    let rounded = self.snap(to_places(grains * grain, places));
                    if !found.contains(&rounded) {
                        found.push(rounded);
                    }
                }
            }
        }
        found
    }

    /// The roundest number within `slack` of a coordinate, or else the nearest.
    pub fn roundest_near(&self, coordinate: f64, slack: f64) -> f64 {
        let is_near = |&number: &f64| self.is_fine && (self.coordinate(number) - coordinate).abs() <= slack;
        self.roundings(coordinate).into_iter().find(is_near).unwrap_or_else(|| self.number(coordinate))
    }

    /// The nearest coordinate that it allows. A fine dimension is only clamped, as it is rounded later.
    pub fn allowed(&self, coordinate: f64) -> f64 {
        if self.is_fine && self.low < self.high {
            coordinate.clamp(0.0, 1.0)
        } else {
            self.coordinate(self.number(coordinate))
        }
    }

    /// The coordinate about `stride` on from another. A coarse dimension moves at least one level, short of its end.
    pub fn step(&self, coordinate: f64, stride: f64) -> f64 {
        match self.allowed(coordinate + stride) {
            moved if moved != coordinate || self.is_fine => moved,
            _ if stride > 0.0 => self.coordinate(self.bracket(self.number(coordinate).next_up())[1]),
            _ => self.coordinate(self.bracket(self.number(coordinate).next_down())[0]),
        }
    }

    /// The coordinate for a uniform draw from 0 to 1. Each level of a coarse dimension is as likely as the others.
    pub fn draw(&self, uniform: f64) -> f64 {
        match self.range.levels().filter(|_| !self.is_fine) {
            Some(levels) => self.coordinate(self.number_at_level((uniform * levels as f64) as u64)),
            None => self.allowed(uniform),
        }
    }

    /// The significant digits of a number, beyond one. A last 5 counts half, as 1.5 is rounder than 1.4.
    pub fn digits(&self, number: f64) -> f64 {
        if !self.is_fine || [self.original, self.low, self.high].contains(&number) {
            return 0.0;
        }
        let scientific = format!("{:e}", number.abs());
        let digits = scientific.split('e').next().unwrap_or_default().replace('.', "");
        (digits.len() - 1) as f64 - if digits.len() > 1 && digits.ends_with('5') { 0.5 } else { 0.0 }
    }
}

/// How much of a change a candidate is, from the scenario's own values.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Change {
    /// The shares of their ranges that the parameters move, added up.
    pub distance: f64,
    /// The significant digits to type, beyond one a parameter.
    pub digits: f64,
}

impl Change {
    pub fn of(dimensions: &[Dimension], candidate: &[f64]) -> Self {
        let digits = dimensions.iter().zip(candidate).map(|(dimension, &number)| dimension.digits(number)).sum();
        Self { distance: distance(dimensions, &coordinates(dimensions, candidate)), digits }
    }
}

pub(super) fn coordinates(dimensions: &[Dimension], candidate: &[f64]) -> Vec<f64> {
    dimensions.iter().zip(candidate).map(|(dimension, &number)| dimension.coordinate(number)).collect()
}

/// How far some coordinates are from the scenario's own values.
pub(super) fn distance(dimensions: &[Dimension], coordinates: &[f64]) -> f64 {
    let moves = dimensions.iter().zip(coordinates).map(|(dimension, at)| (at - dimension.original_coordinate).abs());
    moves.filter(|&moved| moved > 0.0).map(|moved| COST_OF_TOUCHING + moved.min(1.0)).sum()
}

/// A copy of a candidate, with another number on one dimension.
pub(super) fn with(candidate: &[f64], dimension: usize, number: f64) -> Candidate {
    let mut candidate = candidate.to_vec();
    candidate[dimension] = number;
    candidate
}
