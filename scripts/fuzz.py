#!/usr/bin/env python3
"""Feeds the real binary spoilt copies of the shipped files, and extreme values of every parameter.

    scripts/fuzz.py scenario map table data baseline reply extremes --seconds 120

A fault is a panic, a signal, an unexpected exit status, or running out of memory or time, or a saved scenario that
gives other results. Each is kept in a folder of its own, with its command. Case N of a seed is always the same.
"""

import argparse
import copy
import csv
import filecmp
import functools
import io
import itertools
import json
import math
import random
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RUN = ["run", "s.toml", "--seeds", "2", "--threads", "1", "--quiet"]
NUMBERS = [0, -0.0, 1, -1, 2, 0.5, 1e-30, 5e-324, 1e-28, 9e14, 1e15, 1e308, -1e308, 2**32, 2**63 - 1, -(2**63)]
NUMBERS += [math.nan, math.inf]
TEXTS = ["", " ", "*", "*.*", ".", "1%", "nan%", "1e999", "=1+1", "é\u202e🐜", "a\nb", "\0", "x" * 100_000, "s.toml"]
TEXTS += ["(" * 900 + "1" + ")" * 900, "-" * 1900 + "1", "1/0", "point", "seed", "label", "economy", "economy.map"]
FORMS: list[Any] = [True, [], {}, [[]], [{}], {"times": 2}, {"times": [0, 1e9]}, {"from": 0, "to": 1, "count": 3}]
TOKENS = [b"\xff\xfe", b"\xef\xbb\xbf", b"\r", b"\n", b"\0", b'"', b"'''", b"[", b"{", b",", b";", b"\t", b"\xc3", b"."]
SETTINGS: dict[str, dict[str, Any]] = {
    "run": {"only": "1 < 2", "timeline_s": 60, "precision": {"metric": "twice", "within": "1%"}},
    "derived": {"twice": "2 * max(1, sqrt(4))"},
    "set": {"economy.*.patches": {"times": 2}},
    "sample": {"points": 2, "method": "lhs", "vary": {"economy.return_at": {"from": 0.5, "to": 1.0}}},
}


