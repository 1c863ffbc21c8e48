//! The crate as a library: typed results, progress, cancellation, and what becomes of a Rust model that panics or is slow.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use balance_sim::model::{Metric, Observer};
use balance_sim::params::Mistakes;
use balance_sim::{CancelToken, Error, Event, Experiment, Model, Simulator, SweepOptions};

use crate::sandbox::{Sandbox, column};

balance_sim::params! {
    /// A game whose score is its seed times its level.
    struct Toy {
        /// The factor.
        level: u32 = 1;
        /// It panics on every seed that is a multiple of this.
        panics_every: Option<u32>;
        /// How long a match takes.
        sleep_ms: u32 = 0;
    }
}

balance_sim::metrics! {
    /// How it went.
    struct Outcome {
        /// The seed times the level.
        score: u64, headline();
    }
}

static SLOW_MATCHES_PLAYED: AtomicU64 = AtomicU64::new(0);

impl Model for Toy {
    const NAME: &str = "toy";
    const ABOUT: &str = "A toy.";
    const TIMELINE: Option<Metric> = Some(Metric::new("points", "Points so far.", ""));
    type Params = Self;
    type Metrics = Outcome;
    type Event = u64;
    type Scratch = ();

    fn prepare(params: &Self, _: &mut ()) -> Result<Self, Mistakes> {
        Ok(params.clone())
    }

    fn play(&self, seed: u64, _: &mut (), observer: &mut impl Observer<u64>) -> Outcome {
        observer.notice(1.0, seed);
        assert!(self.panics_every.is_none_or(|every| !seed.is_multiple_of(every.into())), "the dice fell off");
        if self.sleep_ms > 0 {
            SLOW_MATCHES_PLAYED.fetch_add(1, Relaxed);
            std::thread::sleep(Duration::from_millis(self.sleep_ms.into()));
        }
        Outcome { score: seed * u64::from(self.level) }
    }

    fn duration_s(&self) -> f64 {
        1.0
    }

    fn timeline_change(points: &u64) -> f64 {
        *points as f64
    }
}

const SCENARIO: &str = "[run]\nseeds = 9\n[toy]\n[sweep]\n'toy.level' = [1, 2]";

fn experiment(simulator: Simulator, sandbox: &Sandbox) -> Experiment {
    simulator.model::<Toy>().scenario(sandbox.path("s.toml")).out(sandbox.path("o"))
}

#[test]
fn a_sweep_gives_typed_results_which_a_folder_gives_again() {
    let (sandbox, progress) = (Sandbox::with(SCENARIO), Arc::new(Mutex::new(Vec::new())));
    let heard = progress.clone();
    let simulator = Simulator::default().on_event(move |event| {
        if let Event::Progress { done, total } = event {
            heard.lock().unwrap().push((done, total));
        }
    });
    let results = experiment(simulator, &sandbox).sweep().unwrap();
    let second = results.point(2).unwrap();
    assert_eq!((results.matches, &*second.axes["toy.level"]), (18, "2"));
    assert_eq!((second.metrics["score"].mean, second.metrics["score"].max_seed), (Some(10.0), Some(9)));
    assert!(results.point(3).is_err());
    assert_eq!(progress.lock().unwrap().last(), Some(&(18, 18)));
    assert_eq!(Simulator::default().read(sandbox.path("o")).unwrap().point(2).unwrap(), second);
}

#[test]
fn shards_merge_through_the_library() {
    let sandbox = Sandbox::with(SCENARIO);
    let shards = [1, 2].map(|index| {
        let experiment = experiment(Simulator::default(), &sandbox).out(sandbox.path(&index.to_string()));
        experiment.sweep_with(&SweepOptions::default().shard(index, 2)).unwrap().dir
    });
    let merged = Simulator::default().merge(&shards, &sandbox.path("o")).unwrap();
    assert_eq!(merged.point(1).unwrap().metrics["score"].mean, Some(5.0));
}

#[test]
fn cancelling_one_study_leaves_the_next_to_resume_it() {
    let (sandbox, cancel) = (Sandbox::with(SCENARIO), CancelToken::default());
    let token = cancel.clone();
    let simulator = Simulator::default().threads(1).cancel_with(cancel).on_event(move |event| {
        if let Event::Progress { done: 1.., .. } = event {
            token.cancel();
        }
    });
    assert!(matches!(experiment(simulator, &sandbox).sweep(), Err(Error::Interrupted(_))));
    assert!(!Simulator::default().read(sandbox.path("o")).unwrap().finished);
    assert_eq!(experiment(Simulator::default(), &sandbox).sweep().unwrap().matches, 18);
}

