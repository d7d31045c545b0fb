import csv
from collections import defaultdict

import numpy as np
import pydicom
import pytest
from pydicom.pixels import apply_voi_lut

from overread.demo.phantom import Chest
from overread.demo.studies import write_studies

COUNT = 10


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    assert list(write_studies(folder, COUNT, seed=0)) == list(range(1, COUNT + 1))
    return folder


@pytest.fixture(scope="module")
def datasets(folder):
    return [pydicom.dcmread(path) for path in sorted((folder / "DICOM").iterdir())]


def visits_by_patient(datasets):
    visits = defaultdict(list)
    for dataset in sorted(datasets, key=lambda dataset: dataset.StudyDate):
        visits[dataset.PatientName.given_name].append(dataset)
    return visits


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*.*")}


def test_headers_say_phantom_and_identify_each_study(datasets):
    for dataset in datasets:
        assert (dataset.Modality, dataset.BitsStored) == ("DX", 12)
        assert dataset.PatientName.family_name == "PHANTOM"
        assert dataset.Manufacturer == "Overread phantom"
        assert dataset.ImageType[:2] == ["DERIVED", "SECONDARY"]
        assert dataset.SOPInstanceUID.is_valid
    assert len({dataset.StudyInstanceUID for dataset in datasets}) == COUNT
    assert len({dataset.StationName for dataset in datasets}) == 3
    assert {d.PhotometricInterpretation for d in datasets} == {"MONOCHROME1", "MONOCHROME2"}


def test_each_file_displays_as_the_phantom_its_label_names(folder, datasets):
    with (folder / "labels.csv").open(newline="") as file:
        labels = {row["Accession Number"]: row["consolidation"] for row in csv.DictReader(file)}
    assert sorted(labels.values()) == ["0"] * 6 + ["1"] * 4
    for number, visits in visits_by_patient(datasets).items():
        for visit, dataset in enumerate(visits):
            shown = apply_voi_lut(dataset.pixel_array, dataset) / 4095
            if dataset.PhotometricInterpretation == "MONOCHROME1":
                shown = 1 - shown
            chest = Chest(int(number) - 1, visit=visit)
            expected = chest.radiograph(finding=labels[dataset.AccessionNumber] == "1")
            assert np.abs(shown - expected.image).max() < 1e-3
            assert dataset.PatientSex == ("F" if chest.patient.female else "M")


def test_a_returning_patient_has_a_later_and_different_study(datasets):
    [(first, second)] = [pair for pair in visits_by_patient(datasets).values() if len(pair) > 1]
    assert (first.PatientID, first.PatientBirthDate) == (second.PatientID, second.PatientBirthDate)
    assert first.StudyDate < second.StudyDate
    assert first.PixelData != second.PixelData


def test_the_same_seed_writes_the_same_bytes(folder, tmp_path):
    list(write_studies(tmp_path, COUNT, seed=0))
    assert contents(tmp_path) == contents(folder)


def test_stopping_early_leaves_the_rest_unwritten(tmp_path):
    progress = write_studies(tmp_path, 200, seed=0)
    next(progress)
    progress.close()
    assert len(list((tmp_path / "DICOM").iterdir())) < 50
