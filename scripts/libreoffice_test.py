#!/usr/bin/env python3
"""Opens a run's CSVs and workbook in LibreOffice, in English and in French, and checks every cell.

Usage: scripts/libreoffice_test.py [BINARY]. On Debian, it installs LibreOffice if there is none.
"""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

SCRIPTS = Path(__file__).resolve().parent
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
SHEETS = {"summary": "summary", "stats": "statistics", "matches": "matches", "timeline": "timeline"}
# A locale, the CSVs meant for it, their separator and its decimal mark.
LOCALES = [("en_US", ".csv", ",", "."), ("fr_FR", ".semicolon.csv", ";", ",")]

Cell = float | str
Sheet = list[list[Cell]]


def install() -> None:
    if not shutil.which("soffice"):
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "--yes", "--no-install-recommends", "libreoffice-calc"], check=True)


def load(files: list[Path], locale: str, options: list[str], work: Path) -> list[ElementTree.Element]:
    """The documents that LibreOffice makes of some files."""
    out = work / locale
    command = ["soffice", f"-env:UserInstallation={(out / 'profile').as_uri()}", "--headless", *options]
    command += ["--convert-to", "fods", "--outdir", str(out), *map(str, files)]
    subprocess.run(command, check=True, capture_output=True, env={**os.environ, "LC_ALL": f"{locale}.UTF-8"})
    return [ElementTree.parse(out / f"{file.stem}.fods").getroot() for file in files]


def shown(cell: ElementTree.Element) -> str:
    return "".join(cell.itertext()).strip()


def sheets(document: ElementTree.Element) -> dict[str, Sheet]:
    def values(cell: ElementTree.Element) -> list[Cell]:
        assert f"{TABLE}formula" not in cell.attrib, f"a cell became a formula: {cell.attrib}"
        value = float(cell.attrib[f"{OFFICE}value"]) if cell.get(f"{OFFICE}value-type") == "float" else shown(cell)
        return [value] * int(cell.get(f"{TABLE}number-columns-repeated", "1"))

    return {
        table.attrib[f"{TABLE}name"]: [
            [v for cell in row for v in values(cell)] for row in table.iter(f"{TABLE}table-row")
        ]
        for table in document.iter(f"{TABLE}table")
    }


def expected(path: Path, keeps_apostrophes: bool) -> Sheet:
    def value(text: str) -> Cell:
        try:
            return float(text)
        except ValueError:
            return text if keeps_apostrophes else text.removeprefix("'")

    with path.open(encoding="utf-8", newline="") as file:
        return [[value(text) for text in row] for row in csv.reader(file)]


def compare(what: str, found: Sheet, wanted: Sheet) -> None:
    for found_row, wanted_row in zip(found[: len(wanted)], wanted, strict=True):
        assert found_row[: len(wanted_row)] == wanted_row, f"{what}: found {found_row}, expected {wanted_row}"
    print(f"{what}: {len(wanted)} rows agree")


def check(tool: list[str], work: Path) -> None:
    results = work / "results"
    subprocess.run([*tool, "run", SCRIPTS / "awkward.toml", "--out", results], check=True, capture_output=True)
    for form in ["xlsx", "csv-semicolon"]:
        subprocess.run([*tool, "export", results, "--format", form], check=True, capture_output=True)
    for locale, ending, separator, mark in LOCALES:
        [workbook] = load([results / "results.xlsx"], locale, [], work)
        assert f"2{mark}5" in map(shown, workbook.iter(f"{TABLE}table-cell")), f"{locale} is not in effect"
        assert any(part.tag.endswith("}chart") for part in workbook.iter()), "the workbook has no chart"
        # The separator, the quote and UTF-8, as codes.
        options = [f"--infilter=Text - txt - csv (StarCalc):{ord(separator)},34,76"]
        documents = load([results / f"{stem}{ending}" for stem in SHEETS], locale, options, work)
        for (stem, name), document in zip(SHEETS.items(), documents, strict=True):
            plain = results / f"{stem}.csv"
            compare(f"{locale} {name} sheet", sheets(workbook)[name], expected(plain, keeps_apostrophes=False))
            [sheet] = sheets(document).values()
            compare(f"{locale} {stem}{ending}", sheet, expected(plain, keeps_apostrophes=True))


if __name__ == "__main__":
    install()
    cargo = ["cargo", "run", "--quiet", "--manifest-path", str(SCRIPTS.parent / "Cargo.toml"), "--"]
    with tempfile.TemporaryDirectory() as folder:
        check(sys.argv[1:] or cargo, Path(folder))
