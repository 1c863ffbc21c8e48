//! Times the library's main calls on a usual input and on one ten times the size, and prints a Markdown table.
//!
//! A growth well over 10 is a cost that rises faster than its input. The last column is the same job on the larger
//! input through the command line, whole process. Each time is the best of some rounds.
//!
//! `cargo bench --bench library [-- ROUNDS]`

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;
use std::{env, fs, io};

use balance_sim::model::{Model, Nobody};
use balance_sim::models::economy::Economy;
use balance_sim::{CheckOptions, CompareOptions, Experiment, RankOptions, Simulator, SweepOptions};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const DEFAULT_ROUNDS: u32 = 3;

struct Job {
    name: &'static str,
    /// The call, given the scale of the inputs: 1 or 10.
    call: fn(u32) -> Result,
    /// The arguments of the command that does the same at a scale of 10, if one does.
    command: Option<&'static str>,
}

/// The jobs of one round run in this order in one folder, and some read what earlier ones wrote.
const JOBS: &[Job] = &[
    Job {
        name: "`prepare`, and `play` 2,000 economy matches",
        call: |scale| {
            let economy: Economy = balance_sim::prepare("[economy]")?;
            let mut scratch = Default::default();
            (0..2000 * scale).try_for_each(|seed| keep(economy.play(seed.into(), &mut scratch, &mut Nobody)))
        },
        command: None,
    },
    Job {
        name: "`estimate_sweep`, loading a table of 2,000 points",
        call: |_| keep(scenario("table").estimate_sweep(&SweepOptions::default())?),
        command: Some("run table.toml --dry-run"),
    },
    Job {
        name: "`sweep`, one point of 20,000 seeds",
        call: |_| keep(scenario("seeds").sweep()?),
        command: Some("run seeds.toml"),
    },
    Job {
        name: "`sweep`, 500 points of 20 seeds",
        call: |_| keep(scenario("grid").out("a").sweep()?),
        command: Some("run grid.toml --out a"),
    },
    Job {
        name: "`sweep`, the same with a `set`",
        call: |_| keep(scenario("grid").set("economy.speed=1.1").out("b").sweep()?),
        command: Some("run grid.toml --set economy.speed=1.1 --out b"),
    },
    Job {
        name: "`compare`, those two",
        call: |_| keep(Simulator::built_in().compare(&CompareOptions::runs("a", "b"))?),
        command: Some("compare a b"),
    },
    Job {
        name: "`report`, one of them",
        call: |_| keep(Simulator::built_in().report("a")?),
        command: Some("report a"),
    },
    Job {
        name: "`read`, and all its `points`",
        call: |_| Simulator::built_in().read("a")?.points()?.try_for_each(|point| keep(point?)),
        command: None,
    },
    Job {
        name: "`read`, and each `point` by its number",
        call: |scale| {
            let results = Simulator::built_in().read("a")?;
            (1..=500 * scale).try_for_each(|number| keep(results.point(number)?))
        },
        command: None,
    },
    Job {
        name: "`sweep` again, finding it finished, as JSON",
        call: |_| Ok(serde_json::to_writer(io::sink(), &scenario("grid").out("a").sweep()?)?),
        command: Some("run grid.toml --out a --json"),
    },
    Job {
        name: "`check`, blessing those 500 points",
        call: |_| keep(scenario("grid").check_with(&CheckOptions::default().bless(true))?),
        command: Some("check grid.toml --bless"),
    },
    Job {
        name: "`check`, against that baseline",
        call: |_| keep(scenario("grid").overwrite(true).check()?),
        command: Some("check grid.toml --overwrite"),
    },
    Job {
        name: "`sweep`, rating 400 matchups of 10 seeds",
        call: |_| keep(scenario("matchups").sweep()?),
        command: Some("run matchups.toml"),
    },
    Job {
        name: "`tune`, 2 parameters at 5 points",
        call: |_| keep(scenario("tune").tune()?),
        command: Some("tune tune.toml"),
    },
    Job {
        name: "`rank`, 2 parameters, 1,024 samples",
        call: |scale| keep(scenario("tune").rank_with(&RankOptions::default().samples(1024 * scale))?),
        command: Some("sensitivity tune.toml --samples 10240"),
    },
];

fn scenario(stem: &str) -> Experiment {
    Simulator::built_in().scenario(format!("{stem}.toml"))
}

