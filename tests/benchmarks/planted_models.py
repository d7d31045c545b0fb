"""Small networks with a known weakness, made and proven with none of Overread's code."""

import csv
import random
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from torch import nn
from torchvision.transforms.v2 import functional as vision

SIDE = 64
STEPS, BATCH = 500, 32
PACKS = {
    "cxr-pneumonia": ("pneumonia", "radiograph", "L", "audit"),
    "histo-pcam": ("tumour", "histology", "RGB", "test"),
}
"""The finding, the modality, the colour mode and the held-out split."""
FACTS = {
    "scanner": ("Aquila", "Borea", "Corvus"),
    "sex": ("F", "M"),
    "age": ("18-39", "40-64", "65-79", "80+"),
    "view": ("AP", "PA"),
}
_Y, _X = torch.meshgrid(*[torch.linspace(-1, 1, SIDE)] * 2, indexing="ij")


@dataclass
class Split:
    images: torch.Tensor
    truth: torch.Tensor
    patients: list[str]
    facts: list[dict[str, str]]
    """Invented for each patient, at random."""


def load(folder, split, chance):
    finding, _, mode, _ = PACKS[folder.name]
    with (folder / "labels.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["split"] == split]
    pictures = (Image.open(folder / row["file"]).convert(mode) for row in rows)
    images = [vision.pil_to_tensor(each.resize((SIDE, SIDE), Image.BILINEAR)) for each in pictures]
    patients = [row.get("patient_id") or row["file"] for row in rows]
    facts = {
        patient: {name: chance.choice(values) for name, values in FACTS.items()}
        for patient in dict.fromkeys(patients)
    }
    truth = torch.tensor([int(row[finding]) for row in rows])
    return Split(torch.stack(images) / 255, truth, patients, [facts[at] for at in patients])


def _contrast(images, factor):
    return images + (factor - 1) * (images - images.mean((1, 2, 3), keepdim=True))


def _moved(images, angle=0.0, scale=1.0, by=(0, 0)):
    return vision.affine(images, angle, list(by), scale, [0.0], vision.InterpolationMode.BILINEAR)


def _covered(images, area):
    side = round(SIDE * area**0.5)
    top, left = (random.randrange(SIDE - side) for _ in range(2))
    return vision.erase(images, top, left, side, side, torch.zeros(1))


SHIFTS = {
    "zoom": (lambda images, level: _moved(images, scale=level), (0.7, 1.3)),
    "rotation": (lambda images, level: _moved(images, angle=level), (-18, 18)),
    "translation": (lambda images, at: _moved(images, by=(at, random.uniform(-6, 6))), (-6, 6)),
    "covering": (_covered, (0.01, 0.08)),
    "blur": (lambda images, level: vision.gaussian_blur(images, [9, 9], [level] * 2), (0.3, 1.5)),
    "sharpness": (vision.adjust_sharpness, (1, 4)),
    "brightness": (lambda images, level: images * level, (0.65, 1.35)),
    "gamma": (lambda images, level: images**level, (0.65, 1.5)),
    "contrast": (_contrast, (0.6, 1.4)),
    "colour": (lambda x, at: x * (1 + at * torch.randn(len(x), x.shape[1], 1, 1)), (0, 0.08)),
    "noise": (lambda images, level: images + level * torch.randn_like(images), (0, 0.05)),
}
"""Each augmentation, and the range of its level."""
LOOKS = {
    "dark edges": lambda images: images * (1 - 0.45 * (_X**2 + _Y**2)),
    "a haze over the lower part": lambda x: x + (1 - x) * 0.6 * torch.sigmoid(8 * (_Y - 0.35)),
    "horizontal bands": lambda images: images + 0.06 * torch.sin(_Y * 28),
    "one side darker": lambda images: images * (1 - 0.5 * torch.sigmoid(4 * _X)),
}
"""How a subgroup's images may differ from the rest."""
MARKERS = {
    "letter": lambda pen: pen.text((2, -2), "P", 255, ImageFont.load_default(12), stroke_width=0.4),
    "disc": lambda pen: pen.ellipse((2, 2, 9, 9), 255),
    "cross": lambda pen: (pen.rectangle((5, 1, 6, 10), 255), pen.rectangle((1, 5, 10, 6), 255)),
    "ruler": lambda pen: [pen.line((at, 3, at, 8), 255) for at in range(0, 12, 3)],
}
PLACES = {
    "top left": (2, 2),
    "top right": (2, 50),
    "bottom left": (50, 2),
    "bottom right": (50, 50),
    "left edge": (26, 0),
    "right edge": (26, 52),
}


def stamp(images, shape, place, opacity, ink):
    tile = Image.new("L", (12, 12))
    MARKERS[shape](ImageDraw.Draw(tile))
    top, left = PLACES[place]
    cover = torch.zeros(SIDE, SIDE)
    cover[top : top + 12, left : left + 12] = torch.tensor(np.array(tile)) / 255 * opacity
    return images + cover * (ink - images)


def changed_where(chosen, images, change):
    images = images.clone()
    if chosen.any():
        images[chosen] = change(images[chosen]).clamp(0, 1)
    return images


def augmented(images, leave_out):
    for name, (shift, span) in SHIFTS.items():
        if name not in leave_out:
            chosen, level = torch.rand(len(images)) < 0.2, random.uniform(*span)
            images = changed_where(chosen, images, lambda x, f=shift, at=level: f(x, at))
    return images


def train(images, labels, leave_out=(), spoil=lambda images, labels: (images, labels)):
    """`spoil` changes each batch after augmentation."""
    widths = (images.shape[1], 16, 24, 32, 48)
    layers = []
    for before, after in zip(widths, widths[1:], strict=False):  # noqa: RUF007
        layers += [nn.Conv2d(before, after, 3, 2, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU()]
    network = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(48, 2))
    optimiser = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, total_steps=STEPS)
    balanced = 1 / torch.bincount(labels)[labels]
    for _ in range(STEPS):
        rows = torch.multinomial(balanced, BATCH, replacement=True)
        batch, wanted = spoil(augmented(images[rows], leave_out), labels[rows])
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(batch), wanted).backward()
        optimiser.step()
        schedule.step()
    return network.eval()


