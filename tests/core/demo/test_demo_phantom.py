import numpy as np
import pytest

from overread.demo.phantom import Chest, chest_phantom


def test_a_seed_always_gives_the_same_picture_and_another_seed_does_not():
    first = chest_phantom(3, finding=True).image
    assert first.shape == (384, 384)
    assert first.dtype == np.float32
    assert 0 <= first.min() < 0.1
    assert 0.85 < first.max() <= 1
    assert np.array_equal(first, chest_phantom(3, finding=True).image)
    assert np.abs(first - chest_phantom(4, finding=True).image).mean() > 0.02


@pytest.mark.parametrize("seed", range(8))
def test_the_finding_is_an_opacity_in_one_lung_and_nothing_else_changes(seed):
    normal = chest_phantom(seed, finding=False, size=192)
    ill = chest_phantom(seed, finding=True, size=192)
    change = ill.image - normal.image
    assert not normal.lesion.any()
    assert np.array_equal(normal.lungs, ill.lungs)
    assert 0.01 < ill.lesion.sum() / ill.lungs.sum() < 0.35
    assert not (ill.lesion & ~ill.lungs).any()
    assert change[ill.lesion].mean() > 0.06
    assert ill.lungs[change > 0.05].mean() > 0.9
    assert (np.abs(change) < 1e-3).mean() > 0.8


def test_findings_fall_on_both_sides_and_in_upper_and_lower_zones():
    chest = Chest(0, size=128)
    lesions = [chest.radiograph(finding=True, take=take).lesion for take in range(24)]
    centres = [np.argwhere(lesion).mean(axis=0) / 128 for lesion in lesions]
    assert len({(row > 0.45, column > 0.5) for row, column in centres}) == 4


@pytest.mark.parametrize("seed", range(8))
def test_the_heart_lies_on_the_right_of_the_image(seed):
    phantom = chest_phantom(seed, finding=False, size=192)
    rows, columns = np.nonzero(phantom.lungs)
    midline = (columns.min() + columns.max()) // 2
    level = int(rows.min() + 0.7 * np.ptp(rows))
    beside_spine = phantom.image[level - 4 : level + 4]
    patients_right = beside_spine[:, midline - 32 : midline - 20].mean()
    patients_left = beside_spine[:, midline + 20 : midline + 32].mean()
    assert patients_left > patients_right + 0.08


def test_lungs_are_darker_than_the_abdomen():
    phantom = chest_phantom(1, finding=False, size=128)
    assert 0.15 < phantom.lungs.mean() < 0.4
    assert phantom.image[phantom.lungs].mean() < phantom.image[115:, 40:88].mean() - 0.3


def test_a_second_visit_is_the_same_person_standing_differently():
    first, second = Chest(5, size=64).patient, Chest(5, size=64, visit=1).patient
    assert (first.female, first.heart_size) == (second.female, second.heart_size)
    assert first.inspiration != second.inspiration


def test_a_size_too_small_for_the_anatomy_is_refused():
    with pytest.raises(ValueError, match="at least 64 pixels"):
        chest_phantom(0, finding=False, size=16)
