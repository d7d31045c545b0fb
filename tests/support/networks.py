"""Small networks whose scores depend on the image, and every way of saving one."""

import argparse
import copy
import json
import shutil
import warnings

import numpy as np
import onnx
import safetensors.torch
import torch

from overread.domain.plan import CLEAN
from overread.inference.inspection import prove
from overread.inference.scorer import open_scorer
from support.builders import card

SIDE = 32
IMAGES = torch.rand(7, 3, SIDE, SIDE, generator=torch.Generator().manual_seed(1)).cumsum(3) / SIDE
IMAGES = (IMAGES * torch.linspace(0.5, 1.8, 7).view(-1, 1, 1, 1)).clamp(0, 1)


def settled(network, images=IMAGES):
    """With fresh batch-norm statistics, a deep network gives every image the same score."""
    for layer in network.modules():
        if isinstance(layer, torch.nn.modules.batchnorm._BatchNorm):
            layer.momentum = 1.0
    with torch.no_grad():
        network.train()(images)
        for layer in network.modules():
            if isinstance(layer, torch.nn.modules.batchnorm._BatchNorm):
                # Seven images leave some variances so small that they magnify rounding.
                layer.running_var += 0.1 * layer.running_var.mean()
    return network.eval().requires_grad_(False)


def tiny(*ending, outputs=2, channels=3):
    torch.manual_seed(0)
    nn = torch.nn
    body = (nn.Conv2d(channels, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.AdaptiveAvgPool2d(1))
    network = nn.Sequential(*body, nn.Flatten(), nn.Linear(8, outputs), *ending)
    return settled(network, IMAGES[:, :channels])


def plain_card(*arguments, **fields):
    return card(*arguments, **{"architecture": ""} | fields)


def scores(path, model=None, images=IMAGES):
    """As adding the model and then scoring with it would give them."""
    completed = prove(path, model)[1]
    return open_scorer(path, completed, "cpu").score(images, [""] * len(images), CLEAN, 0)


def assert_scores(path, model, expected, images=IMAGES):
    expected = np.asarray(expected)
    assert np.ptp(expected, axis=0).max() > 2e-3, "These images would hide a wrong network."
    assert np.abs(scores(path, model, images) - expected).max() < 1e-4


def prefixed(network, prefix):
    return {prefix + key: value for key, value in network.state_dict().items()}


def quietly(save):
    def saving(*arguments, **options):
        with warnings.catch_warnings(action="ignore"):
            return save(*arguments, **options)

    return saving


@quietly
def save_onnx(network, path, example=IMAGES[:1], **options):
    torch.onnx.export(network, (example,), path, dynamo=False, input_names=["image"], **options)


@quietly
def save_traced(network, path, example=IMAGES[:2]):
    torch.jit.trace(network, example, check_trace=False).save(path)


@quietly
def save_scripted(network, path):
    torch.jit.script(network).save(path)


@quietly
def save_exported(network, path, example=IMAGES[:2], **options):
    with path.open("wb") as stream:
        torch.export.save(torch.export.export(network, (example,), **options), stream)


def save_external_onnx(network, path):
    save_onnx(network, path, dynamic_axes={"image": {0: "batch"}})
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="tensors.bin")


def save_bundle(network, folder, inference, labels=("normal", "pneumonia"), **image):
    formats = {
        "inputs": {"image": {"spatial_shape": [SIDE, SIDE], **image}},
        "outputs": {"pred": {"channel_def": dict(enumerate(labels))}},
    }
    for part in ("configs", "models"):
        (folder / part).mkdir(parents=True)
    (folder / "configs/metadata.json").write_text(json.dumps({"network_data_format": formats}))
    (folder / "configs/inference.json").write_text(json.dumps(inference))
    torch.save(network.state_dict(), folder / "models/model.pt")


def save_zipped_bundle(network, path):
    save_bundle(network, path.with_name("source") / "bundle", {})
    shutil.move(shutil.make_archive(path, "zip", path.with_name("source")), path)


def save_lightning(network, path):
    content = {
        "state_dict": prefixed(network, "model.") | {"criterion.pos_weight": torch.ones(2)},
        "hyper_parameters": argparse.Namespace(rate=np.float32(0.1), out=path),
        "callbacks": {"ModelCheckpoint": {"best_model_score": torch.tensor(0.9)}},
        "optimizer_states": [{"state": {0: {"exp_avg": torch.ones(3, 3)}}}],
    }
    torch.save(content, path)


def _legacy(content, path):
    torch.save(content, path, _use_new_zipfile_serialization=False)


SAVERS = {
    "state dict": lambda network, path: torch.save(network.state_dict(), path),
    "legacy": lambda network, path: _legacy({"net": prefixed(network, "module.")}, path),
    "lightning": save_lightning,
    "safetensors": lambda network, path: safetensors.torch.save_file(network.state_dict(), path),
    # A copy, as DataParallel moves it to a GPU if there is one.
    "whole module": lambda network, path: torch.save(
        torch.nn.DataParallel(copy.deepcopy(network)), path
    ),
    "legacy whole module": _legacy,
    "traced": save_traced,
    "scripted": save_scripted,
    "pt2": save_exported,
    "onnx of batch 3": lambda network, path: save_onnx(network, path, IMAGES[:3]),
    "onnx with external data": save_external_onnx,
    "bundle": lambda network, path: save_bundle(network, path, {}),
    "zipped bundle": save_zipped_bundle,
}
