"""Counts the matches that `tune` and Optuna need to reach values that hold on 20,000 fresh seeds.

    python3 -m venv target/optuna && target/optuna/bin/pip install optuna cmaes scipy torch
    cargo build --release
    target/optuna/bin/python benches/optuna/compare.py [PROBLEM.toml ...]

Both play through the same binary. docs/tuning.md has the method and the results.
"""

import argparse
import csv
import itertools
import json
import math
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
SAMPLERS = {"TPE": optuna.samplers.TPESampler, "CMA-ES": optuna.samplers.CmaEsSampler, "GP": optuna.samplers.GPSampler}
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

    def holds(self, values: Values) -> bool:
        """Whether the values meet every band on the fresh seeds. A miss of four errors on fewer seeds fails early."""
        for seeds in (100, 500, 2500, FRESH_SEEDS) if self.is_random else (1,):
            doubt = 4 if seeds < FRESH_SEEDS else 0
            readings = self.readings(self.play(values, FIRST_FRESH_SEED, seeds))
            most_missing = MOST_MISSING + doubt * math.sqrt(MOST_MISSING / seeds)
            if any(off > 1 + doubt * error or missing > most_missing for off, error, missing in readings):
                return False
        return True

    def tune(self, repeat: int) -> float:
        """The matches that `tune` plays at its defaults, confirmation included. Infinite unless its answer holds."""
        self.command("tune", first_seed(repeat))
        answer = json.loads((self.out / "answer.json").read_text())
        values = {parameter["name"]: parameter["tuned"] for parameter in answer["parameters"]}
        return answer["matches"] if answer["verdict"] == "met" and self.holds(values) else math.inf

    def suggest(self, trial: optuna.Trial, path: str) -> Any:
        domain = self.vary[path]
        if isinstance(domain, list):
            return trial.suggest_categorical(path, domain)
        if isinstance(domain["from"], int):
            return trial.suggest_int(path, domain["from"], domain["to"], step=domain.get("step", 1))
        return trial.suggest_float(path, domain["from"], domain["to"])

    def optuna(self, sampler: str, seeds: int, repeat: int) -> Iterator[Values]:
        """The values of Optuna's best trial, after each trial."""
        study = optuna.create_study(sampler=SAMPLERS[sampler](seed=repeat))
        while True:
            trial = study.ask()
            values = {path: self.suggest(trial, path) for path in self.vary}
            readings = self.readings(self.play(values, first_seed(repeat), seeds))
            loss = sum(off**2 + (missing / MOST_MISSING) ** 2 for off, _, missing in readings)
            # The other samplers go by rank alone. A Gaussian process needs a loss that does not span many powers of ten.
            study.tell(trial, math.log(loss + 1e-9) if sampler == "GP" else loss)
            yield study.best_params


class Repeats:
    """Optuna's studies at one sampler and one number of seeds a trial, each played only as far as it is asked."""

    def __init__(self, problem: Problem, sampler: str, seeds: int) -> None:
        self.problem, self.name, self.matches_a_trial = problem, f"{sampler}, {seeds}", seeds * problem.points
        self.studies = [problem.optuna(sampler, seeds, repeat) for repeat in range(REPEATS)]
        self.best: list[list[Values]] = [[] for _ in self.studies]

    def holds(self, repeat: int, trials: int) -> bool:
        while len(self.best[repeat]) < trials:
            self.best[repeat].append(next(self.studies[repeat]))
        return self.problem.holds(self.best[repeat][trials - 1])

    def nearly_all_hold(self, most_trials: int, to_beat: float) -> float:
        """The least budget at the end of which nearly all the repeats hold, unless it is over `to_beat`."""
        for trials in range(1, int(min(most_trials, to_beat / self.matches_a_trial)) + 1):
            failures = (repeat for repeat in range(REPEATS) if not self.holds(repeat, trials))
            if next(itertools.islice(failures, REPEATS - NEARLY_ALL, None), None) is None:
                return trials * self.matches_a_trial
        return math.inf


def optuna_cells(problem: Problem, arguments: argparse.Namespace) -> list[str]:
    best, name = math.inf, "never"
    for seeds, sampler in itertools.product(arguments.seeds if problem.is_random else (1,), arguments.samplers):
        repeats = Repeats(problem, sampler, seeds)
        if (matches := repeats.nearly_all_hold(arguments.trials, best)) < best:
            best, name = matches, f"{matches:,.0f} ({repeats.name})"
    return [name]


def tune_cells(problem: Problem) -> list[str]:
    totals = sorted(problem.tune(repeat) for repeat in range(REPEATS))
    held = sum(total < math.inf for total in totals)
    return [f"{statistics.median(totals):,.0f}", f"{totals[NEARLY_ALL - 1]:,.0f}", f"{held} of {REPEATS}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", type=Path, default=sorted(HERE.glob("*.toml")))
    parser.add_argument("--binary", type=Path, default=HERE.parents[1] / "target/release/balance-sim")
    parser.add_argument("--only", choices=["tune", "optuna"], help="play one side alone")
    parser.add_argument(
        "--samplers", nargs="+", choices=SAMPLERS, default=list(SAMPLERS), help="those that Optuna may use"
    )
    parser.add_argument(
        "--seeds", nargs="+", type=int, default=SEEDS_A_TRIAL, help="the seeds a trial that Optuna may use"
    )
    parser.add_argument("--trials", type=int, default=MOST_TRIALS, help="the most trials that Optuna gets")
    arguments = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sides: dict[str, tuple[Callable[[Problem], list[str]], list[str]]] = {
        "tune": (tune_cells, ["`tune`, median", "`tune`, 9 of 10", "its answer holds"]),
        "optuna": (lambda problem: optuna_cells(problem, arguments), ["Optuna, 9 of 10"]),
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
