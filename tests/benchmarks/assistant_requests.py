"""Whether requests reach the right operation, by words alone, by retrieval, and with any GGUF.

    python tests/benchmarks/assistant_requests.py FOLDER FILE.gguf [REQUESTS.toml]

Each goes through `overread ask --dry-run`, with nothing remembered. They are model-labelled.
"""

import os
import sys
import time
import tomllib
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image
from repair_bench import add_data, write_table

from overread import InputError, Session
from overread.demo.classifier import train_classifier
from overread.demo.phantom import chest_phantom
from overread.operations.building import build_request
from overread.operations.registry import COMMANDS
from overread_models.card_file import read_card

TOOLS = {"TBScreen": "tuberculosis", "BleedAlert": "haemorrhage", "ChestCheck": "pneumothorax"}
MODELS = {
    "pneumonia-net": ("pneumonia", "radiograph", "march-films"),
    "derm-classifier": ("melanoma", "dermatology", "skin-photos"),
}
DATA = {
    "march-films": ("img", "pneumonia"),
    "mobile-unit": ("mob", "pneumonia"),
    "skin-photos": ("mole", "melanoma"),
}


def stock(session, folder):
    """What the requests speak of. Only the names matter, so all images are chest phantoms."""
    for first, (name, (stem, finding)) in enumerate(DATA.items()):
        (folder / name).mkdir(parents=True, exist_ok=True)
        rows = []
        for at in range(60):
            image = chest_phantom(100 * first + at, finding=at % 2, size=96).image
            file, split = f"{stem}_{at:03d}.png", ("train", "val", "test")[at % 3]
            Image.fromarray(np.rint(image * 255).astype(np.uint8)).save(folder / name / file)
            rows.append({"file": file, finding: at % 2, "split": split})
        write_table(folder / name / "labels.csv", rows)
        add_data(session, name, folder / name)
    list(train_classifier(folder, seed=0))
    weights = folder / "phantom-classifier.safetensors"
    for name, (finding, modality, data) in MODELS.items():
        own = {"labels": ["normal", finding], "thresholds": {finding: 0.5}, "modality": modality}
        card = read_card(weights.with_suffix(".toml")).model_dump() | own | {"intended_use": ""}
        session.run("model add", file=weights, name=name, card=card)
        session.run("audit", model=name, data=data, split="val", shift=["gaussian_noise"])
    subject = {"model": "pneumonia-net", "data": "march-films"}
    session.run("repair", **subject, name="pneumonia-net-2", remedy=["threshold"])
    for name, finding in TOOLS.items():
        rows = [{"accession": 1, "study_date": "2025-01-06", "finding": finding, "flag": 1}]
        write_table(folder / "results.csv", rows)
        session.run("results import", file=folder / "results.csv", tool=name)


def has_its_arguments(case, turn):
    if turn["operation"] is None:
        return True
    given = turn["arguments"]
    try:
        build_request(COMMANDS[turn["operation"]], given)
    except InputError:
        return False
    expected = case["arguments"] if turn["operation"] == case["operations"][0] else {}
    return all(listed(given.get(name)) == listed(value) for name, value in expected.items())


def listed(value):
    return sorted(map(str, value if isinstance(value, list) else [value]))


def measure(session, cases):
    right, whole, by, seconds = Counter(), Counter(), Counter(), []
    session.run("ask", text="warm up", dry_run=True)
    for case in cases:
        began = time.perf_counter()
        turn = session.run("ask", text=case["text"], dry_run=True)
        seconds.append(time.perf_counter() - began)
        is_right = turn["operation"] in (case["operations"] or [None])
        right[case["kind"]] += is_right
        whole[case["kind"]] += (is_whole := is_right and has_its_arguments(case, turn))
        by["fallback"] += turn["language_model"] is None
        if not is_whole:
            print(case, turn["operation"], turn["arguments"], file=sys.stderr)
    kinds = Counter(case["kind"] for case in cases)
    return {
        "Right operation": f"{right.total()} of {len(cases)}",
        "And valid arguments": f"{whole.total()} of {len(cases)}",
        **{f"  {kind}": f"{whole[kind]} of {number}" for kind, number in kinds.items()},
        "Made without the language model": by["fallback"],
        "Seconds, median (longest)": f"{np.median(seconds):.2f} ({max(seconds):.2f})",
    }


def main(folder, gguf, requests=None):
    requests = requests or Path(__file__).with_suffix(".toml")
    cases, columns = tomllib.loads(requests.read_text(encoding="utf-8"))["request"], {}
    for title, assistant in (("Words alone", "none"), ("Retrieval", "none"), (gguf.stem, gguf)):
        os.environ["OVERREAD_HOME"] = str(folder / f"home-{title == 'Words alone'}")
        with Session(folder / "workspace", assistant=assistant) as session:
            if not session.run("list")["models"]:
                stock(session, folder)
            if title == "Retrieval":
                session.run("assistant install", source="embedder")
            print(title, file=sys.stderr)
            columns[title] = measure(session, cases)
    print(f"| | {' | '.join(columns)} |")
    for row in columns["Retrieval"]:
        print(f"| {row} | {' | '.join(str(column[row]) for column in columns.values())} |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
