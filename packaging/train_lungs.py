"""Trains the lung U-Net that Overread ships, on the `train` split of the Kermany radiographs.

python packaging/train_lungs.py PACK resources/overread_resources/segmenters/lungs.onnx

PACK holds labels.csv, with the columns file, lung_mask and split.
"""

import csv
import sys
import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from scipy import ndimage
from torch import Tensor, nn
from torch.nn import functional

SIDE = 128
WIDTHS = (12, 24, 48, 64, 96)
STEPS, BATCH = 1600, 12


def block(given: int, made: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(given, made, 3, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(made), nn.ReLU(inplace=True))


class UNet(nn.Module):
    """Its finest level is half the image's side, as an outline is smooth."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(block(given, made, 2), block(made, made))
            for given, made in zip((1, *WIDTHS), WIDTHS, strict=False)
        )
        self.up = nn.ModuleList(block(coarse + fine, fine) for fine, coarse in pairwise(WIDTHS))
        self.head = nn.Conv2d(WIDTHS[0], 2, 3, padding=1)

    def forward(self, images: Tensor) -> Tensor:
        centred = images - images.mean((2, 3), keepdim=True)
        levels = [centred / (centred.square().mean((2, 3), keepdim=True) + 1e-4).sqrt()]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = levels.pop()
        for up in reversed(self.up):
            features = up(torch.cat([doubled(features), levels.pop()], dim=1))
        return doubled(self.head(features))


def doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2.0, mode="bilinear")


def load(pack: Path, split: str) -> Tensor:
    """Cases x (image, right lung, left lung) x rows x columns."""
    with (pack / "labels.csv").open(encoding="utf-8") as stream:
        rows = [row for row in csv.DictReader(stream) if row["split"] == split and row["lung_mask"]]
    cases = []
    for row in rows:
        image, mask = (Image.open(pack / row[at]).convert("L") for at in ("file", "lung_mask"))
        parts, count = ndimage.label(np.asarray(mask) > 127)
        if count < 2:
            continue
        two = np.argsort(np.bincount(parts.ravel())[1:])[-2:] + 1
        lungs = sorted((parts == at for at in two), key=lambda lung: np.nonzero(lung)[1].mean())
        layers = (image, *(Image.fromarray(lung).convert("L") for lung in lungs))
        cases.append([at.resize((SIDE, SIDE), Image.Resampling.BILINEAR) for at in layers])
    return torch.tensor(np.array(cases)) / 255


def between(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)


def varied(cases: Tensor) -> tuple[Tensor, Tensor]:
    """Far beyond what children show, so that adults and other scanners are less of a surprise."""
    count = len(cases)
    turn, (wide, tall) = between(-0.25, 0.25, count), between(-0.3, 0.25, 2, count).exp()
    across, down = between(-0.18, 0.18, 2, count)
    entries = (wide * turn.cos(), -turn.sin(), across, turn.sin(), tall * turn.cos(), down)
    grid = functional.affine_grid(torch.stack(entries, 1).view(-1, 2, 3), list(cases.shape), False)
    grid = grid + smooth(count, 2, 4).movedim(1, -1) * 0.04
    moved = functional.grid_sample(cases, grid, padding_mode="border", align_corners=False)
    images, lungs = moved[:, :1], moved[:, 1:]
    shade = smooth(count, 1, 6) * between(0, 0.1, count, 1, 1, 1)
    images = (images + shade).clamp(0, 1) ** between(-0.7, 0.7, count, 1, 1, 1).exp()
    return images + torch.randn_like(images) * between(0, 0.02, count, 1, 1, 1), lungs


def smooth(count: int, channels: int, knots: int) -> Tensor:
    return functional.interpolate(torch.randn(count, channels, knots, knots), SIDE, mode="bilinear")


def dice(found: Tensor, lungs: Tensor) -> Tensor:
    return (2 * (found * lungs).sum((2, 3)) / (found + lungs).sum((2, 3)).clamp(min=1)).mean()


def main(pack: Path, out: Path) -> None:
    torch.manual_seed(0)
    train, val = load(pack, "train"), load(pack, "val")
    network = UNet().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, STEPS, pct_start=0.1)
    for step in range(1, STEPS + 1):
        images, lungs = varied(train[torch.randint(len(train), (BATCH,))])
        logits = network.train()(images.contiguous(memory_format=torch.channels_last))
        loss = functional.binary_cross_entropy_with_logits(logits, lungs)
        optimiser.zero_grad()
        (loss - dice(logits.sigmoid(), lungs)).backward()
        optimiser.step()
        schedule.step()
        if step % 200 == 0:
            with torch.no_grad():
                overlap = dice((network.eval()(val[:, :1]) > 0).float(), val[:, 1:].round())
            print(f"Step {step}, on {len(train)} images: Dice {overlap:.3f} on val", flush=True)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network, (val[:1, :1],), out, dynamo=False, input_names=["images"])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
