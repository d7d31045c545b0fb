import shutil
import subprocess
import sys
from pathlib import Path

import nibabel
import numpy as np
import pytest
from pydicom import Dataset, uid

from overread.imaging.faults import NotAnImage, UnusableImage
from support.images import (
    AXIAL,
    CORONAL,
    SAGITTAL,
    assemble_folder,
    ct_slice,
    found_in,
    frames_of,
    measured,
    read_frames,
    save_all,
)
from support.shared import shared
from support.site import dicom, save


def volumes(datasets, folder):
    """Each volume as the values of its flat slices, in order."""
    save_all(datasets, folder)
    images = assemble_folder(folder).images
    return sorted(measured(folder, *each)[:, 0, 0].tolist() for each in images.items())


def only_volume(folder):
    ((name, facts),) = assemble_folder(folder).images.items()
    return name, facts


@pytest.mark.parametrize(
    ("orientation", "step", "view"),
    [
        (AXIAL, (0, 0, 2), "AXIAL"),
        (CORONAL, (0, 2, 0), "CORONAL"),
        (SAGITTAL, (-2, 0, 0), "SAGITTAL"),
    ],
)
def test_order_is_by_position_not_by_name_or_number(tmp_path, orientation, step, view):
    slices = [
        ct_slice(at, np.multiply(step, at - 5).tolist(), orientation, InstanceNumber=at * 7 % 12)
        for at in range(12)
    ]
    assert volumes(slices, tmp_path) == [list(range(12))]
    facts = only_volume(tmp_path)[1]
    assert (facts.view, facts.irregularities, facts.hounsfield) == (view, (), True)
    assert np.diff(facts.positions) == pytest.approx(2)


@pytest.mark.parametrize(
    "differing",
    [
        lambda kind: {"EchoNumbers": kind + 1},
        lambda kind: {"EchoTime": 10 + 80 * kind},
        lambda kind: {"ImageType": ["ORIGINAL", "PRIMARY", "MP"[kind]]},
        lambda kind: {"AcquisitionNumber": kind},
        lambda kind: {"TemporalPositionIdentifier": kind},
        lambda kind: {"InstanceNumber": kind},
        lambda kind: {"SeriesInstanceUID": f"2.25.{kind}"},
        lambda kind: {"PatientID": f"P{kind}"},
    ],
)
def test_echoes_and_passes_never_interleave(tmp_path, differing):
    slices = [ct_slice(100 * k + at, at, **differing(k)) for at in range(3) for k in range(2)]
    assert volumes(slices, tmp_path) == [[0, 1, 2], [100, 101, 102]]


def test_passes_of_unequal_length_are_told_apart_by_acquisition(tmp_path):
    first = [ct_slice(at, at, AcquisitionNumber=1) for at in (0, 2, 3)]
    second = [ct_slice(100 + at, at, AcquisitionNumber=2) for at in range(4)]
    assert volumes(first + second, tmp_path) == [[0, 2, 3], [100, 101, 102, 103]]


def test_slices_that_cannot_be_told_apart_refuse_their_series(tmp_path):
    save_all([ct_slice(value, at) for value, at in enumerate((0, 1, 1, 2))], tmp_path)
    assembled = assemble_folder(tmp_path)
    assert (len(assembled.images), len(assembled.refused)) == (0, 4)


def test_a_copy_and_a_planning_picture_are_skipped(tmp_path):
    paths = save_all([*(ct_slice(at, at) for at in range(3)), ct_slice(9, 0, CORONAL)], tmp_path)
    shutil.copy(paths[1], tmp_path / "Z copy")
    assembled = assemble_folder(tmp_path)
    assert [each.slices for each in assembled.images.values()] == [3]
    reasons = {each.file: each.reason for each in assembled.skipped}
    assert reasons.keys() == {"Z copy", paths[3].name}
    assert "localiser" in reasons[paths[3].name]


@pytest.mark.parametrize(
    "header",
    [
        {"ImageType": ["ORIGINAL", "PRIMARY", "LOCALIZER"]},
        {"Modality": "MR", "SeriesDescription": "AAHead_Scout_32ch"},
        {"Modality": "MR", "SeriesDescription": "3-pl Loc"},
    ],
)
def test_a_localiser_is_skipped(tmp_path, header):
    with pytest.raises(NotAnImage, match="localiser"):
        found_in(save(ct_slice(0, 0, **header), tmp_path / "a"))


def test_a_scan_whose_protocol_is_named_survey_is_kept(tmp_path):
    assert found_in(save(ct_slice(0, 0, SeriesDescription="Skeletal survey"), tmp_path / "a"))


