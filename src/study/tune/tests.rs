//! The parts of the search, each on its own. No model is played: the tests make up the matches.

use super::acquisition::{Acquisition, Criterion, Prediction};
use super::confirmation::{Confirmation, Decision};
use super::optimizer::AcquisitionOptimizer;
use super::space::Change;
use super::surrogate::{Estimate, Learner};
use super::trials::{ORIGINAL, Trials};
use super::*;
use crate::context::Context;
use crate::model::engine::engine;
use crate::model::{Model, Observer, Stream};
use crate::params::Mistakes;
use crate::runner::plan::Plan;
use crate::scenario::Scenario;
use crate::source::Source;

crate::params! {
    /// A model for the problems to be about.
    struct Cart {
        /// How fast it goes.
        speed: f64 = 1.0, range(0, 100);
        /// What it carries.
        capacity: u32 = 200, range(1, 1000);
    }
}

crate::metrics! {
    /// What a cart earns.
    struct Earnings {
        /// Credits a minute.
        income: f64;
    }
}

impl Model for Cart {
    const NAME: &str = "cart";
    const ABOUT: &str = "A cart";
    type Params = Self;
    type Metrics = Earnings;
    type Event = ();
    type Scratch = ();

    fn prepare(params: &Self, _: &mut ()) -> std::result::Result<Self, Mistakes> {
        Ok(params.clone())
    }

    fn play(&self, _: u64, _: &mut (), _: &mut impl Observer<()>) -> Earnings {
        unreachable!("the tests make up the matches")
    }
}

/// A problem whose candidates are a speed, at first 1, and a capacity, at first 200. Its one target has these keys.
pub(super) fn problem(target: &str) -> Problem<'static> {
    let text = format!(
        "[cart]\n[tune.vary]\ncart.speed = {{ from = 0.5, to = 8.0 }}\n\
         cart.capacity = [400, 100, 200]\n[[tune.targets]]\nmetric = 'income'\n{target}"
    );
    let scenario = Scenario::read(Source::new("s.toml", text), &[], &[engine::<Cart>()]).unwrap();
    let context = Box::leak(Box::new(Context::new(Some(1), Default::default(), None).unwrap()));
    let ranges = scenario.free_ranges().unwrap();
    Problem::new(Box::leak(Box::new(Plan::for_candidates(scenario, context).unwrap())), &ranges, context).unwrap()
}

/// Matches with this mean and standard deviation.
pub(super) fn normal(mean: f64, sd: f64, seeds: impl Iterator<Item = u64>) -> Matches {
    Matches::of_values(seeds.map(|seed| mean + sd * Stream::new(seed, "test").normal_pair()[0]).collect())
}

#[test]
fn a_dimension_offers_round_numbers_first_and_measures_a_wide_range_in_ratios() {
    let [speed, capacity] = &problem("min = 1").dimensions[..] else { panic!() };
    assert!((speed.coordinate(2.0) - 0.5).abs() < 1e-12);
    assert_eq!(speed.roundest_near(speed.coordinate(2.4321), 0.02), 2.5);
    assert_eq!([2.0, 2.5, 2.4, 2.43].map(|number| speed.digits(number)), [0.0, 0.5, 1.0, 2.0]);
    assert_eq!(capacity.number(capacity.step(capacity.original_coordinate, 0.01)), 400.0);
}

#[test]
fn the_acquisition_prefers_a_likely_candidate_and_then_a_small_change() {
    let problem = problem("min = 90\nmax = 110");
    let criterion = Criterion::new(&problem.statistics[0], [-0.1, 0.1], 0.2, 1.0, 1000);
    let score = |level, error, distance| {
        let prediction = Prediction(vec![(criterion, Estimate { level, error })]);
        prediction.score(Acquisition::Feasibility, Change { distance, digits: 0.0 })
    };
    assert!(score(0.0, 0.02, 0.1) > score(0.0, 0.02, 0.5));
    assert!(score(0.0, 0.02, 0.5) > score(0.2, 0.02, 0.0));
    assert!(score(0.2, 0.2, 0.0) > score(0.2, 0.02, 0.0), "a miss that is less certain is more worth playing");
    assert!(score(50.0, 0.02, 0.0) > score(60.0, 0.02, 0.0), "far from the band there is still a slope to follow");
}

