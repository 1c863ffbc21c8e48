//! Parameters that are a single value: a flag, a number, text or a file.

use std::sync::Arc;

use super::{Name, Param, Shape, Value};
use crate::source::Source;

/// A file that a scenario names. It is read before the model sees it, and copied to the results.
#[derive(Debug, Clone, PartialEq)]
pub struct InputFile(pub(crate) Arc<Source>);

impl InputFile {
    /// The file's text, with `\n` for every line ending.
    pub fn text(&self) -> &str {
        self.0.text()
    }

    /// The file's exact bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    pub(crate) fn file_name(&self) -> String {
        self.0.path.file_name().unwrap_or_default().to_string_lossy().into()
    }
}

impl Default for InputFile {
    fn default() -> Self {
        Self(Source::new("", ""))
    }
}

/// Implements [`Param`] for a type that one variant of [`Value`] holds.
macro_rules! scalar {
    ($type:ty, $variant:ident, $shape:expr) => {
        impl Param for $type {
            fn shape() -> Shape {
                $shape
            }

            fn set(&mut self, _: &[Name], value: &Value) {
                if let Value::$variant(value) = value {
                    *self = value.to_owned().try_into().unwrap_or_default();
                }
            }

            fn get(&self, path: &[Name]) -> Option<Value> {
                path.is_empty().then(|| Value::$variant(self.to_owned().into()))
            }
        }
    };
}

/// The largest whole number of 15 digits. A longer one could lose digits in a spreadsheet, or in a formula's `f64`.
const LARGEST_EXACT: i64 = 999_999_999_999_999;

scalar!(bool, Flag, Shape::Flag);
scalar!(u32, Whole, Shape::Whole { min: 0, max: u32::MAX.into() });
scalar!(i64, Whole, Shape::Whole { min: -LARGEST_EXACT, max: LARGEST_EXACT });
scalar!(f64, Real, Shape::Real);
scalar!(Name, Text, Shape::Text);
scalar!(InputFile, File, Shape::File);
