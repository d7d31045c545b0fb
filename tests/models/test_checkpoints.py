"""State dicts, as training scripts save them."""

import collections
import copy
import enum
import json
import re
from importlib import resources

import pytest
import safetensors.torch
import timm
import torch
import torchvision
from torch import nn

from overread.domain.errors import InputError
from overread.inference.inspection import facts_of, prove
from overread_models.architectures import every_architecture
from overread_models.errors import ModelError
from overread_models.loading import load_network
from support.networks import IMAGES, assert_scores, plain_card, prefixed, settled


def small(**options):
    torch.manual_seed(0)
    options = {"num_classes": 2, "zero_init_last": False} | options
    return timm.create_model("test_resnet", **options)


NETWORK = settled(small())
STATE = NETWORK.state_dict()
EXPECTED = NETWORK(IMAGES).softmax(1)
OTHER = copy.deepcopy(NETWORK)
OTHER.fc.weight *= -1


class Stage(enum.Enum):
    FIT = 1


class Settings(dict):
    pass


@pytest.fixture
def saved(tmp_path):
    def save(content, **options):
        torch.save(content, tmp_path / "weights", **options)
        return tmp_path / "weights"

    return save


@pytest.mark.parametrize(
    "content",
    [
        {"model_state_dict": prefixed(NETWORK, "_orig_mod.module."), "loss": nn.BCELoss()},
        {
            "run": {"snapshot": prefixed(NETWORK, "my.own.wrapper.")},
            "log": collections.Counter("a"),
        },
        {"model": STATE, "best": STATE, "stage": Stage.FIT, "settings": Settings(a=[1])},
        [STATE, 3],
        STATE | {"loss_fn.weight": torch.ones(2)},
    ],
)
@pytest.mark.parametrize("protocol", [2, 5])
def test_weights_are_found_among_other_things(saved, content, protocol):
    assert_scores(saved(content, pickle_protocol=protocol), plain_card(), EXPECTED)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
def test_any_precision_runs_in_float32(saved, dtype):
    stored = copy.deepcopy(NETWORK).to(dtype)
    assert_scores(saved(stored.state_dict()), plain_card(), stored.float()(IMAGES).softmax(1))


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ({"ema": OTHER.state_dict(), "model": STATE}, "ema"),
        (
            {"state_dict": prefixed(OTHER, "model_ema.module.") | prefixed(NETWORK, "model.")},
            "model_ema",
        ),
    ],
)
def test_averaged_weights_are_named_and_used_only_on_request(saved, content, name):
    path = saved(content)
    assert re.search(f"2 sets.*{name}.*model' is used", prove(path, plain_card())[2][0])
    assert_scores(path, plain_card(), EXPECTED)
    assert_scores(path, plain_card(loading={"weights": name}), OTHER(IMAGES).softmax(1))


@pytest.mark.parametrize(
    ("build", "recognised", "channels"),
    [
        (lambda: torchvision.models.resnet18(num_classes=2), "resnet18", 3),
        (lambda: torchvision.models.regnet_x_400mf(num_classes=2), "regnet_x_400mf", 3),
        (lambda: small(in_chans=1), "timm/test_resnet", 1),
        (lambda: timm.create_model("test_vit", num_classes=2, img_size=32), "timm/test_vit", 3),
    ],
)
def test_the_architecture_is_recognised(tmp_path, build, recognised, channels):
    torch.manual_seed(0)
    images = IMAGES[:, :channels]
    network = settled(build(), images)
    safetensors.torch.save_file(network.state_dict(), path := tmp_path / "weights")
    facts = facts_of(path)
    assert (facts.architectures, facts.channels, facts.outputs) == ((recognised,), channels, 2)
    assert facts.size_is_fixed == (facts.size == (32, 32)) == ("vit" in recognised)
    assert_scores(path, plain_card(), network(images).softmax(1), images)


def test_architectures_that_differ_only_in_what_they_compute_are_not_guessed(saved):
    torch.manual_seed(0)
    network = settled(timm.create_model("tf_mobilenetv3_small_075", num_classes=2))
    path = saved(network.state_dict())
    with pytest.raises(
        ModelError, match="timm/mobilenetv3_small_075, timm/tf_mobilenetv3_small_075"
    ):
        load_network(path, plain_card())
    named = plain_card(architecture="tf_mobilenetv3_small_075")
    assert_scores(path, named, network(IMAGES).softmax(1))


