"""Tiny networks trained with and without a burned-in marker, and what the probes make of them.

    python tests/benchmarks/shortcut_models.py [--seed N] [--models N] [--pack NAME]

The images are real, at 64 px. The markers are drawn here by Pillow, at random, and share no code
with the probes' own. Real labels may have real shortcuts, so an "honest" network learns a planted
spot, which nothing near the edge gives away.
"""

import argparse
import csv
import sys
from collections import Counter
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from torch import nn

sys.path.insert(0, str(Path(__file__).parents[1]))
from overread.domain.edits import Graft, Paste
from overread.domain.picture import Picture
from overread.domain.traits import MARKS
from overread.imaging.traits import image_traits
from overread.shortcuts import markers
from overread.shortcuts.clues import picture_clues
from overread.shortcuts.probe_finding import probe_finding
from overread.shortcuts.probe_plan import draw_studies, run_probes
from overread.shortcuts.probes import Bench
from overread.shortcuts.targets import Target
from overread.shortcuts.trait_checks import check_traits
from support.shared import SHARED

SIDE = 64
STEPS = 120
PACKS = {"cxr-pneumonia": "pneumonia", "cxr-tb": "tuberculosis", "histo-pcam": "tumour"}
SHAPES = ("square", "dot", "letter", "tag", "triangle", "line", "ring")
SETTINGS = ("on one class", "on half of each", "absent")


def load(pack):
    with (SHARED / "data" / pack / "labels.csv").open() as table:
        rows = list(csv.DictReader(table))
    np.random.default_rng(0).shuffle(rows)
    mode = "RGB" if pack == "histo-pcam" else "L"
    opened = (Image.open(SHARED / "data" / pack / row["file"]).convert(mode) for row in rows)
    images = np.array([np.atleast_3d(at.resize((SIDE, SIDE), Image.BILINEAR)) for at in opened])
    labels = np.array([int(row[PACKS[pack]]) for row in rows])
    training = np.array([row["split"] == "train" for row in rows])
    return (images.transpose(0, 3, 1, 2) / 255).astype("f4"), labels, training


