//! Matchups as text, and the sentences that the terminal and the report share about them.

use super::notes::{at_setting, joined};
use super::overview::{WIDEST_LINE, show_interval, show_mean};
use super::table::{table, wrapped, wrapped_table};
use crate::number::{count, percent};
use crate::results::Sweep;
use crate::study::matchups::{Estimate, MatchupTable, Matchups, Verdict};
use crate::text::{one_line, shorten};

/// The terminal shows this many tables.
const MOST_TABLES: usize = 8;
/// With more contestants than this, the terminal has no matrix, and only the ends of the ratings.
const MOST_CONTESTANTS: usize = 20;
/// How many names a sentence lists.
const MOST_NAMED: usize = 6;
const LONGEST_NAME: usize = 30;

pub(super) fn text(sweep: &Sweep, matchups: &Matchups) -> String {
    let mut paragraphs = Vec::new();
    for table in matchups.tables.iter().take(MOST_TABLES) {
        if table.contestants.len() <= MOST_CONTESTANTS {
            paragraphs.push(format!("{}\n{}", title(sweep, matchups.score, table), matrix(table)));
            paragraphs.push(ratings(sweep, table));
        } else {
            paragraphs.push(format!(
                "Highest and lowest against the field{}\n{}",
                at_setting(&table.setting),
                ratings(sweep, table)
            ));
        }
        paragraphs.push(conclusions(table).iter().map(|sentence| wrapped(sentence, WIDEST_LINE)).collect());
    }
    if matchups.tables.len() > MOST_TABLES {
        let more = count((matchups.tables.len() - MOST_TABLES) as u64, "more table");
        paragraphs.push(format!("`ratings.csv` and `matchups.csv` have {more}.\n"));
    }
    paragraphs.join("\n")
}

/// The title of a table's matrix.
pub(crate) fn title(sweep: &Sweep, score: usize, table: &MatchupTable) -> String {
    let score = one_line(&sweep.metrics[score].name);
    format!("Each row's score against each column, from {score} over both seats{}", at_setting(&table.setting))
}

/// The contestants from the highest score against the field to the lowest, with those that have none last.
pub(crate) fn ranked(table: &MatchupTable) -> Vec<usize> {
    let rating = |contestant: usize| &table.standings.ratings[contestant];
    // `max` turns NaN into the least number.
    let key =
        |contestant| [rating(contestant).field.value, rating(contestant).elo.value].map(|value| value.max(f64::MIN));
    let mut order: Vec<usize> = (0..table.contestants.len()).collect();
    order.sort_by(|a, b| key(*b).partial_cmp(&key(*a)).unwrap_or(std::cmp::Ordering::Equal));
    order
}

fn name(table: &MatchupTable, contestant: usize) -> String {
    shorten(&one_line(&table.contestants[contestant]), LONGEST_NAME)
}

fn matrix(table: &MatchupTable) -> String {
    let order = ranked(table);
    let header: Vec<String> = [String::new()].into_iter().chain(order.iter().map(|one| name(table, *one))).collect();
    let row = |&one: &usize| {
        let scores = order.iter().map(|other| show_mean(table.standings.matchups[one][*other].score.value, true));
        [name(table, one)].into_iter().chain(scores).collect()
    };
    wrapped_table(&header, &order.iter().map(row).collect::<Vec<_>>(), WIDEST_LINE)
}

