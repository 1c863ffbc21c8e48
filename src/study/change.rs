//! The size of a change, as a designer reads it: in percent of a mean, or in percentage points of a share.

use std::fmt::{self, Display};

use crate::number;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Change {
    pub from: f64,
    pub to: f64,
    pub is_share: bool,
}

impl Change {
    /// As a share of where it started; not finite if that is 0 or either end has no value.
    pub fn relative(self) -> f64 {
        if self.to == self.from { 0.0 } else { (self.to - self.from) / self.from.abs() }
    }

    /// For ranking changes in different metrics. One that has no percentage counts as at most 100%.
    pub fn size(self) -> f64 {
        let size = if self.is_share { self.to - self.from } else { self.relative() }.abs();
        if size.is_finite() { size } else { (self.to - self.from).abs().min(1.0) }
    }
}

/// As in `-2.7%`, `+4 points` or `+0.3 from zero`.
impl Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (gap, sign) = (self.to - self.from, if self.to > self.from { "+" } else { "" });
        let hundredths = |share: f64| {
            let percent = share * 100.0;
            number::brief(if percent.abs() < 0.1 { percent } else { (percent * 100.0).round() / 100.0 })
        };
        match self.relative() {
            _ if gap.is_nan() => f.write_str("-"),
            _ if self.is_share => write!(f, "{sign}{} points", hundredths(gap)),
            relative if relative.is_finite() => write!(f, "{sign}{}%", hundredths(relative)),
            _ => write!(f, "{sign}{} from zero", number::brief(gap)),
        }
    }
}
