import pytest
import safetensors.torch
import torch
from monai.networks import nets

from overread.inference.inspection import facts_of, prove
from overread_models.architectures import UNSET_OUTPUTS, named
from overread_models.card_file import build_card, card_text, read_card
from overread_models.errors import ModelError
from overread_models.loading import load_network
from support import networks
from support.networks import assert_scores, plain_card, settled
from support.volumes import VOLUMES, tiny_3d, volume_card

GRAPHS = {
    "onnx": lambda network, path: networks.save_onnx(network, path, VOLUMES[:3]),
    "traced": lambda network, path: networks.save_traced(network, path, VOLUMES[:2]),
    "pt2": lambda network, path: networks.save_exported(network, path, VOLUMES[:2]),
    "whole module": torch.save,
}


def card_with(**spec):
    return build_card({"task": "binary", "labels": ["bleed"], "input": spec})


def test_a_depth_is_given_in_either_way_and_is_read_back(tmp_path):
    card = card_with(size=[20, 64, 48])
    assert card == card_with(size=[64, 48], depth=20)
    (tmp_path / "card.toml").write_text(card_text(card))
    assert read_card(tmp_path / "card.toml").input.shape == (20, 64, 48)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"size": [3, 224, 224]}, "leaves the channels out"),
        ({"size": [224, 224, 1]}, "leaves the channels out"),
        ({"size": [20, 64, 64], "depth": 30}, "keep one"),
        ({"size": 64, "depth": 0}, "input.depth"),
    ],
)
def test_a_doubtful_depth_is_refused(spec, cause):
    with pytest.raises(ModelError, match=cause):
        card_with(**spec)


@pytest.mark.parametrize(
    ("spelling", "meant"),
    [
        ("resnet3d", "monai/resnet18_3d"),
        ("3D-ResNet-50", "monai/resnet50_3d"),
        ("resnet3d_34", "monai/resnet34_3d"),
        ("monai/ResNet10-3D", "monai/resnet10_3d"),
        ("densenet3d", "monai/densenet121_3d"),
        ("R3D-18", "r3d_18"),
    ],
)
def test_each_spelling_builds_a_network_that_trains_on_one_small_volume(spelling, meant):
    architecture = next(named(spelling))
    assert (str(architecture), architecture.is_3d) == (meant, True)
    with torch.device("meta"):
        outputs = architecture.build().train()(torch.zeros(1, 3, 16, 16, 16))
    assert outputs.shape == (1, UNSET_OUTPUTS)


@pytest.mark.parametrize(
    ("stem", "name"),
    [({"conv1_t_size": 5, "conv1_t_stride": 2}, "resnet10_3d"), ({}, "resnet10_3d_stock")],
)
def test_monais_resnet_is_given_the_stride_that_it_was_trained_with(tmp_path, stem, name):
    torch.manual_seed(0)
    network = settled(nets.resnet10(n_input_channels=1, num_classes=2, **stem), VOLUMES)
    safetensors.torch.save_file(network.state_dict(), path := tmp_path / "model")
    card = volume_card("resnet10-3d")
    assert_scores(path, card, network(VOLUMES).softmax(1), VOLUMES)
    assert [each.name for each in load_network(path, volume_card()).architectures] == [name]
    with pytest.raises(ModelError, match=r"3-D network.*depth = "):
        load_network(path, plain_card())


def test_monais_densenet_gives_its_own_outputs(tmp_path):
    torch.manual_seed(0)
    volumes = torch.nn.functional.interpolate(VOLUMES[::3], (30, 36, 44))
    network = settled(nets.DenseNet121(spatial_dims=3, in_channels=1, out_channels=2), volumes)
    torch.save(network.state_dict(), path := tmp_path / "model")
    loaded = load_network(path, volume_card(size=(30, 36, 44)))
    assert torch.allclose(loaded.module(volumes), network(volumes), atol=1e-5)


@pytest.mark.parametrize("form", GRAPHS)
def test_a_3d_graph_runs_with_a_depth_and_asks_for_one_without(tmp_path, form):
    GRAPHS[form](network := tiny_3d(), path := tmp_path / "model")
    assert_scores(path, volume_card(), network(VOLUMES).softmax(1), VOLUMES)
    with pytest.raises(ModelError, match=r"3-D network.*depth = "):
        prove(path, volume_card(size=(12, 16)))
    facts = facts_of(path)
    assert facts.outputs == 2
    if form in ("onnx", "pt2"):
        assert facts.card["input"]["depth"] == 6
        with pytest.raises(ModelError, match="only volumes of 6 slices"):
            prove(path, volume_card(size=(8, 12, 16)))
    else:
        assert "input.depth" in facts.missing


def test_a_2d_network_refuses_a_depth(tmp_path):
    networks.save_onnx(networks.tiny(), path := tmp_path / "model")
    with pytest.raises(ModelError, match="2-D network"):
        prove(path, volume_card())
