"""Times `tune` on 64 workers of a game that sleeps, with and without `tune.batch`, and prints a Markdown table.

Each problem has two to four parameters, and one or two scores that are products of their powers. A match's score has
10% to 30% of noise, and its mean must be brought within 5% of a target. Times are for the whole process, in match-lengths.
"""

import argparse
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORKERS = 64

GAME = """
import json, math, random, sys, time
match_s, noise, powers = json.loads(sys.argv[1])
for line in sys.stdin:
    asked = json.loads(line)
    time.sleep(match_s)
    luck = random.Random(asked["seed"])
    means = [100 * math.prod(asked["params"][name] ** power for name, power in row.items()) for row in powers]
    scores = [mean * luck.lognormvariate(-noise * noise / 2, noise) for mean in means]
    print(json.dumps({f"score_{nth}": score for nth, score in enumerate(scores)}), flush=True)
"""


def problem(nth: int) -> tuple[str, float, list[dict[str, float]]]:
    """The scenario of the `nth` problem, its noise, and for each score the power of each parameter."""
    draw, names = random.Random(nth), "abcd"[: 2 + nth % 3]
    powers = [{name: draw.choice([-1, 1]) * draw.uniform(0.3, 1) for name in names} for _ in range(1 + nth % 2)]
    solution = {name: 2 ** draw.uniform(-1.5, 1.5) for name in names}
    lines = ["[run]", f"first_seed = {1 + 100_000 * nth}", "[external]", *(f"{name} = 1.0" for name in names)]
    lines += ["[tune.vary]", *(f"external.{name} = {{ from = 0.25, to = 4.0 }}" for name in names)]
    for score, row in enumerate(powers):
        mean = 100 * math.prod(solution[name] ** power for name, power in row.items())
        lines += ["[[tune.targets]]", f"metric = 'score_{score}'", f"min = {0.95 * mean}", f"max = {1.05 * mean}"]
    return "\n".join(lines), draw.uniform(0.1, 0.3), powers


def tune(binary: Path, nth: int, batch: int, match_s: float) -> tuple[float, int, bool]:
    """The match-lengths and the matches that a problem takes, and whether its targets are met."""
    scenario, noise, powers = problem(nth)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s.toml").write_text(scenario)
        Path(folder, "game.py").write_text(GAME)
        command = [str(binary), "tune", "s.toml", "--json", "--quiet", f"--threads={WORKERS}"]
        command += [f"--set=tune.batch={batch}", "--", sys.executable, "-S", "game.py"]
        command.append(json.dumps([match_s, noise, powers]))
        started = time.perf_counter()
        answer = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout)
        return (time.perf_counter() - started) / match_s, answer["matches"], answer["verdict"] == "met"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target" / "release" / "balance-sim")
    parser.add_argument("--problems", type=int, default=15)
    parser.add_argument("--batches", type=int, nargs="+", default=[WORKERS, 1], help="the values of tune.batch")
    parser.add_argument("--match-s", type=float, default=2, help="how long the game sleeps in each match")
    arguments = parser.parse_args()
    print(
        "| `tune.batch` | met | match-lengths, median | most | matches, median |\n| ---: | ---: | ---: | ---: | ---: |"
    )
    for batch in arguments.batches:
        runs = [tune(arguments.binary.resolve(), nth, batch, arguments.match_s) for nth in range(arguments.problems)]
        lengths, matches, met = zip(*runs)
        times = f"{statistics.median(lengths):.1f} | {max(lengths):.1f}"
        print(f"| {batch} | {sum(met)} of {len(runs)} | {times} | {statistics.median(matches):,.0f} |", flush=True)


if __name__ == "__main__":
    main()
