//! `report.html`: what a sweep found, in words and charts.
//!
//! Its bytes depend on the folder's files alone. It reads the summary once and only samples the larger
//! tables, and whatever grows with the sweep must pass through a [`Room`], which bounds the page.

mod axes;
mod breakdown;
mod digest;
mod effects;
mod headline;
mod influence;
mod matches;
mod scatter;
mod tables;
mod timelines;

use std::path::PathBuf;

use maud::{Markup, html};

use self::digest::Digest;
use self::effects::Effects;
use super::page::{page, prose};
use crate::error::Result;
use crate::number::count;
use crate::results::{REPORT, Results, SCENARIO};
use crate::study::findings::Findings;
use crate::text::shorten;

/// With the frame and the tables' headings, these come to under 5 MB.
const CHARTS_BYTES: usize = 2_800_000;
const ROWS_BYTES: usize = 1_200_000;
const WORDS_BYTES: usize = 300_000;
const LONGEST_SCENARIO: usize = 30_000;
const MOST_NOTES_OPEN: usize = 5;

/// The bytes that a part of the page may still take.
struct Room {
    bytes: usize,
    /// Once one piece has not fitted, no more are made.
    refused: u64,
}

impl Room {
    fn new(bytes: usize) -> Self {
        Self { bytes, refused: 0 }
    }

    /// The piece if it fits, and else nothing.
    fn admit(&mut self, make: impl FnOnce() -> Markup) -> Markup {
        let piece = (self.refused == 0).then(make).filter(|piece| piece.0.len() <= self.bytes);
        self.bytes -= piece.as_ref().map_or(0, |piece| piece.0.len());
        self.refused += u64::from(piece.is_none());
        piece.unwrap_or_default()
    }
}

/// Writes the report into the results' folder, and returns its path.
pub(crate) fn write(results: &Results, findings: &Findings) -> Result<PathBuf> {
    let (path, scenario) = (results.dir.join(REPORT), results.scenario()?);
    let comment = scenario.lines().next().and_then(|line| line.strip_prefix('#'));
    let title = comment.map(|line| line.trim_matches(['#', ' '])).filter(|title| !title.is_empty());
    let body = body(&Digest::of(results, findings)?, findings, &scenario)?;
    let page = page(&shorten(title.unwrap_or("Balance report"), 200), &subtitle(results, findings), body);
    crate::files::replace(&path, page.as_bytes())?;
    Ok(path)
}

fn subtitle(results: &Results, findings: &Findings) -> String {
    let sweep = &results.sweep;
    let (matches, points) = (count(findings.matches, "match"), count(sweep.points.into(), "point"));
    let seeds = count(sweep.seeds.into(), "seed");
    let cap = if sweep.precision.is_some() { "up to " } else { "" };
    format!("{matches}: {points}, on {cap}{seeds} from seed {}.", sweep.first_seed)
}

fn body(digest: &Digest, findings: &Findings, scenario: &str) -> Result<Markup> {
    let (mut room, mut words) = (Room::new(CHARTS_BYTES), Room::new(WORDS_BYTES));
    let effects: Vec<Effects> = (0..digest.metrics.len()).map(|nth| Effects::of(digest, nth)).collect();
    let (steady, moving): (Vec<&Effects>, Vec<&Effects>) =
        effects.iter().partition(|effects| effects.causes.is_empty());
    let (headlines, others): (Vec<&Effects>, Vec<&Effects>) =
        moving.iter().partition(|effects| digest.metrics[effects.nth].ranking.is_some());
    let timelines = timelines::figures(digest, &mut room)?;
    let mut sections: Vec<(String, Markup)> = Vec::new();
    for effects in headlines {
        sections.push((digest.metrics[effects.nth].name.clone(), metric(effects, &mut room)?));
    }
    if !timelines.is_empty() {
        sections.push(("Over time".into(), html! { div.figures { @for figure in timelines { (figure) } } }));
    }
    if !others.is_empty() {
        sections.push(("Other metrics".into(), folded(&others, &mut room)?));
    }
    if !steady.is_empty() {
        let title = if digest.axes.is_empty() { "Every metric" } else { "Metrics that no axis changes" };
        let place = if digest.axes.is_empty() { 0 } else { sections.len() };
        sections.insert(place, (title.into(), unchanged(digest, &steady, &mut room)?));
    }
    if !digest.axes.is_empty() {
        sections.push(("Points".into(), tables::points(digest, &mut Room::new(ROWS_BYTES))));
    }
    sections.push((
        "How to read this".into(),
        html! {
            ul { @for caveat in caveats(digest, room.refused) { li { (prose(&caveat)) } } }
            details { summary { (SCENARIO) } pre { (shorten(scenario, LONGEST_SCENARIO)) } }
        },
    ));
    Ok(html! {
        nav { @for (index, (title, _)) in sections.iter().enumerate() { a href={ "#section-" (index + 1) } { (title) } } }
        div.cards { @for nth in digest.headlines() { (words.admit(|| headline::card(&effects[nth]))) } }
        (notes(&super::notes::all(&digest.results.sweep, findings), &mut words))
        @for (index, (title, content)) in sections.iter().enumerate() {
            section id={ "section-" (index + 1) } { h2 { (title) } (content) }
        }
    })
}

