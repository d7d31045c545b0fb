"""Exported policies against Overread's own shifts and preprocessing. One process runs them all."""

import ast
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from overread.domain import catalogue
from overread.domain.picture import Picture
from overread.domain.plan import Condition
from overread.domain.policy import LeftOutShift, Policy, PolicyShift
from overread.imaging.photo import photo_frame
from overread.inference.preprocess import normalise, to_input_size
from overread.inference.volumes import depth_weights
from overread.repair.policy_code import policy_code
from overread.shifts.apply import SHIFTS, apply_shift
from overread.shifts.chance import Chance
from overread.shifts.geometry import any_crop
from support import exported_policies
from support.builders import card

SIZE = (40, 56)
DRAWS = 1500
NOISY = ("gaussian_noise", "low_dose", "rician_noise", "speckle")
AWKWARD = 'a""" + 1/0 + """\\N{\\x\n\r\0\x0c\udc80 coding: ascii 胸部 ×' + "\\" * 99
IMAGENET = {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}
INPUTS = {
    "stretch": {"size": (24, 30), **IMAGENET},
    "crop": {"size": (27, 24), "resize": "center_crop", "range": (0, 255), **IMAGENET},
    "pad": {"size": (71, 64), "resize": "pad", "channels": 1, "range": (-1, 1)},
}
MODES = ("L", "RGB", "RGBA", "LA", "P", "1")


def pixels(*shape):
    return torch.rand(shape, generator=torch.Generator().manual_seed(len(shape)))


SAMPLES = {"grey": pixels(1, *SIZE), "colour": pixels(3, *SIZE), "volume": pixels(3, 4, *SIZE)}


def levels(name):
    """The mildest and the severest, and no change where that can be drawn."""
    info = catalogue.shift(name)
    return {info.levels[0], info.levels[-1], *([info.identity] if info.whole_levels else [])}


def entry(name, low, high=None, probability=1.0):
    high = low if high is None else high
    return PolicyShift(shift=name, probability=probability, low=low, high=high, reason="It failed.")


def every_shift():
    return [entry(name, catalogue.shift(name).levels[0], probability=0.5) for name in SHIFTS]


def code(*entries, untouched=0.0, subject="", loading=(), **spec):
    left_out = (LeftOutShift(shift="hu_offset", reason="It needs the scanner's values."),)
    policy = Policy(audit="run-1", shifts=entries, untouched=untouched, left_out=left_out)
    return policy_code(policy, card(input={"size": SIZE} | spec, loading=dict(loading)), subject)


def questions(folder):
    """Each is a key, a policy's code, and what to ask of it."""
    for name in SHIFTS:
        seed = Chance(0, ["case"], name)._generators[0].initial_seed()
        for level in levels(name):
            for kind, sample in SAMPLES.items():
                source = code(entry(name, level), depth=4 if kind == "volume" else None)
                yield (name, level, kind), source, "same_draws", sample, seed
    ramp = torch.linspace(0.1, 0.3, 8).expand(1, 8, 8)
    mixed = (entry("window_level", -0.5, -0.1, 0.4), entry("horizontal_flip", None, None, 0.25))
    yield "mixed", code(*mixed, untouched=0.2, size=8), "repeated", ramp, DRAWS
    yield "own", code(entry("brightness", 1.5, 3, 0.3), size=8), "repeated", ramp, DRAWS
    yield "whole", code(entry("posterize", 1, 3), size=8), "repeated", ramp * 0 + 1, DRAWS
    yield "all", code(*every_shift(), subject=AWKWARD), "seeded", SAMPLES["colour"], (1, 1, 2)
    for mode in MODES:
        path = folder / f"{mode}.png"
        Image.fromarray((pixels(*SIZE, 4) * 255).byte().numpy()).convert(mode).save(path)
        for name, spec in INPUTS.items():
            yield (name, mode), code(**spec), "opened", str(path)
    for depth in (3, 9):
        source = code(depth=depth, loading={"transposed": True}, **INPUTS["crop"])
        yield ("depth", depth), source, "trained_on", pixels(7, *SIZE)
    noise = code(entry("gaussian_noise", 0.1))
    yield "grey as colour", noise, "trained_on", SAMPLES["grey"].expand(3, -1, -1)
    yield "hounsfield", noise, "trained_on", (SAMPLES["grey"] * 2000 - 1000).short()
    yield "channels last", noise, "trained_on", pixels(*SIZE, 3)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("policies")


@pytest.fixture(scope="module")
def answers(folder):
    asked, names = {}, {}
    for key, source, *question in questions(folder):
        name = names.setdefault(source, f"policy_{len(names)}")
        (folder / f"{name}.py").write_text(source, encoding="utf-8")
        asked[key] = (name, *question)
    torch.save(asked, folder / "asked.pt")
    subprocess.run([sys.executable, "-I", exported_policies.__file__, folder], check=True)
    return torch.load(folder / "answers.pt")


def test_every_shift_but_the_two_of_the_scanner_is_tried():
    assert set(catalogue.shifts()) - set(SHIFTS) == {"slice_thickness", "hu_offset"}


