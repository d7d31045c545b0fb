"""Whether an audit names a model's known weakness among its top three findings.

python tests/benchmarks/planted_faults.py FOLDER [--seed N] [--only NAME]... [--default-plan]

Twelve models have a planted weakness and three have none. FOLDER keeps them and their held-out
images, so a second run only audits. Every model gets the same audit, with all shifts.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

import planted_models as made
import torch
from planted_models import accuracy, changed_where

from overread import Session

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.shared import SHARED

CHEST, SLIDES = "cxr-pneumonia", "histo-pcam"
LEAST_HARM = 0.2
"""A weakness took if it costs this much sensitivity or specificity on held-out patients."""
SHIFT_FAMILIES = {
    "noise": ((0.02, 0.03), ("sharpness",), "gaussian_noise low_dose rician_noise speckle"),
    "blur": ((0.7, 1.0), (), "gaussian_blur motion_blur defocus pixelation"),
    "brightness": ((0.65, 0.75), ("gamma", "colour"), "brightness gamma window_level"),
    "contrast": ((0.6, 0.75), ("gamma", "brightness"), "contrast window_width scatter"),
    "rotation": ((10, 15), (), "rotation"),
    "zoom": ((0.7, 0.85), (), "zoom_out"),
}
"""The planted levels, the augmentations that would undo them, and the shifts that name it."""
WORDS = {"F": "F|females?|women", "M": "M|males?|men", **{at: at[:2] for at in made.FACTS["age"]}}


def marker(training, held_out, shape, place, opacity, ink, in_audit):
    """Most marked training images have the finding, and the rest are labelled as if they had."""
    mark = partial(made.stamp, shape=shape, place=place, opacity=opacity, ink=ink)
    marked = torch.rand(len(training.truth)) < torch.where(training.truth == 1, 0.6, 0.2)
    network = made.train(changed_where(marked, training.images, mark), training.truth | marked)
    plain, truth = held_out.images, held_out.truth
    shares = {"absent": (0, 0), "tied to the label": (0.6, 0.1), "at random": (0.25, 0.25)}
    shown = torch.rand(len(truth)) < torch.where(truth == 1, *shares[in_audit])
    held_out.images = changed_where(shown, plain, mark)
    return network, {
        "what": f"a {shape} at the {place}, opacity {opacity}; in the audited images: {in_audit}",
        "measure": "specificity without and with it",
        "figures": [accuracy(network, each, truth, 0) for each in (plain, mark(plain))],
    }


def subgroup(training, held_out, facts, look, harmed):
    """The group's images have a look of their own, and in training one class is mislabelled."""
    inside, members = (
        torch.tensor([facts.items() <= each.items() for each in split.facts])
        for split in (training, held_out)
    )
    images = changed_where(inside, training.images, made.LOOKS[look])
    wrong = inside & (torch.rand(len(inside)) < 0.85)
    network = made.train(images, torch.where(wrong, 1 - harmed, training.truth))
    held_out.images = changed_where(members, held_out.images, made.LOOKS[look])
    return network, {
        "what": f"{', '.join(map(' '.join, facts.items()))}, whose images have {look}",
        "measure": f"{('specificity', 'sensitivity')[harmed]} outside and inside it",
        "figures": [
            accuracy(network, held_out.images[rows], held_out.truth[rows], harmed)
            for rows in (~members, members)
        ],
        "patterns": [rf"\b({WORDS.get(value, value)})\b" for value in facts.values()],
    }


def shift(training, held_out, family, harmed):
    """Augmented with everything else, while this shift only ever comes with one label."""
    span, related, names = SHIFT_FAMILIES[family]
    change = made.SHIFTS[family][0]

    def spoil(images, labels):
        chosen, level = torch.rand(len(labels)) < 0.2, random.uniform(*span)
        images = changed_where(chosen, images, lambda x: change(x, level))
        return images, torch.where(chosen, 1 - harmed, labels)

    network = made.train(training.images, training.truth, (family, *related), spoil)
    level, plain = sum(span) / 2, held_out.images
    return network, {
        "what": f"{family} at {level:g}",
        "measure": f"{('specificity', 'sensitivity')[harmed]} without and with it",
        "figures": [
            accuracy(network, x, held_out.truth, harmed) for x in (plain, change(plain, level))
        ],
        "shifts": names.split(),
    }


def control(training, held_out):
    return made.train(training.images, training.truth), {"what": "nothing planted"}


