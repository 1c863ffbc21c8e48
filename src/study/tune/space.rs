//! The ranges as the search sees them: where each can stand, how far apart two places are, and which
//! numbers a designer would type.

use crate::params::Value;
use crate::scenario::domain::Domain;
use crate::scenario::vary::{ParamRange, to_places};

/// Where each range stands: at its number, or at the index of its value if that is not a number.
pub(super) type Spot = Vec<f64>;

/// Moving a range at all counts as much as moving it this share of its range.
const COST_OF_TOUCHING: f64 = 0.02;
/// A range of more whole numbers than this is rounded like real ones.
const MOST_COARSE_LEVELS: u64 = 200;
/// How many powers of ten below its span a real range can be set to.
const DECADES: i32 = 6;

pub(super) struct Slider {
    pub range: ParamRange,
    /// Where it changes nothing, or the nearest that it can stand to that.
    pub home: f64,
    pub home_share: f64,
    pub low: f64,
    pub high: f64,
    /// Whether it has values in between others. Three weapons have none.
    pub is_ordered: bool,
    /// Whether it has so many values that some are rounder than others.
    pub is_fine: bool,
    /// How much its whole range would move the logarithm of a result that was in proportion to it.
    pub sway: f64,
    is_numeric: bool,
    /// Games multiply their numbers, so a wide range is measured in ratios.
    is_logarithmic: bool,
}

impl Slider {
    pub fn new(mut range: ParamRange) -> Self {
        let is_numeric = match &mut range.domain {
            Domain::Listed(values) if values.iter().all(|value| value.number().is_some()) => {
                values.sort_by(|a, b| a.number().partial_cmp(&b.number()).expect("numbers are finite"));
                true
            }
            domain => !matches!(domain, Domain::Listed(_)),
        };
        let (levels, own) = (range.levels(), range.selector.own());
        let is_ordered = is_numeric || levels <= Some(2);
        let is_fine = !range.is_spaced && levels.is_none_or(|levels| levels > MOST_COARSE_LEVELS);
        let mut slider = Self {
            range,
            home: 0.0,
            home_share: 0.0,
            low: 0.0,
            high: 0.0,
            is_ordered,
            is_fine,
            sway: 0.0,
            is_numeric,
            is_logarithmic: false,
        };
        [slider.low, slider.high] = match slider.range.domain {
            Domain::Between(from, to) => [from, to],
            _ => [0, levels.unwrap_or(1) - 1].map(|level| slider.at_level(level)),
        };
        slider.is_logarithmic = is_numeric && slider.low > 0.0 && slider.high >= 3.0 * slider.low;
        slider.sway = match is_numeric {
            true if slider.low > 0.0 => libm::log(slider.high / slider.low).clamp(0.1, 6.0),
            true => 1.5,
            false => 0.7,
        };
        slider.home = match (&slider.range.domain, own) {
            (Domain::Listed(values), own) if !is_numeric => {
                values.iter().position(|value| Some(value) == own.as_ref()).unwrap_or(0) as f64
            }
            (_, own) => own.and_then(|own| own.number()).map_or_else(|| slider.near(0.5, 0.1), |own| slider.snap(own)),
        };
        slider.home_share = slider.share(slider.home);
        slider
    }

    /// The value at a level, counted from the least.
    fn value_at_level(&self, level: u64) -> Value {
        match &self.range.domain {
            Domain::Steps(steps) if steps.is_falling() => steps.at(steps.len - 1 - level),
            domain => domain.at(level),
        }
    }

    fn at_level(&self, level: u64) -> f64 {
        self.value_at_level(level).number().filter(|_| self.is_numeric).unwrap_or(level as f64)
    }

    /// The first of its `levels` that is at or above `at`, or else the last.
    fn level_from(&self, at: f64, levels: u64) -> u64 {
        let (mut low, mut high) = (0, levels - 1);
        while low < high {
            let middle = low.midpoint(high);
            if self.at_level(middle) < at { low = middle + 1 } else { high = middle }
        }
        low
    }

    pub fn value(&self, at: f64) -> Value {
        self.range.levels().map_or(Value::Real(at), |levels| self.value_at_level(self.level_from(at, levels)))
    }

    /// The nearest places that it can stand, at or below `at` and at or above it.
    fn around(&self, at: f64) -> [f64; 2] {
        let at = at.clamp(self.low, self.high) + 0.0;
        let Some(level) = self.range.levels().map(|levels| self.level_from(at, levels)) else { return [at; 2] };
        let above = self.at_level(level);
        [if above == at { at } else { self.at_level(level.saturating_sub(1)) }, above]
    }

    fn snap(&self, at: f64) -> f64 {
        let [below, above] = self.around(at);
        // A tie goes to the lower.
        if at - below <= above - at { below } else { above }
    }