@dataclass
class Case:
    """Files to write, the arguments to give, and the exit statuses that are no fault."""

    files: dict[str, bytes]
    arguments: list[str]
    allowed: tuple[int, ...] = (0, 1, 2)


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{toml_value(key)} = {toml_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def toml(document: dict[str, Any]) -> bytes:
    return "".join(f"{toml_value(key)} = {toml_value(value)}\n" for key, value in document.items()).encode()


def slots(tree: Any) -> Iterator[tuple[Any, Any]]:
    """Every container and key in a tree."""
    keys = list(tree) if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else []
    for key in keys:
        yield tree, key
        yield from slots(tree[key])


def spoil_tree(draw: random.Random, tree: Any) -> None:
    """Replaces, drops, wraps or renames one value."""
    places = list(slots(tree))
    if not places:
        return
    (parent, key), (other, other_key) = draw.choice(places), draw.choice(places)
    action = draw.randrange(6)
    if action == 0:
        del parent[key]
    elif action == 1:
        parent[key] = copy.deepcopy(draw.choice([other[other_key], [parent[key]], {"times": parent[key]}]))
    elif action == 2 and isinstance(parent, dict):
        words = key.split(".")
        words[draw.randrange(len(words))] = draw.choice(["*", "*", "1", "0", str(other_key), draw.choice(TEXTS)])
        parent[".".join(words[: draw.randint(1, len(words) + 2)])] = parent.pop(key)
    else:
        alike: list[Any] = TEXTS if isinstance(parent[key], str) else NUMBERS
        parent[key] = copy.deepcopy(draw.choice(draw.choice([alike, alike, alike, NUMBERS + TEXTS + FORMS])))


def spoil_bytes(draw: random.Random, data: bytes) -> bytes:
    """Now and then cuts the bytes short, or replaces or repeats a stretch of them."""
    if draw.random() < 0.7:
        return data
    start = draw.randint(0, len(data))
    end, times = start + draw.choice([0, 1, 3, 40]), draw.choice([0, 1, 1, 2, 300, 100_000])
    middle = draw.choice([draw.choice(TOKENS), data[start:end], draw.randbytes(1)]) * times
    return data[:start] + middle + (data[end:] if draw.random() < 0.9 else b"")


def spoil_csv(draw: random.Random, text: str) -> bytes:
    rows = list(csv.reader(io.StringIO(text)))
    for _ in range(draw.randint(1, 3)):
        row = draw.choice(draw.choice([rows, rows[:2], rows[-20:]]))
        column, action = draw.randrange(len(row)), draw.randrange(8)
        if action == 0:
            rows.insert(draw.randint(1, len(rows)), list(row))
        elif action == 1:
            row.insert(column, row[column])
        else:
            words = row[column].split(" ")
            other = draw.choice(rows)
            words[draw.randrange(len(words))] = str(draw.choice([*NUMBERS, *NUMBERS, *TEXTS, *other]))
            row[column] = " ".join(words[: draw.choice([1, 2, len(words), len(words)])])
    spoilt = io.StringIO()
    csv.writer(spoilt, delimiter=draw.choice(",,,,,;\t")).writerows(rows)
    return spoil_bytes(draw, spoilt.getvalue().encode(draw.choice(["utf-8"] * 5 + ["utf-16"])))


def yaml(rows: list[Any]) -> bytes:
    """Block YAML, in which each row merges the one before it."""
    lines = []
    for nth, row in enumerate(rows):
        lines += [f"- &row{nth}", *[f"  <<: *row{nth - 1}"] * (nth > 0)]
        fields = row.items() if isinstance(row, dict) else []
        lines += [f"  {json.dumps(key)}: {json.dumps(value)} # é" for key, value in fields]
    return "\n".join(lines).encode()


def ods_parts(draw: random.Random, rows: list[list[str]]) -> dict[str, str]:
    def repeats(what: str) -> str:
        return f'table:number-{what}-repeated="{draw.choice([1] * 60 + [0, 3, 16_384, 10**6, 10**20, -1])}"'

    def cell(text: str) -> str:
        value = f'"float" office:value="{text}">' if text.isdigit() else f'"string"><text:p>{text}</text:p>'
        return f"<table:table-cell {repeats('columns')} office:value-type={value}</table:table-cell>"

    body = "".join(f"<table:table-row {repeats('rows')}>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f'<office:spreadsheet><table:table table:name="a">{body}</table:table></office:spreadsheet>',
    }


def xlsx_parts(draw: random.Random, rows: list[list[str]]) -> dict[str, str]:
    def cell(row: int, column: int, text: str) -> str:
        place = draw.choice([f"{'ABCDEFGH'[column]}{row}"] * 100 + ["A1", "XFD1048576", "ZZZZ4294967295", "A0"])
        kind = draw.choice(["n" if text.isdigit() else "str"] * 100 + ["s", "b", "e", "d"])
        return f'<c r="{place}" t="{kind}"><v>{text}</v></c>'

    cells = ("".join(cell(nth, *each) for each in enumerate(row)) for nth, row in enumerate(rows, 1))
    body = "".join(f"<row>{row}</row>" for row in cells)
    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="rId1" Type="{schema}/{{}}" Target="{{}}"/></Relationships>'
    sheets = '<sheets><sheet name="a" sheetId="1" r:id="rId1"/></sheets>'
    return {
        "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{schema}">{sheets}</workbook>',
        "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/sheet1.xml"),
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{body}</sheetData></worksheet>",
    }


