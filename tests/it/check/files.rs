//! Which bands and rows a check reads, and which files it may write.

use super::{GATE, SMALL, blessed};
use crate::sandbox::Sandbox;

#[test]
fn bands_add_up_along_extends() {
    let sandbox = Sandbox::with(&format!("{SMALL}[[expect]]\nmetric = 'deliveries'\nmax = 0\n"));
    let child = "extends = 's.toml'\n[[expect]]\nmetric = 'deliveries'\nmin = 0\n";
    sandbox.write("child.toml", child);
    sandbox.run("check child.toml").exits(1).prints("failed 1 of 2");
    sandbox.ok("check child.toml --set check.inherit_bands=false").prints("passed 1 check");
    sandbox.write("child.toml", format!("{child}[check]\ninherit_bands = false\n"));
    sandbox.ok("check child.toml").prints("passed 1 check");
}

#[test]
fn an_edited_row_is_compared_with_its_earlier_self() {
    let sandbox =
        Sandbox::with(&format!("[run]\nseeds = 30\npoints = 'units.csv'\n[combat]\n{GATE}tolerance = '50%'\n"));
    let table = |rows: &str| sandbox.write("units.csv", format!("label,combat.aliens.red.hp\n{rows}"));
    table("imp,4\nogre,30\n,5\ntwin,6\ntwin,7\n");
    sandbox.ok("check s.toml --bless");
    table("twin,7\nogre,33\nimp,4\n,5\ntwin,6\n");
    sandbox.ok("check s.toml");
    table("imp,4\nogre,90\n,5\ntwin,6\ntwin,7\n");
    sandbox.run("check s.toml").exits(1).prints("point 2 (ogre): was ");
    table("imp,4\nogre,30\n,8\ntwin,6\ntwin,9\n");
    sandbox.run("check s.toml").exits(1).prints("2 points came and 2 points went");
}

#[test]
fn no_report_replaces_a_file_that_the_scenario_reads() {
    let sandbox = Sandbox::with("extends = 'base.toml'\n[[expect]]\nmetric = 'ttk_s'\nmin = 0\n");
    sandbox.write("base.toml", "[run]\nseeds = 2\npoints = 'units.csv'\n[combat]\n");
    sandbox.write("units.csv", "label,combat.aliens.red.hp\nimp,4\n");
    let before = sandbox.files(".");
    for option in ["--markdown base.toml", "--junit ./units.csv", "--junit a --markdown a"] {
        sandbox.run(&format!("check s.toml {option}")).exits(2).says("would replace");
    }
    assert_eq!(sandbox.files("."), before);
}

#[test]
fn a_check_that_cannot_be_made_leaves_no_earlier_pass_standing() {
    let (sandbox, check) = (blessed(SMALL), "check s.toml --junit j.xml --markdown m.md");
    sandbox.ok(check);
    let root = sandbox.read("j.xml").lines().nth(1).unwrap().to_owned();
    assert!(root.starts_with("<testsuites ") && root.contains("errors=\"0\"") && !root.contains("skipped"), "{root}");

    sandbox.write("s.toml", "[economy");
    sandbox.run(check).exits(2);
    assert!(sandbox.read("j.xml").contains("errors=\"1\"") && !sandbox.read("m.md").contains("passed"));

    let own_words = "## Balance check passed\n\nOr so we hope.\n";
    ["j.xml", "m.md"].into_iter().for_each(|name| sandbox.write(name, own_words));
    sandbox.run(check).exits(2);
    assert_eq!([sandbox.read("j.xml"), sandbox.read("m.md")], [own_words; 2]);
}

#[test]
fn blessing_a_tuned_copy_leaves_the_baseline_of_the_original() {
    let tuning =
        "[tune.vary]\n'convoy.minutes' = { from = 60, to = 600 }\n[[tune.targets]]\nmetric = 'trips'\nmax = 2\n";
    let sandbox = blessed(&format!("[convoy]\n{tuning}"));
    let baseline = sandbox.read("base.csv");
    sandbox.ok("tune s.toml");
    sandbox.run("check results/s.tune/tuned.toml --bless").exits(2).says("was tuned from");
    sandbox.ok("check results/s.tune/tuned.toml --bless --set check.baseline=tuned.csv");
    assert_eq!(sandbox.read("base.csv"), baseline);
}

#[cfg(unix)]
#[test]
fn blessing_writes_through_a_link() {
    let sandbox = Sandbox::with(&format!("{SMALL}{GATE}"));
    sandbox.write("kept/real.csv", "");
    std::os::unix::fs::symlink("kept/real.csv", sandbox.path("base.csv")).unwrap();
    sandbox.ok("check s.toml --bless");
    assert!(sandbox.path("base.csv").is_symlink() && sandbox.read("kept/real.csv").contains("balance-sim baseline"));
}

#[test]
fn the_library_gives_the_verdict_that_the_command_prints() {
    let sandbox = blessed(SMALL);
    let experiment = balance_sim::Simulator::built_in().scenario(sandbox.path("s.toml")).out(sandbox.path("out"));
    let verdict = experiment.check().unwrap();
    assert!(verdict.passed(), "{verdict}");
    let verdict = experiment.set("economy.speed=2").check().unwrap();
    assert!(!verdict.passed() && verdict.failures().any(|check| check.name == "deliveries"));
    assert!(verdict.to_string().starts_with("FAIL: "), "{verdict}");
}
