"""Times every command on small and large inputs, whole process, and prints Markdown tables.

It needs GNU time and gzip, and writes up to 3 GB in a temporary folder. A time is that of one run.
"""

import argparse
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from feature_inputs import write_feature_inputs

ROOT = Path(__file__).resolve().parent.parent


def maze(cells: int) -> str:
    """A drawn maze with corridors a tile wide, and ore along them."""
    draw, side = random.Random(1), 2 * cells + 1
    rows = [["~"] * side for _ in range(side)]
    for y in range(1, side, 2):
        for x in range(1, side, 2):
            rows[y][x] = "o" if draw.random() < 0.1 else "."
            ways = [(x, y - 1)] * (y > 1) + [(x - 1, y)] * (x > 1)
            for open_x, open_y in draw.sample(ways, min(1, len(ways))):
                rows[open_y][open_x] = "."
    return "\n".join(map("".join, rows)) + "\n"


def write_inputs() -> None:
    shotgun = '[combat]\nweapon = "shotgun"\n'
    walls = "".join(f"walls.w{n} = {{ from = [{4 + n}, {n - 9}], to = [{4 + n}, {n - 8}] }}\n" for n in range(16))
    scenarios = {
        "duels": shotgun,
        "economy": "[economy]\n",
        "convoy": "[convoy]\ntravel_jitter = 0.1\nyield_jitter = 0.1\n",
        "plasma": "[combat]\n",
        "siege": "[siege]\n",
        "lakes": "[economy]\nmap = { width = 512, height = 512, lakes.patches = 300, ore.patches = 500 }\n",
        "maze": '[economy]\nminutes = 60\nspeed = 4\nmap.file = "maze.txt"\n',
        "fleet": "[economy]\nharvesters = 200\nbuild_s = 0\nstarting_credits = 40000\n",
        "crowd": "[combat]\nenemies = { red = 1000 }\ntime_limit_s = 3000\n" + walls,
        "table": '[run]\nseeds = 1\npoints = "table.csv"\n[economy]\n',
        "million": "[run]\nseeds = 1\n[economy]\n[sweep]\n"
        + "".join(f'"economy.{key}" = {{ from = 1, to = 1000, step = 1 }}\n' for key in ("capacity", "ore_value")),
        "grid": "[run]\nseeds = 20\n[economy]\n[sweep]\n"
        + "".join(f'"economy.{key}" = {{ from = 5, to = 500, step = 5 }}\n' for key in ("capacity", "ore_value")),
        "twenty": shotgun + '[sweep]\n"combat.aliens.red.hp" = { from = 1, to = 20, step = 1 }\n',
    }
    for name, text in scenarios.items():
        Path(f"{name}.toml").write_text(text)
    Path("maze.txt").write_text(maze(100))
    rows = (f"row {n};{100 + n % 500};{1 + n % 7},5\n" for n in range(100_000))
    Path("table.csv").write_text("label;economy.capacity;economy.speed\n" + "".join(rows))
    shutil.copytree(ROOT / "configs", "configs")
    shutil.copytree(ROOT / "results" / "baselines", "results/baselines")


