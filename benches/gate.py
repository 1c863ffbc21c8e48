"""Counts how often each gated scenario in configs/ passes a reshuffle and fails a small real change.

Each trial plays seeds of its own and blesses them. A reshuffle is the check of one trial's matches against the
baseline of the trial before, which is what a change does that draws every random number anew. A change is one
parameter, set so that a headline metric moves by about 3% (a share by three points) where it moves most.

It prints a Markdown table, and exits 1 if any count is below 19 in 20.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SEEDS_APART = 1_000_000

# For each scenario, one change that keeps most matches alike and one that disturbs them.
CHANGES = {
    "economy": ["economy.speed=0.96", "economy.map.width=103"],
    "convoy_mix": ["convoy.unit_types.ant.gather=9.7", "convoy.routes.north.ambush_chance=0.03"],
    "boss_fight": ["combat.aliens.mantis.attack_damage=5.14", "combat.arc_deg=138"],
    "siege": ["siege.economy.speed=0.982", "siege.economy.map.width=98"],
}


@dataclass
class Gate:
    """Checks one scenario of configs/, in a temporary folder."""

    binary: Path
    scenario: str
    folder: Path
    options: list[str]

    def check(self, trial: int, baseline: Path, *more: str) -> dict[str, Any]:
        command = [str(self.binary), "check", str(ROOT / "configs" / f"{self.scenario}.toml"), "--json", "--quiet"]
        command += ["--set", f"run.first_seed={first_seed(trial)}", "--set", f"check.baseline={baseline}"]
        command += [*self.options, *more]
        ran = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if ran.returncode not in (0, 1):
            sys.exit(ran.stderr)
        verdict: dict[str, Any] = json.loads(ran.stdout)
        return verdict


@dataclass
class Row:
    """The trials of one change."""

    right: int = 0
    moves: list[float] = field(default_factory=list)


def first_seed(trial: int) -> int:
    return 1 + trial * SEEDS_APART


def with_first_seed(baseline: str, trial: int) -> str:
    """The baseline as if it had been played on another trial's seeds."""
    return re.sub(r"(?m)^(parameter,,run\.first_seed,)\d+", rf"\g<1>{first_seed(trial)}", baseline)


def largest_headline_move(verdict: dict[str, Any]) -> float:
    """In percent of a mean or points of a share, leaving out means that rest on fewer than half of the matches."""
    headlines = {headline["metric"] for headline in verdict["detectable"]}
    moves = [0.0]
    for check in (check for check in verdict["checks"] if check["name"] in headlines):
        for found in check["failures"]["worst"] + check["unsure"]["worst"]:
            if max(found["missing_shares"] or [0]) <= 0.5:
                moves.append(100 * abs(found["now"] - found["was"]) / (1 if check["is_share"] else found["was"]))
    return max(moves)


def measure(gate: Gate, trials: int, changes: list[str]) -> dict[str, Row]:
    rows = {name: Row() for name in ["reshuffle", *changes]}
    own, earlier = gate.folder / "own.csv", gate.folder / "earlier.csv"
    gate.check(0, own, "--bless")
    for trial in range(1, trials + 1):
        earlier.write_text(with_first_seed(own.read_text(), trial))
        rows["reshuffle"].right += gate.check(trial, earlier, "--overwrite")["passed"]
        gate.check(trial, own, "--bless")
        for change in changes:
            verdict = gate.check(trial, own, "--set", change, "--overwrite")
            rows[change].right += not verdict["passed"]
            rows[change].moves.append(largest_headline_move(verdict))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=list(CHANGES))
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/balance-sim")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--threads", help="passed on to the tool")
    parser.add_argument("--seeds", help="in place of each scenario's own")
    parser.add_argument("--reshuffle-only", action="store_true")
    arguments = parser.parse_args()
    options = [f"--{name}={value}" for name in ("threads", "seeds") if (value := getattr(arguments, name))]

    print("| scenario | change | largest move of a headline | right verdicts |\n| --- | --- | --- | --- |")
    all_right = True
    for scenario in arguments.scenarios:
        with tempfile.TemporaryDirectory() as folder:
            gate = Gate(arguments.binary.resolve(), scenario, Path(folder), options)
            rows = measure(gate, arguments.trials, [] if arguments.reshuffle_only else CHANGES[scenario])
        for change, row in rows.items():
            move = f"{sum(row.moves) / len(row.moves):.1f}" if row.moves else ""
            print(f"| {scenario} | `{change}` | {move} | {row.right} of {arguments.trials} |", flush=True)
            all_right &= 20 * row.right >= 19 * arguments.trials
    sys.exit(0 if all_right else 1)


if __name__ == "__main__":
    main()
