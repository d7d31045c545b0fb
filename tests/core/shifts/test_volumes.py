import weakref

import nibabel
import numpy as np
import pytest
import torch

from overread.audit.shift_notes import cannot_act, unfit_shift_notes
from overread.domain import catalogue
from overread.domain.cases import Case
from overread.domain.plan import AuditPlan, Condition, ShiftChoice
from overread.imaging.read import Reader
from overread.inference.rescanning import slab_weights
from overread.inference.slices import prepared_slices
from overread.inference.volumes import prepared_volume
from overread.shifts.apply import apply_shift
from overread_models.card import InputSpec
from support.builders import card, facts
from support.images import assemble_folder, ct_slice, found_in, save_all

BRAIN = {"intensity": "hu", "window": [40, 80]}
WINDOW = {"WindowCenter": 40, "WindowWidth": 400}
VALUES = np.random.default_rng(0).integers(-200, 300, (9, 8, 8)) * 3


def at(name, level):
    return Condition(shift=name, level=level)


def series(folder, values=VALUES, positions=range(9), **header):
    folder.mkdir(exist_ok=True)
    pairs = zip(values, positions, strict=False)
    save_all([ct_slice(each, float(place), **header) for each, place in pairs], folder)
    ((file, image),) = assemble_folder(folder).images.items()
    return image.source(folder, file)


def shifted(source, index, condition, **spec):
    with Reader() as reader:
        (one,) = prepared_slices(reader, source, [index], InputSpec(size=8, **spec), [condition])
    return apply_shift(one.pixels, condition, 0, [one.name], [one.surroundings])[0].numpy()


@pytest.fixture
def scenario(monkeypatch):
    steps = {"rotation": 90, "hu_offset": 20, "slice_thickness": 3}
    made = catalogue.shift("bias_field").model_copy(
        update={"name": "made", "title": "Made", "steps": steps, "levels": (1,)}
    )
    known = {**catalogue.shifts(), "made": made}
    monkeypatch.setattr(catalogue, "_shifts_and_scenarios", lambda: known)
    return at("made", 1)


@pytest.mark.parametrize(
    ("positions", "index", "thickness", "expected"),
    [
        ((0, 1, 2, 3, 4), 2, 3, {1: 1 / 3, 2: 1 / 3, 3: 1 / 3}),
        ((0, 1, 2, 3, 4), 2, 2, {1: 1 / 4, 2: 1 / 2, 3: 1 / 4}),
        ((0, 1, 2, 3, 4), 0, 3, {0: 1 / 2, 1: 1 / 2}),
        ((0, 2, 8), 1, 8, {0: 2 / 7, 1: 4 / 7, 2: 1 / 7}),
        ((0, 5, 10), 1, 5, {1: 1}),
        ((), 3, 10, {3: 1}),
    ],
)
def test_a_slab_weighs_slices_by_the_millimetres_that_they_fill(
    positions, index, thickness, expected
):
    assert slab_weights(positions, index, thickness) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("spec", "header"),
    [
        (BRAIN, {}),
        ({"intensity": "hu", "window": [[40, 80], [80, 200], [-600, 1500]]}, {}),
        ({}, WINDOW),
        ({}, WINDOW | {"PhotometricInterpretation": "MONOCHROME1"}),
        ({}, WINDOW | {"VOILUTFunction": "SIGMOID"}),
        ({"intensity": "stored"}, {}),
        ({"intensity": "min_max"}, {}),
    ],
)
def test_the_result_is_that_of_a_scan_that_was_really_thicker_or_offset(tmp_path, spec, header):
    source = series(tmp_path / "thin", **header)
    # A curve is traced by the slice's own pixels, of which there are only 64.
    close = 0.02 if "VOILUTFunction" in header else 1e-5
    for condition, values in (
        (at("slice_thickness", 3), VALUES[3:6].mean(axis=0)),
        (at("hu_offset", -30), VALUES[4] - 30),
    ):
        real = series(tmp_path / condition.shift, [values], **header)
        expected = shifted(real, 0, at("none", None), **spec)
        assert shifted(source, 4, condition, **spec) == pytest.approx(expected, abs=close)


def test_an_offset_leaves_padding_black(tmp_path):
    source = series(tmp_path, [np.eye(8) * 50], PixelPaddingValue=1024, **WINDOW)
    assert (shifted(source, 0, at("hu_offset", 30))[0] > 0).tolist() == np.eye(8).tolist()


def test_a_nifti_volume_is_thickened_by_its_own_spacing_and_unit(tmp_path):
    volume = nibabel.Nifti1Image(VALUES.T.astype(np.int16), np.diag([-2e-3, -2e-3, 2.5e-3, 1]))
    volume.header.set_xyzt_units("meter")
    nibabel.save(volume, tmp_path / "a.nii")
    source = found_in(tmp_path / "a.nii").images["a.nii"].source(tmp_path, "a.nii")
    expected = (VALUES[3:6].mean(axis=0) / 80).clip(0, 1)
    assert shifted(source, 4, at("slice_thickness", 7.5), **BRAIN)[0] == pytest.approx(
        expected, abs=1e-5
    )