def test_the_rare_twin_of_a_resnet_is_mentioned_and_can_be_named(saved):
    torch.manual_seed(0)
    network = settled(timm.create_model("resnetblur18", num_classes=2, zero_init_last=False))
    path = saved(network.state_dict())
    assert "standard resnet18's. If its author used timm/resnetblur18" in facts_of(path).notes[0]
    assert_scores(path, plain_card(architecture="resnetblur18"), network(IMAGES).softmax(1))


def test_the_fingerprints_cover_the_installed_libraries():
    index = json.loads((resources.files("overread_models") / "fingerprints.json").read_text())
    names = {f"{each.library}/{each.name}" for each in every_architecture()}
    assert names == set(" ".join(index.values()).split()), (
        "Run python -m overread_models.fingerprints"
    )


def test_chexnet(saved):
    torch.manual_seed(0)
    network = torchvision.models.densenet121()
    network.classifier = nn.Sequential(nn.Linear(1024, 3), nn.Sigmoid())
    old = {
        re.sub(r"(denselayer\d+\.[a-z]+)([12])", r"\1.\2", key): value
        for key, value in prefixed(settled(network), "module.densenet121.").items()
        if "num_batches" not in key
    }
    path = saved({"state_dict": old, "epoch": 14}, _use_new_zipfile_serialization=False)
    model = plain_card("multilabel", ("a", "b", "c"), output="probabilities")
    assert_scores(path, model, network(IMAGES))


def test_a_head_with_dropout_loads_and_the_assumption_is_stated(saved):
    network = small()
    network.fc = nn.Sequential(nn.Dropout(), nn.Linear(96, 1))
    path = saved(settled(network).state_dict())
    assert "taken to be dropout" in prove(path, plain_card())[2][0]
    finding = network(IMAGES).sigmoid()
    assert_scores(path, plain_card(), torch.cat([1 - finding, finding], 1))


@pytest.mark.parametrize("place", ["whole", "last", "outside"])
def test_a_head_of_several_layers_must_be_declared(saved, place):
    torch.manual_seed(0)
    body = torchvision.models.mobilenet_v3_small()
    width = 1024 if place == "last" else 576
    head = nn.Sequential(nn.Linear(width, 9), nn.BatchNorm1d(9), nn.Tanh(), nn.Linear(9, 2))
    body.set_submodule("classifier.3" if place == "last" else "classifier", head)
    network = body
    if place == "outside":
        body.classifier = nn.Identity()
        network = nn.Sequential(collections.OrderedDict(backbone=body, top=head))
    path = saved(settled(network).state_dict())
    with pytest.raises(ModelError, match=r"\(linear, batchnorm, linear\).*head = "):
        load_network(path, plain_card())
    declared = plain_card(loading={"head": ["Linear", "BatchNorm", "Tanh", "Linear"]})
    assert_scores(path, declared, network(IMAGES).softmax(1))


def wrapper(backbone, **layers):
    torch.manual_seed(0)
    return settled(nn.Sequential(collections.OrderedDict(backbone=backbone, **layers)))


def test_one_linear_layer_outside_the_backbone_needs_nothing_on_the_card(saved):
    network = wrapper(small(num_classes=0), drop=nn.Dropout(), top=nn.Linear(96, 2))
    assert_scores(saved(network.state_dict()), plain_card(), network(IMAGES).softmax(1))


def test_layers_may_follow_the_backbones_own_head(saved):
    layers = {"act": nn.ReLU(), "fc": nn.Linear(20, 2), "end": nn.LogSoftmax(1)}
    network = wrapper(small(num_classes=20), **layers)
    path = saved(network.state_dict())
    assert facts_of(path).questions.keys() == {"loading.head"}
    declared = plain_card(loading={"head": ["linear", "relu", "linear", "LogSoftmax"]})
    assert_scores(path, declared, network(IMAGES).exp())


def test_a_heads_layers_are_not_run_in_the_order_of_the_alphabet(saved):
    def with_squares(first, second):
        layers = {first: nn.Linear(96, 96), "bn": nn.BatchNorm1d(96), second: nn.Linear(96, 96)}
        return wrapper(small(num_classes=0), **layers, classifier=nn.Linear(96, 2))

    declared = plain_card(loading={"head": ["linear", "batchnorm", "linear", "linear"]})
    network = with_squares("fc1", "fc2")
    assert_scores(saved(network.state_dict()), declared, network(IMAGES).softmax(1))
    with pytest.raises(ModelError, match=r"how the head's layers .* are joined"):
        prove(saved(with_squares("neck", "hidden").state_dict()), declared)