def test_a_mosaic_is_not_taken_for_a_slice(tmp_path):
    with pytest.raises(UnusableImage, match="mosaic"):
        found_in(save(ct_slice(0, 0, Modality="MR", ImageType=["M", "MOSAIC"]), tmp_path / "a"))


def test_radiographs_of_one_series_are_no_volume(tmp_path):
    assert found_in(save(ct_slice(0, 0, Modality="DX"), tmp_path / "a")).placements == ()


@pytest.mark.parametrize(
    ("depths", "orientation", "expected"),
    [
        ((0, 1, 2, 4, 5), AXIAL, ("gaps",)),
        ((0, 2, 4, 9, 14), AXIAL, ("uneven",)),
        ((0, 1, 2), (1, 0, 0, 0, 0.96, -0.28), ("tilted",)),
    ],
)
def test_irregular_geometry_is_named(tmp_path, depths, orientation, expected):
    save_all([ct_slice(0, at, orientation) for at in depths], tmp_path)
    assert only_volume(tmp_path)[1].irregularities == expected


def test_slices_without_a_window_share_the_range_of_their_volume(tmp_path):
    save_all([ct_slice(value, at) for at, value in enumerate((0, 25, 100))], tmp_path)
    name, facts = only_volume(tmp_path)
    shown = [at.displayed(facts.span).displayed().mean() for at in frames_of(tmp_path, name, facts)]
    assert shown == pytest.approx([0, 0.25, 1])


def item(**values):
    dataset = Dataset()
    dataset.update(values)
    return [dataset]


def test_an_enhanced_object_is_read_by_each_frames_own_groups(tmp_path):
    frames = [(2, 10), (0, 90), (1, 10), (2, 90), (0, 10), (1, 90)]
    dataset = dicom(
        np.stack([np.full((4, 6), 1 + depth, np.uint16) for depth, _ in frames]),
        SOPClassUID=uid.EnhancedMRImageStorage,
        Modality="MR",
        SharedFunctionalGroupsSequence=item(
            PlaneOrientationSequence=item(ImageOrientationPatient=list(AXIAL))
        ),
        PerFrameFunctionalGroupsSequence=[
            item(
                PlanePositionSequence=item(ImagePositionPatient=[0, 0, depth]),
                MREchoSequence=item(EffectiveEchoTime=echo),
                PixelValueTransformationSequence=item(RescaleSlope=echo, RescaleIntercept=0),
                FrameVOILUTSequence=item(WindowCenter=2 * echo + 0.5, WindowWidth=4 * echo + 1),
            )[0]
            for depth, echo in frames
        ],
    )
    assert volumes([dataset], tmp_path) == [[10, 20, 30], [90, 180, 270]]
    images = assemble_folder(tmp_path).images
    assert list(images) == ["IM0#1", "IM0#2"]
    for each in images.items():
        shown = [frame.shown.displayed().mean() for frame in frames_of(tmp_path, *each)]
        assert shown == pytest.approx([0.25, 0.5, 0.75])


def test_the_real_chest_slices_are_fifteen_patients_and_no_volume():
    images = assemble_folder(shared("data/dicom-series/ct-chest-contrast")).images.values()
    assert [image.slices for image in images] == [1] * 15
    assert len({image.patient_id for image in images}) == 15


@pytest.mark.parametrize(
    ("series", "slices", "irregularities"),
    [("ct-head-series", 28, ("tilted", "uneven")), ("mr-brain-partial-series", 20, ())],
)
def test_real_volumes_agree_with_dcm2niix(tmp_path, series, slices, irregularities):
    folder = shared(f"data/dicom-series/{series}")
    program = shutil.which("dcm2niix", path=Path(sys.executable).parent)
    command = [program, "-f", "volume", "-b", "n", "-p", "n", "-o", tmp_path, folder]
    subprocess.run(command, check=True, capture_output=True)
    name, facts = only_volume(folder)
    assert (facts.slices, facts.irregularities) == (slices, irregularities)
    frames = frames_of(folder, name, facts)
    ours = np.stack([frame.measured for frame in frames])
    scanned = np.stack(
        [np.ones_like(ours[0], bool) if at.padding is None else ~at.padding for at in frames]
    )
    # dcm2niix stores columns first, and rows from the bottom.
    theirs = nibabel.load(tmp_path / "volume.nii").get_fdata().T[:, ::-1]
    assert np.array_equal(ours[scanned], theirs[scanned])
    assert scanned.mean() > 0.7
    if not irregularities:
        as_nifti = np.stack([frame.measured for frame in read_frames(tmp_path / "volume.nii")[0]])
        assert np.array_equal(as_nifti, ours)
