"""Builds the Windows executable, runs it under Wine, and compares its CSVs with those of the Linux one, byte for byte.

For Debian 12, as root: scripts/windows/build.sh installs MinGW and Wine. The case `powershell` needs `pwsh` on PATH.
"""

import argparse
import os
import re
import shutil
import subprocess
import time
from contextlib import chdir
from functools import partial
from pathlib import Path

from harness import ROOT, Case, put_first_on_path, rows, run, run_cases, start, wait_until

BUILT = ROOT / "target" / "windows"
WINDOWS = ["wine", BUILT / "balance-sim.exe"]
LINUX = ["balance-sim"]


def in_cmd(line: str, exits: int = 0) -> str:
    """Runs a line in Wine's cmd. It goes through a batch file, so that nothing quotes it again on the way."""
    Path("line.bat").write_text(f"@{line}\r\n@exit %errorlevel%\r\n")
    return run("wine", "cmd", "/c", "line.bat", exits=[exits]).stdout


def in_sh(line: str, exits: int = 0) -> str:
    return run("sh", "-c", line, exits=[exits]).stdout


def build_game() -> None:
    source = ROOT / "scripts" / "windows" / "game.c"
    run("cc", "-o", "game", source)
    run("x86_64-w64-mingw32-gcc", "-o", "game.exe", source)
    Path("game.toml").write_text('[run]\nseeds = 10\n[external]\n[sweep]\n"external.hp" = [1, 2]\n')