def test_a_one_channel_stem_may_have_gained_a_bias(saved):
    network, grey = small(), IMAGES[:, :1]
    network.conv1[0] = nn.Conv2d(1, network.conv1[0].out_channels, 3, 2, 1)
    path = saved(settled(network, grey).state_dict())
    assert_scores(path, plain_card(), network(grey).softmax(1), grey)


def test_a_module_saved_beside_its_tensors_says_how_they_are_used(saved):
    network, untrained = small(), small()
    network.maxpool = untrained.maxpool = nn.Identity()
    path = saved({"model": untrained, "state_dict": settled(network).state_dict()})
    assert_scores(path, plain_card(), network(IMAGES).softmax(1))


def test_names_for_one_transformer_are_compared_at_the_cards_size(saved):
    network = timm.create_model("vit_tiny_patch16_224", num_classes=2, img_size=32)
    assert len(load_network(saved(network.state_dict()), plain_card()).alike) > 1


def test_a_head_with_the_usual_names_but_other_widths_is_a_replaced_one(saved):
    network = torchvision.models.mobilenet_v3_small()
    network.classifier = nn.Sequential(nn.Linear(576, 9), nn.ELU(), nn.Dropout(), nn.Linear(9, 2))
    assert "loading.head" in facts_of(saved(network.state_dict())).missing


def test_tensors_outside_the_network_must_be_accounted_for(saved):
    path = saved(prefixed(NETWORK, "model.") | {"temperature": torch.ones(1)})
    with pytest.raises(ModelError, match=r'ignore = \["temperature"\]'):
        load_network(path, plain_card())
    assert_scores(path, plain_card(loading={"ignore": ["temperature"]}), EXPECTED)


@pytest.mark.parametrize(
    ("content", "fields", "cause"),
    [
        ({k: v for k, v in STATE.items() if k != "bn1.bias"}, {}, "bn1.bias is missing"),
        (STATE | {"layer1.extra": torch.ones(1)}, {}, "layer1.extra is left over"),
        ({k: v for k, v in STATE.items() if "fc" not in k}, {}, "fc.weight is missing"),
        (STATE, {"task": "multiclass", "labels": ("a", "b", "c")}, r"2 output\(s\).*3 label"),
        (
            STATE,
            {"architecture": "test_vit"},
            "do not fit a timm/test_vit.*like a timm/test_resnet",
        ),
        (STATE, {"architecture": "resnet-18"}, "Did you mean resnet18"),
        (STATE, {"architecture": "hf-hub:timm/resnet18"}, "not a torchvision, timm or MONAI"),
        (STATE, {"input": {"size": 32, "channels": 1}}, "takes 3 channel"),
        (STATE, {"output": "probabilities"}, 'output = "logits"'),
        (STATE, {"loading": {"weights": "ema"}}, "asks for the weights 'ema'"),
        (STATE, {"loading": {"head": ["linear", "linear"]}}, "head does not fit"),
        (STATE | {"fc.bias": torch.full((2,), torch.nan)}, {}, "not numbers"),
        ({"best": STATE, "last": OTHER.state_dict()}, {}, "'best', 'last'. Name the one"),
        ({"epoch": 3}, {}, "No model weights"),
        (nn.Linear(3, 2).state_dict(), {}, r"(?s)not those of.*torch\.export\.save"),
    ],
)
def test_what_does_not_fit_is_refused(saved, content, fields, cause):
    with pytest.raises((ModelError, InputError), match=cause):
        prove(saved(content), plain_card(**fields))


def test_a_switch_that_the_weights_do_not_record_must_be_on_the_card(saved):
    torch.manual_seed(0)
    network = torchvision.models.googlenet(transform_input=True, init_weights=False)
    # As fine-tuning leaves it: the side heads still have ImageNet's thousand outputs.
    network.fc = nn.Linear(1024, 2)
    path = saved(settled(network).state_dict())
    with pytest.raises(ModelError, match="transform_input = true"):
        load_network(path, plain_card())
    model = plain_card(input={"size": 32, "transform_input": True})
    assert_scores(path, model, network(IMAGES).softmax(1))
