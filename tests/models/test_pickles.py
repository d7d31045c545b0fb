"""Whole pickled modules, torchxrayvision's among them. No pickled code may run."""

import math
import sys
import types

import numpy as np
import pytest
import timm
import torch
import torchvision
from monai.networks import nets
from torch import nn

from overread.domain.errors import InputError
from overread.inference.inspection import facts_of, prove
from overread_models.errors import ModelError
from support.networks import IMAGES, assert_scores, plain_card, settled, tiny


class Call:
    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


class AuthorsOwn(nn.Sequential):
    pass


@pytest.mark.parametrize("zipped", [True, False])
def test_pickled_code_is_refused_and_not_run(tmp_path, zipped):
    content = {"model": tiny(), "hook": Call(open, str(tmp_path / "ran"), "w")}
    torch.save(content, tmp_path / "model", _use_new_zipfile_serialization=zipped)
    with pytest.raises(ModelError, match=r"pickled code \(_?io.open"):
        facts_of(tmp_path / "model")
    assert not (tmp_path / "ran").exists()


def test_a_call_into_another_library_is_passed_over_and_not_run(tmp_path):
    content = {"model": tiny(), "hook": Call(np.savetxt, str(tmp_path / "ran"), [1])}
    torch.save(content, tmp_path / "model")
    assert facts_of(tmp_path / "model").outputs == 2
    assert not (tmp_path / "ran").exists()


def changed_resnet():
    network = torchvision.models.resnet18(num_classes=2)
    network.conv1.stride, network.maxpool = (1, 1), nn.Identity()
    return network


@pytest.mark.parametrize(
    "build",
    [
        changed_resnet,
        lambda: nets.ResNet("basic", [1] * 4, [8] * 4, spatial_dims=2, num_classes=2),
        lambda: timm.create_model("test_vit", num_classes=2, img_size=32),
        lambda: timm.create_model("test_efficientnet", num_classes=2),
    ],
)
def test_a_module_of_known_classes_keeps_what_tensors_would_lose(tmp_path, build):
    torch.manual_seed(0)
    torch.save(network := settled(build()), tmp_path / "model")
    assert_scores(tmp_path / "model", plain_card(), network(IMAGES).softmax(1))


def hooked():
    network = tiny()
    network.register_forward_hook(nn.functional.relu)
    return network


def patched():
    network = tiny()
    network.forward = nn.functional.relu
    return network


@pytest.mark.parametrize(
    ("build", "cause"),
    [(lambda: AuthorsOwn(tiny()), "AuthorsOwn"), (hooked, "a hook"), (patched, "forward")],
)
def test_any_other_module_gets_the_lines_that_export_it(tmp_path, build, cause):
    torch.save(build(), tmp_path / "model")
    with pytest.raises(ModelError, match=f"pickled code .*{cause}") as refusal:
        facts_of(tmp_path / "model")
    assert "torch.export.save(program, 'model.pt2')" in str(refusal.value)


GREY = IMAGES[:, :1]
RSNA = "kaggle-densenet121-d121-tw-lr001-rot45-tr15-sc15-seed0-best.pt"


@pytest.fixture(scope="module")
def xrv(tmp_path_factory):
    """A DenseNet pickled under torchxrayvision's class name, and its raw scores."""
    torch.manual_seed(0)
    network = torchvision.models.densenet121(num_classes=18)
    network.features.conv0 = nn.Conv2d(1, 64, 7, 2, 3, bias=False)
    raw = settled(network, GREY * 2048 - 1024)(GREY * 2048 - 1024).sigmoid()
    home, folder = types.ModuleType("torchxrayvision.models"), tmp_path_factory.mktemp("xrv")
    home.DenseNet = type("DenseNet", (nn.Module,), {"__module__": home.__name__})
    network.__class__, network.input_resolution = home.DenseNet, 32
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "torchxrayvision", home)
        patch.setitem(sys.modules, home.__name__, home)
        torch.save(network, folder / RSNA)
        network.targets = ["Mass", "", "Edema", *[""] * 14, "Hernia"]
        network.register_buffer("op_threshs", torch.tensor([0.25, 0.5, 0.125, *[math.nan] * 15]))
        torch.save(network, folder / "own.pt")
    return folder, raw


def test_published_xrv_weights_need_no_card_until_they_are_renamed(xrv, tmp_path):
    folder, raw = xrv
    model = prove(folder / RSNA, None)[1]
    assert model.thresholds == {"Pneumonia": 0.13486601, "Lung Opacity": 0.13511065}
    assert_scores(folder / RSNA, None, raw[:, [8, 16]], GREY)
    (tmp_path / "renamed.pt").write_bytes((folder / RSNA).read_bytes())
    with pytest.raises(InputError, match=r"does not state .*its labels.*original file name"):
        prove(tmp_path / "renamed.pt", None)


def test_a_card_for_xrv_weights_gets_their_scaling_and_never_an_untrained_head(xrv):
    folder, raw = xrv
    assert_scores(folder / "own.pt", plain_card("multilabel", ("edema",)), raw[:, [2]], GREY)
    labels = ("Mass", "b", "Edema", *(f"other {at}" for at in range(15)))
    every = plain_card("multilabel", labels, input={"size": 32, "range": (0, 1)})
    _, model, notes = prove(folder / "own.pt", every)
    assert (model.labels, model.thresholds) == (("Mass", "Edema"), {"Mass": 0.25, "Edema": 0.125})
    assert "the file says input.range = [-1024.0, 1024.0]" in notes[-1]
