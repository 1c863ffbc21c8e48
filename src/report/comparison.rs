//! The table with which `compare` ends.

use super::gate::indented;
use super::overview::show_mean;
use crate::error::Result;
use crate::number::{brief, count};
use crate::study::compare::{Comparison, Digest, Line, Verdict};
use crate::text::{one_line, shorten};

/// `changes` are the parameters that differ between the runs.
pub(crate) fn comparison(comparison: &Comparison, digest: &Digest, changes: &[String]) -> Result<String> {
    let [a, b] = comparison.runs.each_ref().map(|run| run.dir.display());
    let mut text = format!("From A, {a}, to B, {b}.\n");
    if !changes.is_empty() {
        text += &format!("\nParameters that differ:\n{}", indented(changes));
    }
    let place = || ["point"].into_iter().chain(comparison.runs[1].sweep.columns());
    let numbers = ["A", "B", "change", "interval of B - A", "verdict"];
    let mut rows = Vec::new();
    let header: Vec<&str>;
    if digest.lines.is_empty() {
        text += "\nHow many points went up and down, and each metric's largest change:\n";
        header = ["metric", "up", "down"].into_iter().chain(place()).chain(numbers).collect();
        for ([up, down, _], line) in
            digest.quantities.iter().filter_map(|(counts, line)| Some((counts, line.as_ref()?)))
        {
            let lead = vec![name(comparison, line), up.to_string(), down.to_string()];
            if says_something(comparison, line) {
                rows.push([lead, point(comparison, line)?, measures(line)].concat());
            }
        }
    } else {
        header = place().chain(["metric"]).chain(numbers).collect();
        for line in digest.lines.iter().filter(|line| says_something(comparison, line)) {
            rows.push([point(comparison, line)?, vec![name(comparison, line)], measures(line)].concat());
        }
    }
    let table = super::table::table(&header.into_iter().map(Into::into).collect::<Vec<_>>(), &rows);
    Ok(format!("{text}\n{table}\n{}\n", conclusion(comparison, digest)))
}

/// That nothing was missing in either run goes without saying.
fn says_something(comparison: &Comparison, line: &Line) -> bool {
    !comparison.quantities[line.quantity].of_missing || line.change.from + line.change.to > 0.0
}

fn name(comparison: &Comparison, line: &Line) -> String {
    shorten(&one_line(&comparison.quantities[line.quantity].name), 60)
}

fn point(comparison: &Comparison, line: &Line) -> Result<Vec<String>> {
    let cells = comparison.runs[1].cells_at(line.point)?;
    Ok([(line.point + 1).to_string()].into_iter().chain(cells.iter().map(|cell| shorten(cell, 40))).collect())
}

fn measures(Line { change, interval, verdict, .. }: &Line) -> Vec<String> {
    let mean = |mean| show_mean(mean, change.is_share);
    let [low, high] = interval.map(|end| brief(if change.is_share { end * 100.0 } else { end }));
    let unit = if change.is_share { " points" } else { "" };
    let interval = if interval[0].is_nan() { "-".into() } else { format!("{low} to {high}{unit}") };
    vec![mean(change.from), mean(change.to), change.to_string(), interval, verdict.words().into()]
}

fn conclusion(comparison: &Comparison, digest: &Digest) -> String {
    let total = |verdict: Verdict| {
        indicatif::HumanCount(digest.quantities.iter().map(|(counts, _)| counts[verdict as usize]).sum())
    };
    let (all, points) = (count(comparison.count(), "comparison"), count(comparison.shared.pairs.len() as u64, "point"));
    let sureness = if comparison.is_exact() {
        "Neither run draws a random number, so every difference is real."
    } else {
        "The intervals allow for that number: the chance of any false verdict is at most 5%."
    };
    format!("Of {all} at {points}, {} went up and {} down.\n{sureness}", total(Verdict::Up), total(Verdict::Down))
}
