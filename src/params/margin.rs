//! A parameter that is either relative or absolute, such as a tolerance or a wanted precision.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::{Name, Param, Shape, Value};

/// A percentage such as `"1%"`, or an absolute number.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Margin {
    Percent(f64),
    Absolute(f64),
}

impl Margin {
    /// The number in a text such as `"1.5%"`. A decimal comma is accepted too.
    pub fn parse_percent(text: &str) -> Option<f64> {
        text.trim().strip_suffix('%')?.trim().replace(',', ".").parse().ok()
    }

    /// The margin as an absolute number. A percentage is taken of the magnitude of `value`.
    pub fn of(self, value: f64) -> f64 {
        match self {
            Self::Percent(percent) => value.abs() * percent / 100.0,
            Self::Absolute(size) => size,
        }
    }
}

impl Default for Margin {
    fn default() -> Self {
        Self::Absolute(0.0)
    }
}

impl Display for Margin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Percent(percent) => write!(f, "{percent}%"),
            Self::Absolute(size) => size.fmt(f),
        }
    }
}

impl Param for Margin {
    fn shape() -> Shape {
        Shape::Margin
    }

    fn set(&mut self, _: &[Name], value: &Value) {
        *self = match value {
            Value::Text(text) => Self::Percent(Self::parse_percent(text).unwrap_or_default()),
            number => Self::Absolute(number.number().unwrap_or_default()),
        };
    }

    fn get(&self, path: &[Name]) -> Option<Value> {
        path.is_empty().then(|| match *self {
            Self::Percent(_) => Value::Text(self.to_string().into()),
            Self::Absolute(size) => Value::Real(size),
        })
    }
}