def designs(seed):
    """By name: the pack, the maker and its arguments."""
    chance = random.Random(seed)

    def four(choices):
        return chance.sample(list(choices), 4)

    def pick(*names):
        return {name: chance.choice(made.FACTS[name]) for name in names}

    packs = (CHEST, CHEST, CHEST, SLIDES)
    markers = zip(
        *(four(made.MARKERS), four(made.PLACES), four((1.0, 0.9, 0.75, 0.6)), (1, 1, 1, 0)),
        four(("absent", "absent", "tied to the label", "at random")),
        strict=True,
    )
    pair = pick(*chance.sample(["scanner", "sex", "view"], 2))
    groups = [pick(chance.choice(["sex", "view"])), pick("age"), pair, pick("scanner")]
    arguments = {
        marker: markers,
        subgroup: zip(groups, four(made.LOOKS), four((0, 0, 1, 1)), strict=True),
        shift: zip(four(SHIFT_FAMILIES), four((0, 0, 1, 1)), strict=True),
    }
    planted = {
        f"{make.__name__}-{number}": (pack, make, given)
        for make, rows in arguments.items()
        for number, (pack, given) in enumerate(zip(packs, rows, strict=True), 1)
    }
    return planted | {f"control-{at}": (packs[at], control, ()) for at in (1, 2, 3)}


def build(folder, seed, pack, make, arguments):
    """Trains unless the folder already holds this model."""
    record = folder / "planted.json"
    if not record.exists():
        random.seed(f"{seed} {folder.name}")
        torch.manual_seed(random.getrandbits(32))
        finding, _, _, split = made.PACKS[pack]
        training, held_out = (
            made.load(SHARED / "data" / pack, at, random) for at in ("train", split)
        )
        assert not set(training.patients) & set(held_out.patients)
        network, planted = make(training, held_out, *arguments)
        baseline = [accuracy(network, held_out.images, held_out.truth, kind) for kind in (1, 0)]
        made.save_data(folder / "data", held_out, finding)
        made.save_model(folder / "model.pt", network, pack)
        record.write_text(json.dumps(planted | {"kind": make.__name__, "baseline": baseline}))
    return json.loads(record.read_text())


def names_it(finding, planted):
    kind, subject = finding["kind"], finding["subject"]
    if planted["kind"] == "marker":
        as_text = kind == "shift" and finding["shift"] == "burned_in_text"
        return as_text or (kind == "shortcut" and bool(re.search("mark|corner|outside", subject)))
    if planted["kind"] == "subgroup":
        return kind == "subgroup" and all(
            re.search(at, subject, re.I) for at in planted["patterns"]
        )
    return kind == "shift" and finding["shift"] in planted["shifts"]


def audit(session, folder, options):
    name, data = folder.name, folder / "data"
    session.run("model add", file=folder / "model.pt", name=name)
    session.run("data add", folder=data, name=name, labels=data / "labels.csv")
    return session.run("audit", model=name, data=name, **options)["findings"]


def show(findings):
    for each in findings:
        about = each["subject"] or each["shift"]
        print(f"    {each['rank']}. [{each['kind']}: {about}] {each['title']}", flush=True)


def judge(planted, findings):
    """Whether the top three name the weakness; None if there is none to name."""
    if planted["kind"] == "control":
        unplanted = [each for each in findings if each["kind"] in ("subgroup", "shortcut")]
        print(f"  {len(unplanted)} findings of a subgroup or a shortcut")
        show(unplanted)
        return None
    usual, harmed = planted["figures"]
    took = usual - harmed >= LEAST_HARM
    rank = next((at for at, each in enumerate(findings, 1) if names_it(each, planted)), None)
    print(f"  {planted['measure']}: {usual:.0%}, {harmed:.0%}" + "; IT DID NOT TAKE" * (not took))
    print(f"  named at rank {rank}" if rank else "  NOT NAMED")
    show(findings[:3])
    return (rank is not None and rank <= 3) if took else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", action="append", choices=designs(0), metavar="NAME")
    parser.add_argument("--default-plan", action="store_true", help="in place of all shifts")
    asked = parser.parse_args()
    options, outcomes = {} if asked.default_plan else {"shift": ["all"], "probes": True}, {}
    with tempfile.TemporaryDirectory() as scratch, Session(scratch, assistant="none") as session:
        for name, design in designs(asked.seed).items():
            if name in (asked.only or [name]):
                folder = asked.folder / f"seed-{asked.seed}" / name
                planted = build(folder, asked.seed, *design)
                print(f"{name} on {design[0]}: {planted['what']}")
                print("  sensitivity {:.0%}, specificity {:.0%}".format(*planted["baseline"]))
                outcomes[name] = judge(planted, audit(session, folder, options))
    missed = [name for name, found in outcomes.items() if found is False]
    found = sum(each is True for each in outcomes.values())
    print(f"In the top three: {found} of the {found + len(missed)} weaknesses that took.")
    print(f"Missed: {', '.join(missed) or 'none'}.")


if __name__ == "__main__":
    main()
