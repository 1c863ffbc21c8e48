"""Times the reading of large data files and of a long [set], at two sizes, and prints a Markdown table.

    python3 benches/data.py [BINARY]

Ten times the rows should take about ten times the CPU time. A time is that of one whole run, in which an outside program
is sent every row.
"""

import functools
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COLUMNS = ["name", "hp", "speed", "armour", "cost", "range", "sprite", "notes"]
PROGRAM = "import sys\nfor line in sys.stdin: print('{\"x\": 1}', flush=True)"

Row = dict[str, str | int | float]


def rows_of(count: int) -> list[Row]:
    def cells(n: int) -> list[str | int | float]:
        return [f"unit{n}", 10 + n % 90, 1.5 + n % 7, n % 5, 25 * n, 4, f"art/{n}.png", "as is"]

    return [dict(zip(COLUMNS, cells(n), strict=True)) for n in range(count)]


def write_xlsx(path: Path, rows: list[Row]) -> None:
    def cell(value: object) -> str:
        return f'<c t="str"><v>{value}</v></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"

    body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in [COLUMNS, *(row.values() for row in rows)])
    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="a" Type="{schema}/{{}}" Target="{{}}"/></Relationships>'
    sheets = '<sheets><sheet name="Units" sheetId="1" r:id="a"/></sheets>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", link.format("officeDocument", "xl/workbook.xml"))
        archive.writestr("xl/workbook.xml", f'<workbook xmlns:r="{schema}">{sheets}</workbook>')
        archive.writestr("xl/_rels/workbook.xml.rels", link.format("worksheet", "worksheets/sheet1.xml"))
        archive.writestr("xl/worksheets/sheet1.xml", f"<worksheet><sheetData>{body}</sheetData></worksheet>")


def lines(row: Row, form: str) -> str:
    return "".join(form.format(key, json.dumps(value)) for key, value in row.items())


WRITERS: dict[str, Callable[[Path, list[Row]], object]] = {
    "csv": lambda path, rows: path.write_text(
        "\n".join(",".join(map(str, row)) for row in [COLUMNS, *(row.values() for row in rows)])
    ),
    "xlsx": write_xlsx,
    "json": lambda path, rows: path.write_text(json.dumps(rows)),
    "yaml": lambda path, rows: path.write_text("".join("-\n" + lines(row, "  {}: {}\n") for row in rows)),
    "toml": lambda path, rows: path.write_text("".join("[[unit]]\n" + lines(row, "{} = {}\n") for row in rows)),
}


def measure(binary: str, folder: Path, scenario: str) -> str:
    (folder / "s.toml").write_text("[run]\nseeds = 1\n" + scenario)
    command = [binary, "run", "s.toml", "--overwrite", "--quiet", "--threads", "1", "--", sys.executable, "-c", PROGRAM]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"this failed:\n{scenario[:200]}")
    return f"{usage.ru_utime + usage.ru_stime:.2f} s, {usage.ru_maxrss // 1024} MB"


def main() -> None:
    binary = str(Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else ROOT / "target/release/balance-sim")
    print("| input | 10,000 rows | 100,000 rows |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def report(label: str, scenario: Callable[[int], str]) -> None:
            figures = [measure(binary, folder, scenario(count)) for count in (10_000, 100_000)]
            print(f"| {label} | {' | '.join(figures)} |", flush=True)

        def table(extension: str, count: int) -> str:
            WRITERS[extension](folder / f"t.{extension}", rows_of(count))
            return f'[data.t]\nfile = "t.{extension}"\ninto = "external.units"\n'

        def assignments(count: int) -> str:
            values = "".join(f"p{n} = 1\n" for n in range(count))
            return f"[external]\n{values}[set]\n" + "".join(f'"external.p{n}" = 2\n' for n in range(count))

        report("`[set]`, an entry a row", assignments)
        for extension in WRITERS:
            report(f"{extension}, 8 columns", functools.partial(table, extension))
        sweep = '[sweep]\n"data.t.*.hp" = { times = [1, 2] }\n'
        report("csv, with a column swept", lambda count: table("csv", count) + sweep)


if __name__ == "__main__":
    main()
