import numpy as np
import pytest
import torch
from scipy import fft, ndimage, signal, stats

from overread.domain import catalogue
from overread.domain.plan import Condition
from overread.shifts import ct, optics
from overread.shifts.apply import SHIFTS, apply_shift
from overread_resources import read_toml

NAMES = [name for name in read_toml("catalogue/shifts/modalities.toml") if name in SHIFTS]


def shift(images, name, level, seed=0):
    images = torch.as_tensor(images, dtype=torch.float32)
    images = images[None, None] if images.ndim == 2 else images
    hashes = "abcdefgh"[: len(images)]
    return apply_shift(images, Condition(shift=name, level=level), seed, hashes).squeeze().numpy()


def noise(*shape):
    return np.random.default_rng(0).uniform(0.3, 0.6, shape)


def decoded(values):
    return np.where(values > 0.04045, ((values + 0.055) / 1.055) ** 2.4, values / 12.92)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(2, 1, 28, 28), (2, 3, 37, 90)])
def test_the_change_grows_from_nothing_in_each_direction(name, shape):
    info, images = catalogue.shift(name), noise(*shape)
    if info.needs_colour and shape[1] == 1:
        return
    for upward in {level > info.identity for level in info.levels}:
        levels = [level for level in info.levels if (level > info.identity) == upward]
        barely = info.identity + 1e-4 * (levels[0] - info.identity)
        changes = [np.abs(shift(images, name, at) - images.squeeze()).mean() for at in levels]
        assert np.abs(shift(images, name, barely) - images.squeeze()).max() < 1e-3
        assert (np.diff([1e-4, *changes]) > 0).all()


@pytest.mark.parametrize("level", [0.7, 1.5])
def test_a_kernel_scales_a_four_pixel_wave_by_its_level_and_keeps_the_mean(level):
    wave = 0.1 * np.cos(np.pi * np.arange(64) / 2) * np.ones((40, 1))
    changed = shift(0.5 + wave, "reconstruction_kernel", level)
    assert changed[:, 8:-8] == pytest.approx(0.5 + level * wave[:, 8:-8], abs=1e-3)


def test_streaks_agree_with_filtered_back_projection():
    errors, place, radius = np.random.default_rng(0).normal(size=30), (30.0, 41.5), 1.2
    ours = ct.back_projected(torch.tensor(errors)[None], torch.tensor([place]), radius, 64, 80)
    detector = np.arange(-2048, 2048) / 8
    profile = np.exp(-0.5 * (detector / radius) ** 2) / (radius * np.sqrt(2 * np.pi))
    ramped = fft.ifft(fft.fft(profile) * np.abs(fft.fftfreq(len(detector), 1 / 8))).real
    y, x = np.indices((64, 80)) - np.reshape(place, (2, 1, 1))
    expected = np.zeros((64, 80))
    for view in np.arange(0, 30, 0.1):
        angle = np.pi * (view / 30 - 0.5)
        error = np.interp(view, np.arange(30), errors, period=30)
        expected += error * np.interp(x * np.cos(angle) + y * np.sin(angle), detector, ramped)
    expected *= np.pi / 300
    near = np.hypot(y, x) < 20
    # The rest is what wraps round the transform's margin.
    assert (ours[0].numpy() - expected)[near].std() < 0.25 * expected[near].std()


def test_streaks_have_their_level_and_leave_what_the_window_clipped():
    image = np.full((200, 200), 0.5)
    image[:10] = 0
    changed = shift(image, "streaks", 0.01)
    metal = ndimage.center_of_mass(changed > (0.5 + changed.max()) / 2)
    distance = np.hypot(*(np.indices(image.shape) - np.reshape(metal, (2, 1, 1))))
    ring = (changed - image)[(distance > 10) & (distance < 30)]
    assert np.sqrt((ring**2).mean()) == pytest.approx(0.01, rel=0.05)
    assert not changed[:10].any()


def test_a_bias_field_is_smooth_and_spans_its_level():
    y, x = np.linspace(-1, 1, 60)[:, None], np.linspace(-1, 1, 80)
    for gain in shift(np.full((4, 1, 60, 80), 0.5), "bias_field", 0.3) / 0.5:
        inside = gain[x**2 + y**2 <= 1]
        assert (inside.min(), inside.max()) == pytest.approx((0.7, 1.3), abs=1e-4)
        assert np.abs(np.diff(gain, 3)).max() < 1e-5


def test_ghosts_are_evenly_spaced_copies_along_either_axis():
    points = np.zeros((8, 1, 61, 61))
    points[..., 30, 30] = 0.8
    axes = set()
    for image in shift(points, "ghosting", 0.1):
        places = np.argwhere(image > 1e-4)
        assert image[image > 1e-4] == pytest.approx([0.04, 0.08, 0.8, 0.08, 0.04], abs=1e-5)
        (step,) = np.unique(np.diff(places, axis=0), axis=0)
        assert step.min() == 0
        axes.add(step.argmax())
    assert axes == {0, 1}


