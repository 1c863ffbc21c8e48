//! A game of your own in Rust, with the whole command line:
//! `cargo run --example joust -- run examples/joust.toml`

use balance_sim::model::{Observer, Stream};
use balance_sim::params::Mistakes;
use balance_sim::{Cli, Model};

balance_sim::params! {
    /// The `[joust]` section.
    struct Joust {
        /// Chance that the challenger unhorses the champion in one pass.
        skill: f64 = 0.3, unit("chance"), range(0, 1);
        /// The champion keeps the title after this many passes.
        passes: u32 = 3, unit("passes"), range(1, 100);
    }
}

balance_sim::metrics! {
    /// How a joust went.
    struct Outcome {
        /// Whether the challenger won.
        win: bool, headline();
        /// The pass that won it; empty if none did.
        winning_pass: Option<u32>;
    }
}

impl Model for Joust {
    const NAME: &str = "joust";
    const ABOUT: &str = "A challenger rides against the champion.";
    type Params = Self;
    type Metrics = Outcome;
    type Event = ();
    type Scratch = ();

    fn prepare(params: &Self, _: &mut ()) -> Result<Self, Mistakes> {
        Ok(params.clone())
    }

    fn play(&self, seed: u64, _: &mut (), _: &mut impl Observer<()>) -> Outcome {
        let mut luck = Stream::new(seed, "lances");
        let winning_pass = (1..=self.passes).find(|_| luck.chance(self.skill));
        Outcome { win: winning_pass.is_some(), winning_pass }
    }
}

fn main() -> std::process::ExitCode {
    Cli::default().model::<Joust>().main()
}

#[test]
fn the_challenger_has_a_fair_chance() -> Result<(), balance_sim::Error> {
    let verdict = balance_sim::Simulator::default().model::<Joust>().scenario("examples/joust.toml").check()?;
    assert!(verdict.passed(), "{verdict}");
    Ok(())
}
