"""Measures what balance-sim adds to each match of an outside program, and prints a Markdown table.

The game is a few lines of C that only answer. Every time is for the whole process, the game's own included. The two
sides of a row take turns, and each keeps its best round. It needs a C compiler and GNU parallel.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

GAME = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void reply(FILE *replies, const char *seed) {
    fprintf(replies, "{\"score\":%ld}\n", atol(seed) % 100);
    fflush(replies);
}

int main(int count, char **words) {
    if (count == 2) return reply(stdout, words[1]), 0;
    FILE *requests = count == 3 ? fopen(words[1], "r") : stdin, *replies = count == 3 ? fopen(words[2], "w") : stdout;
    char line[1000];
    while (fgets(line, sizeof line, requests)) reply(replies, strstr(line, "\"seed\":") + strlen("\"seed\":"));
}
"""

Command = list[object]


def seconds(command: Command) -> float:
    shutil.rmtree("results", ignore_errors=True)
    started = time.perf_counter()
    subprocess.run([str(word) for word in command], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def print_row(work: str, matches: int, rounds: int, ours: Command, rival_name: str, rival: Command) -> None:
    times = [(seconds(ours), seconds(rival)) for _ in range(rounds)]
    our_us, rival_us = (min(side) / matches * 1e6 for side in zip(*times))
    print(f"| {work} | {our_us:,.2f} | {rival_us:,.2f} ({rival_name}) | {our_us / rival_us:.2f} |", flush=True)


def compare(binary: Path, earlier: Path | None, rounds: int, scale: float) -> None:
    seeds, points, processes = (round(count * scale) for count in (1_000_000, 30_000, 1_000))
    Path("game.c").write_text(GAME)
    subprocess.run(["cc", "-O2", "-o", "game", "game.c"], check=True)
    Path("point.toml").write_text("[external]\nhp = 1\n")
    Path("sweep.toml").write_text(f'[external]\n[sweep]\n"external.hp" = {{ from = 1, to = {points}, step = 1 }}\n')

    def run(tool: Path, scenario: str, seeds: int, threads: int, *arguments: str) -> Command:
        return [tool, "run", scenario, "--quiet", "--seeds", seeds, "--threads", threads, "--", "./game", *arguments]

    print("| work | balance-sim, µs a match | against, µs a match | ratio |\n| --- | --- | --- | --- |")
    if earlier:
        for work, scenario, count, matches in [
            (f"a worker, {seeds:,} seeds of one point", "point.toml", seeds, seeds),
            (f"a worker, one seed of {points:,} points", "sweep.toml", 1, points),
        ]:
            ours, theirs = run(binary, scenario, count, 1), run(earlier, scenario, count, 1)
            print_row(work, matches, rounds, ours, "the earlier build", theirs)

    batches = run(binary, "point.toml", seeds, 1, "{{requests}}", "{{replies}}")
    print_row("batches through files", seeds, rounds, batches, "a worker", run(binary, "point.toml", seeds, 1))

    for jobs in (1, 2):
        ours = run(binary, "point.toml", processes, jobs, "{{seed}}")
        parallel: Command = ["parallel", "--jobs", jobs, "./game", ":::", *range(1, processes + 1)]
        print_row(f"one process a match, {jobs} at a time", processes, rounds, ours, "GNU parallel", parallel)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target" / "release" / "balance-sim")
    parser.add_argument("--earlier", type=Path, help="an earlier build of balance-sim, to compare workers with")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of matches")
    arguments = parser.parse_args()
    binary = arguments.binary.resolve()
    earlier = arguments.earlier and arguments.earlier.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        compare(binary, earlier, arguments.rounds, arguments.scale)


if __name__ == "__main__":
    main()
