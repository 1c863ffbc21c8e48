//! What an axis of a chart spans, and where its ticks fall.

use crate::number;

/// Numbers beyond this are drawn at it, so that no span overflows.
const LARGEST: f64 = 1e300;

/// A quantity on a chart.
#[derive(Debug, Clone)]
pub(crate) struct Measure {
    /// Its name and unit.
    pub title: String,
    /// Whether it reads as a percentage.
    pub is_share: bool,
}

impl Measure {
    /// The unit is left out if it is empty, or if the name ends with it.
    pub fn new(name: &str, unit: &str) -> Self {
        Self { title: if name.ends_with(unit) { name.into() } else { format!("{name} ({unit})") }, is_share: false }
    }

    pub fn share(title: &str) -> Self {
        Self { title: title.into(), is_share: true }
    }

    /// A value to about four digits.
    pub fn show(&self, value: f64) -> String {
        match value {
            _ if self.is_share && value.is_finite() => number::percent(value),
            _ if is_extreme(value) => format!("{value:.3e}"),
            _ => number::brief(value),
        }
    }

    fn tick(&self, value: f64) -> (f64, String) {
        let label = match value {
            _ if self.is_share => number::text(value * 100.0) + "%",
            _ if is_extreme(value) => format!("{:e}", number::tidy(value)),
            _ => number::text(value),
        };
        (value, label)
    }
}

/// Whether a plain decimal would be too long to read.
fn is_extreme(value: f64) -> bool {
    value.is_finite() && value != 0.0 && !(1e-6..1e12).contains(&value.abs())
}

/// The least and greatest of the values that are not gaps.
pub(crate) fn extent(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| [value; 2]).reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
}

#[derive(Clone)]
pub(super) struct Scale {
    pub title: String,
    /// The values at its two ends.
    ends: [f64; 2],
    pub ticks: Vec<(f64, String)>,
    /// Whether each tick names a row or a column, and so needs no grid line.
    pub is_banded: bool,
    is_logarithmic: bool,
}

impl Scale {
    /// From a round number below the values to one above.
    pub fn covering(measure: &Measure, values: impl IntoIterator<Item = f64>) -> Self {
        let [low, high] = match extent(values).unwrap_or_default().map(|end| end.clamp(-LARGEST, LARGEST)) {
            [low, high] if high - low > (1e-8 * high.abs()).max(1.0 / LARGEST) => [low, high],
            [only, _] if only.abs() > 1.0 / LARGEST => [only.min(0.0), only.max(0.0)],
            _ => [0.0, 1.0],
        };
        let step = round_step((high - low) / 6.0);
        let [first, last] = [(low / step + 1e-6).floor(), (high / step - 1e-6).ceil()];
        let ticks = (0..=(last - first) as u32).map(|index| measure.tick((first + f64::from(index)) * step));
        Self {
            title: measure.title.clone(),
            ends: [first * step, last * step],
            ticks: ticks.collect(),
            is_banded: false,
            is_logarithmic: false,
        }
    }

    /// For the values that a parameter was given: a tick at each if they are few, and logarithmic if most
    /// would otherwise huddle at the start.
    pub fn of_levels(measure: &Measure, values: impl IntoIterator<Item = f64>) -> Self {
        let mut levels: Vec<f64> = values.into_iter().filter(|value| value.abs() <= LARGEST).collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        let mut scale = Self::covering(measure, levels.iter().copied());
        let [low, .., high] = levels[..] else { return scale };
        if low > 0.0 && high >= 30.0 * low && levels[(levels.len() - 1) / 2] < high / 5.0 && levels.len() > 2 {
            let powers = (libm::log10(low).floor() as i32..=libm::log10(high).ceil() as i32).map(f64::from);
            scale.ticks = powers.map(|power| measure.tick(libm::exp10(power))).collect();
            (scale.title, scale.is_logarithmic) = (scale.title + ", log scale", true);
        }
        let [start, end] = [low, high].map(|end| scale.place(end));
        scale.ends = [start - (end - start) / 30.0, end + (end - start) / 30.0];
        if levels.windows(2).all(|pair| scale.along(pair[1]) - scale.along(pair[0]) > 0.06) {
            scale.ticks = levels.iter().map(|level| measure.tick(*level)).collect();
        }
        let is_inside = |(value, _): &&(f64, String)| (scale.ends[0]..=scale.ends[1]).contains(&scale.place(*value));
        Self { ticks: scale.ticks.iter().filter(is_inside).cloned().collect(), ..scale }
    }

    /// From none to all, for a low strip.
    pub fn of_shares(measure: &Measure) -> Self {
        Self { ticks: [0.0, 0.5, 1.0].map(|share| measure.tick(share)).into(), ..Self::covering(measure, [0.0, 1.0]) }
    }

    /// A band for each label, centred on 0, 1, 2 and so on.
    pub fn bands(title: &str, labels: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<_> = (0..).map(f64::from).zip(labels).collect();
        Self {
            title: title.into(),
            ends: [-0.5, ticks.len().max(1) as f64 - 0.5],
            ticks,
            is_banded: true,
            is_logarithmic: false,
        }
    }

    /// With the same ticks, and ends that take in these.
    pub fn widened(self, [low, high]: [f64; 2]) -> Self {
        Self { ends: [self.ends[0].min(low), self.ends[1].max(high)], ..self }
    }

    pub fn reversed(self) -> Self {
        Self { ends: [self.ends[1], self.ends[0]], ..self }
    }

    /// How far along it a value lies, from 0 to 1.
    pub fn along(&self, value: f64) -> f64 {
        ((self.place(value) - self.ends[0]) / (self.ends[1] - self.ends[0])).clamp(0.0, 1.0)
    }

    fn place(&self, value: f64) -> f64 {
        if self.is_logarithmic { libm::log10(value) } else { value }
    }
}

/// The least of 1, 2 or 5 times a power of ten that reaches `rough`.
fn round_step(rough: f64) -> f64 {
    let power = libm::exp10(libm::log10(rough).floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|step| *step >= rough).unwrap_or(10.0 * power)
}