/// Stops the compiler from leaving out the work that made a value.
fn keep<T>(value: T) -> Result {
    black_box(value);
    Ok(())
}

/// Writes the jobs' scenarios into the current folder.
fn write_inputs(scale: u32) -> io::Result<()> {
    let rows: String = (0..2000 * scale).map(|row| format!("row {row},{}\n", 100 + row % 500)).collect();
    fs::write("table.csv", format!("label,economy.capacity\n{rows}"))?;
    fs::write("table.toml", "[run]\nseeds = 1\npoints = 'table.csv'\n[economy]\n")?;
    fs::write("seeds.toml", format!("[run]\nseeds = {}\n[economy]\n", 20_000 * scale))?;

    let grid = format!(
        "[run]\nseeds = 20\n[economy]\n[check]\nbaseline = 'baseline.csv'\n\
         [[expect]]\nmetric = 'credits_per_minute'\nmin = 1\n\
         [sweep]\neconomy.capacity = {{ from = 101, to = {}, step = 1 }}\n\
         economy.ore_value = {{ from = 20, to = 500, step = 20 }}\n",
        100 + 20 * scale
    );
    fs::write("grid.toml", grid)?;

    let contestants: Vec<u32> = (1..=(400 * scale).isqrt()).collect();
    let matchups = format!(
        "[run]\nseeds = 10\n[combat]\nenemies = {{ red = 1, guard = 1 }}\n[derived]\nquick = 'ttk_s < 10'\n\
         [matchups]\nseats = ['combat.aliens.red.hp', 'combat.aliens.guard.hp']\n\
         contestants = {contestants:?}\nscore = 'quick'\n"
    );
    fs::write("matchups.toml", matchups)?;

    let tune = format!(
        "[economy]\n[sweep]\neconomy.starting_credits = {{ from = 1001, to = {}, step = 1 }}\n\
         [tune.vary]\neconomy.capacity = {{ from = 100, to = 600 }}\neconomy.speed = {{ from = 0.5, to = 8.0 }}\n\
         [[tune.targets]]\nmetric = 'credits_per_minute'\nmin = 580\nmax = 620\n",
        1000 + 5 * scale
    );
    fs::write("tune.toml", tune)
}

fn run_command(arguments: &str) -> Result {
    let output = Command::new(env!("CARGO_BIN_EXE_balance-sim")).args(arguments.split(' ')).output()?;
    // A status of 1 is a verdict, such as a target that is not met.
    match output.status.code() {
        Some(0 | 1) => Ok(()),
        _ => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

/// The least time that `run` takes on each job, in milliseconds. Every round starts in an empty folder.
fn best_times_ms(rounds: u32, scale: u32, run: impl Fn(&Job) -> Result) -> Result<Vec<f64>> {
    let mut times_ms = vec![f64::INFINITY; JOBS.len()];
    for _ in 0..rounds {
        let (home, folder) = (env::current_dir()?, tempfile::tempdir()?);
        env::set_current_dir(&folder)?;
        write_inputs(scale)?;
        for (job, best_ms) in JOBS.iter().zip(&mut times_ms) {
            let started = Instant::now();
            run(job).map_err(|error| format!("{}: {error}", job.name))?;
            *best_ms = best_ms.min(1000.0 * started.elapsed().as_secs_f64());
        }
        env::set_current_dir(home)?;
    }
    Ok(times_ms)
}

fn main() -> Result {
    let rounds = env::args().find_map(|argument| argument.parse().ok()).unwrap_or(DEFAULT_ROUNDS);
    let usual = best_times_ms(rounds, 1, |job| (job.call)(1))?;
    let large = best_times_ms(rounds, 10, |job| (job.call)(10))?;
    let commands = best_times_ms(rounds, 10, |job| job.command.map_or(Ok(()), run_command))?;
    println!("| call | ms | ten times the size, ms | growth | that on the command line, ms |");
    println!("| --- | ---: | ---: | ---: | ---: |");
    for (nth, job) in JOBS.iter().enumerate() {
        let command = job.command.map_or(String::new(), |_| format!("{:.0}", commands[nth]));
        println!(
            "| {} | {:.0} | {:.0} | {:.1} | {command} |",
            job.name,
            usual[nth],
            large[nth],
            large[nth] / usual[nth]
        );
    }
    Ok(())
}
