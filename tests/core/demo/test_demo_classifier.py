import tomllib

import numpy as np
import timm
import torch
from safetensors.torch import load_file
from torch.nn import functional

from overread.demo import classifier
from overread.demo.phantom import Chest


def train_briefly(monkeypatch, folder, *, patients, steps):
    monkeypatch.setattr(classifier, "_PATIENTS", patients)
    monkeypatch.setattr(classifier, "_STEPS", steps)
    return list(classifier.train_classifier(folder, seed=0))


def score_by_the_card(folder, images):
    card = tomllib.loads((folder / "phantom-classifier.toml").read_text())
    network = timm.create_model(card["architecture"].removeprefix("timm/"), num_classes=2)
    network.load_state_dict(load_file(folder / "phantom-classifier.safetensors"), strict=True)
    grey = torch.from_numpy(np.stack(images))[:, None]
    grey = functional.interpolate(grey, card["input"]["size"], mode="bilinear", antialias=True)
    mean, std = (torch.tensor(card["input"][key])[:, None, None] for key in ("mean", "std"))
    with torch.no_grad():
        probabilities = network.eval()((grey - mean) / std).softmax(dim=1)
    return probabilities[:, card["labels"].index("consolidation")]


def test_even_a_short_training_learns_the_finding(monkeypatch, tmp_path):
    progress = train_briefly(monkeypatch, tmp_path, patients=30, steps=100)
    assert progress == sorted(progress)
    assert progress[-1] == 1.0

    chests = [Chest(seed, size=192) for seed in range(16)]
    normal, ill = (
        score_by_the_card(tmp_path, [chest.radiograph(finding=finding).image for chest in chests])
        for finding in (False, True)
    )
    area_under_curve = (ill[:, None] > normal).float().mean()
    assert area_under_curve > 0.75


def test_training_repeats_exactly_and_leaves_the_global_generator_alone(monkeypatch, tmp_path):
    before = torch.get_rng_state()
    for name in ("first", "second"):
        train_briefly(monkeypatch, tmp_path / name, patients=3, steps=5)
    first, second = (path.read_bytes() for path in tmp_path.glob("*/*.safetensors"))
    assert first == second
    assert torch.equal(before, torch.get_rng_state())