#[test]
fn rating_matchups_can_be_cancelled_and_is_finished_by_the_next_sweep() {
    let sandbox = Sandbox::with(
        "[run]\nseeds = 9\n[toy]\n[derived]\nwon = 'score > 5'\n\
         [matchups]\nseats = ['toy.level', 'toy.panics_every']\ncontestants = [10, 11]\nscore = 'won'",
    );
    let cancelling_at = |is_moment: fn(Event) -> bool| {
        let cancel = CancelToken::default();
        Simulator::default().threads(1).cancel_with(cancel.clone()).on_event(move |event| {
            if is_moment(event) {
                cancel.cancel();
            }
        })
    };
    let while_playing = cancelling_at(|event| matches!(event, Event::Progress { done: 1.., .. }));
    assert!(matches!(experiment(while_playing, &sandbox).sweep(), Err(Error::Interrupted(_))));
    Simulator::default().report(sandbox.path("o")).unwrap();
    let partial_report = sandbox.read("o/report.html");

    let once_played = cancelling_at(|event| matches!(event, Event::Played));
    assert!(matches!(experiment(once_played.clone(), &sandbox).sweep(), Err(Error::Interrupted(_))));
    assert!(Simulator::default().read(sandbox.path("o")).unwrap().finished);
    assert!(!sandbox.path("o/ratings.csv").exists());
    assert!(matches!(once_played.read(sandbox.path("o")), Err(Error::Interrupted(_))));
    assert!(matches!(once_played.report(sandbox.path("o")), Err(Error::Interrupted(_))));

    let results = experiment(Simulator::default(), &sandbox).sweep().unwrap();
    assert_eq!((results.reused_matches, sandbox.csv("o/ratings.csv").len()), (36, 2));
    assert!(sandbox.read("o/report.html") != partial_report);
}

#[test]
fn a_panic_is_a_failed_match_which_is_in_no_statistic_or_timeline() {
    let sandbox = Sandbox::with(SCENARIO);
    let experiment = experiment(Simulator::default(), &sandbox).set("run.timeline_s=1");
    let results = experiment.clone().set("toy.panics_every=4").sweep().unwrap();
    assert_eq!((results.matches, results.failed_matches, &results.points_over_allowance[..]), (14, 4, &[1, 2][..]));
    let failures = sandbox.csv("o/failures.csv");
    assert_eq!(column(&failures, "seed"), ["4", "8", "4", "8"]);
    assert_eq!(failures[0]["cause"], "the model panicked: the dice fell off");
    assert_eq!(
        [&sandbox.csv("o/summary.csv")[0]["score"], &sandbox.csv("o/timeline.csv")[1]["mean"]],
        ["4.71428571"; 2]
    );

    let error = experiment.set("toy.panics_every=1").sweep().unwrap_err();
    assert!(error.to_string().contains("failed on every match") && error.exit_code() == 3, "{error}");
}

#[test]
fn a_slow_model_plays_only_the_matches_that_its_folder_lacks() {
    let sandbox = Sandbox::with(SCENARIO);
    let experiment = experiment(Simulator::default().threads(1), &sandbox).set("toy.sleep_ms=20");
    experiment.sweep().unwrap();
    let results = experiment.seeds(10).sweep().unwrap();
    assert_eq!((results.reused_matches, SLOW_MATCHES_PLAYED.load(Relaxed)), (18, 20));
    assert_eq!(results.point(2).unwrap().metrics["score"].mean, Some(11.0));
}

#[test]
fn a_point_with_too_many_different_values_is_refused_before_it_is_played() {
    let derived: String = (1..100).map(|nth| format!("d{nth} = 'score / {nth}'\n")).collect();
    let sandbox = Sandbox::with(&format!("[run]\nseeds = 2200000\n[toy]\n[derived]\n{derived}"));
    let experiment = experiment(Simulator::default(), &sandbox);
    let error = experiment.sweep().unwrap_err();
    assert!(error.to_string().contains("different values") && error.exit_code() == 2, "{error}");
    assert!(!sandbox.path("o").exists());
    let estimate = experiment.seeds(500_000).estimate_sweep(&SweepOptions::default().summary_only(true)).unwrap();
    assert!(estimate.memory_bytes > 1_000_000_000 && estimate.scratch_bytes > 100_000_000, "{estimate:?}");
}

#[test]
fn run_prints_its_typed_results_as_json() {
    let sandbox = Sandbox::with("[run]\nseeds = 5\n[economy]\n[sweep]\n'economy.capacity' = [100, 200]");
    let json: serde_json::Value = serde_json::from_str(&sandbox.ok("run s.toml --json --out o").stdout).unwrap();
    let mean = json["points"][1]["metrics"]["credits_per_minute"]["mean"].as_f64().unwrap();
    assert_eq!(mean.to_string(), sandbox.csv("o/summary.csv")[1]["credits_per_minute"]);
    assert_eq!((&json["matches"], &json["points"][1]["axes"]["economy.capacity"]), (&10.into(), &"200".into()));
}

#[test]
fn run_checks_the_metrics_that_bands_name() {
    Sandbox::with("[economy]\n[[expect]]\nmetric = 'credit_per_minute'\nmin = 1")
        .run("run s.toml")
        .exits(2)
        .says("did you mean");
}