# What is timed, and its arguments. A step with no name only prepares for the next.
STEPS = [
    ("`run configs/full.toml` (reuses untouched sections)", "run configs/full.toml"),
    ("`run configs/capacity_ore.toml`", "run configs/capacity_ore.toml"),
    ("`check configs/economy.toml`", "check configs/economy.toml"),
    ("`tune configs/tune_economy.toml`", "tune configs/tune_economy.toml"),
    ("`tune configs/tune_boss.toml`", "tune configs/tune_boss.toml"),
    ("`sensitivity configs/tune_economy.toml`", "sensitivity configs/tune_economy.toml"),
    ("`trace --svg`, one match of `full.toml`", "trace configs/full.toml --seed 1 --svg match.svg"),
    ("1 million plasma duels", "run plasma.toml --seeds 1000000 --out scratch"),
    ("1 million one-day convoy matches", "run convoy.toml --seeds 1000000 --out scratch"),
    ("100,000 sieges", "run siege.toml --seeds 100000 --out scratch"),
    ("1,000 matches on 512×512 maps with 300 lakes", "run lakes.toml --out scratch"),
    ("an hour in a drawn 201×201 maze", "run maze.toml --out scratch"),
    ("1,000 matches of 200 harvesters", "run fleet.toml --out scratch"),
    ("100 fights against 1,000 aliens, with 16 walls", "run crowd.toml --seeds 100 --out scratch"),
    ("a table of 100,000 economy candidates", "run table.toml --out scratch"),
    ("one point of 10 million shotgun duels", "run duels.toml --seeds 10000000 --out scratch"),
    ("20 points of a million shotgun duels", "run twenty.toml --seeds 1000000 --out scratch --summary-only"),
    ("`--dry-run`, a million economy points of one seed", "run million.toml --dry-run"),
    ("`run`, the same", "run million.toml --out scratch"),
    ("`report`, the same", "report scratch"),
    ("10,000 economy points of 20 seeds", "run grid.toml --out a"),
    ("`run` again, finding it finished", "run grid.toml --out a"),
    ("`report`, the same", "report a"),
    ("`export --format xlsx`, the same", "export a --format xlsx"),
    ("`export --format csv-semicolon`, the same", "export a --format csv-semicolon"),
    ("", "run grid.toml --out b --set economy.speed=1.1"),
    ("`compare`, two such runs", "compare a b"),
    ("", "run grid.toml --out one --shard 1/2"),
    ("", "run grid.toml --out two --shard 2/2"),
    ("`merge`, two shards of it", "merge one two --out merged"),
    ("`compare --versus`, one of them", "compare a --versus economy.capacity=5"),
    ("`trace --html`, one siege", "trace siege.toml --seed 1 --html match.html"),
    ("10,000 matches of 8 rival economies", "run rivals.toml --seeds 10000 --out scratch"),
    ("a match on a Tiled map of 2,048 tiles a side", "run tiled.toml --out scratch"),
    ("10 fights against 10,000 patrolling aliens", "run patrols.toml --seeds 10 --out scratch"),
    ("a data file of 100,000 rows", "run data.toml --out scratch"),
    ("100,000 economy points with a computed parameter", "run computed.toml --out scratch"),
    ("20,000 entries of `[set]`, for an outside program", "run set.toml --out scratch -- python3 game.py"),
    ("", "run matchups.toml --out rated -- python3 game.py"),
    ("`report`, rating 200 contestants", "report rated"),
    ("500,000 matches of a Python worker", "run stored.toml --seeds 500000 --out stored -- python3 game.py"),
    ("one more seed, reusing those", "run stored.toml --seeds 500001 --out stored -- python3 game.py"),
    ("`sensitivity`, 100 parameters, 128 samples", "sensitivity hundred.toml --samples 128 --seeds 2 --out scratch"),
]


def measure(*command: object) -> tuple[float, float]:
    """The seconds and peak megabytes of a command, which starts with no `scratch` folder if it writes one."""
    words = [str(word) for word in command]
    if "--out scratch" in " ".join(words):
        shutil.rmtree("scratch", ignore_errors=True)
    # GNU time starts small, whereas a child of this process would inherit its peak.
    start = time.perf_counter()
    timed = ["time", "--format=%M", *words]
    ran = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    seconds = time.perf_counter() - start
    if ran.returncode != 0:
        sys.exit(f"{shlex.join(words)} failed:\n{ran.stderr}")
    return seconds, int(ran.stderr.split()[-1]) / 1000


def time_steps(binary: Path) -> None:
    print("| work | seconds | peak MB |\n| --- | --- | --- |")
    for name, arguments in STEPS:
        seconds, megabytes = measure(binary, *arguments.split())
        if name:
            print(f"| {name} | {seconds:.2f} | {megabytes:.0f} |", flush=True)


def time_ratios(binary: Path, rounds: int) -> None:
    def run(scenario: str, seeds: int, threads: int) -> list[object]:
        return [binary, "run", scenario, "--seeds", seeds, "--threads", threads, "--out", "scratch"]

    duels, economy = ("duels.toml", 2_000_000), ("economy.toml", 300_000)
    pairs: list[tuple[str, list[object], list[object]]] = [
        ("one thread over two, 300,000 economy matches", run(*economy, 1), run(*economy, 2)),
        ("one thread over two, 2 million shotgun duels", run(*duels, 1), run(*duels, 2)),
        ("those duels over `gzip -1` of their CSV", run(*duels, 2), ["gzip", "-1", "-c", "scratch/matches.csv"]),
    ]
    print(f"\n| time of, best of {rounds} in turn | ratio |\n| --- | --- |")
    for name, first, second in pairs:
        over, under = map(min, zip(*[(measure(*first)[0], measure(*second)[0]) for _ in range(rounds)]))
        print(f"| {name} | {over / under:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target" / "release" / "balance-sim")
    parser.add_argument("--rounds", type=int, default=5, help="of each ratio; 0 leaves them out")
    arguments = parser.parse_args()
    binary = arguments.binary.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_inputs()
        write_feature_inputs()
        time_steps(binary)
        if arguments.rounds:
            time_ratios(binary, arguments.rounds)


if __name__ == "__main__":
    main()
