//! What the search watches: one statistic at one point, read on a scale where errors are comparable.

use std::f64::consts::FRAC_PI_2;

use crate::model::Metric;
use crate::plan::Plan;
use crate::scenario::band::{Band, Goal, MOST_MISSING, Stat};
use crate::stats::Tally;
use crate::stats::interval::{Z_95, t_95};

pub(super) struct Gauge {
    /// Its target, among the bands.
    pub target: usize,
    pub point: u32,
    pub metric: usize,
    pub stat: Stat,
    /// The band's ends on this gauge's scale; infinite where they hold nothing back.
    pub band: [f64; 2],
    pub is_goal: bool,
    /// It stands for the rule that a target's metric is seldom missing.
    pub is_implied: bool,
    /// One match can break it, so it holds only for so many seeds, and has no interval to go by.
    pub is_brittle: bool,
    scale: Scale,
}

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    /// asinh(value / this): a logarithm near the band, so distances are relative errors, yet finite at zero.
    Relative(f64),
    /// asin(sqrt(share)), whose standard error is 1 / (2 sqrt n) at any share.
    Share,
    /// The value times this sign, so that more is better.
    Goal(f64),
}

/// A gauge's value after some matches.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reading {
    /// As `stats.csv` would have it.
    pub raw: f64,
    /// On the gauge's scale; NaN if there is none.
    pub value: f64,
    /// The standard error of `value`.
    pub error: f64,
}

impl Gauge {
    /// A gauge for each band at each of its points, and one beside it if missing values would fail it there.
    pub fn all<'a>(bands: &'a [Band], plan: &'a Plan) -> impl Iterator<Item = Self> + 'a {
        bands.iter().enumerate().flat_map(move |(target, band)| {
            plan.points.iter().filter(|&&point| band.selects(point)).flat_map(move |&point| {
                let metric = &plan.metrics[band.metric];
                let implied = (metric.optional && band.minds_missing(point)).then(|| {
                    let mut cap = band.clone();
                    (cap.stat, cap.min, cap.max, cap.goal) = (Stat::MissingShare, 0.0, MOST_MISSING, None);
                    Self { is_implied: true, ..Self::new(target, &cap, metric, point) }
                });
                [Self::new(target, band, metric, point)].into_iter().chain(implied)
            })
        })
    }

    fn new(target: usize, band: &Band, metric: &Metric, point: u32) -> Self {
        let size = [band.min, band.max].into_iter().filter(|end| end.is_finite()).map(f64::abs).fold(0.0, f64::max);
        let scale = match band.goal {
            Some(goal) => Scale::Goal(if goal == Goal::Max { 1.0 } else { -1.0 }),
            None if band.stat.is_share_of(metric) => Scale::Share,
            None => Scale::Relative(if size > 0.0 { size / 5.0 } else { 1.0 }),
        };
        let ends = match scale {
            Scale::Share => [(band.min > 0.0, band.min, -1.0), (band.max < 1.0, band.max, 1.0)],
            _ => [(band.min.is_finite(), band.min, -1.0), (band.max.is_finite(), band.max, 1.0)],
        };
        let is_absolute = scale == Scale::Share && (band.min >= 1.0 || band.max <= 0.0);
        Self {
            target,
            point,
            metric: band.metric,
            stat: band.stat,
            band: ends.map(|(binds, end, side)| if binds { scale.of(end) } else { side * f64::INFINITY }),
            is_goal: band.goal.is_some(),
            is_implied: false,
            is_brittle: band.goal.is_none() && (is_absolute || matches!(band.stat, Stat::Min | Stat::Max)),
            scale,
        }
    }

    /// The least and the most that a reading can be.
    pub fn limits(&self) -> [f64; 2] {
        if self.scale == Scale::Share { [0.0, FRAC_PI_2] } else { [f64::NEG_INFINITY, f64::INFINITY] }
    }

    /// The 95% interval of its statistic; NaN where there is none.
    pub fn interval(&self, tally: &mut Tally, metric: &Metric) -> [f64; 2] {
        match self.stat {
            Stat::P05 => tally.percentile_interval(5, metric),
            Stat::P50 => tally.percentile_interval(50, metric),
            Stat::P95 => tally.percentile_interval(95, metric),
            stat => stat.interval(&tally.stats(metric)),
        }
    }

    pub fn read(&self, tally: &mut Tally, metric: &Metric, random: bool) -> Reading {
        let stats = tally.stats(metric);
        let raw = crate::number::round(self.stat.of(&stats));
        let width = |low: f64, high: f64| (self.scale.of(high) - self.scale.of(low)).abs();
        let error = match self.stat {
            _ if !random => 0.0,
            Stat::MissingShare if self.scale == Scale::Share => 0.5 / ((stats.n + stats.missing) as f64).sqrt(),
            _ if self.scale == Scale::Share => 0.5 / (stats.n.max(1) as f64).sqrt(),
            // A guess from the length of the tail, and only to steer by.
            Stat::Min => width(stats.min, stats.p05) / 4.0,
            Stat::Max => width(stats.p95, stats.max) / 4.0,
            stat => {
                let [low, high] = self.interval(tally, metric);
                let errors = if stat == Stat::Mean { t_95(stats.n.max(2) - 1) } else { Z_95 };
                // With few matches a percentile's interval ends at the extreme one, which the spread makes up for.
                let floor = if stat == Stat::Mean || stats.n >= 100 { 0.0 } else { width(stats.ci_low, stats.ci_high) };
                width(low, high).max(floor) / (2.0 * errors)
            }
        };
        Reading { raw, value: self.scale.of(raw), error: if error.is_nan() { 0.0 } else { error } }
    }

    /// How far inside the band `value` is: negative outside it, and infinitely so if there is no value.
    pub fn room(&self, value: f64) -> f64 {
        if value.is_nan() { f64::NEG_INFINITY } else { (value - self.band[0]).min(self.band[1] - value) }
    }
}

impl Scale {
    fn of(self, raw: f64) -> f64 {
        match self {
            Self::Relative(unit) => libm::asinh(raw / unit),
            Self::Share => libm::asin(raw.clamp(0.0, 1.0).sqrt()),
            Self::Goal(sign) => sign * raw,
        }
    }
}