/// What the run said when it ended, with all but the first few folded away.
fn notes(notes: &[String], room: &mut Room) -> Markup {
    let (open, more) = notes.split_at(notes.len().min(MOST_NOTES_OPEN));
    let mut list =
        |notes: &[String]| html! { ul { @for note in notes { (room.admit(|| html! { li { (prose(note)) } })) } } };
    html! {
        @if !open.is_empty() {
            div.notes {
                (list(open))
                @if !more.is_empty() { details { summary { (count(more.len() as u64, "more note")) } (list(more)) } }
            }
        }
    }
}

/// All that is shown of a metric that some axis changes.
fn metric(effects: &Effects, room: &mut Room) -> Result<Markup> {
    let digest = effects.digest;
    let idle: Vec<usize> = (0..digest.axes.len()).filter(|axis| !effects.causes.contains(axis)).collect();
    let replays = matches::replays(digest, effects.nth)?;
    Ok(html! {
        @if !idle.is_empty() { (room.admit(|| html! { p.aside { (prose(&format!("Not changed by {}.", names(digest, &idle)))) } })) }
        div.figures {
            @for figure in effects.figures(room) { (figure) }
            (room.admit(|| matches::boxes(effects).unwrap_or_default()))
        }
        h3 { "Matches to replay" }
        (replays)
    })
}

fn folded(metrics: &[&Effects], room: &mut Room) -> Result<Markup> {
    Ok(html! {
        @for effects in metrics {
            @let charted = &effects.digest.metrics[effects.nth];
            details {
                summary { (charted.name) " " span.aside { (prose(&shorten(&charted.metric.meaning, 200))) } }
                (metric(effects, room)?)
            }
        }
    })
}

/// The metrics that are the same at every point, which are all of them if there is one point.
fn unchanged(digest: &Digest, metrics: &[&Effects], room: &mut Room) -> Result<Markup> {
    let Some(point) = digest.sample.first() else { return Ok(Markup::default()) };
    let drawn: Vec<_> = metrics
        .iter()
        .filter(|effects| digest.axes.is_empty() || digest.metrics[effects.nth].ranking.is_some())
        .collect();
    let values = if drawn.is_empty() { Vec::new() } else { matches::values(digest, point)? };
    let spread = |effects: &Effects| {
        matches::histogram(digest, effects.nth, point, &values[effects.nth]).or_else(|| matches::boxes(effects))
    };
    Ok(html! {
        (room.admit(|| tables::statistics(digest, point, &metrics.iter().map(|effects| effects.nth).collect::<Vec<_>>())))
        div.figures { @for effects in &drawn { (room.admit(|| spread(effects).unwrap_or_default())) } }
        @for effects in drawn.iter().filter(|effects| digest.metrics[effects.nth].ranking.is_some()) {
            h3 { "Matches to replay for " (digest.metrics[effects.nth].name) }
            (matches::replays(digest, effects.nth)?)
        }
    })
}

/// What the page assumes, averages and leaves out.
fn caveats(digest: &Digest, refused: u64) -> Vec<String> {
    let (sweep, has_axes) = (&digest.results.sweep, !digest.axes.is_empty());
    let unlisted = digest.axes.iter().filter(|axis| axis.bins.is_empty() && !axis.is_scattered());
    let caveats = [
        (true, "Whiskers and bands are 95% intervals of a mean. A mean covers the matches that have a value; the others are its missing share.".into()),
        (digest.axes.len() > 1, "Every point plays the same seeds, so averaging points does not cancel their luck. The interval of an average is the average of its points' intervals, which errs on the wide side.".into()),
        (has_axes, "For the same reason, two points can differ for certain although their intervals overlap.".into()),
        (u64::from(sweep.points) < sweep.grid(), "Points that were left out are blank. An average covers the points that were played, so two levels of one axis may stand for different levels of the others.".into()),
        (digest.is_sampled(), format!("Means and missing shares cover every point. Intervals, dots and the matches to replay come from a sample of {}.", count(digest.sample.len() as u64, "point"))),
        (digest.influences.iter().any(|influence| influence.is_sampled()), "Whether an axis changes a metric was judged from a sample, which can miss a rare effect.".into()),
        (digest.axes.len() > 2, "Heat maps pair the axes that move a metric most.".into()),
        (digest.lacks_pairs, "The sweep is too large for a heat map of every metric over every pair of axes.".into()),
        (digest.metrics.len() < sweep.metrics.len(), format!("Only {} of {} are shown.", digest.metrics.len(), count(sweep.metrics.len() as u64, "metric"))),
        (digest.sample.iter().any(|point| point.cells.len() < sweep.columns().count()), "Only the first columns of the axes are shown.".into()),
        (refused > 0, format!("Up to {} did not fit in the page's 5 MB.", count(refused, "more chart"))),
        (true, "Run the `trace` commands in the folder that holds this page, and add `--svg match.svg` for a picture.".into()),
    ];
    let unlisted = unlisted.map(|axis| format!("`{}` has too many levels to chart.", axis.name));
    caveats.into_iter().filter_map(|(holds, caveat)| holds.then_some(caveat)).chain(unlisted).collect()
}

/// Some axes' names, for [`prose`].
fn names(digest: &Digest, axes: &[usize]) -> String {
    axes.iter().map(|axis| format!("`{}`", digest.axes[*axis].name)).collect::<Vec<_>>().join(", ")
}
