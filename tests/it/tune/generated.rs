//! Generated tuning problems on a cheap game, and a judge that replays each answer on fresh seeds.
//! `benches/verdicts.rs` runs many of them, and the tests a few.

use balance_sim::model::{Observer, Stream};
use balance_sim::params::Mistakes;
use balance_sim::{Model, Simulator, Tuned};

balance_sim::params! {
    /// A hero whose strength is a product of powers of three numbers, and is 1 when each is 10.
    struct Hero {
        /// A number to tune.
        a: f64 = 10.0;
        /// A number to tune.
        b: f64 = 10.0;
        /// A number to tune.
        c: f64 = 10.0;
        /// The power of `b` in the strength.
        power_b: f64 = 0.5;
        /// The power of `c` in the strength.
        power_c: f64 = -0.5;
        /// The standard deviation of the logarithm of the score.
        noise: f64 = 0.2;
        /// The odds of a disaster at a strength of 1.
        odds: f64 = 1.0;
        /// The power of the strength by which those odds fall.
        steepness: f64 = 3.0;
    }
}

balance_sim::metrics! {
    /// How a match went.
    struct Outcome {
        /// 100 times the strength on average, with skewed noise.
        score: f64;
        /// 100 times `b` over `a` on average.
        style: f64;
        /// Whether there was no disaster.
        win: bool;
        /// 0, or about 200 after a disaster.
        lost: f64;
        /// What was lost, on top of a noisy upkeep of about 10.
        cost: f64;
        /// About 20, or none after a disaster.
        time_s: Option<f64>;
    }
}

impl Model for Hero {
    const NAME: &str = "hero";
    const ABOUT: &str = "A game for testing the tuner.";
    type Params = Self;
    type Metrics = Outcome;
    type Event = ();
    type Scratch = ();

    fn prepare(params: &Self, _: &mut ()) -> Result<Self, Mistakes> {
        Ok(params.clone())
    }

    fn play(&self, seed: u64, _: &mut (), _: &mut impl Observer<()>) -> Outcome {
        let mut luck = Stream::new(seed, "hero");
        let strength = self.a / 10.0 * libm::pow(self.b / 10.0, self.power_b) * libm::pow(self.c / 10.0, self.power_c);
        let [first, second] = luck.normal_pair().map(|normal| libm::exp(self.noise * (normal - self.noise / 2.0)));
        let odds = self.odds / libm::pow(strength, self.steepness);
        let win = !luck.chance(odds / (1.0 + odds));
        let lost = if win { 0.0 } else { luck.between(100.0, 300.0) };
        Outcome {
            score: 100.0 * strength * first,
            style: 100.0 * self.b / self.a * second,
            win,
            lost,
            cost: 10.0 * second + lost,
            time_s: win.then_some(20.0 * first),
        }
    }
}

/// The kinds of problem, which take turns.
pub const KINDS: [&str; 10] = [
    "a narrow band",
    "two bands",
    "a win rate",
    "a share near 1",
    "a small share between two ends",
    "a rare loss",
    "a rare loss on top of noise",
    "a time that is sometimes missing",
    "a mean with one end",
    "a 95th percentile",
];

struct Target {
    metric: &'static str,
    is_p95: bool,
    min: f64,
    max: f64,
}

pub struct Problem {
    hero: Hero,
    targets: Vec<Target>,
    parameters: usize,
    first_seed: u64,
    pub budget: u64,
}

