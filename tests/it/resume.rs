//! A run that is stopped in any way ends with the bytes of one that was not.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::thread::sleep;
use std::time::Duration;

use balance_sim::model::Stream;

use crate::sandbox::Sandbox;

/// Each point outlasts several checkpoints, so that stops fall inside points and between them.
const SCENARIO: &str = "[run]\nseeds = 9000\ntimeline_s = 600\n[economy]\nminutes = 60\nharvesters = 12\n\
                        [sweep]\n'economy.capacity' = [100, 200, 300]";
const RUN: &str = "run s.toml --out r --threads 1";

static UNBROKEN: LazyLock<BTreeMap<String, u64>> = LazyLock::new(|| {
    let sandbox = Sandbox::with(SCENARIO);
    sandbox.ok("run s.toml --out r");
    sandbox.files("r")
});

fn size(sandbox: &Sandbox, name: &str) -> u64 {
    fs::metadata(sandbox.path(name)).map_or(0, |file| file.len())
}

/// Starts a command and returns once it has saved some work.
fn under_way(sandbox: &Sandbox, mut command: Command) -> Child {
    let before = size(sandbox, "r/checkpoints.partial");
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while size(sandbox, "r/checkpoints.partial") < before + 400 {
        assert!(child.try_wait().unwrap().is_none(), "the run ended before it could be stopped");
        sleep(Duration::from_millis(2));
    }
    child
}

fn signal(sandbox: &Sandbox, child: &Child, name: &str) {
    sandbox.run_in_shell(&format!("kill -{name} {}", child.id())).exits(0);
}

fn killed(options: &str) -> Sandbox {
    let sandbox = Sandbox::with(SCENARIO);
    let mut child = under_way(&sandbox, sandbox.command(&format!("{RUN} {options}")));
    child.kill().unwrap();
    child.wait().unwrap();
    sandbox
}

#[test]
fn kills_at_random_moments_change_nothing() {
    let (sandbox, mut moments) = (Sandbox::with(SCENARIO), Stream::new(1, "kills"));
    let mut kills_after_saved_work = 0;
    // The first kills fall round the start of a run, and the later ones after it has saved some work.
    for (waits_for_work, longest_ms) in
        [(false, 5), (false, 10), (false, 20), (false, 40), (true, 100), (false, 20), (true, 100)]
    {
        let mut command = sandbox.command(RUN);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = if waits_for_work { under_way(&sandbox, command) } else { command.spawn().unwrap() };
        sleep(Duration::from_millis(moments.below(longest_ms).into()));
        child.kill().unwrap();
        kills_after_saved_work += u32::from(child.wait().unwrap().code().is_none() && waits_for_work);
    }
    assert_eq!(kills_after_saved_work, 2);
    sandbox.ok("run s.toml --out r").says("Resuming");
    assert_eq!(sandbox.files("r"), *UNBROKEN);
}

#[test]
fn work_inside_a_point_is_kept_with_summary_only() {
    let sandbox = killed("--summary-only");
    let ran = sandbox.ok("run s.toml --out r --summary-only").says("Resuming");
    assert!(!ran.stderr.contains("at 0%"), "{}", ran.stderr);
    for table in ["summary.csv", "stats.csv", "timeline.csv"] {
        assert_eq!(sandbox.files("r")[table], UNBROKEN[table]);
    }
}

#[test]
fn a_torn_write_to_any_file_is_mended() {
    let sandbox = killed("");
    let tear = |name: &str, how: fn(&mut Vec<u8>)| {
        let copy = Sandbox::with(SCENARIO);
        sandbox
            .files("r")
            .keys()
            .map(|name| format!("r/{name}"))
            .for_each(|name| copy.write(&name, fs::read(sandbox.path(&name)).unwrap()));
        let mut bytes = fs::read(copy.path(name)).unwrap();
        how(&mut bytes);
        copy.write(name, bytes);
        copy.ok("run s.toml --out r");
        assert_eq!(copy.files("r"), *UNBROKEN, "{name}");
    };
    tear("r/checkpoints.partial", |bytes| bytes.truncate(bytes.len() - 7));
    tear("r/open-point.partial", |bytes| bytes.truncate(bytes.len() / 2));
    tear("r/matches.csv.partial", |bytes| bytes[2000..2100].fill(0));
    tear("r/stats.csv.partial", |bytes| bytes.extend(b"1,100,cred"));
}

#[test]
fn running_out_of_space_exits_3_and_resumes() {
    let sandbox = Sandbox::with(SCENARIO);
    for blocks in [1, 300] {
        sandbox.run_in_shell(&format!("ulimit -f {blocks}; exec balance-sim {RUN}")).exits(3).says("cannot write");
    }
    sandbox.ok("run s.toml --out r").says("Resuming");
    assert_eq!(sandbox.files("r"), *UNBROKEN);
}

#[test]
fn signals_end_a_run_with_their_codes_and_nohup_survives_a_hangup() {
    let sandbox = Sandbox::with(SCENARIO);
    for (name, code) in [("INT", 130), ("TERM", 143)] {
        let mut child = under_way(&sandbox, sandbox.command(RUN));
        signal(&sandbox, &child, name);
        assert_eq!(child.wait().unwrap().code(), Some(code));
    }
    let mut nohup = sandbox.program("nohup");
    nohup.arg(env!("CARGO_BIN_EXE_balance-sim")).args(RUN.split(' '));
    let mut child = under_way(&sandbox, nohup);
    signal(&sandbox, &child, "HUP");
    assert!(child.wait().unwrap().success());
    assert_eq!(sandbox.files("r"), *UNBROKEN);
}

#[test]
fn a_folder_in_use_is_refused_until_its_process_dies() {
    let sandbox = Sandbox::with(SCENARIO);
    let mut child = under_way(&sandbox, sandbox.command(RUN));
    signal(&sandbox, &child, "STOP");
    let second = sandbox.run("run s.toml --out r --overwrite");
    child.kill().unwrap();
    child.wait().unwrap();
    second.exits(2).says("in progress");
    sandbox.ok("run s.toml --out r --overwrite --seeds 2");
}

#[test]
fn an_unfinished_folder_is_not_replaced_and_says_how_to_resume_it() {
    let sandbox = killed("");
    let before = sandbox.files("r");
    assert!(!before.keys().any(|name| name.ends_with(".csv")));
    let ran = sandbox.run("run s.toml --out r --seeds 5").exits(2).says("--overwrite");
    ran.says("was: seeds = 9000").says("now: seeds = 5").says("run r/scenario.toml --out r");
    sandbox.run("compare r r").exits(2).says("unfinished");
    assert_eq!(sandbox.files("r"), before);

    sandbox.ok("report r");
    sandbox.ok("export r --format csv-semicolon").says("partial");
    sandbox.ok("run r/scenario.toml --out r").says("Resuming");
    assert_eq!(sandbox.files("r"), *UNBROKEN);
}

#[test]
fn a_second_sigterm_does_not_cut_the_first_one_short() {
    let sandbox = Sandbox::with(SCENARIO);
    let mut command = sandbox.command(RUN);
    let log = fs::File::create(sandbox.path("log")).unwrap();
    let mut child = command.stdout(Stdio::null()).stderr(log).spawn().unwrap();
    while size(&sandbox, "r/checkpoints.partial") == 0 {
        sleep(Duration::from_millis(2));
    }
    sandbox.run_in_shell(&format!("kill -TERM {0}; kill -TERM {0}", child.id()));
    assert_eq!(child.wait().unwrap().code(), Some(143));
    assert!(sandbox.read("log").contains("Finished work is kept"));
}