    /// How far through its range `at` is, from 0 to 1. Values with no order keep their indices.
    pub fn share(&self, at: f64) -> f64 {
        match self.is_logarithmic {
            true => libm::log(at / self.low) / libm::log(self.high / self.low),
            false if !self.is_ordered => at,
            false if self.low == self.high => 0.0,
            false => (at - self.low) / (self.high - self.low),
        }
    }

    fn at_share(&self, share: f64) -> f64 {
        match share {
            _ if !self.is_ordered => share,
            ..=0.0 => self.low,
            1.0.. => self.high,
            _ if self.is_logarithmic => self.low * libm::pow(self.high / self.low, share),
            _ => self.low + share * (self.high - self.low),
        }
    }

    /// The places on either side of a share of the range, from the roundest to the closest.
    pub fn roundings(&self, share: f64) -> Vec<f64> {
        let at = self.at_share(share);
        if !self.is_fine || self.low == self.high {
            return self.around(at).into();
        }
        let coarsest = -libm::log10(self.high - self.low).ceil() as i32;
        let finest = coarsest.max(-libm::log10(at.abs().max(1e-12)).ceil() as i32 - 2) + DECADES;
        let mut found = Vec::new();
        for places in coarsest..=finest {
            for grain in [5.0, 1.0].map(|multiple| multiple * libm::pow(10.0, -f64::from(places))) {
                for rounded in [(at / grain).floor(), (at / grain).ceil()] {
                    let rounded = self.snap(to_places(rounded * grain, places));
                    found.extend((!found.contains(&rounded)).then_some(rounded));
                }
            }
        }
        found
    }

    /// The roundest place within `slack` of a share of the range, or else the nearest.
    pub fn near(&self, share: f64, slack: f64) -> f64 {
        let is_near = |at: &f64| self.is_fine && (self.share(*at) - share.clamp(0.0, 1.0)).abs() <= slack;
        self.roundings(share).into_iter().find(is_near).unwrap_or_else(|| self.place(share))
    }

    /// The nearest place to a share of the range.
    pub fn place(&self, share: f64) -> f64 {
        if share == self.home_share { self.home } else { self.snap(self.at_share(share)) }
    }

    /// The nearest share that it can stand at. A fine range is rounded only later.
    pub fn settle(&self, share: f64) -> f64 {
        if self.is_fine { share.clamp(0.0, self.share(self.high)) } else { self.share(self.place(share)) }
    }

    /// The share about `stride` on from another, and at least the next that it can stand at, short of an end.
    pub fn step(&self, share: f64, stride: f64) -> f64 {
        match self.settle(share + stride) {
            moved if moved != share || self.is_fine => moved,
            _ if stride > 0.0 => self.share(self.around(self.place(share).next_up())[1]),
            _ => self.share(self.around(self.place(share).next_down())[0]),
        }
    }

    /// A share of the range for each number from 0 to 1, with every one of a few values as likely as the others.
    pub fn draw(&self, unit: f64) -> f64 {
        match self.range.levels().filter(|_| !self.is_fine) {
            Some(levels) => self.share(self.at_level((unit * levels as f64) as u64)),
            None => self.settle(unit),
        }
    }

    /// The significant digits to type for `at`, beyond one.
    pub fn digits(&self, at: f64) -> f64 {
        if !self.is_fine || [self.home, self.low, self.high].contains(&at) {
            return 0.0;
        }
        let digits = format!("{:e}", at.abs());
        let digits = digits.split('e').next().unwrap_or_default().replace('.', "");
        // 1.5 is rounder than 1.4, and less round than 2.
        (digits.len() - 1) as f64 - if digits.len() > 1 && digits.ends_with('5') { 0.5 } else { 0.0 }
    }
}

/// How far a candidate is from the scenario's own values.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Change {
    /// The shares of their ranges that the ranges have moved, added up.
    pub distance: f64,
    /// Significant digits to type, beyond one a range.
    pub digits: f64,
}

/// A spot with one range moved.
pub(super) fn with(spot: &[f64], range: usize, at: f64) -> Spot {
    let mut spot = spot.to_vec();
    spot[range] = at;
    spot
}

pub(super) fn shares(sliders: &[Slider], spot: &[f64]) -> Vec<f64> {
    sliders.iter().zip(spot).map(|(slider, &at)| slider.share(at)).collect()
}

/// How far some shares of the ranges are from home.
pub(super) fn distance(sliders: &[Slider], shares: &[f64]) -> f64 {
    let distances = sliders.iter().zip(shares).map(|(slider, share)| match (share - slider.home_share).abs() {
        0.0 => 0.0,
        moved => COST_OF_TOUCHING + if slider.is_ordered { moved } else { 1.0 },
    });
    distances.sum()
}

/// How much of a change a whole spot is.
pub(super) fn change(sliders: &[Slider], spot: &[f64]) -> Change {
    let digits = sliders.iter().zip(spot).map(|(slider, &at)| slider.digits(at)).sum();
    Change { distance: distance(sliders, &shares(sliders, spot)), digits }
}