def test_in_a_scenario_the_scanner_acts_first_wherever_it_is_listed(tmp_path, scenario):
    expected = np.rot90((VALUES[3:6].mean(axis=0) + 20) / 80).clip(0, 1)
    assert shifted(series(tmp_path), 4, scenario, **BRAIN)[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("condition", "indices", "decoded", "most_held"),
    [
        (at("slice_thickness", 3), range(9), [*range(9)], 3),
        (at("slice_thickness", 3), [1, 2, 7], [0, 1, 2, 3, 6, 7, 8], 3),
        (at("hu_offset", 10), [1, 2, 7], [1, 2, 7], 1),
    ],
)
def test_only_the_slices_needed_are_decoded_once_and_let_go(
    tmp_path, condition, indices, decoded, most_held
):
    asked, seen, alive, held = [], [], weakref.WeakSet(), []

    class Counting(Reader):
        def frames(self, source, indices):
            for index in indices:
                asked.append(index)
                (frame,) = super().frames(source, [index])
                alive.add(frame)
                yield frame

    with Counting() as reader:
        arguments = (series(tmp_path), indices, InputSpec(size=8), [condition])
        for _ in prepared_slices(reader, *arguments, lambda index, frame: seen.append(index)):
            held.append(len(alive))
    assert (asked, seen, max(held)) == (decoded, [*indices], most_held)


def test_a_whole_volume_is_shifted_as_its_slices_are(tmp_path):
    infos = [*catalogue.shifts().values(), *catalogue.scenarios().values()]
    conditions = [at(info.name, info.levels[-1]) for info in infos]
    spec = InputSpec(size=(16, 20), intensity="hu", window=[[0, 900], [80, 500], [0, 2000]])
    sources = [series(tmp_path / "a", VALUES[:3]), series(tmp_path / "b", VALUES[3:6])]
    with Reader() as reader:
        slices = [
            each
            for source in sources
            for each in prepared_slices(reader, source, range(3), spec, conditions)
        ]
        deep = spec.model_copy(update={"depth": 3})
        around = [prepared_volume(reader, at, deep, conditions).surroundings for at in sources]

    def stacked(images):
        return torch.cat(images).view(2, 3, 3, 16, 20).transpose(1, 2)

    volumes, hashes = stacked([each.pixels for each in slices]), [at.sha256 for at in sources]
    for condition in conditions:
        whole = apply_shift(volumes, condition, 0, hashes, around)
        apart = [apply_shift(s.pixels, condition, 0, [s.name], [s.surroundings]) for s in slices]
        assert torch.allclose(whole, stacked(apart), atol=1e-4), condition


def test_a_level_that_was_not_prepared_is_refused(tmp_path):
    with Reader() as reader:
        (one,) = prepared_slices(reader, series(tmp_path), [4], InputSpec(size=8), [])
    with pytest.raises(ValueError, match="not prepared"):
        apply_shift(one.pixels, at("hu_offset", 5), 0, [one.name], [one.surroundings])


def case(slices=1, spacing=None, **known):
    image = facts("a")
    parts = (image.parts_of("a")[0].model_copy(update={"frames": tuple(range(slices))}),)
    positions = tuple(spacing * at for at in range(slices)) if spacing else ()
    image = image.model_copy(update={"parts": parts, "positions": positions, **known})
    return Case(file="a", image=image, patient="a", patient_known=True)


@pytest.mark.parametrize(
    ("name", "spec", "image", "reason"),
    [
        ("slice_thickness", {}, case(), "no neighbours"),
        ("slice_thickness", {}, case(9), "spacing of the slices is unknown"),
        ("slice_thickness", {}, case(9, 10), "already that thick"),
        ("slice_thickness", {}, case(9, 5), None),
        ("hu_offset", {}, case(), "not in Hounsfield units"),
        ("hu_offset", {}, case(hounsfield=True), None),
        ("hu_offset", {}, case(hounsfield=True, scaling="data_range"), "cancels"),
        ("hu_offset", BRAIN, case(hounsfield=True, scaling="data_range"), None),
        ("hu_offset", {"intensity": "min_max"}, case(hounsfield=True), "cancels"),
        ("stain", {}, case(), "the images are grey"),
        ("stain", {}, case(colour=True), None),
        ("hue", {"intensity": "hu", "window": [[0, 1], [0, 2], [0, 3]]}, case(), None),
        ("grayscale", {"channels": 1}, case(colour=True), "given grey images"),
        ("horizontal_flip", {}, case(), None),
    ],
)
def test_says_why_a_shift_cannot_act(name, spec, image, reason):
    said = cannot_act(name, card(input={"size": 8, **spec}), [image], catalogue.shift(name).levels)
    assert said is None if reason is None else reason in said


def test_notes_count_the_images_and_name_the_levels_that_are_left_unchanged(scenario):
    cases = [case(9, 2.5, hounsfield=True), case(9, 5, hounsfield=True)]
    shifts = [
        ShiftChoice(name="slice_thickness", levels=(2, 3, 5, 10)),
        ShiftChoice(name="hu_offset", levels=(5,)),
        ShiftChoice(name="made", levels=(1,)),
    ]
    because = "images, because the slices are already that thick. Its effect is"
    assert list(unfit_shift_notes(card(), AuditPlan(shifts=shifts), cases)) == [
        f"Thicker slices (2 mm) cannot change 2 of 2 {because} not tested.",
        f"Thicker slices (3 mm and 5 mm) cannot change 1 of 2 {because} understated.",
        f"Made: its step 'Thicker slices' cannot change 1 of 2 {because} understated.",
    ]
    assert cannot_act("made", card(), [case()]) is None
    (note,) = unfit_shift_notes(card(), AuditPlan(shifts=shifts[:1]), [case(), case(9, 10)])
    assert note.endswith("or the slices are already that thick. Its effect is not tested.")
