//! How types of the lower layers are written into `run.json`. They can change freely; what is here is the format.

use serde::{Deserialize, Serialize};

use crate::model::{Better, Metric};
use crate::runner::plan::LeftOut;

#[derive(Serialize, Deserialize)]
#[serde(remote = "LeftOut")]
pub(super) struct StoredLeftOut {
    by_formula: u32,
    unplayable: u32,
    example: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredBetter {
    Low,
    High,
}

#[derive(Serialize, Deserialize)]
struct StoredMetric {
    name: String,
    meaning: String,
    unit: String,
    yes_no: bool,
    #[serde(default)]
    untyped: bool,
    optional: bool,
    headline: bool,
    alarming: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    better: Option<StoredBetter>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    text: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    default: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    every_s: Option<f64>,
}

impl From<&Metric> for StoredMetric {
    fn from(metric: &Metric) -> Self {
        let Metric { yes_no, untyped, optional, headline, alarming, is_text, default, every_s, .. } = *metric;
        let [name, meaning, unit] = [&metric.name, &metric.meaning, &metric.unit].map(ToString::to_string);
        let better =
            metric.better.map(|better| if better == Better::Low { StoredBetter::Low } else { StoredBetter::High });
        Self {
            name,
            meaning,
            unit,
            yes_no,
            untyped,
            optional,
            headline,
            alarming,
            better,
            text: is_text,
            default,
            every_s,
        }
    }
}

impl From<StoredMetric> for Metric {
    fn from(stored: StoredMetric) -> Self {
        let StoredMetric { yes_no, untyped, optional, headline, alarming, text, default, every_s, .. } = stored;
        let [name, meaning, unit] = [stored.name, stored.meaning, stored.unit].map(Into::into);
        let better =
            stored.better.map(|better| if matches!(better, StoredBetter::Low) { Better::Low } else { Better::High });
        Self {
            name,
            meaning,
            unit,
            yes_no,
            untyped,
            optional,
            headline,
            alarming,
            better,
            is_text: text,
            default,
            every_s,
        }
    }
}

/// For `#[serde(with)]` on a list of metrics.
pub(super) mod metrics {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::{Metric, StoredMetric};

    pub fn serialize<S: Serializer>(metrics: &[Metric], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(metrics.iter().map(StoredMetric::from))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Metric>, D::Error> {
        Ok(Vec::<StoredMetric>::deserialize(deserializer)?.into_iter().map(Into::into).collect())
    }
}
