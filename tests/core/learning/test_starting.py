import pytest
import timm
import torch

from overread.domain.errors import InputError
from overread.jobs.starting_orders import WriteStart
from overread.training.naming import architecture_for, meant_by
from overread.training.published import source_of
from overread.training.starting import start_network
from overread_models.errors import ModelError
from overread_models.loading import load_network
from support.builders import card
from support.networks import quietly

TINY = "timm/test_resnet"


@pytest.fixture
def start(tmp_path):
    def started(architecture=TINY, side=32, weights=None, known=None, seed=0, **options):
        asked, out = card(architecture=architecture, input={"size": side}), tmp_path / "start"
        given, colour = options.get("given", False), options.get("colour", False)
        made = start_network(WriteStart(asked, given, colour, weights, known, seed, "cpu", out))
        return made, load_network(out, made.card).module

    return started


@pytest.mark.parametrize(
    ("text", "volumes", "name"),
    [
        ("ResNet", False, "resnet18"),
        ("DenseNet-121", False, "densenet121"),
        ("VGG16", False, "vgg16"),
        ("InceptionV3", False, "inception_v3"),
        ("efficientnetv2", False, "efficientnet_v2_s"),
        ("timm/resnet18", False, "timm/resnet18"),
        ("resnet18.a1_in1k", False, "timm/resnet18.a1_in1k"),
        ("resnet", True, "monai/resnet18_3d"),
        ("resnet10", True, "monai/resnet10_3d"),
        ("3D DenseNet", True, "monai/densenet121_3d"),
    ],
)
def test_spellings(text, volumes, name):
    assert str(architecture_for(text, volumes=volumes)) == name


@pytest.mark.parametrize(
    ("text", "volumes", "message"),
    [("resnt18", False, "mean resnet18"), ("vgg16", True, "no 3-D"), ("r3d_18", False, "single")],
)
def test_unfit_architectures(text, volumes, message):
    with pytest.raises(InputError, match=message):
        architecture_for(text, volumes=volumes)


def test_published_weights_must_be_the_architectures():
    assert source_of(meant_by("resnet"), None) == ("timm/resnet18.a1_in1k",) * 2
    for name in ("densenet", "vgg16", "inceptionv3", "efficientnetv2"):
        assert source_of(meant_by(name), None)[0].startswith("timm/")
    with pytest.raises(InputError, match="not those of a vgg16"):
        source_of(meant_by("vgg16"), "timm/resnet18.a1_in1k")


def test_the_seed_decides_the_weights(start):
    first, again, other = (start(seed=seed)[1].fc.weight for seed in (1, 1, 2))
    assert first.shape[0] == 2
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


def test_images_are_enlarged_only_where_the_network_needs_it(start):
    assert [start(side=side)[0].card.input.size[0] for side in (28, 999)] == [28, 160]
    made, _ = start("squeezenet1_1", side=12)
    assert made.card.input.size == (32, 32)
    assert "cannot take 12 px" in made.notes[0]
    with pytest.raises(InputError, match="another --size"):
        start("squeezenet1_1", side=12, given=True)


def test_a_grey_network_for_other_labels_keeps_its_features(start, tmp_path):
    theirs = timm.create_model("test_resnet", in_chans=1, num_classes=5).eval()
    torch.save({"state_dict": theirs.state_dict()}, file := tmp_path / "theirs.pth")
    made, ours = start(weights=file, colour=True)
    grey = torch.rand(2, 1, 32, 32)
    expected = theirs.forward_features(grey)
    assert torch.allclose(ours.forward_features(grey.expand(-1, 3, -1, -1)), expected, atol=1e-5)
    assert ours.fc.weight.shape[0] == 2
    assert "from 1 channel(s) to 3" in made.notes[0]
    assert "was replaced" in made.notes[1]
    assert start(weights=file)[0].card.input.channels == 1
    with pytest.raises(ModelError, match="do not fit"):
        start("squeezenet1_1", weights=file)


def test_a_head_is_kept_only_for_the_same_labels(start, tmp_path):
    theirs = timm.create_model("test_resnet", num_classes=2).eval()
    wrapped, file = torch.nn.Sequential(theirs), tmp_path / "traced.pt"
    quietly(lambda: torch.jit.trace(wrapped, torch.rand(1, 3, 32, 32)).save(file))()
    known = card(input={"size": 32, "mean": 0.4, "std": 0.1})
    made, ours = start(weights=file, known=known)
    assert torch.equal(ours.fc.weight, theirs.fc.weight)
    assert made.card.input.std == (0.1,)
    _, ours = start(weights=file, known=card(labels=("normal", "mass")))
    assert not torch.equal(ours.fc.weight, theirs.fc.weight)
    assert torch.equal(ours.bn1.running_var, theirs.bn1.running_var)
