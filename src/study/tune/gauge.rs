//! What the search watches: one statistic at one point.

use crate::model::Metric;
use crate::runner::plan::Plan;
use crate::scenario::band::{Band, Goal, MOST_MISSING, Stat};
use crate::scenario::run::DEFAULT_SEEDS;
use crate::stats::Tally;
use crate::stats::interval::Z_95;

/// What held for four times the seeds of a confirmation will hold in it four times in five.
pub(super) const BRITTLE_SEEDS: u32 = 4 * DEFAULT_SEEDS;

pub(super) struct Gauge {
    /// Its target, among the bands.
    pub target: usize,
    pub point: u32,
    pub metric: usize,
    pub stat: Stat,
    /// The band's ends; infinite where they hold nothing back.
    pub band: [f64; 2],
    pub goal: Option<Goal>,
    pub is_share: bool,
    /// It stands for the rule that a target's metric is seldom missing.
    pub is_implied: bool,
    /// One match can break it, so it holds only for so many seeds, and has no interval to go by.
    pub is_brittle: bool,
}

/// A gauge's value after some matches.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reading {
    /// As `stats.csv` would have it; NaN if there is none.
    pub raw: f64,
    /// It is as precise as a mean of this many matches.
    pub count: f64,
    /// Its standard error, times the root of `count`; NaN if one match cannot tell.
    pub spread: f64,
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
        let is_share = band.stat.is_share_of(metric);
        let is_absolute = is_share && (band.min >= 1.0 || band.max <= 0.0);
        let min = if is_share && band.min <= 0.0 { f64::NEG_INFINITY } else { band.min };
        let max = if is_share && band.max >= 1.0 { f64::INFINITY } else { band.max };
        Self {
            target,
            point,
            metric: band.metric,
            stat: band.stat,
            band: [min, max],
            goal: band.goal,
            is_share,
            is_implied: false,
            is_brittle: band.goal.is_none() && (is_absolute || matches!(band.stat, Stat::Min | Stat::Max)),
        }
    }

    /// What it shares with the gauges that differ from it only in their points.
    pub fn family(&self) -> (usize, bool) {
        (self.target, self.is_implied)
    }

    /// If it is a goal, the sign that makes more better.
    pub fn sign(&self) -> Option<f64> {
        self.goal.map(|goal| if goal == Goal::Max { 1.0 } else { -1.0 })
    }

    pub fn holds(&self, raw: f64) -> bool {
        (self.band[0]..=self.band[1]).contains(&raw)
    }

    /// Whether a reading is outside the band by more than its own luck could explain.
    pub fn clearly_misses(&self, reading: Reading, random: bool) -> bool {
        let luck = match () {
            () if !random => 0.0,
            () if reading.count < 8.0 => f64::INFINITY,
            () => 3.0 * reading.spread / reading.count.sqrt(),
        };
        past(self.band, reading.raw).abs() > luck
    }

    /// The 95% interval of its statistic; NaN where there is none.
    pub fn interval(&self, tally: &mut Tally, metric: &Metric) -> [f64; 2] {
        match self.stat {
            Stat::P05 => tally.percentile_interval(5, metric.kind()),
            Stat::P50 => tally.percentile_interval(50, metric.kind()),
            Stat::P95 => tally.percentile_interval(95, metric.kind()),
            stat => stat.interval(&tally.stats(metric.kind())),
        }
    }

    pub fn read(&self, tally: &mut Tally, metric: &Metric) -> Reading {
        let stats = tally.stats(metric.kind());
        let count = (stats.n + if self.stat == Stat::MissingShare { stats.missing } else { 0 }) as f64;
        let spread = match self.stat {
            Stat::Mean => stats.sd,
            Stat::MissingShare => (stats.missing_share() * (1.0 - stats.missing_share())).sqrt(),
            Stat::Min | Stat::Max => 2.0 * stats.sd,
            _ => {
                let [low, high] = self.interval(tally, metric);
                // With few matches a percentile's interval ends at the extreme one, which the deviation makes up for.
                ((high - low) / (2.0 * Z_95) * count.sqrt()).max(if stats.n < 100 { 2.0 * stats.sd } else { 0.0 })
            }
        };
        // An extreme goes on moving as seeds are added, so it settles far more slowly than a mean.
        let count = if matches!(self.stat, Stat::Min | Stat::Max) { count.sqrt() } else { count };
        Reading { raw: crate::number::round(self.stat.of(&stats)), count, spread }
    }
}

/// How far `value` is above the higher end, or, as a negative number, below the lower.
pub(super) fn past([low, high]: [f64; 2], value: f64) -> f64 {
    (value - high).max(0.0) + (value - low).min(0.0)
}
