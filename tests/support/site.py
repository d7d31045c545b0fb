"""A small made-up department: DICOM studies, a label table, and a model trained on such images.

The finding is a faint disc, and the model has never seen noise, so noise breaks it.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import timm
import torch
from pydicom import Dataset, uid

SIDE = 32
STUDIES = 120
CARD = """
architecture = "timm/test_resnet"
modality = "radiograph"
task = "binary"
labels = ["normal", "nodule"]

[input]
size = [32, 32]
mean = [0.4]
std = [0.1]

[thresholds]
nodule = 0.5
"""


@dataclass(frozen=True)
class Site:
    folder: Path
    table: Path
    weights: Path
    network: torch.nn.Module
    images: dict[str, np.ndarray]
    truth: dict[str, int]

    def plain_scores(self, change=lambda images: images):
        """By file, with none of Overread's code."""
        images = change(torch.tensor(np.stack(list(self.images.values())), dtype=torch.float32))
        with torch.no_grad():
            scores = self.network(_normalised(images)).softmax(1)[:, 1]
        return dict(zip(self.images, scores.tolist(), strict=True))


def disc_image(generator, finding):
    y, x = np.mgrid[:SIDE, :SIDE]
    row, column = generator.uniform(8, 24, 2)
    disc = np.hypot(y - row, x - column) < 4
    return generator.uniform(0.3, 0.5) + 0.002 * y + 0.15 * finding * disc


def dicom(pixels, photometric="MONOCHROME2", bits=12, **header):
    dataset = Dataset()
    dataset.SOPClassUID = uid.DigitalXRayImageStorageForPresentation
    dataset.set_pixel_data(np.asarray(pixels), photometric, bits)
    for keyword, value in header.items():
        setattr(dataset, keyword, value)
    return dataset


def save(dataset, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)
    return path


def build_site(root):
    generator = np.random.default_rng(1)
    images, truth, rows = {}, {}, ["Accession Number,nodule,split"]
    for number in range(STUDIES):
        patient, accession = f"MRN7{number // 2:04d}", f"0088{number:04d}"
        file = f"{patient}/{accession}/IM1"
        truth[file] = number // 2 % 2
        stored = np.rint(disc_image(generator, truth[file]) * 4095).astype(np.uint16)
        images[file] = stored / 4095
        inverted = number % 3 == 0
        dataset = dicom(
            4095 - stored if inverted else stored,
            "MONOCHROME1" if inverted else "MONOCHROME2",
            PatientID=patient,
            PatientName=f"PLANTED^{patient}",
            AccessionNumber=accession,
            Modality="DX",
            WindowCenter=2048,
            WindowWidth=4096,
        )
        save(dataset, root / "DICOM" / file)
        rows.append(f"{accession},{truth[file]},{'test' if number < 40 else 'val'}")
    (root / "labels.csv").write_text("\n".join(rows))
    network = _trained(generator)
    state = {f"module.{key}": value for key, value in network.state_dict().items()}
    torch.save({"state_dict": state, "best": np.float64(0.9)}, root / "disc.pth")
    (root / "disc.toml").write_text(CARD)
    return Site(root / "DICOM", root / "labels.csv", root / "disc.pth", network, images, truth)


def _normalised(images):
    return ((images - 0.4) / 0.1)[:, None].expand(-1, 3, -1, -1)


def _trained(generator):
    torch.manual_seed(0)
    network = timm.create_model("test_resnet", num_classes=2)
    optimiser = torch.optim.Adam(network.parameters(), 2e-3)
    labels = torch.arange(32) % 2
    for _ in range(80):
        images = np.stack([disc_image(generator, label) for label in labels.tolist()])
        outputs = network(_normalised(torch.tensor(images, dtype=torch.float32)))
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(outputs, labels).backward()
        optimiser.step()
    return network.eval()
