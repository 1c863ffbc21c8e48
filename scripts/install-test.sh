#!/usr/bin/env bash
# Installs the tool as users do, from the packaged crate and from a git URL, and goes from `init` to a
# report in an empty folder. The git install sees only what is committed.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# One build folder, so that the two installs compile the dependencies once.
export CARGO_TARGET_DIR=$PWD/target/install-test

cargo package --quiet --locked --no-verify --allow-dirty
tar -xzf "$CARGO_TARGET_DIR/package/balance-sim-$(cargo pkgid | sed 's/.*[#@]//').crate" -C "$scratch" --touch
cargo install --quiet --locked --root "$scratch/from-crate" --path "$scratch"/balance-sim-*
cargo install --quiet --locked --root "$scratch/from-git" --git "file://$PWD" --rev "$(git rev-parse HEAD)" balance-sim

for install in from-crate from-git; do
    (
        PATH=$scratch/$install/bin:$PATH
        mkdir "$scratch/$install/empty"
        cd "$scratch/$install/empty"
        balance-sim init economy >economy.toml
        balance-sim run economy.toml
        rm results/economy/report.html
        balance-sim report results/economy
        grep -q '<svg' results/economy/report.html
    )
    echo "$install: installed, and went from init to a report."
done
