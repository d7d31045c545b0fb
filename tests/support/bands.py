"""Images of six bands, and models simple enough to score by hand.

A finding brightens its own band. Each output is a straight line in one band's brightness, under
ImageNet scaling, so a wrong scaling keeps the order of the scores and moves them off the threshold.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from PIL import Image

from overread_models.card import ModelCard

FINDINGS = ("nodule", "effusion", "mass", "edema", "hernia", "fibrosis")
PATIENTS, SIDE, GAIN, MIDDLE = 150, 24, 8.0, 0.7
IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
SIGNED = {"range": [-1, 1], "mean": [0], "std": [1]}


class Bands(torch.nn.Module):
    def __init__(self, weights):
        super().__init__()
        self.weights = torch.nn.Parameter(torch.tensor(weights, dtype=torch.float32))

    def forward(self, images):
        bands = images[:, 1].mean(2).reshape(-1, 6, SIDE // 6).mean(2)
        return GAIN * (bands - (MIDDLE - 0.456) / 0.224) @ self.weights.T


class Squashed(Bands):
    def forward(self, images):
        # A sigmoid that no inspection of the graph would know for one.
        return 1 / (1 + torch.exp(-super().forward(images)))


class AnySize(Bands):
    def forward(self, images):
        return super().forward(torch.nn.functional.adaptive_avg_pool2d(images, SIDE))


class Department:
    def __init__(self, root: Path):
        self.root, generator = root, np.random.default_rng(4)
        truth = generator.random((PATIENTS, 6)) < 0.4
        levels = MIDDLE + 0.14 * (truth - 0.5) + generator.normal(0, 0.03, truth.shape)
        self.labels = pd.DataFrame(truth.astype(int), columns=FINDINGS)
        self.labels.insert(0, "file", [f"{at:03d}.png" for at in range(PATIENTS)])
        self.labels["split"] = ["val"] * 100 + ["audit"] * 50
        self.labels.to_csv(root / "labels.csv", index=False)
        self.pixels = np.rint(255 * levels).repeat(8, axis=1)[..., None].repeat(32, axis=2)
        for name, pixels in (("images", self.pixels), ("negatives", 255 - self.pixels)):
            (root / name).mkdir()
            for file, image in zip(self.labels.file, pixels, strict=True):
                Image.fromarray(image.astype(np.uint8)).save(root / name / file)
        first = np.eye(6)[0]
        self.two = self._saved("two", Bands(np.array([-first / 2, first / 2])))
        self.contrary = self._saved("contrary", Bands(-first[None]))
        self.squashed = self._saved("squashed", Squashed(first[None]))
        self.any_size = self._saved("any_size", AnySize(first[None]))
        self.six = self._saved("six", Bands(np.eye(6)))

    def add_to(self, session):
        for name in ("images", "negatives"):
            session.run("data add", folder=self.root / name, name=name, labels=self.table)

    @property
    def table(self):
        return self.root / "labels.csv"

    def author_scores(self):
        """With Pillow's resize, and none of Overread's code."""
        images = (Image.fromarray(each.astype(np.uint8)) for each in self.pixels)
        small = np.array([each.resize((SIDE, SIDE), Image.BILINEAR) for each in images]) / 255
        bands = small.mean(2).reshape(-1, 6, SIDE // 6).mean(2)
        scores = 1 / (1 + np.exp(-GAIN * (bands - MIDDLE) / 0.224))
        return pd.DataFrame(scores, columns=FINDINGS, index=self.labels.file)

    def _saved(self, name, module):
        with warnings.catch_warnings(action="ignore"):
            torch.jit.trace(module, torch.rand(2, 3, SIDE, SIDE)).save(self.root / f"{name}.ts")
        return self.root / f"{name}.ts"


def card(labels=("normal", "nodule"), task="binary", thresholds=None, **inputs):
    spec = {"size": SIDE} | IMAGENET | inputs
    return ModelCard(task=task, labels=labels, input=spec, thresholds=thresholds or {})