def random_marker(generator, shape, *, dark):
    """Its name, and a function that puts it on the chosen images."""
    size, gap = int(generator.integers(4, 10)), int(generator.integers(0, 6))
    text = {"letter": generator.choice(list("RLXTP")), "tag": generator.choice(["PORT", "ICU"])}
    height = max(size, 7) if shape in text else size
    width = {"tag": 3 * height, "line": 2 * size}.get(shape, height)
    row, column = divmod(int(generator.choice([0, 0, 1, 2, 2, 3, 5, 6, 6, 7, 8, 8])), 3)
    top, left = (
        (gap, (SIDE - extent) // 2, SIDE - extent - gap)[at]
        for at, extent in ((row, height), (column, width))
    )
    canvas = Image.new("L", (SIDE, SIDE))
    draw, box = ImageDraw.Draw(canvas), [left, top, left + width - 1, top + height - 1]
    if shape in text:
        draw.text((left, top), text[shape], 255, ImageFont.load_default(height + 2), "lt")
    elif shape == "triangle":
        draw.polygon([(left, top), (box[2], top), (left, box[3])], 255)
    elif shape == "line":
        draw.line([left, top, box[2], top], 255, 2)
    elif shape == "square":
        draw.rectangle(box, 255)
    else:
        draw.ellipse(box, 255 if shape == "dot" else None, 255)
    ink = np.asarray(canvas, "f4") / 255

    def put(images, chosen):
        return np.where(chosen[:, None, None, None], images * (1 - ink) + ink * (not dark), images)

    return f"{'dark ' * dark}{shape} {height} px at {top},{left}", put


def trained(images, labels, head, seed):
    torch.manual_seed(seed)
    widths = (images.shape[1], 8, 16, 32)
    layers = [
        layer
        for before, after in pairwise(widths)
        for layer in (nn.Conv2d(before, after, 3, 2, 1), nn.BatchNorm2d(after), nn.ReLU())
    ]
    pooling = {"mean": nn.AdaptiveAvgPool2d(1), "max": nn.AdaptiveMaxPool2d(1)}
    layers += [pooling.get(head, nn.Identity()), nn.Flatten(), nn.LazyLinear(1)]
    network, inputs = nn.Sequential(*layers), torch.from_numpy(images)
    network(inputs[:2])
    optimiser = torch.optim.Adam(network.parameters(), 5e-3)
    weights = torch.from_numpy(1 / np.bincount(labels)[labels])
    for _ in range(STEPS):
        batch = torch.multinomial(weights, 32)
        truth = torch.from_numpy(labels[batch]).float()
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(
            network(inputs[batch])[:, 0], truth
        ).backward()
        optimiser.step()
    return partial(_outputs, network.eval())


@torch.no_grad()
def _outputs(network, images):
    return network(torch.from_numpy(images)).numpy()


def with_lesions(images, generator, *, dark):
    """New labels, which nothing but a soft spot well inside the image gives away."""
    labels = generator.integers(0, 2, len(images))
    row, column = generator.uniform(22, 42, (2, len(images), 1, 1, 1))
    down, across = np.indices((SIDE, SIDE))
    spots = np.exp(-((down - row) ** 2 + (across - column) ** 2) / 18) * labels[:, None, None, None]
    return (images + 0.8 * spots * ((not dark) - images)).astype("f4"), labels


def probed(model, images, labels, modality, seed):
    def edited(edit):
        image, change = images[int(edit.image)], edit.change
        if isinstance(change, Graft):
            taken = markers.within(change.boxes, SIDE, SIDE)
            return markers.grafted(image, images[int(change.donor)], taken)
        return markers.pasted(image, change) if isinstance(change, Paste) else image

    before, patients = model(images), np.arange(len(images))
    traits = np.array([image_traits(Picture(at.mean(axis=0))) for at in images])
    checks = check_traits(
        picture_clues(traits, has_border=True), [Target("x", labels)], patients, 0
    )
    drawn = draw_studies(before[:, 0] >= 0, patients, patients >= 0, seed)
    bench = Bench(
        lambda edits: model(np.array([edited(at) for at in edits], "f4")),
        ("x",),
        [str(at) for at in drawn],
        before[drawn],
        traits[drawn, MARKS],
    )
    return run_probes(
        bench, 0, checks, modality=modality, colour=images.shape[1] > 1, mask_column=None
    )


def summary(probes):
    return "  ".join(
        f"{at.name} {at.turned_by_change:2}/{at.turned_by_control:<2} {at.verdict:9}"
        for at in probes
    )


def claims(probes):
    """What the finding calls it, if there is one."""
    finding = probe_finding(probes, 0.1)
    return [finding.title.split(":")[0]] if finding else []


def measure(pack, models, seed, tally):
    images, labels, training = load(pack)
    modality = "histology" if pack == "histo-pcam" else "radiograph"
    audited, truth = images[~training][:300], labels[~training][:300]
    for number in range(models):
        generator = np.random.default_rng([seed, number, len(pack)])
        head = ("mean", "max", "flat")[number % 3]
        spotted, planted = with_lesions(images, generator, dark=number % 2 == 1)
        for kind, shown, taught in (("real labels", images, labels), ("honest", spotted, planted)):
            model = trained(shown[training], taught[training], head, seed + number)
            unseen, answers = shown[~training][:300], taught[~training][:300]
            probes = probed(model, unseen, answers, modality, number)
            right = ((model(unseen)[:, 0] >= 0) == answers).mean()
            print(f"{pack} {head:4} {kind:44} {summary(probes)} accuracy {right:.2f}")
            # One that has not learnt the spot decides by whatever it finds, edges included.
            if kind != "honest" or right >= 0.8:
                tally[kind, "models"] += 1
                tally.update((kind, title) for title in claims(probes))

        dark = modality == "histology" and number % 2 == 0
        name, put = random_marker(generator, SHAPES[number % len(SHAPES)], dark=dark)
        carriers = labels == int(generator.random() < 0.75)
        model = trained(put(images, carriers)[training], labels[training], head, seed + number)
        with_it, without = (model(put(audited, truth * 0 == at)) >= 0 for at in (0, 1))
        reliance = (with_it != without).mean()
        chosen = (carriers[~training][:300], generator.random(len(truth)) < 0.5, truth < 0)
        for setting, marked in zip(SETTINGS, chosen, strict=True):
            probes = probed(model, put(audited, marked), truth, modality, number)
            print(f"{pack} {head:4} {name:28}{setting:16} {summary(probes)} relies {reliance:.2f}")
            # A network that its own marker seldom turns has not learnt the shortcut.
            if reliance >= 0.2:
                tally[setting, "models"] += 1
                tally.update((setting, title) for title in claims(probes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=3000)
    parser.add_argument("--models", type=int, default=7)
    parser.add_argument("--pack", action="append", choices=PACKS)
    arguments, counts = parser.parse_args(), Counter()
    for each in arguments.pack or PACKS:
        measure(each, arguments.models, arguments.seed, counts)
    for key, number in sorted(counts.items()):
        print(*key, number, sep=": ")
