"""Time and peak memory of importing a million rows of results, through the command line.

Run `python tests/benchmarks/results_import.py [--rows N] [--keep FOLDER] [--only TEXT]` on Linux
or macOS.
"""

import argparse
import csv
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from string import ascii_uppercase
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from openpyxl import Workbook

SECONDS, MEGABYTES = 60, 1000
STUDY = [
    "Accession",
    "Study date",
    "Scanner",
    "Site",
    "Patient ID",
    "Patient class",
    "Sex",
    "Age",
    "Version",
]
WIDE_FINDINGS = ("Pneumothorax", "Effusion", "Nodule", "Mass", "Edema")
HEADERS = {
    "long": [*STUDY, "Finding", "Score", "Flag"],
    "wide": [*STUDY, *(f"{name} score" for name in WIDE_FINDINGS[:3])],
    "five": [*STUDY, *(f"{name} score" for name in WIDE_FINDINGS)],
}
STEPS = (
    ("Long CSV", "a", "long.csv", "added"),
    ("Long CSV, a second time", "a", "long.csv", "duplicates"),
    ("Long CSV, on top of a million", "a", "long.later.csv", "added"),
    ("Long XLSX", "b", "long.xlsx", "added"),
    ("Wide CSV", "c", "wide.csv", "added"),
    ("Wide CSV, five findings", "e", "five.csv", "added"),
    ("Wide XLSX", "d", "wide.xlsx", "added"),
)
_NAMESPACE = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'


def rows(shape, first, number):
    """Each has its own accession number, time and scores, and few share a patient."""
    chance, start = np.random.default_rng(first), datetime(2024, 1, 1)
    seconds = np.sort(chance.integers(0, 730 * 86_400, number)).tolist()
    scores = chance.beta(0.6, 3, (number, len(HEADERS[shape]) - len(STUDY))).round(8).tolist()
    draws = chance.integers(0, 10**7, number).tolist()
    yield HEADERS[shape]
    for at, (second, score, draw) in enumerate(zip(seconds, scores, draws, strict=True)):
        long = ("Pneumothorax", score[0], "yes" if score[0] >= 0.45 else "no")
        yield (
            f"ACC{first + at:010}",
            start + timedelta(seconds=second),
            f"Room {draw % 4}",
            ("North", "South", "East")[draw % 3],
            f"P{draw:08}",
            "IOOEO"[draw % 5],
            "MF"[draw // 7 % 2],
            18 + draw % 79,
            "2.1.0",
            *(long if shape == "long" else score),
        )


def write_workbook(path, table):
    """As Excel saves it, with shared strings and serial dates. openpyxl would take minutes."""
    seed, book, strings = io.BytesIO(), Workbook(), {}
    book.active.append([datetime(2024, 1, 1)])
    book.save(seed)

    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
        if isinstance(value, datetime):
            serial = (value - datetime(1899, 12, 30)) / timedelta(1)
            return f'<c r="{place}" s="1"><v>{serial}</v></c>'
        return f'<c r="{place}"><v>{value}</v></c>'

    parts = ("xl/worksheets/sheet1.xml", "xl/sharedStrings.xml")
    with ZipFile(seed) as source, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in set(source.namelist()) - set(parts):
            archive.writestr(name, source.read(name))
        with io.TextIOWrapper(archive.open(parts[0], "w")) as sheet:
            sheet.write(f"<worksheet {_NAMESPACE}><sheetData>")
            for line, row in enumerate(table, 1):
                cells = (cell(f"{a}{line}", b) for a, b in zip(ascii_uppercase, row, strict=False))
                sheet.write(f'<row r="{line}">{"".join(cells)}</row>')
            sheet.write("</sheetData></worksheet>")
        texts = "".join(f"<si><t>{text}</t></si>" for text in strings)
        archive.writestr(parts[1], f"<sst {_NAMESPACE}>{texts}</sst>")


def write(path, number):
    table = rows(path.name[:4], number * ("later" in path.name), number)
    if path.suffix == ".xlsx":
        write_workbook(path, table)
    else:
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(table)


def measure(title, *arguments):
    command = [Path(sys.executable).with_name("overread"), *arguments, "--json"]
    began = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        output.seek(0)
        answer = json.load(output)
    seconds = time.perf_counter() - began
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    assert process.returncode == 0, answer
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{title:<34}{seconds:6.1f} s ({cpu:5.1f} s of CPU){megabytes:6.0f} MB", flush=True)
    return answer, seconds < SECONDS and megabytes < MEGABYTES


def main(folder, number, only):
    met = True
    with tempfile.TemporaryDirectory() as scratch:
        for title, tool, name, counted in (step for step in STEPS if only in step[0]):
            if not (path := folder / name).exists():
                # In a child, whose memory the measured commands do not inherit.
                if not (child := os.fork()):
                    write(path, number)
                    os._exit(0)
                os.waitpid(child, 0)
            options = ("--tool", tool, "--threshold", "0.45", "--workspace", scratch)
            answer, within = measure(title, "results", "import", path, *options)
            assert answer[counted] == number * len(answer["findings"]), answer
            met &= within
    print(f"Under {SECONDS} s and {MEGABYTES} MB: {'yes' if met else 'NO'}")
    return int(not met)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="a folder for the tables, to use them again")
    parser.add_argument("--only", default="", help="the steps whose title has this text")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(options.keep or Path(temporary), options.rows, options.only))