def test_motion_moves_only_phase_by_its_level_and_not_the_centre_of_k_space():
    y, x = np.indices((129, 129))
    slow = 0.5 + 0.2 * np.cos(2 * np.pi * x / 129) + 0.2 * np.cos(2 * np.pi * y / 129)
    assert shift(slow, "kspace_motion", 12) == pytest.approx(slow, abs=1e-5)
    point = np.zeros((8, 1, 129, 129))
    point[..., 64, 64] = 1
    energies = shift(point, "kspace_motion", 12) ** 2
    assert energies.sum(axis=(1, 2)) == pytest.approx(1, abs=1e-4)
    # Each group of lines carries its share of the energy to its own place. Along the lines,
    # where nothing else spreads it, that is half of the mean square displacement.
    spreads = [min((each * (at - 64) ** 2).sum() for at in (x, y)) for each in energies]
    assert np.sqrt(2 * np.mean(spreads)) == pytest.approx(12, rel=0.15)


def test_gibbs_ringing_is_a_smaller_matrix_and_overshoots_by_nine_percent():
    image = noise(60, 80)
    small = signal.resample(signal.resample(image, 31, axis=0), 41, axis=1)
    expected = signal.resample(signal.resample(small, 60, axis=0), 80, axis=1)
    assert shift(image, "gibbs_ringing", 0.5) == pytest.approx(expected, abs=1e-5)
    edge = np.tile(np.repeat([0.25, 0.75], 256), (8, 1))
    overshoot = (shift(edge, "gibbs_ringing", 0.0625).max() - 0.75) / 0.5
    assert overshoot == pytest.approx(0.0895, abs=0.002)


@pytest.mark.parametrize("value", [0, 0.1])
def test_mr_noise_is_rician(value):
    noisy = shift(np.full((100, 100), value), "rician_noise", 0.05)
    assert stats.kstest(noisy.ravel(), stats.rice(value / 0.05, scale=0.05).cdf).statistic < 0.02


def test_full_speckle_is_rayleigh_and_wider_than_deep():
    grain = shift(np.full((256, 512), 0.2), "speckle", 0.52) / 0.2
    rayleigh = stats.rayleigh(scale=np.sqrt(2 / np.pi))
    assert stats.kstest(grain.ravel(), rayleigh.cdf).statistic < 0.02
    assert np.diff(grain, axis=0).std() > 2 * np.diff(grain, axis=1).std()


def test_stain_trades_one_dye_for_the_other_and_leaves_glass_clear():
    dyes = np.array([[0.5626, 0.7201, 0.4062], [0.2159, 0.8012, 0.5581]])
    amounts = np.array([[1, 0], [0, 1], [0.5, 0.8], [0, 0]])
    slide = np.exp(-amounts @ dyes).T.reshape(1, 3, 1, 4)
    expected = np.exp(-(amounts * [2, 0.5]) @ dyes).T
    assert shift(slide, "stain", 4) == pytest.approx(expected, abs=1e-5)


def test_defocus_spreads_the_light_of_a_point_evenly_over_a_disc():
    point = np.zeros((41, 50))
    point[20, 20] = 1
    light = decoded(shift(point, "defocus", 6))
    distance = np.hypot(*(np.indices(point.shape) - 20))
    assert light[distance <= 5.5] == pytest.approx(1 / (np.pi * 36), rel=0.01)
    assert light[distance >= 6.5].max() < 1e-6
    assert light.sum() == pytest.approx(1, abs=1e-3)


def test_a_vignette_follows_the_fourth_power_of_the_cosine():
    light = decoded(shift(np.ones((61, 81)), "vignette", 0.75))
    # A quarter is left at 45 degrees, so the lens is as far away as the corner, 50 px.
    assert light[[30, 30, 0], [40, 0, 0]] == pytest.approx([1, np.cos(np.arctan(0.8)) ** 4, 0.25])


@pytest.mark.parametrize(
    ("kelvin", "tabulated"),
    [(2856, (0.4476, 0.4074)), (5000, (0.3451, 0.3516)), (10000, (0.2807, 0.2884))],
)
def test_the_planckian_locus_agrees_with_the_cie(kelvin, tabulated):
    assert optics.planckian_locus(kelvin) == pytest.approx(tabulated, abs=5e-4)


def test_a_warm_lamp_turns_grey_orange_and_a_cool_one_blue_at_the_same_exposure():
    grey = np.full((1, 3, 1, 1), 0.5)
    warm, cool = (decoded(shift(grey, "color_temperature", at)) for at in (3500, 12000))
    assert warm[0] > warm[1] > warm[2]
    assert cool[0] < cool[1] < cool[2]
    assert np.array([warm, cool]) @ [0.2126, 0.7152, 0.0722] == pytest.approx(0.214, abs=1e-3)


def test_more_hair_keeps_the_hairs_there_were_and_covers_the_same_share_at_any_size():
    few, more = (shift(np.ones((224, 224)), "hair", at) for at in (1, 10))
    assert ndimage.label(few < 0.99, np.ones((3, 3)))[1] == 1
    assert (more <= few + 1e-6).all()
    large = shift(np.ones((640, 640)), "hair", 10)
    assert 1 - large.mean() == pytest.approx(1 - more.mean(), rel=0.1)
