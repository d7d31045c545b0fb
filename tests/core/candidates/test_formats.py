"""Exported files are run here as a stranger would run them, without Overread."""

import numpy as np
import onnxruntime
import pytest
import safetensors.torch
import timm
import torch
from scipy.special import expit, logit, softmax

from overread.inference.inspection import prove
from overread.jobs.export_orders import WriteModel
from overread.tasks.exporting import write_model
from overread_models import onnx_writing
from overread_models.card_file import read_card
from support.builders import card
from support.networks import IMAGES, SAVERS, assert_scores, plain_card, settled, tiny

LINE = {"slope": 0.6, "intercept": -1.4}
THREE = ("a", "b", "c")


def export(tmp_path, network, saver, given):
    path, out = tmp_path / "stored", tmp_path / "out"
    SAVERS[saver](network, path)
    *_, written = write_model(WriteModel(path, prove(path, given)[1], out, "m"))
    return out, [at.name for at in written.files], " ".join(written.notes)


def run_onnx(out, images=IMAGES):
    session = onnxruntime.InferenceSession(out / "m-onnx.onnx", providers=["CPUExecutionProvider"])
    return session.run(None, {session.get_inputs()[0].name: images.numpy()})[0]


def test_a_checkpoint_becomes_both_formats_and_only_onnx_takes_in_the_calibration(tmp_path):
    torch.manual_seed(0)
    network = settled(timm.create_model("test_resnet", num_classes=2))
    given = card(
        architecture="timm/test_resnet",
        calibration={"pneumonia": LINE},
        thresholds={"pneumonia": 0.3},
    )
    out, names, notes = export(tmp_path, network, "lightning", given)
    assert names == ["m.safetensors", "m.toml", "m-onnx.onnx", "m-onnx.toml"]
    network.load_state_dict(safetensors.torch.load_file(out / "m.safetensors"))
    wanted = expit(0.6 * logit(network(IMAGES).softmax(1)[:, 1].numpy()) - 1.4)
    for count in (1, 7):
        got = softmax(run_onnx(out, IMAGES[:count]), axis=1)[:, 1]
        assert got == pytest.approx(wanted[:count], abs=1e-5)
    for name, calibrated in (("m.safetensors", True), ("m-onnx.onnx", False)):
        read = read_card((out / name).with_suffix(".toml"))
        assert (bool(read.calibration), read.thresholds) == (calibrated, {"pneumonia": 0.3})
        assert_scores(out / name, read, np.stack([1 - wanted, wanted], axis=1))
    assert "must apply the [calibration]" in notes


@pytest.mark.parametrize("squashed", [False, True])
@pytest.mark.parametrize("task", ["multilabel", "multiclass", "binary"])
def test_a_graph_gains_its_calibration_and_gives_the_same_kind_of_output(tmp_path, task, squashed):
    outputs, labels = (1, ("b",)) if task == "binary" else (3, THREE)
    ending = torch.nn.Softmax(1) if task == "multiclass" else torch.nn.Sigmoid()
    kind = "probabilities" if squashed else "logits"
    given = plain_card(task, labels, output=kind, calibration={"b": LINE})
    network = tiny(*[ending] * squashed, outputs=outputs)
    out, names, notes = export(tmp_path, network, "onnx of batch 3", given)
    assert names == ["m-onnx.onnx", "m-onnx.toml"]
    assert "No safetensors file could be made" in notes
    assert "only batches of 3" in notes
    raw = tiny(outputs=outputs)(IMAGES[:3])
    moved = (raw.log_softmax(1) if task == "multiclass" else raw).clone()
    moved[:, labels.index("b")] = 0.6 * moved[:, labels.index("b")] - 1.4
    got = torch.from_numpy(run_onnx(out, IMAGES[:3]))
    assert torch.allclose(got if squashed else ending(got), ending(moved), atol=1e-5)


@pytest.mark.parametrize(("saver", "name"), [("traced", "m.pt"), ("pt2", "m.pt2")])
def test_a_program_is_given_as_it_is_and_as_onnx(tmp_path, saver, name):
    out, names, notes = export(tmp_path, tiny(), saver, plain_card(output="logits"))
    assert sorted(names) == sorted(["m-onnx.onnx", "m-onnx.toml", name, "m.toml"]), notes
    assert (out / name).read_bytes() == (tmp_path / "stored").read_bytes()
    assert run_onnx(out, IMAGES[:2]) == pytest.approx(tiny()(IMAGES[:2]).numpy(), abs=1e-5)


def test_a_file_that_scores_differently_is_not_kept(tmp_path, monkeypatch):
    def lose_it(graph, given, outputs):
        return given.model_copy(update={"calibration": {}})

    monkeypatch.setattr(onnx_writing, "build_in_calibration", lose_it)
    given = plain_card(output="logits", calibration={"pneumonia": LINE})
    _, names, notes = export(tmp_path, tiny(), "traced", given)
    assert names == ["m.pt", "m.toml"]
    assert "No ONNX file could be made: it did not give the same scores" in notes
    assert "built into" not in notes


def test_a_3d_network_keeps_its_depth(tmp_path):
    torch.manual_seed(0)
    nn, volumes = torch.nn, torch.rand(5, 1, 8, 16, 16)
    network = nn.Sequential(
        nn.Conv3d(1, 4, 3), nn.AdaptiveAvgPool3d(1), nn.Flatten(), nn.Linear(4, 2)
    )
    network.eval().requires_grad_(False)
    given = plain_card(output="logits", input={"size": 16, "depth": 8, "channels": 1})
    out, _, _ = export(tmp_path, network, "scripted", given)
    assert read_card(out / "m-onnx.toml").input.depth == 8
    assert run_onnx(out, volumes) == pytest.approx(network(volumes).numpy(), abs=1e-5)
