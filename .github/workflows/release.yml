# Tests the tool on Linux, Windows and macOS, and builds an executable and a wheel for each.
# They are kept as the run's artifacts. Nothing is published.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --locked
      - run: scripts/install-test.sh crate git
        if: runner.os == 'Linux'

  build:
    needs: test
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      # So that the Windows executable needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      # On Linux this builds in a manylinux container, so that the executable runs with an old glibc too.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          manylinux: "2014"
          args: --release --out wheels

      - name: Install the wheel, and go from init to a report
        run: |
          python -m pip install --no-index wheels/*.whl
          cd "$RUNNER_TEMP"
          balance-sim init economy --out economy.toml
          balance-sim run economy.toml
          grep -q '"name":"credits_per_minute"' results/economy/report.html
          balance-sim init external --out game.toml
          balance-sim init external --lang python --out adapter.py
          balance-sim run game.toml -- python adapter.py

      # An archive keeps the executable's permissions, which an artifact would lose.
      - name: Pack the wheel's executable on its own
        run: |
          python -m zipfile --extract wheels/*.whl unpacked
          mkdir archives
          cd unpacked/*.data/scripts
          if [[ $RUNNER_OS == Windows ]]; then
            python -m zipfile --create "../../../archives/balance-sim-$TARGET.zip" balance-sim.exe
          else
            chmod +x balance-sim
            tar -czf "../../../archives/balance-sim-$TARGET.tar.gz" balance-sim
          fi

      - uses: actions/upload-artifact@v4
        with:
          name: balance-sim-${{ matrix.target }}
          path: |
            wheels/*
            archives/*
          if-no-files-found: error
