"""Counts the matches that `tune` and Optuna need to reach values that hold on 20,000 fresh seeds.

    python3 -m venv target/optuna && target/optuna/bin/pip install optuna cmaes
    cargo build --release
    target/optuna/bin/python benches/optuna/compare.py [PROBLEM.toml ...]

Both play through the same binary. docs/tuning.md has the method and the results.
"""

import argparse
import csv
import json
import math
import statistics
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import optuna

HERE = Path(__file__).resolve().parent
REPEATS = 10
FRESH_SEEDS = 20_000
FIRST_FRESH_SEED = 900_000_000
MOST_TRIALS = 200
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
        own = self.play({}, 1, 50)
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
        """Whether its answer holds, and the matches of its search and of its confirmation."""
        self.command("tune", first_seed(repeat), *options)
        trials = read_csv(self.out / "trials.csv")
        search, fresh = (sum(int(row[column]) for row in trials) for column in ("matches", "fresh_matches"))
        chosen = next(row for row in trials if row["note"] == "chosen")
        return self.holds({path: json.loads(chosen[path]) for path in self.vary}, may_pass_early), search, fresh

    def tune_reaches(self, repeat: int, whole_search: int) -> float:
        """The matches after which the answer of a search that is cut short first holds, as for Optuna."""
        budget = 160.0 * self.points if self.is_random else 4
        while True:
            holds, search, _ = self.tune(repeat, True, "--budget", str(round(budget)))
            if holds or search >= whole_search or budget > 10 * whole_search:
                return search if holds else math.inf
            budget *= 1.5

    def suggest(self, trial: optuna.Trial, path: str) -> Any:
        domain = self.vary[path]
        if isinstance(domain, list):
            return trial.suggest_categorical(path, domain)
        if isinstance(domain["from"], int):
            return trial.suggest_int(path, domain["from"], domain["to"], step=domain.get("step", 1))
        return trial.suggest_float(path, domain["from"], domain["to"])

    def optuna(self, sampler: str, seeds: int, repeat: int, most_matches: float) -> float:
        """The matches after which Optuna's best trial first holds. Being told when is free."""
        study, best = optuna.create_study(sampler=SAMPLERS[sampler](seed=repeat)), math.inf
        each = seeds * self.points
        for done in range(1, int(min(MOST_TRIALS, most_matches / each)) + 1):
            trial = study.ask()
            values = {path: self.suggest(trial, path) for path in self.vary}
            readings = self.readings(self.play(values, first_seed(repeat), seeds))
            loss = sum(off**2 + (missing / MOST_MISSING) ** 2 for off, _, missing in readings)
            study.tell(trial, loss)
            if loss < best and self.holds(values, may_pass_early=True):
                return done * each
            best = min(best, loss)
        return math.inf

    def best_optuna(self, most_matches: float) -> tuple[float, str]:
        """The least median over samplers and seeds a trial. Each is cut off once it cannot be the least."""
        best, name = math.inf, ""
        for seeds in (16, 64, 4, 256, 1) if self.is_random else (1,):
            for sampler in SAMPLERS:
                # The median is at least half its larger term, so a repeat past twice the best cannot give a better.
                needs: list[float] = []
                while len(needs) < REPEATS and sum(need >= min(best, most_matches) for need in needs) <= REPEATS / 2:
                    needs.append(self.optuna(sampler, seeds, len(needs), min(2 * best, most_matches)))
                if len(needs) == REPEATS and statistics.median(needs) < best:
                    best, name = statistics.median(needs), f"{sampler}, {seeds}"
        return best, name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", type=Path, default=sorted(HERE.glob("*.toml")))
    parser.add_argument("--binary", type=Path, default=HERE.parents[1] / "target/release/balance-sim")
    parser.add_argument("--only", choices=["tune", "optuna"], help="play one side alone")
    arguments = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    print(
        "| problem | `tune` first holds | `tune` in all | its answer holds | Optuna first holds | its best sampler and seeds |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    for path in arguments.problems:
        with tempfile.TemporaryDirectory() as out:
            problem, cells = Problem(path, arguments.binary, Path(out)), [""] * 5
            if arguments.only != "optuna":
                runs = [problem.tune(repeat, False) for repeat in range(REPEATS)]
                reaches = [problem.tune_reaches(repeat, search) for repeat, (_, search, _) in enumerate(runs)]
                totals = [search + fresh if holds else math.inf for holds, search, fresh in runs]
                held = f"{sum(holds for holds, _, _ in runs)} of {REPEATS}"
                cells[:3] = f"{statistics.median(reaches):,.0f}", f"{statistics.median(totals):,.0f}", held
            if arguments.only != "tune":
                needed, name = problem.best_optuna(math.inf)
                cells[3:] = f"{needed:,.0f}", name
        print("|", " | ".join([path.stem, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