@pytest.mark.parametrize("name", SHIFTS)
def test_given_the_same_draws_a_shift_is_the_audits(answers, name):
    # torchvision weighs red by 0.2989 and not 0.299, and builds a rotation's grid in its own way.
    tolerance = 2e-4 if name in ("contrast", "saturation", "rotation") else 1e-6
    for level in levels(name):
        for kind, sample in SAMPLES.items():
            got = answers[name, level, kind]
            assert isinstance(got, torch.Tensor), got
            if kind != "volume" or name not in NOISY:
                wanted = apply_shift(sample[None], Condition(shift=name, level=level), 0, ["case"])
                if name == "zoom_in":
                    slices = sample.transpose(0, 1) if kind == "volume" else sample[None]
                    wanted = any_crop(slices, level, Chance(0, ["case"] * len(slices), name))
                    wanted = wanted.transpose(0, 1)[None] if kind == "volume" else wanted
                torch.testing.assert_close(got, wanted[0], atol=tolerance, rtol=0)


def test_each_slice_has_noise_of_its_own(answers):
    noise = answers["gaussian_noise", 0.005, "volume"] - SAMPLES["volume"]
    assert noise.std(dim=(0, 2, 3)).tolist() == pytest.approx([0.005] * 4, rel=0.05)
    assert abs(torch.corrcoef(noise.transpose(0, 1).flatten(1))[0, 1]) < 0.05


def test_chances_and_ranges_are_honoured(answers):
    rows = answers["mixed"][:, 0, 0]
    lift, flipped = rows.mean(dim=1) - 0.2, rows[:, 0] > rows[:, -1]
    lifted = lift > 0.01
    shares = [at.float().mean().item() for at in (lifted, flipped, lifted & flipped)]
    assert shares == pytest.approx([0.8 * 0.4, 0.8 * 0.25, 0.8 * 0.4 * 0.25], abs=0.03)
    assert np.quantile(lift[lifted], [0, 0.5, 1]) == pytest.approx([0.1, 0.3, 0.5], abs=0.025)
    factor = answers["own"].mean(dim=(1, 2, 3)) / 0.2
    assert (factor > 1.01).float().mean() == pytest.approx(0.3, abs=0.03)
    assert np.quantile(factor[factor > 1.01], [0, 0.5, 1]) == pytest.approx([1.5, 2.25, 3], abs=0.1)


def test_whole_levels_are_rounded(answers):
    whites, counts = (answers["whole"][:, 0, 0, 0] * 255).round().unique(return_counts=True)
    assert whites.tolist() == [128, 192, 224]
    assert (counts / DRAWS).tolist() == pytest.approx([0.25, 0.5, 0.25], abs=0.04)


def test_a_pickled_policy_of_every_shift_follows_the_seed(answers):
    first, again, other = answers["all"]
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


@pytest.mark.parametrize("name", INPUTS)
def test_an_image_reaches_the_network_as_it_does_in_overread(answers, folder, name):
    spec = card(input=INPUTS[name]).input
    for mode in MODES:
        picture = photo_frame((folder / f"{mode}.png").read_bytes()).for_model(spec, None)
        wanted = normalise(to_input_size(picture, spec), spec)[0]
        tolerance = 2e-4 * (spec.range[1] - spec.range[0]) / min(spec.std)
        torch.testing.assert_close(answers[name, mode], wanted, atol=tolerance, rtol=0)


@pytest.mark.parametrize("depth", [3, 9])
def test_a_volume_reaches_the_network_as_it_does_in_overread(answers, depth):
    spec = card(input=INPUTS["crop"] | {"depth": depth}).input
    slices = [to_input_size(Picture(at.numpy(), 0, 1), spec) for at in pixels(7, *SIZE)]
    weights = torch.from_numpy(depth_weights(range(7), depth)).float()
    wanted = normalise(torch.einsum("ns,sbcyx->bcnyx", weights, torch.stack(slices)), spec)
    torch.testing.assert_close(answers["depth", depth], wanted[0].mT, atol=0.01, rtol=0)


def test_grey_stays_grey_and_what_is_not_an_image_in_range_is_refused(answers):
    assert torch.equal(answers["grey as colour"][0], answers["grey as colour"][2])
    assert "window first" in answers["hounsfield"]
    assert "channels x rows x columns" in answers["channels last"]


def test_every_file_passes_ruff(answers, folder):
    settings = Path(__file__).parents[3] / "pyproject.toml"
    for check in (["check"], ["format", "--diff"]):
        command = [sys.executable, "-m", "ruff", *check, "--no-cache", "--config", settings, folder]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout[:3000] + result.stderr


def test_a_file_explains_itself_and_holds_only_what_it_needs():
    tree = ast.parse(code(entry("defocus", 0, 2.5, 0.4), subject=AWKWARD))
    words = " ".join(ast.get_docstring(tree).split())
    for part in ("Audit: run-1", "1/0", "胸部", "chance 40%. It failed.", "hu_offset: It needs"):
        assert part in words
    functions = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    assert {"defocus", "filtered", "_light"} <= functions
    assert not functions & {"vignette", "luminance"}


def test_a_file_imports_only_torch_torchvision_and_the_standard_library():
    nodes = ast.walk(ast.parse(code(*every_shift())))
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    origins = {getattr(at, "module", at.names[0].name).partition(".")[0] for at in imports}
    assert origins - sys.stdlib_module_names == {"torch", "torchvision"}
