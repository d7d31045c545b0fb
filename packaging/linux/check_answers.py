"""Marks what the program in the clean root wrote. check_archive.sh runs this outside that root."""

import csv
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image


def faults_of(work: Path, data: Path, rendered: Path) -> list[str]:
    def answer(name: str) -> Any:
        return json.loads((work / f"{name}.json").read_text(encoding="utf-8"))

    forms, added = data / "data" / "dicom-forms", answer("forms")
    reference = np.asarray(Image.open(forms / "reference.png")) / 255
    left_out = {"skip": added["skipped"], "refuse": added["refused"]}
    holds = {}
    for form in csv.DictReader((forms / "expected.csv").read_text("utf-8").splitlines()):
        if form["expect"] == "same":
            shown = np.asarray(Image.open(rendered / f"{Path(form['file']).name}.png").convert("L"))
            # Writing 8 bits adds up to half a grey level.
            allowed = float(form["tolerance"]) + 0.5 / 255
            holds[form["file"]] = np.abs(shown / 255 - reference).mean() <= allowed
        else:
            holds[form["file"]] = form["file"] in [at["file"] for at in left_out[form["expect"]]]
    print(f"DICOM forms: {sum(holds.values())} of {len(holds)} as expected.")
    doctor, audit, verified = map(answer, ("doctor", "audit", "verify"))
    print(f"Audit, planned by {audit['plan']['planner']}: {audit['headline']}.")
    holds |= {
        "every part of the self-test": {at["outcome"] for at in doctor["self_test"]} == {"passed"},
        "a plan by the language model": audit["plan"]["planner"] == "llm",
        "the audit's figures": any(at["value"] is not None for at in audit["results"]),
        "the signature": verified["intact"] and verified["trusted"],
    }
    return [name for name, held in holds.items() if not held]


if __name__ == "__main__":
    if faults := faults_of(*map(Path, sys.argv[1:])):
        sys.exit(f"Failed: {', '.join(faults)}.")
