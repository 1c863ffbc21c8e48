//! What a match measures.

use std::borrow::Cow;

use serde::Serialize;

use crate::stats::ValueKind;

/// The most metrics that a row of results may have.
pub(crate) const MOST_METRICS: usize = 1000;

/// One column of results. Its methods are the rules that follow a type in [`metrics!`](crate::metrics!).
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Metric {
    pub(crate) name: Cow<'static, str>,
    pub(crate) meaning: Cow<'static, str>,
    pub(crate) unit: Cow<'static, str>,
    /// Its values are 0 and 1, so its mean is a share and gets Wilson's interval.
    pub(crate) yes_no: bool,
    /// It is not known whether it is a number or yes/no, because an outside program's first reply gave it no value. It
    /// gets Wilson's interval wherever its values are all 0 or 1.
    pub(crate) untyped: bool,
    /// A match may have no value for it.
    pub(crate) optional: bool,
    /// It is shown at the end of a run and at the top of the report.
    pub(crate) headline: bool,
    /// Any value above zero is pointed out at the end of a run.
    pub(crate) alarming: bool,
    /// Which way is good, if one is.
    pub(crate) better: Option<Better>,
    /// It is a category, not a number. A row holds the [`crate::text::code`] of its text.
    pub(crate) is_text: bool,
    /// What it counts as when an outside program's reply leaves it out.
    pub(crate) default: Option<f64>,
    /// It is an outside program's curve, with this many seconds from one entry to the next.
    pub(crate) every_s: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) enum Better {
    Low,
    High,
}

impl Metric {
    /// A number that every match has.
    pub const fn new(name: &'static str, meaning: &'static str, unit: &'static str) -> Self {
        Self {
            name: Cow::Borrowed(name),
            meaning: Cow::Borrowed(meaning.trim_ascii()),
            unit: Cow::Borrowed(unit),
            yes_no: false,
            untyped: false,
            optional: false,
            headline: false,
            alarming: false,
            better: None,
            is_text: false,
            default: None,
            every_s: None,
        }
    }

    #[doc(hidden)]
    pub fn of<T: MetricValue>(name: &'static str, meaning: &'static str) -> Self {
        Self { yes_no: T::YES_NO, optional: T::OPTIONAL, ..Self::new(name, meaning, "") }
    }

    /// The same metric under a name that is known only at run time, for
    /// [`Model::extra_metrics`](super::Model::extra_metrics).
    pub fn named(self, name: String) -> Self {
        Self { name: name.into(), ..self }
    }

    /// What the number counts or measures.
    pub fn unit(self, unit: &'static str) -> Self {
        Self { unit: unit.into(), ..self }
    }

    /// Shows it at the end of a run and at the top of the report.
    pub fn headline(self) -> Self {
        Self { headline: true, ..self }
    }

    /// Makes a run point out any value above zero, as for refused orders.
    pub fn alarming(self) -> Self {
        Self { alarming: true, ..self }
    }

    /// Says that less of it is good, as for a time to kill, so that a matrix can mark its best cells.
    pub fn low_is_better(self) -> Self {
        Self { better: Some(Better::Low), ..self }
    }

    /// Says that more of it is good, as for income.
    pub fn high_is_better(self) -> Self {
        Self { better: Some(Better::High), ..self }
    }

    /// The name of the column in `summary.csv` for the share of matches that have no value, if the metric is optional.
    pub(crate) fn missing_share_column(&self) -> Option<String> {
        self.optional.then(|| format!("{}_missing_share", self.name))
    }

    /// The properties that decide how its statistics are computed.
    pub(crate) fn kind(&self) -> ValueKind {
        ValueKind {
            yes_no: self.yes_no,
            untyped: self.untyped,
            is_fraction: self.unit == "share",
            is_time: self.is_time(),
        }
    }

    /// Whether it is a time. A missing time means "never", and so ranks after every value.
    pub(crate) fn is_time(&self) -> bool {
        self.name.ends_with("_s")
    }
}

/// A model's results for one match. Declare them with [`metrics!`](crate::metrics!).
pub trait Metrics {
    /// The columns, in order.
    fn describe() -> Vec<Metric>;

    /// Writes a value for each column, with NaN for what never happened.
    fn write(&self, row: &mut [f64]);
}

/// A type that a metric can have: a number, `bool` for yes or no, or an `Option` of one for what may
/// never happen.
pub trait MetricValue: Copy {
    #[doc(hidden)]
    const YES_NO: bool = false;
    #[doc(hidden)]
    const OPTIONAL: bool = false;

    #[doc(hidden)]
    fn to_f64(self) -> f64;
}

impl MetricValue for f64 {
    fn to_f64(self) -> f64 {
        self
    }
}

impl MetricValue for u32 {
    fn to_f64(self) -> f64 {
        self.into()
    }
}

impl MetricValue for u64 {
    fn to_f64(self) -> f64 {
        self as f64
    }
}

impl MetricValue for bool {
    const YES_NO: bool = true;

    fn to_f64(self) -> f64 {
        self.into()
    }
}

impl<T: MetricValue> MetricValue for Option<T> {
    const YES_NO: bool = T::YES_NO;
    const OPTIONAL: bool = true;

    fn to_f64(self) -> f64 {
        self.map_or(f64::NAN, T::to_f64)
    }
}

/// Declares a model's metrics: for each its meaning, type and rules.
///
/// The types are those of [`MetricValue`], and the rules are the methods of [`Metric`]. An optional last line such as
/// `..extra: Extra` adds a field that is not itself a column. It can hold the values of
/// [`Model::extra_metrics`](super::Model::extra_metrics).
///
/// ```
/// balance_sim::metrics! {
///     /// How a duel went.
///     pub struct Outcome {
///         /// Time to the last blow; empty if the knight lost.
///         ttk_s: Option<f64>, unit("seconds"), headline();
///         /// Whether the knight won.
///         win: bool;
///     }
/// }
///
/// assert!(!Outcome { ttk_s: None, win: false }.win);
/// ```
#[macro_export]
macro_rules! metrics {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $metrics:ident {$(
            $(#[doc = $meaning:literal])+
            $name:ident: $type:ty $(, $rule:ident($($argument:expr),*))*;
        )+ $(..$extra:ident: $extra_type:ty)?}
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy, Default, PartialEq)]
        $visibility struct $metrics {$(
            $(#[doc = $meaning])+
            pub $name: $type,
        )+ $(
            /// The values of the metrics that depend on the parameters.
            pub $extra: $extra_type,
        )?}

        impl $crate::model::Metrics for $metrics {
            fn describe() -> Vec<$crate::model::Metric> {
                vec![$(
                    $crate::model::Metric::of::<$type>(stringify!($name), concat!($($meaning),+))
                        $(.$rule($($argument),*))*,
                )+]
            }

            fn write(&self, row: &mut [f64]) {
                row.copy_from_slice(&[$($crate::model::MetricValue::to_f64(self.$name)),+]);
            }
        }
    };
}
