//! The commands in the README and the tutorials work as written, and the manual's links lead somewhere.
#![cfg(unix)]

use std::fs;

use crate::sandbox::{Sandbox, repo};

/// Follows a page as a reader would, and returns how many commands it ran.
///
/// A block of code that comes after "`NAME`:" is saved under that name. Each line of a shell block is run, and must
/// succeed unless it ends with `# exits 1`. Lines that build or install the tool are skipped.
fn follow(page: &str, sandbox: &Sandbox) -> usize {
    let text = fs::read_to_string(repo(page)).unwrap();
    let parts: Vec<&str> = text.split("```").collect();
    let mut commands = 0;
    for [prose, block] in parts.as_chunks().0 {
        let (language, code) = block.split_once('\n').unwrap();
        if language == "sh" {
            let lines = code.lines().map(|line| line.replace("cargo run --release --", "balance-sim"));
            for line in lines.filter(|line| !["cargo ", "pip "].iter().any(|tool| line.starts_with(tool))) {
                sandbox.run_in_shell(&line).exits(line.ends_with("# exits 1").into());
                commands += 1;
            }
        } else if let Some(before) = prose.trim_end().strip_suffix("`:") {
            sandbox.write(before.rsplit('`').next().unwrap(), code);
        }
    }
    commands
}

#[test]
fn the_tutorial_runs() {
    assert!(follow("docs/tutorial.md", &Sandbox::new()) >= 10);
}

#[test]
fn the_tutorial_for_your_own_game_runs() {
    assert!(follow("docs/tutorial-own-game.md", &Sandbox::new()) >= 6);
}

#[test]
fn the_tutorial_of_the_first_release_still_runs() {
    assert_eq!(follow("tests/stored/first-release/tutorial.md", &Sandbox::new()), 11);
}

#[test]
fn the_readme_runs_and_its_example_is_current() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(repo("configs"), sandbox.path("configs")).unwrap();
    assert!(follow("README.md", &sandbox) >= 3);
    for (made, kept) in [
        ("results/capacity_ore/summary.csv", "results/example/summary.csv"),
        ("match.svg", "results/example/match.svg"),
    ] {
        assert!(sandbox.read(made) == fs::read_to_string(repo(kept)).unwrap(), "{kept} is out of date");
    }
}

#[test]
fn links_lead_to_files() {
    let pages = ["docs", "docs/models"].into_iter().flat_map(|dir| fs::read_dir(repo(dir)).unwrap());
    for page in pages.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).chain([repo("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(
                link.starts_with("http") || page.parent().unwrap().join(link).exists(),
                "{link} in {}",
                page.display()
            );
        }
    }
}