def spoil_data(draw: random.Random, text: str, extension: str) -> bytes:
    """A table of CSV text as a spoilt file of any format."""
    if extension == "csv":
        return spoil_csv(draw, text)
    if extension in ("xlsx", "ods"):
        parts = (xlsx_parts if extension == "xlsx" else ods_parts)(draw, list(csv.reader(io.StringIO(text))))
        workbook = io.BytesIO()
        with zipfile.ZipFile(workbook, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, xml in parts.items():
                archive.writestr(name, spoil_bytes(draw, xml.encode()) if "Husk" in xml else xml)
        return spoil_bytes(draw, workbook.getvalue())
    records = csv.DictReader(io.StringIO(text))
    rows = [{key: int(cell) if cell.isdigit() else cell for key, cell in row.items()} for row in records]
    for _ in range(draw.randint(0, 3)):
        spoil_tree(draw, rows)
    written = {"json": json.dumps(rows).encode(), "yaml": yaml(rows), "toml": toml({"monster": rows})}
    return spoil_bytes(draw, written[extension])


class Cases:
    """A method for each reader, which draws one case."""

    def __init__(self, binary: Path) -> None:
        self.binary = binary
        self.lakes = (ROOT / "configs/maps/lakes.txt").read_bytes()
        self.configs = [tomllib.loads(path.read_text()) for path in sorted(ROOT.glob("configs/*.toml"))]
        self.configs = [config for config in self.configs if "extends" not in config]
        self.schema = json.loads(subprocess.check_output([binary, "schema"]))["properties"]

    def scenario(self, draw: random.Random) -> Case:
        config = copy.deepcopy(draw.choice(self.configs))
        # A large grid is slow by right, which would hide the hangs.
        axes = list(config.get("sweep", {}).items())
        config["sweep"] = {
            path: values[:2] if isinstance(values, list) else {"from": values["from"], "to": values["to"], "count": 2}
            for path, values in draw.sample(axes, min(2, len(axes)))
            if isinstance(values, list) or "from" in values
        }
        if "economy" in config and draw.random() < 0.5:
            config |= copy.deepcopy(SETTINGS)
        base = copy.deepcopy(config)
        for _ in range(draw.choice([1, 1, 2])):
            spoil_tree(draw, config)
        layers = {"extends": "base.toml"} if draw.random() < 0.2 else {}
        files = {"s.toml": spoil_bytes(draw, toml(layers | config)), "base.toml": toml(base)}
        command = draw.choice([RUN, RUN, RUN, ["check", *RUN[1:], "--bless"], ["trace", "s.toml", "--seed", "1"]])
        if "baseline" in str(config):
            files = {name: text.replace(b"../results/baselines/", b"") for name, text in files.items()}
        return Case(files | {"maps/lakes.txt": self.lakes}, command)

    def map(self, draw: random.Random) -> Case:
        rows = [bytearray(row) for row in self.lakes.splitlines()]
        width, height = draw.choice([1, 2, 8, 48, 48, 200, 2048, 2049]), draw.choice([1, 2, 8, 30, 30, 100])
        rows = [(rows[y % len(rows)] * 50)[:width] for y in range(height)]
        for _ in range(draw.choice([0, 10, width * height // 4])):
            draw.choice(rows)[draw.randrange(width)] = draw.choice(b"~~~.og")
        if draw.random() < 0.3:
            rows, width, height = [bytearray(column) for column in zip(*rows, strict=True)], height, width
        hq, refinery = ({"x": draw.randint(0, 2 * width) / 2, "y": draw.randint(0, 2 * height) / 2} for _ in "ab")
        for place in (hq, refinery):
            for row in rows[int(place["y"]) :][:3]:
                row[int(place["x"]) : int(place["x"]) + 3] = b"." * len(row[int(place["x"]) :][:3])
        refineries = {"a": draw.choice([refinery, {"toward_ore": draw.random()}])} if draw.random() < 0.5 else {}
        orders = [{"at_s": 30, "move": {"harvester": 1} | refinery}] * draw.randrange(2)
        economy = {"map": {"file": "m.txt"}, "hq": hq, "refineries": refineries, "orders": orders}
        return Case({"s.toml": toml({"economy": economy}), "m.txt": spoil_bytes(draw, b"\n".join(rows))}, RUN)

    def table(self, draw: random.Random) -> Case:
        table = spoil_csv(draw, (ROOT / "examples/candidates.csv").read_text())
        return Case({"s.toml": (ROOT / "examples/candidates.toml").read_bytes(), "candidates.csv": table}, RUN)

    def data(self, draw: random.Random) -> Case:
        example = ROOT / "examples/armoury"
        config = tomllib.loads((example / "armoury.toml").read_text())
        extension = draw.choice(["csv", "xlsx", "ods", "json", "yaml", "toml"])
        config["data"]["monsters"]["file"] = f"monsters.{extension}"
        config["combat"]["time_limit_s"] = 1
        config["sweep"] = {"combat.enemies": {"names": "data.monsters"}, "data.monsters.*.HP": {"times": [1, 2]}}
        config["computed"] = {"combat.weapon": "'Flare'", "combat.arc_deg": "arc", "arc": "data.monsters.Husk.Radius"}
        del config["expect"], config["tune"]
        if draw.random() < 0.3:
            spoil_tree(draw, config)
        monsters = spoil_data(draw, (example / "monsters.csv").read_text(), extension)
        weapons = (example / "weapons.csv").read_bytes()
        return Case({"s.toml": toml(config), "weapons.csv": weapons, f"monsters.{extension}": monsters}, RUN)

    @functools.cached_property
    def blessed(self) -> tuple[bytes, str]:
        """A quick scenario, and its baseline."""
        scenario = {"run": {"seeds": 40}, "economy": {"minutes": 2}, "sweep": {"economy.capacity": [100, 200]}}
        text = toml(scenario | {"check": {"baseline": "b.csv"}})
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "s.toml").write_bytes(text)
            subprocess.run([self.binary, "check", "s.toml", "--bless"], cwd=folder, check=True, capture_output=True)
            return text, Path(folder, "b.csv").read_text()

    def baseline(self, draw: random.Random) -> Case:
        scenario, baseline = self.blessed
        change = draw.choice([[], ["--set", "economy.speed=1.2"], ["--seeds", "7"], ["--bless"]])
        arguments = ["check", "s.toml", "--threads", "1", "--junit", "j.xml", "--markdown", "m.md", *change]
        return Case({"s.toml": scenario, "b.csv": spoil_csv(draw, baseline)}, arguments)

    def reply(self, draw: random.Random) -> Case:
        replies = [{"hp_left": 3 * nth, "ttk_s": [4.5, None][nth % 2], "win": nth > 1} for nth in range(6)]
        for _ in range(draw.randint(1, 3)):
            spoil_tree(draw, replies)
        lines = spoil_bytes(draw, "".join(json.dumps(reply) + "\n" for reply in replies).encode())
        # It answers each request with the next line, and then repeats the last.
        program = 'exec 3<replies; while read -r _; do read -r new <&3 && line=$new; printf "%s\\n" "$line"; done'
        arguments = [*RUN[:3], "8", *RUN[4:], "--time-limit", "0.5", "--", "sh", "-c", program]
        return Case({"s.toml": b"[external]\narmour = 1\n", "replies": lines}, arguments, (0, 2, 3))

    def extremes(self, draw: random.Random) -> Case:
        model = draw.choice(["economy", "convoy", "combat", "combat", "siege"])
        choices = list(ends(model, self.schema[model]))
        chosen = dict(draw.sample(choices, draw.choice([1, 3, 6, 12])))
        weapon = {"combat.weapon": draw.choice(["plasma", "shotgun", "grenade", "mine"])} if model == "combat" else {}
        values = {path: draw.choice(values) for path, values in chosen.items()}
        return Case({"s.toml": toml({model: {}, "set": weapon | values})}, RUN)


def ends(path: str, schema: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    """Each parameter under `path`, with the values at the ends of its range."""
    for option in schema.get("anyOf", []):
        yield from ends(path, option)
    for key, inner in schema.get("properties", {}).items():
        yield from ends(f"{path}.{key}", inner)
    # These tables are empty by default, so that `*` would name nothing.
    if schema.get("additionalProperties") and not path.endswith(("walls", "refineries", ".units")):
        yield from ends(f"{path}.*", schema["additionalProperties"])
    if "maximum" in schema:
        least = schema.get("minimum", math.nextafter(schema.get("exclusiveMinimum", 0), math.inf))
        yield path, [int(end) if schema["type"] == "integer" else end for end in (least, schema["maximum"])]
    elif schema.get("type") == "boolean" or "enum" in schema:
        yield path, schema.get("enum", [True, False])


def play(case: Case, folder: Path, options: argparse.Namespace) -> int:
    """The exit status of a case. Time is counted on the CPU, so that a busy machine raises no alarm."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (options.megabytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (options.time_limit,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    for name, content in case.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    command = [str(options.binary), *case.arguments]
    with (folder / "commands").open("a") as commands:
        print(shlex.join(command), file=commands)
    with (folder / "stderr").open("wb") as stderr:
        # This script has one thread, so code may run between fork and exec.
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=stderr, preexec_fn=cap)  # noqa: PLW1509
    try:
        return process.wait(20 * options.time_limit)
    except subprocess.TimeoutExpired:
        process.kill()
        return process.wait()


def repeats(folder: Path, options: argparse.Namespace) -> bool:
    """Whether the scenario that a run saved gives the same matches."""
    status = play(Case({}, ["run", "results/s/scenario.toml", "--out", "again", "--threads", "1"]), folder, options)
    return status == 0 and filecmp.cmp(folder / "results/s/matches.csv", folder / "again/matches.csv", shallow=False)


def fuzz(reader: str, draw_case: Callable[[random.Random], Case], options: argparse.Namespace) -> int:
    """Plays one reader's cases until its time is up, and returns the number of faults."""
    statuses: Counter[int] = Counter()
    faults, deadline = 0, time.monotonic() + options.seconds
    for nth in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count()):
        name = f"{reader}-{options.seed}-{nth}"
        case, folder = draw_case(random.Random(name)), options.out / name
        shutil.rmtree(folder, ignore_errors=True)
        status = play(case, folder, options)
        statuses[status] += 1
        said = (folder / "stderr").read_text(errors="replace")
        if status not in case.allowed or "panicked" in said:
            print(f"{folder}: status {status}: {' '.join(said.split())[:200]}", flush=True)
        elif status == 0 and case.arguments == RUN and not repeats(folder, options):
            print(f"{folder}: its saved scenario gives other results", flush=True)
        else:
            shutil.rmtree(folder)
        faults += folder.exists()
    print(f"{reader}: {statuses.total()} cases, {faults} faults; by status {dict(statuses)}", flush=True)
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "readers", nargs="+", choices=["scenario", "map", "table", "data", "baseline", "reply", "extremes"]
    )
    parser.add_argument("--binary", type=lambda path: Path(path).resolve(), default=ROOT / "target/debug/balance-sim")
    parser.add_argument("--out", type=Path, default=ROOT / "target/fuzz", help="where faults are kept")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=120, help="for each reader")
    parser.add_argument("--time-limit", type=int, default=60, help="CPU seconds for one case")
    parser.add_argument("--megabytes", type=int, default=2048, help="address space for one case")
    options = parser.parse_args()
    cases = Cases(options.binary)
    return min(1, sum(fuzz(reader, getattr(cases, reader), options) for reader in options.readers))


if __name__ == "__main__":
    sys.exit(main())
