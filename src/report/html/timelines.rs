//! Quantities over match time, at a few points.

use indexmap::IndexMap;
use maud::Markup;

use super::digest::{Digest, Point};
use super::{Room, matches};
use crate::error::Result;
use crate::report::chart::{self, Across, Estimate, Measure, Reading, Series, Style};
use crate::report::page::figure;
use crate::results::Table;

const MOST_POINTS: usize = 6;
const MOST_TIMES: usize = 240;

pub(super) fn figures(digest: &Digest, room: &mut Room) -> Result<Vec<Markup>> {
    let (quantities, points) = (&digest.results.sweep.timelines, points(digest));
    let (mut all, axes): (Vec<Vec<Series>>, Vec<usize>) = (Vec::new(), (0..digest.axes.len()).collect());
    all.resize_with(quantities.len(), Vec::new);
    for point in points.iter().filter(|_| !quantities.is_empty()) {
        for (series, curve) in all.iter_mut().zip(curves(digest, point.number)?) {
            // Points that differ only in another model would hide one another.
            let means = |curve: &[(f64, Reading)]| curve.iter().map(|(_, at)| at.estimate.value).collect::<Vec<_>>();
            if !series.iter().any(|drawn| means(&drawn.points) == means(&curve)) {
                series.push(Series { name: matches::label(digest, point, &axes), points: curve });
            }
        }
    }
    let mut note = "The mean, in a band of one standard deviation.".to_owned();
    if points.len() < digest.results.sweep.points as usize {
        note += " Only points with the highest and lowest headline metrics are drawn; `timeline.csv` has all.";
    }
    let across = Across { measure: Measure::new("match time", "seconds"), labels: Vec::new() };
    let figures = quantities.iter().zip(&all).map(|(quantity, series)| {
        room.admit(|| {
            let chart = chart::lines(
                &across,
                &Measure::new(&quantity.name, &quantity.unit),
                &[0.0],
                &matches::key(digest, &axes),
                series,
                Style::Curve,
            );
            let alike =
                if series.len() < points.len() { " Of points with the same curve, the first is named." } else { "" };
            figure(&format!("{} over time", quantity.name), chart, &format!("{note}{alike}"))
        })
    });
    Ok(figures.collect())
}

/// All the points if they are few, or else the two ends of each headline.
fn points<'a>(digest: &'a Digest) -> Vec<&'a Point> {
    if digest.sample.len() <= MOST_POINTS {
        return digest.sample.iter().collect();
    }
    let ends = digest
        .headlines()
        .map(|nth| digest.ranked(nth))
        .flat_map(|ranked| [ranked.last().copied(), ranked.first().copied()]);
    let distinct: IndexMap<u32, &Point> = ends.flatten().map(|point| (point.number, point)).collect();
    distinct.into_values().take(MOST_POINTS).collect()
}

/// Each quantity's curve at a point, thinned to what a chart can show.
fn curves(digest: &Digest, point: u32) -> Result<Vec<Vec<(f64, Reading)>>> {
    let (quantities, mut rows) = (&digest.results.sweep.timelines, digest.results.rows_from(Table::Timeline, point)?);
    let mut curves = vec![Vec::new(); quantities.len()];
    while let Some(row) = rows.next()?.filter(|row| row.point() == point) {
        let [time_s, value, sd, min, max] = std::array::from_fn(|nth| row.number(1 + nth));
        let estimate = Estimate { value, low: (value - sd).max(min), high: (value + sd).min(max) };
        if let Some(nth) = quantities.iter().position(|quantity| quantity.name == row.text(0)) {
            curves[nth].push((time_s, Reading { estimate, missing: 0.0 }));
        }
    }
    let thinned = |curve: Vec<(f64, Reading)>| {
        let kept = curve.len().min(MOST_TIMES);
        (0..kept).map(|nth| curve[nth * (curve.len() - 1) / (kept - 1).max(1)]).collect()
    };
    Ok(curves.into_iter().map(thinned).collect())
}