fn ratings(sweep: &Sweep, rated: &MatchupTable) -> String {
    let has_failures = rated.failures.iter().any(|failed| *failed > 0);
    let mut header = vec!["contestant".to_owned()];
    for figure in ["field", "Elo", "equilibrium"] {
        header.push(figure.into());
        header.extend((!sweep.ignores_seed).then(|| "95% interval".into()));
    }
    header.extend(has_failures.then(|| "failed".into()));
    header.push("verdict".into());

    let row = |contestant: usize| {
        let rating = &rated.standings.ratings[contestant];
        let Estimate { value, low, high } = rating.elo;
        let whole_elo = Estimate { value: value.round(), low: low.round(), high: high.round() };
        let mut row = vec![name(rated, contestant)];
        for (estimate, is_share) in [(rating.field, true), (whole_elo, false), (rating.equilibrium, true)] {
            row.push(show_mean(estimate.value, is_share));
            row.extend((!sweep.ignores_seed).then(|| show_interval(estimate.low, estimate.high, is_share)));
        }
        row.extend(has_failures.then(|| rated.failures[contestant].to_string()));
        row.push(rating.verdict.map_or("", Verdict::name).into());
        row
    };
    let mut rows: Vec<Vec<String>> = ranked(rated).into_iter().map(row).collect();
    if rows.len() > MOST_CONTESTANTS {
        rows.splice(MOST_CONTESTANTS / 2..rows.len() - MOST_CONTESTANTS / 2, [vec!["...".into()]]);
    }
    table(&header, &rows)
}

/// What a table says, a sentence each: the strongest, the verdicts, a cycle, the first seat, and what is unknown.
pub(crate) fn conclusions(table: &MatchupTable) -> Vec<String> {
    let ratings = &table.standings.ratings;
    let names_where = |is_named: &dyn Fn(usize) -> bool| -> Vec<String> {
        ranked(table).into_iter().filter(|one| is_named(*one)).map(|one| name(table, one)).collect()
    };
    let mut sentences = Vec::new();
    match &names_where(&|one| ratings[one].is_tied_with_best)[..] {
        [] => {}
        [only] => sentences.push(format!("Strongest against the field: {only}.")),
        all if all.len() == ratings.len() => {
            sentences.push("No contestant is clearly stronger against the field than another.".into())
        }
        [best, tied @ ..] => {
            sentences.push(format!("Strongest against the field: {best}, tied with {}.", in_words(tied)))
        }
    }
    if let [dominant] = &names_where(&|one| ratings[one].verdict == Some(Verdict::Dominant))[..] {
        sentences.push(format!("One is dominant, and beats every other: {dominant}."));
    }
    let never_picked = names_where(&|one| ratings[one].verdict == Some(Verdict::NeverPicked));
    if !never_picked.is_empty() {
        sentences.push(format!("Well-informed players never pick {}.", in_words(&never_picked)));
    }
    if let Some(cycle) = &table.standings.cycle {
        let names: Vec<String> = cycle.iter().map(|one| name(table, *one)).collect();
        sentences.push(format!("There is a cycle: {}.", cycle_in_words(&names)));
    }
    sentences.extend(first_seat(table.standings.first_seat));
    let unrated = names_where(&|one| ratings[one].field.value.is_nan());
    if !unrated.is_empty() {
        let lacking = if ratings.iter().all(|rating| rating.equilibrium.value.is_nan()) {
            ", and there is no equilibrium"
        } else {
            ""
        };
        sentences.push(format!(
            "Some pairs lack a score in one seat or both, so `field` is empty for {}{lacking}.",
            in_words(&unrated)
        ));
    }
    sentences
}

fn first_seat(Estimate { value, low, high }: Estimate) -> Option<String> {
    let score = format!("The first seat scores {}", percent(Some(value).filter(|value| !value.is_nan())?));
    if low.is_nan() || low == high {
        return Some(format!("{score}, where 50% is fair."));
    }
    let verdict = match (low > 0.5, high < 0.5) {
        (true, _) => "an advantage",
        (_, true) => "a handicap",
        _ => "no clear advantage",
    };
    Some(format!("{score} ({}): {verdict}.", show_interval(low, high, true)))
}

/// As in `A beats B, B beats C and C beats A`.
pub(crate) fn cycle_in_words(names: &[impl AsRef<str>]) -> String {
    let pairs = names.iter().zip(names.iter().cycle().skip(1));
    joined(pairs.map(|(winner, loser)| format!("{} beats {}", winner.as_ref(), loser.as_ref())).collect())
}

/// As in `a, b and c`, or `a, b, c and 12 others`.
fn in_words(names: &[String]) -> String {
    let (named, others) = names.split_at(names.len().min(MOST_NAMED));
    joined(named.iter().cloned().chain((!others.is_empty()).then(|| count(others.len() as u64, "other"))).collect())
}
