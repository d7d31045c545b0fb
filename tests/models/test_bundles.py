"""MONAI bundles, against what MONAI itself makes of the same configuration."""

import json

import numpy as np
import pytest
import torch
import yaml
from monai.bundle import ConfigParser
from monai.data import save_net_with_metadata
from monai.networks import nets
from PIL import Image

from overread.domain.errors import InputError
from overread.inference.inspection import facts_of, prove
from overread_models.errors import ModelError
from overread_models.model_files import as_one_file
from support.networks import IMAGES, assert_scores, plain_card, save_bundle, settled, tiny

PIXELS = (IMAGES * 255).round()
DENSENET = {"_target_": "DenseNet", "spatial_dims": 2, "in_channels": 3, "out_channels": 2}
DENSENET |= {"block_config": [1, 1], "act": "@activation"}
ADAPTED = {"_target_": "monai.networks.nets.TorchVisionFCModel", "model_name": "resnet18"}
ADAPTED |= {"num_classes": 2, "use_conv": True, "pool": ["adaptiveavg", {"output_size": 1}]}
SCALING = {"_target_": "ScaleIntensityRanged", "a_min": 0, "a_max": 255, "b_min": -1, "b_max": 1}
NORMALISING = {"_target_": "NormalizeIntensityd", "channel_wise": True}


def configuration(network=DENSENET, *more):
    steps = [{"_target_": "LoadImaged"}, {"_target_": "EnsureChannelFirstd"}, SCALING, *more]
    return {
        "activation": "tanh",
        "network_def": network,
        "preprocessing": {
            "_target_": "Compose",
            "transforms": [step | {"keys": "image"} for step in steps],
        },
        "postprocessing": {"_target_": "Activationsd", "keys": "pred", "softmax": True},
    }


def run_with_monai(config, folder):
    torch.manual_seed(0)
    parser, inputs = ConfigParser(config), []
    for pixels in PIXELS:
        Image.fromarray(pixels.permute(1, 2, 0).numpy().astype(np.uint8)).save(folder / "a.png")
        prepared = parser.get_parsed_content("preprocessing")({"image": folder / "a.png"})
        inputs.append(prepared["image"].as_tensor())
    network = settled(parser.get_parsed_content("network_def"), torch.stack(inputs))
    return network, network(torch.stack(inputs)).flatten(1).softmax(1)


@pytest.mark.parametrize("definition", [DENSENET, ADAPTED])
def test_a_bundle_needs_no_card_and_scores_as_monai_does(tmp_path, definition):
    numbers = {"subtrahend": [0.1, 0.2, 0.3], "divisor": [0.5, 1, 2]}
    config = configuration(definition, NORMALISING | numbers)
    network, expected = run_with_monai(config, tmp_path)
    config["network_def"] = definition | {"pretrained": True}
    config["initialize"] = [f"$open({str(tmp_path / 'ran')!r}, 'w')"]
    save_bundle(network, bundle := tmp_path / "bundle", config)
    if definition is ADAPTED:
        (bundle / "configs/inference.json").unlink()
        (bundle / "configs/inference.yaml").write_text(yaml.safe_dump(config))
    packed = as_one_file(bundle, tmp_path)
    assert_scores(packed, None, expected, PIXELS / 255)
    assert not (tmp_path / "ran").exists()
    first = packed.read_bytes()
    assert as_one_file(bundle, tmp_path).read_bytes() == first


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_bundle_inside_a_torchscript_file(tmp_path):
    network, expected = run_with_monai(configuration(), tmp_path)
    save_bundle(network, tmp_path, {})
    save_net_with_metadata(
        torch.jit.trace(network, IMAGES),
        str(tmp_path / "model.ts"),
        meta_values=json.loads((tmp_path / "configs/metadata.json").read_text()),
        more_extra_files={"inference.json": json.dumps(configuration()).encode()},
    )
    assert_scores(tmp_path / "model.ts", None, expected, PIXELS / 255)


def test_a_bare_monai_state_dict_is_recognised(tmp_path):
    torch.manual_seed(0)
    network = settled(nets.DenseNet121(2, 1, 2), IMAGES[:, :1])
    torch.save(network.state_dict(), tmp_path / "model")
    assert_scores(
        tmp_path / "model", plain_card(), network(IMAGES[:, :1]).softmax(1), IMAGES[:, :1]
    )


def test_a_transform_that_no_card_expresses_is_named_and_not_passed_over(tmp_path):
    save_bundle(
        run_with_monai(configuration(), tmp_path)[0], tmp_path, configuration(DENSENET, NORMALISING)
    )
    with pytest.raises(InputError, match=r"how pixel values are scaled.*NormalizeIntensity"):
        prove(tmp_path, None)


def test_a_ct_bundles_clipped_range_becomes_a_window(tmp_path):
    network, config = run_with_monai(configuration(), tmp_path)[0], configuration()
    config["preprocessing"]["transforms"][2] |= {"a_min": -160, "a_max": 240, "clip": True}
    save_bundle(network, tmp_path, config, modality="CT")
    spec = prove(tmp_path, None)[1].input
    assert (spec.intensity, spec.window, spec.range) == ("hu", ((40, 400),), (-1, 1))


def test_a_shape_that_counts_the_channels_is_not_a_volumes(tmp_path):
    save_bundle(tiny(), tmp_path, {}, spatial_shape=[3, 32, 32])
    torch.save(tiny(), tmp_path / "models/model.pt")
    assert facts_of(tmp_path).outputs == 2


def test_a_card_may_not_reorder_the_bundles_labels(tmp_path):
    save_bundle(run_with_monai(configuration(), tmp_path)[0], tmp_path, configuration())
    with pytest.raises(ModelError, match="normal, pneumonia, in that order"):
        prove(tmp_path, plain_card(labels=("pneumonia", "normal")))


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ({"_target_": "scripts.net.DenseNet"}, "bundle's own code"),
        (DENSENET | {"out_channels": "$1 + 1"}, "bundle's own code"),
        (DENSENET | {"act": {"_target_": "pathlib.Path"}}, "bundle's own code"),
        (ADAPTED | {"model_name": "get_model"}, "not a torchvision classifier"),
        (DENSENET | {"act": "@network_def"}, "refers to itself"),
        (DENSENET, "do not fit a DenseNet"),
    ],
)
def test_a_network_that_cannot_be_built_from_data_is_refused(tmp_path, definition, cause):
    save_bundle(tiny(), tmp_path, configuration(definition))
    with pytest.raises(ModelError, match=cause):
        facts_of(tmp_path)
