//! The charts of one metric against the axes that change it.

use maud::Markup;

use super::axes::Axis;
use super::digest::Digest;
use super::{Room, matches, names, scatter};
use crate::report::chart::{self, Across, Bar, Grid, Reading, Series, Style, extent};
use crate::report::page::figure;
use crate::study::findings::rank;

const MOST_LINES: usize = chart::COLOURS.len();
/// An axis with more names than this shows only its highest and lowest.
const MOST_BARS: usize = 24;
/// A headline has a heat map for each pair of this many of its strongest axes. Others have one.
const AXES_PAIRED: usize = 4;

pub(super) struct Effects<'a> {
    pub digest: &'a Digest<'a>,
    pub nth: usize,
    /// The axes that change it, strongest first.
    pub causes: Vec<usize>,
}

impl<'a> Effects<'a> {
    pub fn of(digest: &'a Digest, nth: usize) -> Self {
        Self { digest, nth, causes: digest.causes(nth) }
    }

    pub fn figures(&self, room: &mut Room) -> Vec<Markup> {
        let (digest, mut figures) = (self.digest, Vec::new());
        if !digest.is_sampled() && self.causes.iter().any(|axis| !digest.influences[*axis].has_compared) {
            figures.push(room.admit(|| self.candidates()));
        }
        let (maps, pairs): (Vec<_>, Vec<_>) = self.pairs().into_iter().partition(|pair| self.is_map(*pair));
        figures.extend(maps.into_iter().map(|pair| room.admit(|| self.heat_map(pair))));
        // The charts share a scale, so that the steepest line is the strongest axis.
        let numeric = self.causes.iter().filter(|axis| digest.axes[**axis].is_numeric());
        let readings = numeric.flat_map(|axis| self.series(*axis).1).flat_map(|series| series.points);
        let span = extent(readings.flat_map(|(_, reading)| reading.drawn()));
        for &axis in &self.causes {
            match &digest.axes[axis] {
                this if this.bins.is_empty() => {}
                this if this.is_numeric() => {
                    figures.push(room.admit(|| self.lines(axis, span.as_slice().as_flattened())))
                }
                _ => figures.push(room.admit(|| self.levels(axis))),
            }
            if digest.axes[axis].is_scattered() {
                figures.extend(scatter::figures(digest, self.nth, axis, room));
            }
        }
        figures.extend(pairs.into_iter().map(|pair| room.admit(|| self.heat_map(pair))));
        figures
    }

    /// An axis's bins that were played, from the lowest to the highest as a run ranks its points.
    pub fn ranked(&self, axis: usize) -> Vec<(usize, Reading)> {
        self.sorted(self.digest.profile(self.nth, axis))
    }

    fn sorted<T>(&self, mut readings: Vec<(T, Reading)>) -> Vec<(T, Reading)> {
        let metric = self.digest.metrics[self.nth].metric;
        readings.retain(|(_, reading)| !reading.is_blank() && (metric.is_time() || !reading.estimate.value.is_nan()));
        let key = |reading: &Reading| rank(metric, reading.estimate.value, reading.missing);
        readings.sort_by(|(_, a), (_, b)| key(a)[0].total_cmp(&key(b)[0]).then(key(a)[1].total_cmp(&key(b)[1])));
        readings
    }

    fn axis(&self, axis: usize) -> &Axis {
        &self.digest.axes[axis]
    }

    /// A line for each level of the only other axis that matters, if there are few; or else their average.
    fn series(&self, axis: usize) -> (Option<usize>, Vec<Series>) {
        let (digest, nth) = (self.digest, self.nth);
        let value = |bin: usize| self.axis(axis).bins[bin].value();
        if let [a, b] = self.causes[..]
            && let other = (if a == axis { b } else { a })
            && let Some(pair) = digest.breakdown(nth, [a, b]).filter(|_| self.axis(other).bins.len() <= MOST_LINES)
        {
            let line = |level: usize| {
                let point = |bin| (value(bin), pair.reading(nth, |this| if this == axis { bin } else { level }));
                Series {
                    name: self.axis(other).bins[level].label.clone(),
                    points: self.axis(axis).order().into_iter().map(point).collect(),
                }
            };
            return (
                Some(other),
                self.axis(other).order().into_iter().map(line).filter(|line| !line.name.is_empty()).collect(),
            );
        }
        let points = digest.profile(nth, axis).into_iter().map(|(bin, reading)| (value(bin), reading));
        (None, vec![Series { name: String::new(), points: points.collect() }])
    }

    fn lines(&self, axis: usize, span: &[f64]) -> Markup {
        let ((by, series), measure) = (self.series(axis), &self.digest.metrics[self.nth].measure);
        let across = Across { measure: self.axis(axis).measure.clone(), labels: Vec::new() };
        let chart = chart::lines(&across, measure, span, by.map_or("", |by| &self.axis(by).name), &series, Style::Line);
        figure(&self.title(&[axis]), chart, &self.note(&[axis, by.unwrap_or(axis)]))
    }

