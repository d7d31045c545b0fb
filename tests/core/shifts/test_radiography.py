import math

import numpy as np
import pytest
import torch
from scipy import ndimage

from overread.domain.plan import Condition
from overread.shifts.apply import apply_shift
from overread.shifts.detail import wide_blur
from overread.shifts.lettering import lettering


def shift(images, name, level=None):
    hashes = [f"image {index}" for index in range(len(images))]
    return apply_shift(images, Condition(shift=name, level=level), 0, hashes)


def flat(value, count=1, rows=224, columns=224):
    return torch.full((count, 1, rows, columns), value)


def beam(images):
    return torch.exp(-3.5 * images)


def ripple(period, amplitude=0.01):
    return flat(0.5) + amplitude * torch.sin(torch.arange(224) * 2 * math.pi / period)


def gain(name, level, images):
    middle = (..., slice(56, 168))
    return (shift(images, name, level)[middle].std() / images[middle].std()).item()


@pytest.mark.parametrize(
    ("name", "level", "expected"),
    [
        ("gamma", 2, [0, 0.0625, 0.25, 1]),
        ("window_level", 0.25, [0, 0, 0.25, 0.75]),
        ("window_width", 2, [0.25, 0.375, 0.5, 0.75]),
        ("window_width", 0.5, [0, 0, 0.5, 1]),
        ("inverted_polarity", None, [1, 0.75, 0.5, 0]),
    ],
)
def test_tone_curves_worked_by_hand(name, level, expected):
    tones = torch.tensor([0, 0.25, 0.5, 1]).view(1, 1, 1, 4)
    assert shift(tones, name, level).ravel().tolist() == pytest.approx(expected)


def test_translation_moves_by_its_level_without_blur():
    point = flat(0.0, 8, 101, 101)
    point[..., 50, 50] = 1
    moves = (shift(point, "translation", 0.2) == 1).nonzero()[:, 2:] - 50.0
    assert moves.norm(dim=1).tolist() == pytest.approx([20.2] * 8, abs=0.71)
    assert len(moves.unique(dim=0)) > 4


@pytest.mark.parametrize("grey", [0.2, 0.7])
def test_a_lower_dose_is_as_noisy_as_counting_fewer_quanta(grey):
    rng, quanta = np.random.default_rng(0), 1e9 / 224**2

    def exposure(dose):
        counts = rng.poisson(quanta * dose * math.exp(-3.5 * grey), (1, 1, 224, 224))
        return torch.tensor(-np.log(counts / (quanta * dose)) / 3.5, dtype=torch.float32)

    assert shift(exposure(1), "low_dose", 0.25).std() == pytest.approx(
        exposure(0.25).std().item(), rel=0.02
    )


def test_scatter_leaves_small_details_one_over_one_plus_the_ratio_of_their_contrast():
    assert gain("scatter", 2, ripple(8)) == pytest.approx(1 / 3, rel=0.01)
    lung_and_heart = ripple(8) + torch.where(torch.arange(224) < 112, -0.25, 0.25)[:, None]
    veiled = shift(lung_and_heart, "scatter", 1)[0, 0, :, 56:168]
    assert veiled[130].std() < 0.6 * veiled[94].std()


def test_collimation_keeps_that_share_of_each_side_untouched():
    coned = shift(flat(0.5, 4, 200, 300), "collimation", 0.3)
    assert (coned == 0.5).float().mean((1, 2, 3)).tolist() == pytest.approx([0.49] * 4, abs=0.01)
    assert coned[..., 0, 0].max() == 0
    assert coned.max() > 0.8


def test_grid_lines_modulate_the_beam_by_the_level():
    for lined in beam(shift(flat(0.5, 3), "grid_lines", 0.1)):
        assert (lined.max() - lined.min()) / (lined.max() + lined.min()) == pytest.approx(
            0.1, abs=1e-3
        )


def test_edge_enhancement_is_an_unsharp_mask():
    images = ripple(9, 0.1)
    soft = ndimage.gaussian_filter(images.numpy(), (0, 0, 1.792, 1.792), mode="nearest")
    expected = 3 * images.numpy() - 2 * soft
    assert np.abs(shift(images, "edge_enhancement", 2).numpy() - expected).max() < 1e-4


def test_local_contrast_lifts_weak_detail_and_evens_out_regions():
    assert gain("local_contrast", 2, ripple(8)) == pytest.approx(2, rel=0.01)
    assert gain("local_contrast", 2, ripple(8, 0.3)) < 1.5
    slope = flat(0.0) + torch.linspace(0.3, 0.7, 224)
    assert gain("local_contrast", 2, slope) < 0.85


def test_the_wide_blur_is_nearly_gaussian():
    point = flat(0.0, 1, 200, 300)
    point[..., 90, 160] = 1
    expected = ndimage.gaussian_filter(point.numpy(), (0, 0, 10, 15))
    assert np.abs(wide_blur(point, 0.05).numpy() - expected).max() < 0.02 * expected.max()


def test_devices_add_up_and_the_fourth_is_a_tube_in_the_upper_midline():
    films = [shift(flat(0.3, 3), "lines_and_leads", count) for count in range(10)]
    for added in torch.stack(films).diff(dim=0):
        assert added.min() > -1e-6
        assert added.amax((1, 2, 3)).min() > 0.05
    _, _, down, across = (films[4] - films[3] > 0.01).nonzero().T / 224
    assert 0.42 < across.min() < across.max() < 0.56
    assert down.min() == 0
    assert down.max() < 0.35


def test_devices_are_as_dense_at_any_size():
    small, large = (
        -torch.log1p(-shift(flat(0.0, 1, *size), "lines_and_leads", 9)).mean().item()
        for size in ((64, 64), (700, 512))
    )
    assert small == pytest.approx(large, rel=0.03)


def test_a_letter_has_its_height_and_shape():
    ink = lettering("L", 40)[0] > 0.5
    down, across = ink.nonzero().T
    letter = ink[down.min() : down.max() + 1, across.min() : across.max() + 1]
    # The stroke is 6 px wide, and half of it lies beyond each end.
    assert len(letter) == 46
    assert letter[2:-2, 3].all()
    assert letter[-3, 2:-2].all()
    assert not letter[:38, 8:].any()


def test_text_is_white_and_keeps_to_the_corners():
    written = shift(flat(0.5, 12), "burned_in_text", 0.04)
    assert written.amax((1, 2, 3)).min() > 0.95
    assert (written[..., 56:168, :] == 0.5).all()
    assert (written[..., 100:124] == 0.5).all()
