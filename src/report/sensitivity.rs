//! Sobol indices, for the terminal and for a spreadsheet.

use super::table::table;
use crate::cell;
use crate::number::{self, count, percent};
use crate::study::sensitivity::{EffectDirection, ParameterEffect, RankedMetric, Ranking, SobolIndex};
use crate::text::one_line;

const HOW_TO_READ: &str = "First order is the share of the variance that a parameter explains alone. Total adds what it \
    does together with others: near 0, it does not matter in this range.";
/// If every metric is featured, only this many are printed. `sensitivity.csv` has them all.
const MOST_PRINTED: usize = 8;

/// A table for each featured metric, and the notes.
pub(crate) fn text(ranking: &Ranking) -> String {
    let featured: Vec<_> = ranking.metrics.iter().filter(|metric| metric.featured).collect();
    let most = if featured.len() == ranking.metrics.len() { MOST_PRINTED } else { featured.len() };
    let tables = featured.into_iter().take(most).map(|metric| {
        let header =
            ["parameter", "first order", "95% interval", "total", "95% interval", "as it rises"].map(Into::into);
        let rows: Vec<_> = metric.effects.iter().map(effect_row).collect();
        format!("{}\n{}\n", title(metric), if metric.moved { table(&header, &rows) } else { String::new() })
    });
    tables.collect::<String>() + &notes(ranking).join("\n") + "\n"
}

fn effect_row(effect: &ParameterEffect) -> Vec<String> {
    let mut row = vec![one_line(&effect.parameter).into_owned()];
    for index in [effect.first_order, effect.total] {
        let [value, low, high] = numbers(index);
        row.extend([format!("{value:.3}"), format!("{low:.3} to {high:.3}")]);
    }
    row.push(direction(effect.direction).into());
    row
}

/// What the metric does as the parameter rises.
pub(crate) fn direction(direction: Option<EffectDirection>) -> &'static str {
    match direction {
        Some(EffectDirection::Rises) => "rises",
        Some(EffectDirection::Falls) => "falls",
        Some(EffectDirection::Both) => "rises and falls",
        None => "",
    }
}

/// An index and the ends of its interval. All three are NaN if there is no index.
fn numbers(index: Option<SobolIndex>) -> [f64; 3] {
    index.map_or([f64::NAN; 3], |SobolIndex { value, interval: [low, high] }| [value, low, high])
}

/// The heading of a metric's table, or the reason that it has none.
pub(crate) fn title(metric: &RankedMetric) -> String {
    let name = &metric.name;
    match metric.missing_share {
        1.0 => format!("{name}: no match had a value"),
        _ if !metric.moved => format!("{name}: no parameter moves it by more than the seeds do"),
        0.0 => name.clone(),
        share => format!("{name}, where it has a value ({} missing)", percent(share)),
    }
}

/// How to read the indices, and what they rest on.
pub(crate) fn notes(ranking: &Ranking) -> Vec<String> {
    let seeds = if ranking.seeds == 1 { String::new() } else { format!(", each setting on {} seeds", ranking.seeds) };
    let played =
        format!("Played {} for {}{seeds}.", count(ranking.matches, "match"), count(ranking.samples.into(), "sample"));
    let mut notes = vec![HOW_TO_READ.into(), played];
    if ranking.points > 1 {
        let points = count(ranking.points.into(), "point");
        notes.push(format!("The shares are of the variance within a point, pooled over {points}."));
    }
    if let Some(example) = &ranking.refused_example {
        let settings = count(ranking.refused_settings, "setting");
        notes.push(format!("The shares are rough, as {settings} could not be played, such as for this: {example}"));
    }
    if ranking.failed_matches > 0 {
        notes.push(format!(
            "{} failed. A setting with a failed match is left out.",
            count(ranking.failed_matches, "match")
        ));
    }
    notes
}

/// `sensitivity.csv`
pub(crate) fn csv(ranking: &Ranking) -> Vec<u8> {
    let header =
        "metric,parameter,first_order,total,first_order_low,first_order_high,total_low,total_high,missing_share";
    let mut csv = cell::row(header.split(','));
    for metric in &ranking.metrics {
        for effect in &metric.effects {
            let [first, first_low, first_high] = numbers(effect.first_order);
            let [total, total_low, total_high] = numbers(effect.total);
            let shares = [first, total, first_low, first_high, total_low, total_high, metric.missing_share];
            csv.extend(cell::row(
                [metric.name.clone(), effect.parameter.clone()].into_iter().chain(shares.map(number::text)),
            ));
        }
    }
    csv
}
