#!/usr/bin/env bash
# Builds the Windows executable on Debian, and installs what that and Wine need (as root).
#
#   scripts/windows/build.sh [dev|release] [more options for cargo build...]
#
# It leaves target/windows/balance-sim.exe. The default profile, dev, optimises nothing, and so builds soonest.
set -euo pipefail
cd "$(dirname "$0")/../.."

profile=${1:-dev}
target=x86_64-pc-windows-gnu
out=$PWD/target/windows

if ! command -v x86_64-w64-mingw32-gcc >/dev/null || ! command -v wine >/dev/null; then
    apt-get update
    apt-get install -y --no-install-recommends gcc-mingw-w64-x86-64 wine wine64
fi

options=(--locked --target "$target" --target-dir "$out" --profile "$profile"
    --config profile.dev.opt-level=0 --config 'profile.dev.package."*".opt-level=0')
# Without `rustup target add x86_64-pc-windows-gnu`, build the standard library from conda-forge's copy of its source.
if [[ ! -d $(rustc --print target-libdir --target "$target") ]]; then
    if [[ ! -d $out/rust ]]; then
        micromamba create --yes --prefix "$out/rust" --channel conda-forge rust=1.95.0 rust-src=1.95.0
    fi
    export PATH=$out/rust/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=gcc
    options+=("-Zbuild-std=std,panic_abort,panic_unwind")
fi
cargo build --bin balance-sim "${options[@]}" "${@:2}"
cp "$out/$target/${profile/#dev/debug}/balance-sim.exe" "$out"

x86_64-w64-mingw32-gcc -shared -o "$out/bcryptprimitives.dll" scripts/windows/process_prng.c -ladvapi32
