import argparse
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import timm
import torch
import torchvision

from overread_models.architectures import load_network
from overread_models.errors import ModelError
from support.builders import card

RESNET = torchvision.models.resnet18(num_classes=2).eval()
STATE = RESNET.state_dict()


def prefixed(prefix):
    return {prefix + key: value for key, value in STATE.items()}


def assert_same_outputs(path, model, original, channels=3):
    images = torch.rand(2, channels, *model.input.size)
    assert torch.equal(load_network(path, model).module(images), original.eval()(images))


@pytest.mark.parametrize(
    "content",
    [
        STATE,
        {"state_dict": prefixed("module."), "best": np.float64(0.9), "history": np.arange(3)},
        {"model_state_dict": prefixed("_orig_mod.module."), "args": argparse.Namespace(out=Path())},
        {"model": STATE, "epoch": 3},
    ],
)
@pytest.mark.parametrize("zipped", [True, False])
def test_state_dicts_as_training_scripts_save_them(tmp_path, content, zipped):
    torch.save(content, tmp_path / "weights", _use_new_zipfile_serialization=zipped)
    assert_same_outputs(tmp_path / "weights", card(), RESNET)


@pytest.mark.parametrize(
    ("name", "build", "side", "channels"),
    [
        ("resnet18", lambda: torchvision.models.resnet18(num_classes=1), 32, 3),
        ("mobilenet_v3_small", lambda: torchvision.models.mobilenet_v3_small(num_classes=2), 32, 3),
        # Both libraries have this name, with different layers.
        ("efficientnet_b0", lambda: timm.create_model("efficientnet_b0", num_classes=2), 32, 3),
        ("test_vit", lambda: timm.create_model("test_vit", num_classes=2, img_size=48), 48, 3),
        ("resnet18", lambda: timm.create_model("resnet18", num_classes=2, in_chans=1), 32, 1),
    ],
)
def test_safetensors_of_both_libraries(tmp_path, name, build, side, channels):
    original = build()
    safetensors.torch.save_file(original.state_dict(), tmp_path / "weights")
    model = card(architecture=name, input={"size": side, "channels": channels})
    assert_same_outputs(tmp_path / "weights", model, original, channels)


@pytest.mark.parametrize(
    ("content", "model", "cause"),
    [
        ({k: v for k, v in STATE.items() if k != "bn1.bias"}, card(), "bn1.bias is missing"),
        (STATE | {"extra": torch.ones(1)}, card(), "extra is left over"),
        (STATE, card("multiclass", ("a", "b", "c")), r"fc.weight is \[2, 512\], not \[3, 512\]"),
        (STATE, card(architecture="resnet34"), "do not fit a resnet34"),
        (STATE, card(architecture="resnet-18"), "Did you mean resnet18"),
        (STATE, card(architecture="hf-hub:timm/resnet18"), "not a torchvision or timm"),
        (STATE | {"fc.bias": torch.full((2,), torch.nan)}, card(), "not numbers"),
        ({"epoch": 3}, card(), "No model weights"),
        (RESNET, card(), "pickled code .*ResNet.*state_dict"),
    ],
)
def test_what_does_not_fit_is_refused(tmp_path, content, model, cause):
    torch.save(content, tmp_path / "weights")
    with pytest.raises(ModelError, match=cause):
        load_network(tmp_path / "weights", model)


def test_pickled_code_is_not_run(tmp_path):
    class TouchesAFile:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"state_dict": STATE, "hook": TouchesAFile()}, tmp_path / "weights")
    with pytest.raises(ModelError, match="pickled code"):
        load_network(tmp_path / "weights", card())
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("write", [torch.save, safetensors.torch.save_file])
@pytest.mark.parametrize("kept", [0, 5000])
def test_a_truncated_file_is_called_damaged(tmp_path, write, kept):
    write(dict(STATE), path := tmp_path / "weights")
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ModelError, match="damaged"):
        load_network(path, card())


def test_a_switch_that_the_weights_do_not_record_must_be_on_the_card(tmp_path):
    options = {"num_classes": 2, "aux_logits": False, "init_weights": True}
    original = torchvision.models.googlenet(transform_input=True, **options)
    torch.save(original.state_dict(), tmp_path / "weights")
    with pytest.raises(ModelError, match="transform_input = true"):
        load_network(tmp_path / "weights", card(architecture="googlenet"))
    model = card(architecture="googlenet", input={"size": 32, "transform_input": True})
    assert load_network(tmp_path / "weights", model).module.transform_input is True
