"""Times the whole `balance-sim run` process beside the yardsticks, and prints a Markdown table.

The programs take turns, on the same number of threads, and each keeps its best round. A run is one point, so
no map is reused, and it writes every file. The yardsticks ignore water and compute only credits.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
YARDSTICKS = ROOT / "benches" / "yardsticks"
MESA_PROCESSES = 2


@dataclass(frozen=True)
class Work:
    name: str
    water: str
    harvesters: int
    minutes: int
    matches: int
    rules: str = ""


# Rules that the tick loop lacks. Each load takes 20 goes.
DOCKS_AND_REGROWTH = (
    "docks = 1\nunload_s = 2\nreturn_at = 1\nharvest_s = 0.2\nregrowth = { amount = 25, every_s = 3 }\n"
)
SMALL_TILES = DOCKS_AND_REGROWTH + "harvest_amount = 10\n"
RICH_TILES = DOCKS_AND_REGROWTH + "harvest_amount = 25\ncapacity = 500\nore_value = 300\ngem_value = 600\n"

WORKS = [
    Work('defaults, `water = "ignore"`', "ignore", 3, 10, 400_000),
    Work("defaults, water blocking", "block", 3, 10, 400_000),
    Work("7 harvesters for 25 minutes, water blocking", "block", 7, 25, 100_000),
    Work("docks, regrowth and 20 goes a load, 12 goes a tile", "block", 3, 10, 200_000, RICH_TILES),
    Work("docks, regrowth and 20 goes a load, 5 goes a tile", "block", 3, 10, 200_000, SMALL_TILES),
]


def output_of(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], check=False, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout


def yardstick_rate(*command: object) -> float:
    """The matches a second that a yardstick reports, which leaves out its start-up."""
    (rate,) = re.findall(r"matches_per_s=([\d.]+)", output_of(*command))
    return float(rate)


def our_rate(binary: Path, work: Work, threads: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        scenario = Path(folder, "bench.toml")
        scenario.write_text(
            f'[economy]\nwater = "{work.water}"\nharvesters = {work.harvesters}\nminutes = {work.minutes}\n'
            + work.rules
        )
        options = ["--seeds", work.matches, "--threads", threads, "--out", Path(folder, "out"), "--quiet"]
        start = time.perf_counter()
        output_of(binary, "run", scenario, *options)
        return work.matches / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target" / "release" / "balance-sim")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--mesa", metavar="PYTHON", help="also time Mesa, with a Python that has `mesa<4` installed")
    arguments = parser.parse_args()
    binary, threads = arguments.binary.resolve(), arguments.threads
    if not binary.is_file():
        parser.error(f"there is no {binary}: run `cargo build --release` first")
    if arguments.rounds < 1 or threads < 1:
        parser.error("--rounds and --threads must be 1 or more")
    if arguments.mesa and threads != MESA_PROCESSES:
        parser.error(f"the Mesa yardstick uses {MESA_PROCESSES} processes: add --threads {MESA_PROCESSES}")

    print(f"| work, on {threads} threads | balance-sim, matches/s | yardstick, matches/s | ratio |")
    print("| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        tick_loop = Path(folder, "tick_loop")
        output_of("rustc", "-C", "opt-level=3", "--edition", "2024", YARDSTICKS / "tick_loop.rs", "-o", tick_loop)
        rows: list[tuple[Work, str, list[object]]] = [
            (work, "tick loop", [tick_loop, work.matches // 50, threads, work.harvesters, work.minutes])
            for work in WORKS
        ]
        if arguments.mesa:
            rows.append((WORKS[0], "Mesa", [arguments.mesa, YARDSTICKS / "mesa_economy.py", 100]))
        for work, peer, command in rows:
            rounds = [(our_rate(binary, work, threads), yardstick_rate(*command)) for _ in range(arguments.rounds)]
            ours, theirs = map(max, zip(*rounds))
            print(f"| {work.name} | {ours:,.0f} | {theirs:,.0f} ({peer}) | {ours / theirs:,.1f}× |", flush=True)


if __name__ == "__main__":
    main()
