#!/usr/bin/env bash
# Installs the tool as users do, and goes from `init` to a report in an empty folder.
#
#   scripts/install-test.sh [--profile dev|release] [wheel] [crate] [git]
#
# With no names it tries all three. CI tries the wheel, and the release workflow the other two. The git install sees only
# what is committed. With the default profile, dev, all three reuse what `cargo test` built: the wheel its executable,
# and the other two its dependencies.
set -euo pipefail
cd "$(dirname "$0")/.."

profile=dev
if [[ ${1:-} == --profile ]]; then
    profile=$2
    shift 2
fi
if (($# == 0)); then set -- wheel crate git; fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
build=(--quiet --locked --profile "$profile")
# `cargo install` compiles this crate again from another folder, which is quickest with no optimisation.
install=(cargo install "${build[@]}" --config profile.dev.package.balance-sim.opt-level=0)

# Each of these functions leaves the executable in $1/bin.
install_crate() {
    cargo package --quiet --locked --no-verify --allow-dirty
    mkdir "$scratch/source"
    tar -xzf "$CARGO_TARGET_DIR/package/balance-sim-$(cargo pkgid | sed 's/.*[#@]//').crate" \
        -C "$scratch/source" --strip-components=1 --touch
    "${install[@]}" --root "$1" --path "$scratch/source"
}

install_git() {
    "${install[@]}" --root "$1" --git "file://$PWD" --rev "$(git rev-parse HEAD)" balance-sim
}

install_wheel() {
    scripts/python-tools.sh
    target/python/bin/maturin build "${build[@]}" --out "$scratch/wheels"
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check --no-index "$scratch"/wheels/*.whl
    target/python/bin/uvx --quiet --no-cache --offline --python "$1/bin/python" \
        --from "$scratch"/wheels/*.whl balance-sim --version
}

for source in "$@"; do
    "install_$source" "$scratch/$source"
    mkdir "$scratch/$source/empty"
    (
        cd "$scratch/$source/empty"
        PATH=$scratch/$source/bin:$PATH
        [[ $(command -v balance-sim) == "$scratch/$source/bin/balance-sim" ]]
        balance-sim init economy --out economy.toml
        balance-sim run economy.toml --seeds 100 --quiet >/dev/null
        rm results/economy/report.html
        balance-sim report results/economy
        grep -q '"name":"credits_per_minute"' results/economy/report.html

        balance-sim init external --out game.toml
        balance-sim init external --lang python --out adapter.py
        balance-sim run game.toml --seeds 100 --quiet -- python3 adapter.py >/dev/null
        grep -q '"name":"damage"' results/game/report.html
    )
    echo "$source: installed, and went from init to a report."
done
