#!/usr/bin/env python3
"""Checks the ratings of `[matchups]` against scipy on random tables, and times those of 200 contestants.

Usage: benches/ratings.py BINARY. It needs numpy and scipy.

The tables have 3 to 50 contestants. Some have many ties, some have clones, and some a contestant that always wins.
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, special

Array: TypeAlias = NDArray[np.float64]

SIZES = [3, 4, 5, 8, 12, 20, 35, 50]
TABLES_A_KIND = 4
ELO_A_LOG_ODDS = 400 / np.log(10)
MOST_ELO_ERROR = 0.01
MOST_SHARE_ERROR = 1e-4

# Replies with the first seat's chance from a file of tables; or, with a second argument, with a roll of that chance.
GAME = """
import json, sys
tables = json.load(open(sys.argv[1]))
for line in sys.stdin:
    request = json.loads(line)
    p = request["params"]
    chance = tables[p["table"]][p["first"]][p["second"]]
    score = hash((request["seed"], p["first"], p["second"], 0.1)) % 10007 / 10007 < chance if sys.argv[2:] else chance
    print(json.dumps({"score": score}), flush=True)
"""
SCENARIO = """
[external]
table = 0
first = 0
second = 0
[sweep]
"external.table" = {tables}
[matchups]
seats = ["external.first", "external.second"]
contestants = {contestants}
score = "score"
"""


def smooth(size: int, rng: np.random.Generator) -> Array:
    strength = rng.normal(0, 0.3, size)
    table: Array = special.expit(strength[:, None] - strength + rng.normal(0.2, 1, (size, size))).round(6)
    return table


def with_ties(size: int, rng: np.random.Generator) -> Array:
    upper = np.triu(rng.choice([-0.25, 0, 0.25], (size, size), p=[0.15, 0.7, 0.15]), 1)
    return 0.5 + upper - upper.T


def with_clones(size: int, rng: np.random.Generator) -> Array:
    originals = rng.integers(0, max(2, size // 2), size)
    return smooth(size, rng)[np.ix_(originals, originals)]


def with_winner(size: int, rng: np.random.Generator) -> Array:
    table = smooth(size, rng)
    table[0, 1:], table[1:, 0] = 1, 0
    return table


KINDS: list[Callable[[int, np.random.Generator], Array]] = [smooth, with_ties, with_clones, with_winner]


def equilibrium(table: Array) -> Array:
    """HiGHS finds who can be picked at all, and SLSQP the greatest entropy among them."""
    advantage, size = (table - table.T) / 2, len(table)
    fair = {"A_ub": advantage, "b_ub": np.zeros(size), "A_eq": np.ones((1, size)), "b_eq": [1]}
    vertices = np.array([optimize.linprog(-row, **fair).x for row in np.eye(size)])
    picked = vertices.diagonal() > 1e-7
    start = vertices.mean(axis=0)[picked]
    # Every contestant that can be picked scores exactly evenly against every equilibrium.
    directions = linalg.null_space(np.vstack([advantage[np.ix_(picked, picked)], np.ones(len(start))]), 1e-9)
    shares = np.zeros(size)
    shares[picked] = start
    if directions.size:
        limits = np.vstack([-advantage[np.ix_(~picked, picked)], np.eye(len(start))])
        found = optimize.minimize(
            lambda step: -special.entr(np.maximum(start + directions @ step, 0)).sum(),
            np.zeros(directions.shape[1]),
            jac=lambda step: directions.T @ np.log(np.maximum(start + directions @ step, 1e-300)),
            constraints=optimize.LinearConstraint(limits @ directions, -limits @ start),
            method="SLSQP",
            options={"ftol": 1e-15, "maxiter": 2000},
        )
        shares[picked] += directions @ found.x
    return shares


def elo(table: Array) -> Array:
    """One match a pairing. Where a contestant wins everything, each gets the one imaginary draw of the manual."""
    size = len(table)
    draws = 0.5 / (size - 1) if (table[0, 1:] == 1).all() else 0
    wins, losses = table + draws / 2, 1 - table + draws / 2

    def loss(parameters: Array) -> tuple[float, Array]:
        log_odds = parameters[:size, None] - parameters[:size] + parameters[size]
        excess = (wins + losses) * special.expit(log_odds) - wins
        total = -(wins * special.log_expit(log_odds) + losses * special.log_expit(-log_odds)).sum()
        return total, np.append(excess.sum(axis=1) - excess.sum(axis=0), excess.sum())

    strengths: Array = optimize.minimize(loss, np.zeros(size + 1), jac=True, method="BFGS", tol=1e-10).x[:size]
    return (strengths - float(strengths.mean())) * float(ELO_A_LOG_ODDS)


def play(tool: str, work: Path, tables: list[Array], seeds: int) -> Path:
    """Runs a tournament on each table, and returns the results folder. One seed gives the tables' exact chances."""
    (work / "game.py").write_text(GAME)
    (work / "tables.json").write_text(json.dumps([table.tolist() for table in tables]))
    scenario = SCENARIO.format(tables=list(range(len(tables))), contestants=list(range(len(tables[0]))))
    (work / "s.toml").write_text(scenario)
    game = [sys.executable, "game.py", "tables.json", *(["roll"] if seeds > 1 else [])]
    command = [tool, "run", "s.toml", "--seeds", str(seeds), "--out", "out", "--overwrite", "--quiet", "--", *game]
    subprocess.run(command, cwd=work, check=True, stdout=subprocess.DEVNULL)
    return work / "out"


def check_against_scipy(tool: str, work: Path) -> bool:
    rng = np.random.default_rng(1)
    agrees = True
    for size in SIZES:
        tables = [kind(size, rng) for kind in KINDS for _ in range(TABLES_A_KIND)]
        with (play(tool, work, tables, seeds=1) / "ratings.csv").open() as file:
            rows = list(csv.DictReader(file))
        elo_error, share_error = (
            np.abs(np.array([float(row[name]) for row in rows]) - np.concatenate(list(map(solve, tables)))).max()
            for name, solve in [("elo", elo), ("equilibrium", equilibrium)]
        )
        print(f"{len(tables)} tables of {size}: Elo within {elo_error:.1e}, equilibrium within {share_error:.1e}")
        agrees &= bool(elo_error < MOST_ELO_ERROR and share_error < MOST_SHARE_ERROR)
    return agrees


def time_large_table(tool: str, work: Path) -> None:
    """`report` reads the matches and rates them again, so its time bounds what rating adds to a run."""
    results = play(tool, work, [smooth(200, np.random.default_rng(2))], seeds=20)
    started = time.perf_counter()
    subprocess.run([tool, "report", results], check=True, stdout=subprocess.DEVNULL)
    print(f"200 contestants on 20 seeds: rated and drawn in {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    binary = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        passed = check_against_scipy(binary, Path(folder))
        time_large_table(binary, Path(folder))
    sys.exit(0 if passed else 1)
