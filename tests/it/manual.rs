//! The commands in the README and the tutorial work as written, and the manual's links lead somewhere.
#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::sandbox::{Ran, Sandbox, repo};

/// Saves each TOML block under the name that the line before it ends with, and runs each shell line.
/// Returns how many commands it ran.
fn follow(page: &str, sandbox: &Sandbox) -> usize {
    let text = fs::read_to_string(repo(page)).unwrap();
    let (parts, mut commands) = (text.split("```").collect::<Vec<_>>(), 0);
    for [prose, block] in parts.as_chunks().0 {
        if let Some(toml) = block.strip_prefix("toml\n") {
            sandbox.write(prose.trim_end().strip_suffix("`:").unwrap().rsplit('`').next().unwrap(), toml);
        }
        for line in block.strip_prefix("sh\n").unwrap_or_default().lines() {
            let line = line.replace("cargo run --release --", "balance-sim");
            if !line.starts_with("cargo ") {
                let folder = Path::new(env!("CARGO_BIN_EXE_balance-sim")).parent().unwrap();
                let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
                let mut shell = Command::new("sh");
                shell.args(["-c", &line]).env("PATH", path).current_dir(sandbox.path(""));
                Ran::of(&mut shell).exits(line.ends_with("# exits 1").into());
                commands += 1;
            }
        }
    }
    commands
}

#[test]
fn the_tutorial_runs() {
    assert!(follow("docs/tutorial.md", &Sandbox::new()) >= 10);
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