    fn levels(&self, axis: usize) -> Markup {
        let profile = self.digest.profile(self.nth, axis).into_iter();
        let rows: Vec<_> = profile.map(|(bin, reading)| (self.axis(axis).bins[bin].label.clone(), reading)).collect();
        let is_ranked = rows.len() > MOST_BARS;
        self.bars(&self.title(&[axis]), rows, is_ranked, self.note(&[axis]))
    }

    /// A bar for each point. Where axes only move together, as in mixes of equal cost, this is the answer.
    fn candidates(&self) -> Markup {
        let (digest, axes) = (self.digest, Vec::from_iter(0..self.digest.axes.len()));
        let rows = digest.sample.iter().map(|point| (matches::label(digest, point, &axes), point.reading(self.nth)));
        let title = format!("{} by point", digest.metrics[self.nth].name);
        self.bars(&title, rows.collect(), true, format!("Labels give the {}.", matches::key(digest, &axes)))
    }

    fn bars(&self, title: &str, mut rows: Vec<(String, Reading)>, is_ranked: bool, mut note: String) -> Markup {
        if is_ranked {
            rows = self.sorted(rows);
            rows.reverse();
        }
        if rows.len() > MOST_BARS {
            rows.drain(MOST_BARS / 2..rows.len() - MOST_BARS / 2);
            note = format!("Only the {} highest and lowest are drawn. {note}", MOST_BARS / 2);
        }
        let bar = |(label, Reading { estimate, missing })| Bar { label, estimates: vec![estimate], missing };
        let rows: Vec<Bar> = rows.into_iter().map(bar).collect();
        figure(title, chart::bars(&self.digest.metrics[self.nth].measure, &[], &rows), &note)
    }

    /// The pairs of axes to draw, each with the horizontal one first.
    fn pairs(&self) -> Vec<[usize; 2]> {
        let is_followed = |pair: &[usize; 2]| self.digest.breakdown(self.nth, *pair).is_some();
        // Every pair of the first n axes comes before any with a weaker one.
        let pairs =
            self.causes.iter().enumerate().flat_map(|(rank, b)| self.causes[..rank].iter().map(move |a| [*a, *b]));
        // Names read best down the side.
        let fitness = |[x, y]: [usize; 2]| (self.is_map([x, y]), self.axis(x).is_numeric(), self.axis(x).bins.len());
        let mut pairs: Vec<_> = pairs
            .filter(is_followed)
            .map(|[a, b]| if fitness([b, a]) > fitness([a, b]) { [b, a] } else { [a, b] })
            .collect();
        pairs.sort_by_key(|pair| !self.is_map(*pair));
        let is_headline = self.digest.metrics[self.nth].ranking.is_some();
        pairs.truncate(if is_headline { AXES_PAIRED * (AXES_PAIRED - 1) / 2 } else { 1 });
        pairs
    }

    /// Whether two axes are the `x` and `y` of one thing.
    fn is_map(&self, [x, y]: [usize; 2]) -> bool {
        self.axis(x).name.strip_suffix(".x").is_some_and(|thing| self.axis(y).name.strip_suffix(".y") == Some(thing))
    }

    fn heat_map(&self, [x, y]: [usize; 2]) -> Markup {
        let (columns, is_map, mut rows) = (self.axis(x).order(), self.is_map([x, y]), self.axis(y).order());
        if !self.axis(y).is_numeric() {
            rows.reverse();
        }
        let side = |axis: &Axis, bins: &[usize]| {
            (axis.measure.title.clone(), bins.iter().map(|bin| axis.bins[*bin].label.clone()).collect())
        };
        let pair = self.digest.breakdown(self.nth, [x, y]);
        let cell = |column, row| {
            pair.map_or(Reading::BLANK, |pair| pair.reading(self.nth, |axis| if axis == x { column } else { row }))
        };
        let cells = rows.iter().flat_map(|row| columns.iter().map(|column| cell(*column, *row))).collect();
        let grid = Grid { sides: [side(self.axis(x), &columns), side(self.axis(y), &rows)], cells, is_map };
        figure(
            &self.title(&[x, y]),
            chart::heat_map(&self.digest.metrics[self.nth].measure, &grid),
            &self.note(&[x, y]),
        )
    }

    fn title(&self, axes: &[usize]) -> String {
        let axes: Vec<&str> = axes.iter().map(|axis| &*self.axis(*axis).name).collect();
        format!("{} by {}", self.digest.metrics[self.nth].name, axes.join(" and "))
    }

    /// What a chart of these axes averages over.
    fn note(&self, shown: &[usize]) -> String {
        let (drawn, hidden): (Vec<usize>, Vec<usize>) = self.causes.iter().partition(|axis| shown.contains(axis));
        let binned = drawn.iter().map(|axis| self.axis(*axis)).filter(|axis| axis.levels_a_bin > 1);
        let binned =
            binned.map(|axis| format!("Every {} levels of `{}` are averaged into one.", axis.levels_a_bin, axis.name));
        let averaged = (!hidden.is_empty()).then(|| format!("Averaged over {}.", names(self.digest, &hidden)));
        averaged.into_iter().chain(binned).collect::<Vec<_>>().join(" ")
    }
}
