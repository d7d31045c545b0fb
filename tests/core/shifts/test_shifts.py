import io

import numpy as np
import pytest
import torch
from PIL import Image, ImageEnhance, ImageOps
from scipy import ndimage
from torchvision.transforms.v2 import functional as vision

from overread.domain import catalogue
from overread.domain.plan import Condition
from overread.shifts.apply import SHIFTS, apply_shift
from overread.shifts.surroundings import Rescan

GENERAL = """gaussian_noise brightness contrast saturation hue color_jitter grayscale rotation
horizontal_flip vertical_flip gaussian_blur motion_blur sharpness jpeg pixelation perspective
zoom_in zoom_out erasing elastic solarize posterize"""
CLINICAL = """gamma window_level window_width inverted_polarity translation burned_in_text low_dose
scatter collimation grid_lines edge_enhancement local_contrast lines_and_leads reconstruction_kernel
slice_thickness streaks hu_offset bias_field ghosting kspace_motion gibbs_ringing rician_noise
speckle stain defocus color_temperature vignette hair"""
HASHES = ["a", "b", "c"]


def textured(channels, rows=48, columns=64):
    noise = np.random.default_rng(0).normal(size=(3, channels, rows, columns))
    smooth = ndimage.gaussian_filter(noise, (0, 0.6, 2, 2))
    values = np.rint(255 * (smooth - smooth.min()) / np.ptp(smooth)) / 255
    return torch.tensor(values, dtype=torch.float32)


def shift(images, name, level=None, hashes=HASHES, seed=0):
    return apply_shift(images, Condition(shift=name, level=level), seed, hashes[: len(images)])


def to_pillow(images):
    return Image.fromarray((images[0].permute(1, 2, 0).squeeze() * 255).round().byte().numpy())


def grey_levels_apart(images, expected):
    return np.abs(images[0].permute(1, 2, 0).squeeze().numpy() * 255 - np.asarray(expected)).mean()


def test_the_catalogue_and_the_code_hold_the_same_shifts():
    assert {*GENERAL.split(), *CLINICAL.split()} == set(catalogue.shifts())
    assert {*SHIFTS, *Rescan._fields} == set(catalogue.shifts())


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("name", [*SHIFTS, *catalogue.scenarios()])
def test_severity_grows_and_ignores_the_batch(name, channels):
    info, images = catalogue.shift(name), textured(channels)
    untouched = images.clone()
    for level in (*info.levels, *(info.limits or ())):
        info.check_level(level)
        together = shift(images, name, level)
        assert together.shape == images.shape
        assert 0 <= together.min() <= together.max() <= 1
        alone = shift(images[2:], name, level, HASHES[2:])
        assert torch.allclose(together[2:], alone, atol=1e-5)
    assert torch.equal(images, untouched)
    mild, severe = ((shift(images, name, info.levels[at]) - images).abs().mean() for at in (0, -1))
    if info.needs_colour and channels == 1:
        assert severe == 0
    else:
        assert severe > (mild if info.has_levels else 0)


@pytest.mark.parametrize("name", [name for name in SHIFTS if catalogue.shift(name).has_levels])
def test_a_shift_fades_to_nothing_at_its_identity(name):
    info, images = catalogue.shift(name), textured(1 if name == "jpeg" else 3)
    assert torch.equal(shift(images, name, info.identity), images)
    # Just beside it, because `apply_shift` does not call a shift at the identity itself.
    near = info.identity + 1e-4 * (info.levels[0] - info.identity)
    rounding = 1 / 255 if name == "jpeg" else 1e-4
    assert (shift(images, name, near) - images).abs().mean() < rounding


@pytest.mark.parametrize("name", SHIFTS)
def test_any_size_and_a_blank_image(name):
    level = catalogue.shift(name).levels[-1]
    for blank in (torch.zeros(1, 1, 28, 28), torch.ones(1, 3, 29, 131)):
        shifted = shift(blank, name, level)
        assert shifted.shape == blank.shape
        assert shifted.isfinite().all()


@pytest.mark.parametrize("name", catalogue.scenarios())
def test_a_typical_scenario_is_its_plausible_steps_in_order(name):
    info, images = catalogue.shift(name), textured(3)
    assert torch.equal(shift(images, name, 0), images)
    expected = images
    for step, level in info.steps.items():
        assert set(info.modalities) <= set(catalogue.shift(step).modalities)
        assert catalogue.shift(step).is_plausible(level, info.modalities[0])
        expected = shift(expected, step, level)
    assert torch.equal(shift(images, name, 1), expected)


def test_at_twice_the_strength_amounts_double_and_factors_square():
    steps = dict(catalogue.shift("mobile_icu").steps_at(2))
    assert (steps["rotation"], steps["lines_and_leads"], steps["low_dose"]) == (10, 8, 0.49)
    assert dict(catalogue.shift("mobile_icu").steps_at(4))["lines_and_leads"] == 9


def test_only_a_flip_is_harmless_on_a_slide():
    assert catalogue.shift("horizontal_flip").is_plausible(None, "histology")
    assert not catalogue.shift("inverted_polarity").is_plausible(None, "histology")