impl Problem {
    /// The `nth` problem. Every third has a tight budget. Where events are rare, the hero starts near the band's end,
    /// on either side of it, which is where a verdict is hardest.
    pub fn new(nth: usize) -> Self {
        let mut draw = Stream::new(nth as u64, "problem");
        let mut between = |low: f64, high: f64| low * libm::pow(high / low, draw.unit());
        let (noise, steepness) = (between(0.05, 0.5), between(2.0, 8.0));
        let mut hero =
            Hero { power_b: between(0.2, 1.0), power_c: -between(0.2, 1.0), noise, steepness, ..Hero::default() };
        let (level, width, rare) = (between(40.0, 250.0), between(0.02, 0.1), between(0.003, 0.03));
        let band = |metric, min, max| Target { metric, is_p95: false, min, max };
        let around = |metric, level: f64| band(metric, level * (1.0 - width), level * (1.0 + width));
        let (share, endless) = (between(0.25, 0.75), f64::INFINITY);
        hero.odds = rare * between(0.7, 6.0);
        let targets = match nth % KINDS.len() {
            0 => vec![around("score", level)],
            1 => vec![around("score", level), around("style", between(60.0, 160.0))],
            2 => vec![band("win", share - width, share + width)],
            3 => vec![band("win", 1.0 - rare, endless)],
            4 => vec![band("win", 1.0 - 4.0 * rare, 1.0 - rare)],
            5 => vec![band("lost", -endless, 200.0 * rare)],
            6 => vec![band("cost", -endless, 10.0 + 200.0 * rare)],
            7 => vec![band("time_s", 10.0, 30.0)],
            8 => vec![band("score", between(98.0, 250.0), endless)],
            _ => vec![Target { is_p95: true, ..around("score", level) }],
        };
        let budget = if nth % 3 == 2 { between(60.0, 2000.0) as u64 } else { 1_000_000 };
        Self { hero, targets, parameters: 2 + nth / KINDS.len() % 2, first_seed: 1 + 20_000 * nth as u64, budget }
    }

    fn scenario(&self) -> String {
        let Hero { power_b, power_c, noise, odds, steepness, .. } = self.hero;
        let mut text = format!(
            "[run]\nfirst_seed = {}\n[hero]\npower_b = {power_b}\npower_c = {power_c}\nnoise = {noise}\nodds = {odds}\n\
             steepness = {steepness}\n[tune]\nbudget = {}\n[tune.vary]\n",
            self.first_seed, self.budget
        );
        for name in &["a", "b", "c"][..self.parameters] {
            text += &format!("hero.{name} = {{ from = 2.0, to = 50.0 }}\n");
        }
        for Target { metric, is_p95, min, max } in &self.targets {
            text +=
                &format!("[[tune.targets]]\nmetric = '{metric}'\nstat = '{}'\n", if *is_p95 { "p95" } else { "mean" });
            for (key, end) in [("min", min), ("max", max)].into_iter().filter(|(_, end)| end.is_finite()) {
                text += &format!("{key} = {end}\n");
            }
        }
        text
    }

    pub fn tune(&self, batch: u32) -> Tuned {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("s.toml");
        std::fs::write(&path, self.scenario()).unwrap();
        let experiment = Simulator::default().model::<Hero>().threads(1).scenario(path).out(dir.path().join("out"));
        experiment.set(format!("tune.batch={batch}")).tune().unwrap()
    }

    /// Whether the tuned values meet every target on so many seeds that `tune` never plays.
    pub fn holds(&self, tuned: &Tuned, seeds: u64) -> bool {
        let value = |nth: usize| tuned.parameters.get(nth).map_or(10.0, |parameter| parameter.tuned.as_f64().unwrap());
        let hero = Hero { a: value(0), b: value(1), c: value(2), ..self.hero.clone() };
        let play = |seed| hero.play(2_000_000_000 + seed, &mut (), &mut balance_sim::model::Nobody);
        let outcomes: Vec<Outcome> = (0..seeds).map(play).collect();
        self.targets.iter().all(|target| {
            let values = outcomes.iter().filter_map(|outcome| match target.metric {
                "score" => Some(outcome.score),
                "style" => Some(outcome.style),
                "win" => Some(outcome.win.into()),
                "lost" => Some(outcome.lost),
                "cost" => Some(outcome.cost),
                _ => outcome.time_s,
            });
            let mut values: Vec<f64> = values.collect();
            let count = values.len();
            let statistic = match target.is_p95 {
                true => *values.select_nth_unstable_by(count * 95 / 100, f64::total_cmp).1,
                false => values.iter().sum::<f64>() / count as f64,
            };
            (target.min..=target.max).contains(&statistic) && count as f64 >= 0.99 * seeds as f64
        })
    }
}
