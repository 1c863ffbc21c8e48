"""What the end-to-end scripts share: a scratch folder for each case, running the tool, and reading its tables."""

import csv
import os
import shlex
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import chdir
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A case runs in an empty folder. It raises if it fails, and otherwise returns a line that says what it saw.
Case = Callable[[], str]


def run(*words: object, exits: Iterable[int] = (0,)) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end, with stderr joined to stdout, and raises unless its status is one of `exits`."""
    command = [str(word) for word in words]
    ran = subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    assert ran.returncode in exits, f"{shlex.join(command)} exited with {ran.returncode}:\n{ran.stdout}"
    return ran


def start(*words: object) -> subprocess.Popen[bytes]:
    """Starts a command in a session of its own, by which everything that it starts can be found."""
    null = subprocess.DEVNULL
    return subprocess.Popen([str(word) for word in words], stdin=null, stdout=null, stderr=null, start_new_session=True)


def wait_until(what: str, condition: Callable[[], object], seconds: float = 300) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)


def rows(path: str | Path) -> list[dict[str, str]]:
    """A CSV's rows, by column name. A file that is not there yet has none."""
    if not Path(path).exists():
        return []
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def put_first_on_path(folder: Path) -> None:
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"


def run_cases(cases: dict[str, Case], chosen: list[str]) -> None:
    """Runs the chosen cases, or all of them if none is chosen, and exits with 1 if any fails."""
    if unknown := [name for name in chosen if name not in cases]:
        sys.exit(f"unknown case {unknown[0]}; expected one of: {', '.join(cases)}")
    failed = []
    for name in chosen or cases:
        started = time.monotonic()
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            try:
                seen = cases[name]()
                print(f"ok      {name} ({time.monotonic() - started:.0f} s): {seen}", flush=True)
            except (AssertionError, LookupError, OSError, subprocess.SubprocessError):
                print(f"FAILED  {name}\n{traceback.format_exc()}", flush=True)
                failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")