def assert_same_tables(linux: str, windows: str) -> int:
    """Returns how many CSVs each folder holds, at any depth."""
    tables = [
        {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*.csv")}
        for folder in (linux, windows)
    ]
    differing = [name for name in tables[0] | tables[1] if tables[0].get(name) != tables[1].get(name)]
    assert tables[0] and not differing, f"these differ: {differing}"
    return len(tables[0])


def shortened(line: str) -> str:
    """Makes a command play fewer matches. Unoptimised, the tutorial's longest commands would each take minutes."""
    line = line.replace("balance-sim run ", "balance-sim run --seeds 50 ")
    return line.replace("balance-sim sensitivity ", "balance-sim sensitivity --samples 128 ")


def tutorial(shorten: bool = False) -> str:
    page = (ROOT / "docs" / "tutorial.md").read_text()
    files = re.findall(r"`([^`\n]+)`:\n\n```(?!sh\n)\w+\n(.*?)```", page, re.DOTALL)
    lines = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()
    if shorten:
        lines = [shortened(line) for line in lines]
    for system, shell, line_end in (("linux", in_sh, "\n"), ("windows", in_cmd, "\r\n")):
        Path(system).mkdir()
        with chdir(system):
            for name, text in files:
                Path(name).write_text(text, newline=line_end)
            for line in lines:
                shell(line.removesuffix("# exits 1"), exits=int(line.endswith("# exits 1")))
    return f"{len(lines)} commands in cmd wrote the same {assert_same_tables('linux', 'windows')} CSVs"


def resume() -> str:
    Path("s.toml").write_text('[run]\nseeds = 10000\n[combat]\n[sweep]\n"combat.aliens.red.hp" = [5, 10, 20]\n')
    command = [*WINDOWS, "run", "s.toml", "--out", "windows", "--threads", "1"]
    playing = start(*command)
    wait_until("some matches are stored", lambda: len(rows("windows/matches.csv.partial")) > 2000)
    playing.kill()
    playing.wait()
    assert not Path("windows/matches.csv").exists(), "the run ended before it was killed"
    assert "Resuming" in run(*command).stdout
    run(*LINUX, "run", "s.toml", "--out", "linux")
    return f"a killed run resumed to the same {assert_same_tables('linux', 'windows')} CSVs"


def merge() -> str:
    Path("s.toml").write_text("[run]\nseeds = 50\n[economy]\n")
    for index in (1, 2):
        in_cmd(f"balance-sim run s.toml --shard {index}/2")
    in_cmd(r"balance-sim merge results\s.shard-*-of-2 --out windows")
    run(*LINUX, "run", "s.toml", "--out", "linux")
    return f"shards named with a * merged to the same {assert_same_tables('linux', 'windows')} CSVs"


def outside() -> str:
    build_game()
    for way, arguments in enumerate([[], ["{{requests}}", "{{replies}}"], ["--seed", "{{seed}}"]]):
        run(*LINUX, "run", "game.toml", "--out", f"linux/{way}", "--", "./game", *arguments)
        run(*WINDOWS, "run", "game.toml", "--out", f"windows/{way}", "--", r".\game.exe", *arguments)
    return f"a worker, batches and one process a match wrote the same {assert_same_tables('linux', 'windows')} CSVs"


def children() -> str:
    build_game()
    heartbeat = Path("heartbeat.txt")

    def has_stopped() -> bool:
        before = heartbeat.stat().st_size
        time.sleep(1)
        return heartbeat.stat().st_size == before

    # Output goes nowhere, because a child that was left would hold a pipe open.
    command = [*WINDOWS, "run", "game.toml", "--overwrite"]
    assert start(*command, "--", r".\game.exe", "--with-child").wait() == 0
    assert has_stopped(), "a worker's child outlived the run"

    heartbeat.unlink()
    playing = start(*command, "--seeds", 10_000_000, "--", r".\game.exe", "--with-child")
    wait_until("the worker's child starts", heartbeat.exists)
    assert not has_stopped()
    playing.kill()
    playing.wait()
    wait_until("the worker's child ends", has_stopped, seconds=10)
    return "a worker's child ends with the run, and when the tool is killed"


# Words that both shells must pass on unchanged, and words that only PowerShell can.
AWKWARD = ["two words", "a&b|c", "{{seed}}", "[1,2];(3)", "it's", 'say="hi"', "@x", "-Dx.y", "#1", "a^b<c>"]
POWERSHELL_ONLY = ["$HOME", "$(1+1)", "`n", "%PATH%"]


def suggested_command(words: list[str]) -> str:
    """A command that the Windows executable suggests, cut down to the outside program and its arguments."""
    build_game()
    Path("game.toml").write_text('[external]\n[check]\nbaseline = "none.csv"\n')
    said = run(*WINDOWS, "check", "game.toml", "--", r".\game.exe", "--seed", 1, *words, exits=(1, 2)).stdout
    found = re.search(r"--bless -- \S+ --seed 1 (.*?)`?$", said, re.MULTILINE)
    assert found, said
    return found[1]


def cmd() -> str:
    assert in_cmd(rf".\game.exe --echo {suggested_command(AWKWARD)}").splitlines() == AWKWARD
    return f"{len(AWKWARD)} awkward words of a suggested command reach the program unchanged"


def powershell() -> str:
    words = AWKWARD + POWERSHELL_ONLY
    Path("line.ps1").write_text(f"./game --echo {suggested_command(words)}\n")
    assert run("pwsh", "-NoProfile", "-File", "line.ps1").stdout.splitlines() == words
    return f"{len(words)} awkward words of a suggested command reach the program unchanged"


CASES: dict[str, Case] = {case.__name__: case for case in (tutorial, resume, merge, outside, children, cmd, powershell)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)} (default: all)")
    parser.add_argument("--profile", choices=["dev", "release"], default="release", help="for both executables")
    arguments = parser.parse_args()

    build = partial(subprocess.run, cwd=ROOT, check=True)
    build(["scripts/windows/build.sh", arguments.profile])
    build(["cargo", "build", "--locked", "--profile", arguments.profile])
    put_first_on_path(ROOT / "target" / ("debug" if arguments.profile == "dev" else "release"))

    os.environ.update(WINEPREFIX=str(BUILT / "wine"), WINEPATH=f"Z:{BUILT}", WINEDEBUG="-all")
    os.environ.update(WINEDLLOVERRIDES="mscoree,mshtml=", POWERSHELL_TELEMETRY_OPTOUT="1")
    start("wine", "wineboot", "--init").wait()
    if not shutil.which("pwsh") and not arguments.cases:
        print("skipped powershell: pwsh is not on PATH")
        del CASES["powershell"]
    if arguments.profile == "dev":
        CASES["tutorial"] = partial(tutorial, shorten=True)
    run_cases(CASES, arguments.cases)


if __name__ == "__main__":
    main()
