"""Counts the matches that `tune` and Optuna need to reach values that hold on 20,000 fresh seeds.

    python3 -m venv target/optuna && target/optuna/bin/pip install optuna cmaes
    cargo build --release
    target/optuna/bin/python benches/optuna/compare.py [PROBLEM.toml ...]

Both play through the same binary. docs/tuning.md has the method and the results.
"""

import argparse
import csv
import itertools
import json
import math
import re
import statistics
import subprocess
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import optuna

HERE = Path(__file__).resolve().parent
REPEATS = 10
NEARLY_ALL = 9
FRESH_SEEDS = 20_000
FIRST_FRESH_SEED = 900_000_000
MOST_TRIALS = 300
# Likely winners first, as each is cut off once it cannot beat an earlier one.
SEEDS_A_TRIAL = (16, 64, 4, 256, 1, 1024)
SAMPLERS = {"TPE": optuna.samplers.TPESampler, "CMA-ES": optuna.samplers.CmaEsSampler}
MOST_MISSING = 0.01

Values = dict[str, Any]
Row = dict[str, str]


def read_csv(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def first_seed(repeat: int) -> int:
    return 1 + 100_000 * repeat


class Problem:
    """A scenario whose targets are all bands on means, with both ends."""

    def __init__(self, path: Path, binary: Path, out: Path) -> None:
        scenario = tomllib.loads(path.read_text())
        if "extends" in scenario:
            scenario = tomllib.loads((path.parent / scenario["extends"]).read_text())
        self.path, self.binary, self.out = path, binary, out
        self.vary, self.targets = scenario["tune"]["vary"], scenario["tune"]["targets"]
        self.played: dict[tuple[str, int, int], list[Row]] = {}
        self.play({}, 1, 50)
        own = read_csv(self.out / "stats.csv")
        self.points = len({row["point"] for row in own})
        self.is_random = any(float(row["sd"] or 0) > 0 for row in own)

    def command(self, name: str, seed: int, *more: str) -> None:
        common = ["--set", f"run.first_seed={seed}", "--out", str(self.out), "--overwrite", "--quiet", "--threads", "1"]
        done = subprocess.run([self.binary, name, self.path, *common, *more], capture_output=True, check=False)
        if done.returncode not in (0, 1):
            raise RuntimeError(done.stderr.decode())

    def play(self, values: Values, seed: int, seeds: int) -> list[Row]:
        key = (json.dumps(values), seed, seeds)
        if key not in self.played:
            sets = [f"--set={path}={json.dumps(value)}" for path, value in values.items()]
            self.command("run", seed, "--seeds", str(seeds), "--summary-only", *sets)
            metrics = {target["metric"] for target in self.targets}
            self.played[key] = [row for row in read_csv(self.out / "stats.csv") if row["metric"] in metrics]
        return self.played[key]

    def readings(self, rows: list[Row]) -> Iterator[tuple[float, float, float]]:
        """Each target's distance from its band's middle and that distance's error, in half-bands; and its missing share."""
        for target in self.targets:
            middle, half = (target["max"] + target["min"]) / 2, (target["max"] - target["min"]) / 2
            wanted = {"metric": target["metric"], **target.get("where", {})}
            for row in rows:
                if all(row[column] == str(value) for column, value in wanted.items()):
                    n, missing = int(row["n"]), int(row["missing"])
                    off = abs(float(row["mean"]) - middle) / half if n else 1000.0
                    yield off, float(row["sd"] or 0) / math.sqrt(max(n, 1)) / half, missing / (n + missing)

    def holds(self, values: Values, may_pass_early: bool) -> bool:
        """Whether the values meet every band on the fresh seeds. Four errors on fewer seeds can settle it early."""
        for seeds in (100, 500, 2500, FRESH_SEEDS) if self.is_random else (1,):
            doubt = 4 if seeds < FRESH_SEEDS else 0
            readings = list(self.readings(self.play(values, FIRST_FRESH_SEED, seeds)))
            most_missing = MOST_MISSING + doubt * math.sqrt(MOST_MISSING / seeds)
            if any(off > 1 + doubt * error or missing > most_missing for off, error, missing in readings):
                return False
            if may_pass_early and all(off < 1 - doubt * error and not missing for off, error, missing in readings):
                break
        return True

    def tune(self, repeat: int, may_pass_early: bool, *options: str) -> tuple[bool, int, int]:
        """Whether its answer holds, and the matches of its search and of its last confirmation."""
        self.command("tune", first_seed(repeat), *options)
        trials = read_csv(self.out / "trials.csv")
        matches = sum(int(row["matches"]) + int(row["fresh_matches"]) for row in trials)
        # A confirmation that failed is part of the search, which learnt from it.
        seeds = re.search(r"from ([\d,]+) seeds? that the search never saw", (self.out / "answer.txt").read_text())
        fresh = self.points * (int(seeds[1].replace(",", "")) if seeds else 1)
        chosen = next(row for row in trials if row["note"] == "chosen")
        return (
            self.holds({path: json.loads(chosen[path]) for path in self.vary}, may_pass_early),
            matches - fresh,
            fresh,
        )

    def tune_reaches(self, repeat: int, whole_search: int) -> float:
        """The matches after which the answer of a search that is cut short first holds, as for Optuna."""
        budget = 8.0 * self.points if self.is_random else 2.0
        while True:
            holds, search, _ = self.tune(repeat, True, "--budget", str(round(budget)))
            if holds or search >= whole_search or budget > 10 * whole_search:
                return search if holds else math.inf
            budget = max(budget * 1.2, budget + 1)

    def suggest(self, trial: optuna.Trial, path: str) -> Any:
        domain = self.vary[path]
        if isinstance(domain, list):
            return trial.suggest_categorical(path, domain)
        if isinstance(domain["from"], int):
            return trial.suggest_int(path, domain["from"], domain["to"], step=domain.get("step", 1))
        return trial.suggest_float(path, domain["from"], domain["to"])

    def optuna(self, sampler: str, seeds: int, repeat: int) -> Iterator[bool]:
        """Whether Optuna's best trial holds, after each trial. Being told is free."""
        study, best, holds = optuna.create_study(sampler=SAMPLERS[sampler](seed=repeat)), math.inf, False
        for _ in range(MOST_TRIALS):
            trial = study.ask()
            values = {path: self.suggest(trial, path) for path in self.vary}
            readings = self.readings(self.play(values, first_seed(repeat), seeds))
            loss = sum(off**2 + (missing / MOST_MISSING) ** 2 for off, _, missing in readings)
            study.tell(trial, loss)
            if loss < best:
                best, holds = loss, self.holds(values, may_pass_early=True)
            yield holds


class Repeats:
    """Optuna's studies at one sampler and one number of seeds a trial, each played only as far as it is asked."""

    def __init__(self, problem: Problem, sampler: str, seeds: int) -> None:
        self.name, self.each = f"{sampler}, {seeds}", seeds * problem.points
        self.studies = [problem.optuna(sampler, seeds, repeat) for repeat in range(REPEATS)]
        self.held: list[list[bool]] = [[] for _ in self.studies]

    def holds(self, repeat: int, trials: int) -> bool:
        while len(self.held[repeat]) < trials:
            self.held[repeat].append(next(self.studies[repeat]))
        return self.held[repeat][trials - 1]

    def trials_within(self, matches: float) -> range:
        return range(1, int(min(MOST_TRIALS, matches / self.each)) + 1)

    def first_holds(self, to_beat: float) -> float:
        """The median of the matches after which the best trial first holds, unless it cannot be the least."""
        needs: list[float] = []
        for repeat in range(REPEATS):
            if sum(need >= to_beat for need in needs) > REPEATS / 2:
                return math.inf
            # The median is at least half its larger term, so a repeat past twice the best cannot give a better.
            held = (trials for trials in self.trials_within(2 * to_beat) if self.holds(repeat, trials))
            needs.append(self.each * next(held, math.inf))
        return statistics.median(needs)

    def nearly_all_hold(self, to_beat: float) -> float:
        """The least budget at the end of which nearly all the repeats hold, unless it cannot be the least."""
        for trials in self.trials_within(to_beat):
            failures = (repeat for repeat in range(REPEATS) if not self.holds(repeat, trials))
            if next(itertools.islice(failures, REPEATS - NEARLY_ALL, None), None) is None:
                return trials * self.each
        return math.inf


def least(settings: list[Repeats], need: Callable[[Repeats, float], float]) -> str:
    best, name = math.inf, "none"
    for repeats in settings:
        if (matches := need(repeats, best)) < best:
            best, name = matches, repeats.name
    return f"{best:,.0f} ({name})"


def optuna_cells(problem: Problem) -> list[str]:
    choices = SEEDS_A_TRIAL if problem.is_random else (1,)
    settings = [Repeats(problem, sampler, seeds) for seeds in choices for sampler in SAMPLERS]
    return [least(settings, Repeats.first_holds), least(settings, Repeats.nearly_all_hold)]


def tune_cells(problem: Problem) -> list[str]:
    runs = [problem.tune(repeat, False) for repeat in range(REPEATS)]
    reaches = [problem.tune_reaches(repeat, search) for repeat, (_, search, _) in enumerate(runs)]
    totals = sorted(search + fresh if holds else math.inf for holds, search, fresh in runs)
    figures = statistics.median(reaches), statistics.median(totals), totals[NEARLY_ALL - 1]
    return [*(f"{figure:,.0f}" for figure in figures), f"{sum(holds for holds, _, _ in runs)} of {REPEATS}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", type=Path, default=sorted(HERE.glob("*.toml")))
    parser.add_argument("--binary", type=Path, default=HERE.parents[1] / "target/release/balance-sim")
    parser.add_argument("--only", choices=["tune", "optuna"], help="play one side alone")
    arguments = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sides = {
        "tune": (tune_cells, ["`tune` first holds", "`tune` in all", "`tune`, 9 of 10", "its answer holds"]),
        "optuna": (optuna_cells, ["Optuna first holds", "Optuna, 9 of 10"]),
    }
    played = [side for name, side in sides.items() if arguments.only in (None, name)]
    header = ["problem", *(column for _, columns in played for column in columns)]
    print("|", " | ".join(header), "|\n|", " | ".join("---" for _ in header), "|")
    for path in arguments.problems:
        with tempfile.TemporaryDirectory() as out:
            problem = Problem(path, arguments.binary, Path(out))
            cells = [cell for measure, _ in played for cell in measure(problem)]
        print("|", " | ".join([path.stem, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
