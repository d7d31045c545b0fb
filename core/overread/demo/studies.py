"""A folder of phantom studies with its table of labels, as a department might export them."""

import csv
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from uuid import NAMESPACE_OID, uuid5

import numpy as np
from numpy.typing import NDArray
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import UID, DigitalXRayImageStorageForPresentation, ExplicitVRLittleEndian

from overread.demo.phantom import Chest

_PREVALENCE = 0.4
_RETURNING_SHARE = 0.15
_PATIENTS_PER_SEED = 1_000_000
_FIRST_DAY = datetime(2024, 1, 8, 8)
_FILM_WIDTH_MM = 400
_LARGEST_STORED = 4095
_THREADS = 2
_FIRST_VISIT_DAYS, _LATER_DAYS = 300, 56


@dataclass(frozen=True)
class _Station:
    name: str
    window_centre: int
    window_width: int
    inverted: bool = False
    contrast: float = 1.0
    noise: float = 0.0


_STATIONS = (
    _Station("PHANTOM-ROOM-1", 2048, 4096),
    _Station("PHANTOM-ROOM-2", 1900, 3200),
    _Station("PHANTOM-ROOM-3", 2100, 3600, inverted=True),
)
_MOBILE = _Station("PHANTOM-MOBILE", 2048, 4096, contrast=0.75, noise=0.04)


@dataclass(frozen=True)
class _Study:
    accession: str
    patient_number: int
    patient_seed: int
    visit: int
    born: datetime
    taken: datetime
    station: _Station
    finding: bool


def write_studies(folder: Path, count: int, seed: int) -> Iterator[int]:
    """Write `folder/DICOM/*.dcm` and `folder/labels.csv`, yielding how many files are written."""
    if count < 1:
        raise ValueError(f"At least one study is needed, not {count}.")
    yield from _write_all(folder, _plan_studies(count, seed))


