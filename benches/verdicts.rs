//! Counts how often `tune` says "met" of values that fail on 100,000 fresh seeds. Over 2% is a failure.
//!
//! `cargo bench --bench verdicts [-- PROBLEMS [BATCH]]`

#[path = "../tests/it/tune/generated.rs"]
mod generated;

use std::process::ExitCode;

use balance_sim::TuneVerdict;
use generated::{KINDS, Problem};

const FRESH_SEEDS: u64 = 100_000;

#[derive(Default, Clone)]
struct Counts {
    met: u32,
    wrongly_met: u32,
    not_met: u32,
    inconclusive: u32,
    /// The inconclusive answers that were settled by the budget which they suggested.
    settled: u32,
    /// The matches of each problem that has the default budget.
    matches: Vec<u64>,
}

impl Counts {
    fn print(mut self, name: &str) {
        self.matches.sort_unstable();
        let Self { met, wrongly_met, not_met, inconclusive, settled, .. } = self;
        let median = self.matches.get(self.matches.len() / 2).unwrap_or(&0);
        println!("| {name} | {met} | {wrongly_met} | {not_met} | {inconclusive} | {settled} | {median} |");
    }
}

fn main() -> ExitCode {
    let numbers: Vec<u32> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let (problems, batch) = (*numbers.first().unwrap_or(&600), *numbers.get(1).unwrap_or(&1));
    let (mut by_kind, mut all) = (vec![Counts::default(); KINDS.len()], Counts::default());
    for nth in 0..problems as usize {
        let mut problem = Problem::new(nth);
        let (tuned, has_default_budget) = (problem.tune(batch), problem.budget == 1_000_000);
        let is_wrong = tuned.is_met() && !problem.holds(&tuned, FRESH_SEEDS);
        let is_settled = tuned.budget_to_settle.is_some_and(|budget| {
            problem.budget = budget;
            problem.tune(batch).verdict != TuneVerdict::Inconclusive
        });
        for counts in [&mut by_kind[nth % KINDS.len()], &mut all] {
            counts.met += u32::from(tuned.is_met());
            counts.wrongly_met += u32::from(is_wrong);
            counts.not_met += u32::from(tuned.verdict == TuneVerdict::NotMet);
            counts.inconclusive += u32::from(tuned.verdict == TuneVerdict::Inconclusive);
            counts.settled += u32::from(is_settled);
            counts.matches.extend(has_default_budget.then_some(tuned.matches));
        }
    }
    println!("| problem | met | wrongly | not met | inconclusive | settled by its budget | median matches |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    KINDS.iter().zip(by_kind).for_each(|(kind, counts)| counts.print(kind));
    let passes = all.met > 0 && 50 * all.wrongly_met <= all.met;
    all.print("all");
    if passes { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