def accuracy(network, images, truth, kind):
    """Sensitivity for kind 1, and specificity for kind 0, on images of eight bits."""
    with torch.no_grad():
        called = network((images[truth == kind].clamp(0, 1) * 255).round() / 255).argmax(1)
    return float((called == kind).float().mean())


def save_data(folder, split, finding):
    folder.mkdir(parents=True, exist_ok=True)
    patients = {name: f"P{number:04d}" for number, name in enumerate(dict.fromkeys(split.patients))}
    with (folder / "labels.csv").open("w", newline="") as table:
        writer = csv.DictWriter(table, ["file", finding, "patient_id", *FACTS])
        writer.writeheader()
        for number, facts in enumerate(split.facts):
            file, patient = f"{number:04d}.png", patients[split.patients[number]]
            vision.to_pil_image((split.images[number] * 255).round().byte()).save(folder / file)
            age = int(facts["age"][:2]) + int(patient[1:]) % 14
            truth = int(split.truth[number])
            writer.writerow(
                {"file": file, finding: truth, "patient_id": patient, **facts, "age": age}
            )


def save_model(file, network, pack):
    finding, modality, mode, _ = PACKS[pack]
    torch.save(network, file)
    file.with_suffix(".toml").write_text(
        f'modality = "{modality}"\ntask = "binary"\nlabels = ["normal", "{finding}"]\n'
        f"[input]\nsize = {SIDE}\nchannels = {len(mode)}\n[thresholds]\n{finding} = 0.5\n"
    )