def write_later_studies(folder: Path, count: int, seed: int) -> Iterator[int]:
    """The next eight weeks, in which a new mobile unit takes every other film, flat and grainy."""
    later = [
        replace(
            study,
            taken=_FIRST_DAY + timedelta(_FIRST_VISIT_DAYS + index * _LATER_DAYS // count),
            station=_MOBILE if index % 2 else study.station,
        )
        for index, study in enumerate(_plan_studies(count, seed))
    ]
    yield from _write_all(folder, later)
    with (folder / "units.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ((at.accession, "mobile" if at.station is _MOBILE else "rooms") for at in later)
        csv.writer(file).writerows([("Accession Number", "split"), *rows])


def _write_all(folder: Path, studies: list[_Study]) -> Iterator[int]:
    images = folder / "DICOM"
    images.mkdir(parents=True, exist_ok=True)
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["Accession Number", "consolidation"])
        table.writerows((study.accession, int(study.finding)) for study in studies)
    pool = ThreadPoolExecutor(_THREADS)
    try:
        for written, _ in enumerate(pool.map(partial(_write_study, images), studies), start=1):
            yield written
    finally:
        # A caller who stops early should not have to wait for the rest.
        pool.shutdown(cancel_futures=True)


def _plan_studies(count: int, seed: int) -> list[_Study]:
    rng = np.random.default_rng(seed)
    patients = count - int(_RETURNING_SHARE * count)
    returning = np.sort(rng.choice(patients, count - patients, replace=False))
    visits = [(patient, 0) for patient in range(patients)] + [(int(p), 1) for p in returning]
    findings = rng.permutation(count) < round(_PREVALENCE * count)
    stations = rng.permutation(count) % len(_STATIONS)
    first_days = np.sort(rng.integers(0, _FIRST_VISIT_DAYS, patients))
    ages_in_days = rng.integers(19 * 365, 88 * 365, patients)
    studies = []
    for index, (patient, visit) in enumerate(visits):
        day = int(first_days[patient] + visit * rng.integers(14, 56))
        studies.append(
            _Study(
                accession=f"PH{seed % 1000:03d}{index + 1:05d}",
                patient_number=patient + 1,
                patient_seed=seed * _PATIENTS_PER_SEED + patient,
                visit=visit,
                born=_FIRST_DAY - timedelta(days=int(ages_in_days[patient])),
                taken=_FIRST_DAY + timedelta(days=day, minutes=int(rng.integers(0, 600))),
                station=_STATIONS[stations[index]],
                finding=bool(findings[index]),
            )
        )
    return studies


def _write_study(folder: Path, study: _Study) -> None:
    chest = Chest(study.patient_seed, visit=study.visit)
    dataset = Dataset()
    _describe_patient(dataset, study, female=chest.patient.female)
    _describe_study(dataset, study)
    _describe_acquisition(dataset, study.station)
    film = _as_taken(chest.radiograph(finding=study.finding).image, study)
    _store_pixels(dataset, film, study.station)
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    dataset.save_as(folder / f"{study.accession}.dcm", enforce_file_format=True)


def _as_taken(film: NDArray[np.float32], study: _Study) -> NDArray[np.float32]:
    station = study.station
    if (station.contrast, station.noise) == (1, 0):
        return film
    grain = np.random.default_rng([study.patient_seed, study.visit]).normal(size=film.shape)
    flat = 0.5 + station.contrast * (film - 0.5)
    return np.asarray(np.clip(flat + station.noise * grain, 0, 1), np.float32)


def _uid(study: _Study, level: str) -> UID:
    """Under the root that DICOM reserves for UUIDs, so no registered root is needed."""
    name = f"overread phantom {study.patient_seed} {study.accession} {study.finding} {level}"
    return UID(f"2.25.{uuid5(NAMESPACE_OID, name).int}")


def _describe_patient(dataset: Dataset, study: _Study, *, female: bool) -> None:
    born, taken = study.born, study.taken
    age = taken.year - born.year - ((taken.month, taken.day) < (born.month, born.day))
    dataset.PatientName = f"PHANTOM^{study.patient_number:04d}"
    dataset.PatientID = f"PHANTOM{study.patient_seed + 1:07d}"
    dataset.PatientBirthDate = f"{born:%Y%m%d}"
    dataset.PatientAge = f"{age:03d}Y"
    dataset.PatientSex = "F" if female else "M"


def _describe_study(dataset: Dataset, study: _Study) -> None:
    dataset.SOPClassUID = DigitalXRayImageStorageForPresentation
    dataset.SOPInstanceUID = _uid(study, "image")
    dataset.SeriesInstanceUID = _uid(study, "series")
    dataset.StudyInstanceUID = _uid(study, "study")
    dataset.AccessionNumber = dataset.StudyID = study.accession
    dataset.StudyDate = dataset.ContentDate = f"{study.taken:%Y%m%d}"
    dataset.StudyTime = dataset.ContentTime = f"{study.taken:%H%M%S}"
    dataset.StudyDescription = "Chest PA (phantom)"
    dataset.ReferringPhysicianName = ""
    dataset.SeriesNumber = dataset.InstanceNumber = 1


def _describe_acquisition(dataset: Dataset, station: _Station) -> None:
    dataset.Modality = "DX"
    dataset.Manufacturer = "Overread phantom"
    dataset.StationName = station.name
    dataset.ImageType = ["DERIVED", "SECONDARY", ""]
    dataset.ImageComments = "Computer-generated phantom. Not a patient. Not for clinical use."
    dataset.PresentationIntentType = "FOR PRESENTATION"
    dataset.BodyPartExamined = "CHEST"
    dataset.AnatomicRegionSequence = [_snomed_code("816094009", "Chest")]
    dataset.ViewPosition = "PA"
    dataset.PatientOrientation = ["L", "F"]
    dataset.ImageLaterality = "U"
    dataset.PositionerType = dataset.DetectorType = ""
    dataset.AcquisitionContextSequence = []
    dataset.BurnedInAnnotation = "NO"  # the word PHANTOM identifies nobody
    dataset.LossyImageCompression = "00"


def _snomed_code(value: str, meaning: str) -> Dataset:
    code = Dataset()
    code.CodeValue, code.CodingSchemeDesignator, code.CodeMeaning = value, "SCT", meaning
    return code


def _store_pixels(dataset: Dataset, displayed: NDArray[np.float32], station: _Station) -> None:
    """The inverse of what a viewer does, so every station displays the picture it was given."""
    windowed = 1 - displayed if station.inverted else displayed
    stored = (windowed - 0.5) * (station.window_width - 1) + station.window_centre - 0.5
    dataset.set_pixel_data(
        np.rint(stored).clip(0, _LARGEST_STORED).astype(np.uint16),
        "MONOCHROME1" if station.inverted else "MONOCHROME2",
        bits_stored=12,
        generate_instance_uid=False,
    )
    dataset.PresentationLUTShape = "INVERSE" if station.inverted else "IDENTITY"
    dataset.PixelIntensityRelationship = "LOG"
    dataset.PixelIntensityRelationshipSign = 1 if station.inverted else -1
    dataset.RescaleIntercept, dataset.RescaleSlope, dataset.RescaleType = "0", "1", "US"
    dataset.WindowCenter = str(station.window_centre)
    dataset.WindowWidth = str(station.window_width)
    dataset.ImagerPixelSpacing = [f"{_FILM_WIDTH_MM / len(displayed):.4f}"] * 2
