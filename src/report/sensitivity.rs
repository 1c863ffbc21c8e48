//! Sobol indices for the terminal, a spreadsheet and a browser.

use maud::html;

use super::chart::{Bar, Estimate, Measure, bars};
use super::page::{figure, page, prose};
use super::table::table;
use crate::cell;
use crate::number::{self, count, percent};
use crate::study::sensitivity::{Design, Effects, Index, Study};
use crate::text::one_line;

const HOW_TO_READ: &str = "First order is the share of the variance that a parameter explains alone. Total adds what it \
    does together with others: near 0, it does not matter in this range.";
const MOST_PRINTED: usize = 8;
/// Keeps the page small.
const MOST_BARS: usize = 3000;

pub(crate) struct Ranking<'a> {
    pub design: &'a Design<'a>,
    pub study: &'a Study,
    /// The names of the metrics to show first.
    pub chosen: Vec<String>,
}

impl Ranking<'_> {
    fn name(&self, range: usize) -> &str {
        &self.design.ranges[range].selector.name
    }

    /// The chosen metrics and their missing shares, or else all of a few, or else the headlines; and then the rest.
    fn split(&self) -> (Vec<&Effects>, Vec<&Effects>) {
        let all = &self.study.effects;
        all.iter().partition(|effects| match self.chosen.is_empty() {
            true => effects.is_headline || all.len() <= MOST_PRINTED || !all.iter().any(|other| other.is_headline),
            false => self.chosen.contains(&effects.name),
        })
    }

    fn notes(&self) -> Vec<String> {
        let Design { plan, samples, seeds, .. } = self.design;
        let seeds = if *seeds == 1 { String::new() } else { format!(", each setting on {seeds} seeds") };
        let (matches, samples) = (count(self.study.matches, "match"), count((*samples).into(), "sample"));
        let pooled = (plan.points.len() > 1).then(|| {
            format!(
                "The shares are of the variance within a point, pooled over {}.",
                count(plan.points.len() as u64, "point")
            )
        });
        let refused = self.study.refused.as_ref().map(|(refused, why)| {
            format!(
                "The shares are rough, as {} could not be played, such as for this: {why}",
                count(*refused, "setting")
            )
        });
        [HOW_TO_READ.into(), format!("Played {matches} for {samples}{seeds}.")]
            .into_iter()
            .chain(pooled)
            .chain(refused)
            .collect()
    }

    pub fn text(&self) -> String {
        let show = |index: &Index| {
            let [value, low, high] = [index.value, index.interval[0], index.interval[1]];
            [format!("{value:.3}"), format!("{low:.3} to {high:.3}")]
        };
        let blocks = self.split().0.into_iter().take(MOST_PRINTED.max(self.chosen.len())).map(|effects| {
            let rows = effects.ranked.iter().map(|(range, first, total)| {
                [one_line(self.name(*range)).into_owned()].into_iter().chain(show(first)).chain(show(total)).collect()
            });
            let header = ["parameter", "first order", "95% interval", "total", "95% interval"].map(Into::into);
            let rows = if effects.is_moved { table(&header, &rows.collect::<Vec<_>>()) } else { String::new() };
            format!("{}\n{rows}\n", title(effects))
        });
        blocks.collect::<String>() + &self.notes().join("\n") + "\n"
    }

    pub fn csv(&self) -> Vec<u8> {
        let header =
            "metric,parameter,first_order,total,first_order_low,first_order_high,total_low,total_high,missing_share";
        let mut csv = cell::row(header.split(','));
        for effects in &self.study.effects {
            for (range, first, total) in &effects.ranked {
                let shares = [[first.value, total.value], first.interval, total.interval].concat();
                let shares = shares.into_iter().chain([effects.missing_share]).map(number::text);
                csv.extend(cell::row([effects.name.clone(), self.name(*range).into()].into_iter().chain(shares)));
            }
        }
        csv
    }

    pub fn html(&self, scenario: &str) -> String {
        let (first, rest) = self.split();
        let (mut moved, still): (Vec<_>, Vec<_>) = first.into_iter().chain(rest).partition(|effects| effects.is_moved);
        let left_off = moved.split_off(moved.len().min(MOST_BARS / self.design.ranges.len()));
        let names = |all: &[&Effects]| all.iter().map(|it| format!("`{}`", it.name)).collect::<Vec<_>>().join(", ");
        let chart = |effects: &Effects| {
            let estimate =
                |index: &Index| Estimate { value: index.value, low: index.interval[0], high: index.interval[1] };
            let rows = effects.ranked.iter().map(|(range, first, total)| Bar {
                label: self.name(*range).into(),
                estimates: vec![estimate(first), estimate(total)],
                missing: 0.0,
            });
            bars(&Measure::share("share of the variance"), &["first order", "total"], &rows.collect::<Vec<_>>())
        };
        let body = html! {
            @for note in self.notes() { p { (prose(&note)) } }
            div.figures { @for effects in moved { (figure(&title(effects), chart(effects), "")) } }
            @if !still.is_empty() { p { "No parameter was seen to move " (prose(&names(&still))) "." } }
            @if !left_off.is_empty() { p { "Only sensitivity.csv has " (prose(&names(&left_off))) "." } }
        };
        page("Which parameters matter", &format!("Sobol indices of `{scenario}`, with 95% intervals"), body)
    }
}

fn title(effects: &Effects) -> String {
    let name = &effects.name;
    match effects.missing_share {
        1.0 => format!("{name}: no match had a value"),
        _ if !effects.is_moved => format!("{name}: no parameter moves it by more than the seeds do"),
        0.0 => name.clone(),
        share => format!("{name}, where it has a value ({} missing)", percent(share)),
    }
}
