import numpy as np
import pytest
import torch
from torch.nn import functional

from overread.domain.plan import CLEAN, Condition
from overread.imaging.read import Reader
from overread.inference.volumes import depth_weights, each_input
from overread.jobs.image_orders import PreviewShift
from overread.shifts.apply import apply_shift
from overread.tasks.scoring import preview_shift
from support.images import assemble_folder, ct_slice, save_all
from support.volumes import volume_card

WINDOW = {"intensity": "hu", "window": [50, 100]}


def series(folder, values, positions, **header):
    pairs = zip(values, positions, strict=True)
    save_all([ct_slice(each, float(place), **header) for each, place in pairs], folder)
    ((file, image),) = assemble_folder(folder).images.items()
    return image.source(folder, file)


def profile(source, depth, condition=CLEAN, **spec):
    with Reader() as reader:
        (one,) = each_input(reader, source, volume_card(size=8, depth=depth, **spec), [condition])
    shifted = apply_shift(one.pixels, condition, 0, [one.name], [one.surroundings])
    return (100 * shifted[0, 0, :, 0, 0]).tolist()


@pytest.mark.parametrize(("count", "depth"), [(28, 28), (500, 64), (9, 4), (5, 16), (2, 3)])
def test_even_slices_are_resampled_as_torch_resamples_rows(count, depth):
    values = torch.rand(1, 1, count, 2, dtype=float, generator=torch.Generator().manual_seed(0))
    expected = functional.interpolate(values, (depth, 2), mode="bilinear", antialias=True)
    weights = depth_weights([40 - 0.625 * at for at in range(count)], depth)
    assert np.allclose(weights @ values[0, 0].numpy(), expected[0, 0].numpy(), atol=1e-5)


def test_uneven_slices_are_placed_by_millimetres(tmp_path):
    # The volume runs from -1 to 11 mm, and its value is ten times the position.
    source = series(tmp_path, [0, 20, 80, 100], [0, 2, 8, 10])
    assert profile(source, 6, **WINDOW) == pytest.approx([0, 20, 40, 60, 80, 100], abs=1e-3)


def test_darkest_to_brightest_spans_the_volume_and_not_each_slice(tmp_path):
    source = series(tmp_path, [100, 150, 300], range(3), WindowCenter=40, WindowWidth=80)
    assert profile(source, 3, intensity="min_max") == pytest.approx([0, 25, 100], abs=1e-3)


@pytest.mark.parametrize(
    ("shift", "level", "expected"),
    [("hu_offset", 20, [0, 20, 100, 20]), ("slice_thickness", 3, [0, 30, 50, 75])],
)
def test_the_scanners_shifts_come_before_the_window(tmp_path, shift, level, expected):
    source = series(tmp_path, [-60, 0, 150, 0], range(4))
    seen = profile(source, 4, Condition(shift=shift, level=level), **WINDOW)
    assert seen == pytest.approx(expected, abs=1e-3)


def test_a_preview_shows_the_slice_that_holds_something(tmp_path):
    values = np.zeros((5, 8, 8), int)
    values[3, :4] = 80
    spec = volume_card(size=(5, 8, 8), **WINDOW).input
    conditions = (CLEAN, Condition(shift="hu_offset", level=10))
    order = PreviewShift(series(tmp_path, values, range(5)), 0, spec, conditions, 0)
    clean, shifted = preview_shift(order)
    assert np.allclose([clean.values, shifted.values], [values[3] / 100, values[3] / 100 + 0.1])