@pytest.mark.parametrize(
    ("name", "level", "reference"),
    [
        ("brightness", 1.3, lambda image: ImageEnhance.Brightness(image).enhance(1.3)),
        ("contrast", 0.6, lambda image: ImageEnhance.Contrast(image).enhance(0.6)),
        ("saturation", 1.5, lambda image: ImageEnhance.Color(image).enhance(1.5)),
        ("grayscale", 1.0, lambda image: image.convert("L").convert("RGB")),
        ("sharpness", 3.0, lambda image: ImageEnhance.Sharpness(image).enhance(3)),
        ("solarize", 0.5, lambda image: ImageOps.solarize(image, 128)),
        ("posterize", 3, lambda image: ImageOps.posterize(image, 3)),
        ("horizontal_flip", None, ImageOps.mirror),
        ("vertical_flip", None, ImageOps.flip),
        ("zoom_in", 0.5, lambda image: image.resize((64, 48), Image.BILINEAR, (16, 12, 48, 36))),
        (
            "zoom_out",
            0.5,
            lambda at: ImageOps.expand(at.resize((32, 24), Image.BILINEAR), (16, 12)),
        ),
        ("pixelation", 0.25, lambda at: at.resize((16, 12), Image.BILINEAR).resize((64, 48), 0)),
    ],
)
def test_agrees_with_pillow(name, level, reference):
    images = textured(3)
    assert grey_levels_apart(shift(images, name, level), reference(to_pillow(images))) < 1.1


@pytest.mark.parametrize("quality", [80, 40, 10])
@pytest.mark.parametrize("channels", [1, 3])
def test_jpeg_makes_the_same_errors_as_a_real_encoder(channels, quality):
    images, buffer = textured(channels, 45, 60), io.BytesIO()
    to_pillow(images).save(buffer, "JPEG", quality=quality)
    real = Image.open(buffer)
    ours_from_real = grey_levels_apart(shift(images, "jpeg", quality), real)
    assert ours_from_real < 0.35 * grey_levels_apart(images, real)


def test_rotation_of_an_oblong_agrees_with_torchvision():
    images = textured(1)
    expected = vision.rotate(images, 15, interpolation=vision.InterpolationMode.BILINEAR)
    assert torch.allclose(shift(images, "rotation", 15), expected, atol=1e-4)


def test_blur_agrees_with_scipy():
    images = textured(1)
    expected = ndimage.gaussian_filter(images.numpy(), (0, 0, 2, 2), mode="nearest")
    assert shift(images, "gaussian_blur", 2).numpy() == pytest.approx(expected, abs=1e-5)


def test_perspective_narrows_one_edge_by_the_level():
    images = textured(1, 64, 64)[:1]
    corners = [[0, 0], [64, 0], [64, 64], [0, 64]]
    narrowed = [
        [[8, 0], [56, 0], [64, 64], [0, 64]],
        [[0, 0], [64, 8], [64, 56], [0, 64]],
        [[0, 0], [64, 0], [56, 64], [8, 64]],
        [[0, 8], [64, 0], [64, 64], [0, 56]],
    ]
    expected = torch.cat([vision.perspective(images, corners, ends) for ends in narrowed])
    edges = set()
    for seed in range(20):
        errors = (shift(images, "perspective", 0.25, seed=seed) - expected).abs().amax((1, 2, 3))
        assert errors.min() < 1e-3
        edges.add(int(errors.argmin()))
    assert edges == {0, 1, 2, 3}


def test_a_hue_of_a_third_turns_red_to_green():
    red = torch.tensor([1.0, 0, 0]).view(1, 3, 1, 1)
    assert shift(red, "hue", 1 / 3).ravel().tolist() == pytest.approx([0, 1, 0], abs=1e-5)


def test_random_shifts_have_exactly_their_level():
    flat = torch.full((3, 1, 200, 200), 0.5)
    assert (shift(flat, "gaussian_noise", 0.05) - 0.5).std() == pytest.approx(0.05, rel=0.01)
    covered = (shift(flat, "erasing", 0.1) == 0).float().mean((1, 2, 3))
    assert covered.tolist() == pytest.approx([0.1] * 3, abs=0.002)
    assert (shift(flat, "color_jitter", 0.2) - 0.5).abs().numpy() == pytest.approx(0.1, abs=1e-5)


def test_motion_blur_smears_a_point_along_a_line_of_that_length():
    point = torch.zeros(3, 1, 41, 41)
    point[..., 20, 20] = 1
    for smear in shift(point, "motion_blur", 15)[:, 0].numpy():
        spread = np.cov(np.indices(smear.shape).reshape(2, -1), aweights=smear.ravel(), ddof=0)
        across, along = np.linalg.eigvalsh(spread)
        assert smear.sum() == pytest.approx(1)
        # A line of length L has variance L² / 12.
        assert (12 * (along - across)) ** 0.5 == pytest.approx(15, rel=0.02)


def test_elastic_moves_pixels_by_that_many_on_average():
    ramp = torch.arange(256.0).expand(256, 256) / 255
    coordinates = torch.stack([ramp, ramp.T, ramp])[None]
    moved = (shift(coordinates, "elastic", 3) - coordinates)[0, :2] * 255
    assert moved.square().sum(0).mean().sqrt() == pytest.approx(3, rel=0.05)


def test_the_draws_depend_on_the_seed_and_the_image():
    flat = torch.full((2, 1, 8, 8), 0.5)
    first = shift(flat, "gaussian_noise", 0.1)
    assert not torch.equal(first[0], first[1])
    assert not torch.equal(first, shift(flat, "gaussian_noise", 0.1, seed=1))