#[test]
fn the_optimizer_finds_a_round_number_in_a_narrow_band() {
    let problem = problem("min = 298\nmax = 302");
    let mut trials = Trials::new(&problem);
    for (speed, capacity) in [(1.0, 200.0), (2.0, 200.0), (4.0, 200.0), (2.7, 200.0), (1.0, 400.0), (3.3, 100.0)] {
        let trial = trials.at(vec![speed, capacity]);
        trials.learn(trial, &normal(100.0 * speed, 0.0, 0..2));
    }
    let surrogate = Learner::new(&problem).fit(&trials, ORIGINAL, &[]);
    let (rng, acquisition) = (&mut Stream::new(1, "test"), Acquisition::Feasibility);
    let mut optimizer = AcquisitionOptimizer {
        problem: &problem,
        surrogate: &surrogate,
        acquisition,
        is_hasty: false,
        rng,
        vets_each_step: false,
    };
    assert_eq!(optimizer.maximise(std::slice::from_ref(&trials.all[ORIGINAL].coordinates)), Some(vec![3.0, 200.0]));
}

#[test]
fn a_candidate_s_seeds_depend_only_on_its_values_and_a_goal_shares_them_all() {
    let seeds = |target: &str, speeds: &[f64]| {
        let problem = problem(target);
        let mut trials = Trials::new(&problem);
        let wanted: Vec<_> = speeds.iter().map(|&speed| (trials.at(vec![speed, 200.0]), 10)).collect();
        let requests = allocation::requests(&trials, wanted).into_iter();
        requests.filter(|request| request.trial == speeds.len()).flat_map(|request| request.seeds).collect::<Vec<_>>()
    };
    let (at_two, at_three) = (seeds("min = 1", &[2.0]), seeds("min = 1", &[3.0]));
    assert_eq!(at_two, seeds("min = 700", &[5.0, 4.0, 2.0]));
    assert_eq!(at_two.iter().filter(|seed| at_three.contains(seed)).collect::<Vec<_>>(), [&1]);
    assert_eq!(seeds("goal = 'max'", &[2.0]), (1..=10).collect::<Vec<_>>());
}

#[test]
fn a_confirmation_plays_until_the_evidence_is_enough() {
    let problem = problem("min = 90\nmax = 110");
    let confirm = |mean, sd| {
        let trials = Trials::new(&problem);
        let mut confirmation = Confirmation::new(&trials, ORIGINAL, Some(200.0));
        loop {
            match confirmation.decide(&trials) {
                Decision::Play(request) => confirmation.matches.append(&normal(mean, sd, request.seeds)),
                decision => return (matches!(decision, Decision::Stands), confirmation.matches.seeds),
            }
        }
    };
    assert_eq!([confirm(100.0, 10.0), confirm(150.0, 10.0)], [(true, 300), (false, 100)]);
    assert!(matches!(confirm(100.0, 100.0), (true, 300..2000)));
    assert!(matches!(confirm(100.0, 0.0), (true, 1000..1100)), "matches that all agree may hide something rare");
    assert!(matches!(confirm(111.0, 30.0), (false, ..=1000)), "a result at the band's end is given up");
}

/// Searches a made-up game whose result is 100 times the speed. Also returns how many seeds each round played.
fn search<'a>(problem: &'a Problem) -> (Search<'a>, Vec<u64>) {
    let (mut search, mut rounds) = (Search::new(problem), Vec::new());
    while let Some(requests) = search.ask() {
        for request in &requests {
            let speed = search.trials.all[request.trial].candidate[0];
            search.tell(request, normal(100.0 * speed, 20.0, request.seeds.clone()));
        }
        rounds.push(requests.iter().map(|request| request.seeds.end - request.seeds.start).sum());
    }
    rounds.retain(|&seeds| seeds > 0);
    (search, rounds)
}

#[test]
fn ask_and_tell_need_no_runner() {
    let problem = problem("min = 290\nmax = 310");
    let (search, _) = search(&problem);
    assert_eq!(search.best, Some(vec![3.0, 200.0]));
    assert!(search.confirmation().is_some() && search.trials.spent_seeds < 600, "{}", search.trials.spent_seeds);
}

#[test]
fn a_search_in_batches_of_64_takes_few_rounds_and_fills_them() {
    let problem = Problem { batch_seeds: 64, ..problem("min = 290\nmax = 310") };
    let (search, rounds) = search(&problem);
    assert!(search.best.is_some_and(|best| (2.9..=3.1).contains(&best[0])));
    assert!(rounds.iter().map(|seeds| seeds.div_ceil(64)).sum::<u64>() <= 9, "{rounds:?}");
    assert!(rounds[1..].iter().all(|seeds| seeds % 64 == 0), "{rounds:?}");
}
