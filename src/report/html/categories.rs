//! The shares of each category's values. The page treats each as a metric, so it can be charted and filtered.

use indexmap::IndexMap;

use super::packed::Packed;
use super::points::{MetricData, Points};
use super::selection::visit_rows;
use crate::error::Result;
use crate::results::{Results, Table};
use crate::text::shorten;

/// A category's commonest values get a colour each, and there are this many colours.
const MOST_VALUES: usize = 8;
const LONGEST_VALUE: usize = 200;

/// A value's share at one point.
struct Share {
    row: usize,
    /// The cells `share`, `ci_low` and `ci_high`.
    cells: [String; 3],
}

/// A metric for each common value of each category, and whether any value was too rare to get one.
pub(super) fn shares(results: &Results, points: &Points) -> Result<(Vec<MetricData>, bool)> {
    let categories = &results.sweep.categories;
    // For each category and value: its count over all points, and its shares.
    let mut found: Vec<IndexMap<String, (f64, Vec<Share>)>> = categories.iter().map(|_| IndexMap::new()).collect();
    let mut was_played = vec![false; points.kept.len()];
    visit_rows(results, Table::Shares, &points.kept, [usize::MAX, 2 * categories.len()], |index, row| {
        let [name, value] = [0, 1].map(|cell| crate::cell::original(row.text(cell)));
        let Some(category) = categories.iter().position(|category| category.name == name) else { return };
        let (matches, shares) = found[category].entry(value.into()).or_default();
        *matches += row.number(2);
        shares.push(Share { row: index, cells: [3, 4, 5].map(|cell| row.text(cell).into()) });
        was_played[index] = true;
    })?;

    let has_rare_values = found.iter().any(|values| values.len() > MOST_VALUES);
    let mut metrics = Vec::new();
    for (category, mut values) in categories.iter().zip(found) {
        values.sort_by(|_, (a, _), _, (b, _)| b.total_cmp(a));
        for (value, (_, shares)) in values.into_iter().take(MOST_VALUES) {
            let value = shorten(&value, LONGEST_VALUE);
            let mut metric = MetricData::share_of(category, value);
            for (cell, statistic) in ["mean", "ci_low", "ci_high"].into_iter().enumerate() {
                let mut shares = shares.iter().peekable();
                let column =
                    was_played.iter().enumerate().map(|(row, was_played)| match shares.next_if(|it| it.row == row) {
                        Some(share) => &*share.cells[cell],
                        None if *was_played && statistic == "mean" => "0",
                        None => "",
                    });
                metric.statistics.insert(statistic, column.collect::<Packed>());
            }
            metrics.push(metric);
        }
    }
    Ok((metrics, has_rare_values))
}
