import numpy as np
import pytest
import torch
from PIL import Image, ImageOps
from scipy.special import expit, softmax
from torchvision import transforms

from overread.domain.errors import InputError
from overread.domain.picture import Picture
from overread.inference.preprocess import normalise, to_input_size
from overread.inference.scorer import scores_from_outputs
from overread_models.card import InputSpec
from support.builders import card

PIXELS = np.random.default_rng(0).integers(0, 256, (60, 120), dtype=np.uint8)


@pytest.mark.parametrize(
    ("resize", "reference"),
    [
        ("stretch", lambda image: image.resize((32, 32), Image.BILINEAR)),
        ("center_crop", transforms.Compose([transforms.Resize(32), transforms.CenterCrop(32)])),
        ("pad", lambda image: ImageOps.pad(image, (32, 32), Image.BILINEAR)),
    ],
)
def test_resizing_agrees_with_pillow(resize, reference):
    picture = Picture(PIXELS.astype(np.float32), 0, 255)
    ours = to_input_size(picture, InputSpec(size=32, resize=resize))[0, 0].numpy() * 255
    assert np.abs(ours - np.asarray(reference(Image.fromarray(PIXELS)))).max() <= 1.01


def test_the_range_comes_before_mean_and_std():
    spec = InputSpec(size=8, range=(-100, 100), mean=(0, 10, 20), std=(1, 2, 5))
    assert normalise(torch.full((1, 1, 1, 1), 0.75), spec).ravel().tolist() == [50, 20, 6]


@pytest.mark.parametrize(
    ("model", "outputs", "expected"),
    [
        (card(), [1, 2], softmax([1, 2])),
        (card(), [2], [expit(-2), expit(2)]),
        (card(labels=("pneumonia", "normal")), [2], [expit(2), expit(-2)]),
        (card("multilabel", ("a", "b")), [1, 2], expit([1, 2])),
        (card("multilabel", ("a", "b"), output="probabilities"), [0.25, 0.5], [0.25, 0.5]),
    ],
)
def test_outputs_become_scores(model, outputs, expected):
    assert scores_from_outputs(torch.tensor([outputs]), model)[0] == pytest.approx(expected)


def test_logits_are_not_taken_for_probabilities():
    with pytest.raises(InputError, match='output = "logits"'):
        scores_from_outputs(torch.tensor([[-1.0, 2.0]]), card(output="probabilities"))
