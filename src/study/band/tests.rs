//! Tests bands' statistics against known answers, and their intervals against simulated games.

use super::*;
use crate::model::Stream;
use crate::model::engine::engine;
use crate::models::combat::Combat;
use crate::scenario::Scenario;
use crate::source::Source;
use crate::study::seed_values::Values;

/// Six points: two weapons by three healths.
const SWEEP: &str = "[combat]\n[sweep]\ncombat.weapon = ['mine', 'lazer']\ncombat.player.health = [1, 2, 3]\n";
/// Nine points: three contestants in each seat.
const MATCHUPS: &str = "[combat]\n[matchups]\nseats = ['combat.aliens.red.hp', 'combat.aliens.guard.hp']\n\
                        contestants = [1, 2, 3]\nscore = 'win'\n";

fn band(scenario: &str, keys: &str) -> (Plan, Band) {
    let source = Source::new("s.toml", format!("{scenario}[[expect]]\nmin = 0.1\n{keys}"));
    let scenario = Scenario::read(source, &[], &[engine::<Combat>()]).unwrap();
    let plan =
        Plan::whole(scenario, &crate::context::Context::new(Some(1), Default::default(), None).unwrap()).unwrap();
    let band = Band::resolve_all(&plan.scenario.gate.bands, &plan).unwrap().remove(0);
    (plan, band)
}

fn measure(band: &Band, case: &Case, by_point: &[Vec<f64>]) -> Measured {
    band.measure(case, true, |point| Ok(Values { by_seed: by_point[point as usize][..].into(), failed: Vec::new() }))
        .unwrap()
}

/// Each case's value, where each point has the one value given.
fn values(scenario: &str, keys: &str, by_point: &[f64]) -> Vec<f64> {
    let (plan, band) = band(scenario, keys);
    let by_point: Vec<_> = by_point.iter().map(|&value| vec![value]).collect();
    band.cases(&plan).map(|case| measure(&band, &case, &by_point).evidence.value).collect()
}

#[test]
fn versus_and_over_have_known_answers() {
    let values = |keys: &str| values(SWEEP, &format!("metric = 'ttk_s'\n{keys}"), &[1.0, 2.0, 6.0, 2.0, 8.0, 8.0]);
    assert_eq!(values("over = ['combat.player.health']"), [3.0, 6.0]);
    assert_eq!(values("over = ['combat.player.health']\nwhere.combat.player.health = [1, 2]"), [1.5, 5.0]);
    assert_eq!(values("versus.combat.weapon = 'mine'"), [1.0, 6.0, 2.0]);
    assert_eq!(values("versus.combat.weapon = '*'\nas = 'ratio'\nover = ['combat.player.health']"), [0.5, 2.0]);
    assert_eq!(values("versus.combat.player.health = '*'\nwhere.combat.player.health = 1"), [-1.0, -5.0, -6.0, -6.0]);
}

#[test]
fn matchup_statistics_take_both_seats() {
    // The first seat gains 0.1 over the scores [[.5, .3, .8], [.7, .5, .4], [.2, .6, .5]].
    let scores = [0.6, 0.4, 0.9, 0.8, 0.6, 0.5, 0.3, 0.7, 0.6];
    let values = |keys: &str| values(MATCHUPS, &format!("metric = 'win'\n{keys}"), &scores);
    assert_eq!(values("stat = 'field'"), [0.55, 0.55, 0.4]);
    assert_eq!(values("stat = 'matchup'\nwhere.contestant = 2"), [0.7, 0.4]);
    assert_eq!(values("stat = 'first_seat'"), [0.6]);
    assert_eq!(values("stat = 'field'\nversus.contestant = 3"), [0.15, 0.15]);
}

#[test]
fn a_failed_match_is_not_a_missing_value() {
    let (plan, band) = band(SWEEP, "metric = 'ttk_s'\nstat = 'missing_share'\nover = ['combat.weapon']");
    let values = Values { by_seed: vec![1.0, f64::NAN, f64::NAN].into(), failed: vec![1] };
    let measured = band.measure(&band.cases(&plan).next().unwrap(), true, |_| Ok(values.clone())).unwrap();
    assert_eq!(measured.evidence.value, 0.5);
}

/// The share of simulated runs in which the first case's interval holds `truth`. `play` gives a match's value from its
/// point and two uniform random numbers: one that all points share on that seed, and one of the match's own.
fn coverage(scenario: &str, keys: &str, truth: f64, play: impl Fn(usize, f64, f64) -> f64) -> f64 {
    const RUNS: u32 = 1500;
    const SEEDS: usize = 100;
    let (plan, band) = band(scenario, keys);
    let (case, mut stream) = (band.cases(&plan).next().unwrap(), Stream::new(1, "coverage"));
    let covered = (0..RUNS).filter(|_| {
        let shared: Vec<f64> = (0..SEEDS).map(|_| stream.unit()).collect();
        let at_point = |point| shared.iter().map(|&common| play(point, common, stream.unit())).collect();
        let by_point: Vec<_> = (0..plan.points.len()).map(at_point).collect();
        let [low, high] = measure(&band, &case, &by_point).interval;
        (low..=high).contains(&truth)
    });
    covered.count() as f64 / f64::from(RUNS)
}

#[test]
fn intervals_cover_the_truth_although_points_share_seeds() {
    // A skewed time whose mean is 1.5 times the point's number.
    let time = |point: usize, shared: f64, own: f64| (point + 1) as f64 * (own - libm::log(1.0 - shared));
    let sometimes_missing =
        |point, shared, own: f64| if (own * 1e4).fract() < 0.2 { f64::NAN } else { time(point, shared, own) };
    let even = |point: usize, shared: f64, own: f64| point as f64 + shared + own;
    let win = |chance: f64, shared: f64, own: f64| {
        f64::from(if own < 0.5 { shared < chance } else { 2.0 * own - 1.0 < chance })
    };
    let sweep_win = |point: usize, shared, own| win(0.2 + 0.1 * point as f64, shared, own);
    let score = |point: usize, shared, own| win([0.6, 0.4, 0.9, 0.8, 0.6, 0.5, 0.3, 0.7, 0.6][point], shared, own);
    let (ratio, over) = ("versus.combat.weapon = 'lazer'\nas = 'ratio'", "over = ['combat.player.health']");
    let coverages = [
        ("ratio", coverage(SWEEP, &format!("metric = 'ttk_s'\n{ratio}"), 0.25, time)),
        ("ratio, missing", coverage(SWEEP, &format!("metric = 'ttk_s'\n{ratio}"), 0.25, sometimes_missing)),
        ("ratio of shares", coverage(SWEEP, &format!("metric = 'win'\n{ratio}"), 0.4, sweep_win)),
        ("average", coverage(SWEEP, &format!("metric = 'ttk_s'\n{over}"), 3.0, time)),
        ("average of shares", coverage(SWEEP, &format!("metric = 'win'\n{over}"), 0.3, sweep_win)),
        ("average of medians", coverage(SWEEP, &format!("metric = 'ttk_s'\nstat = 'p50'\n{over}"), 2.0, even)),
        ("field", coverage(MATCHUPS, "metric = 'win'\nstat = 'field'", 0.55, score)),
        ("matchup", coverage(MATCHUPS, "metric = 'win'\nstat = 'matchup'", 0.3, score)),
        ("first seat", coverage(MATCHUPS, "metric = 'win'\nstat = 'first_seat'", 0.6, score)),
    ];
    println!("{coverages:?}");
    assert!(coverages.iter().all(|(_, coverage)| (0.93..=0.97).contains(coverage)), "{coverages:?}");
}
