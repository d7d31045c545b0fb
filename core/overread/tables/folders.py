"""Labels and splits from a folder per class, such as test/pneumonia/1.png."""

import re
from collections import defaultdict
from collections.abc import Mapping

from overread.domain.cases import ImageFacts
from overread.domain.errors import InputError
from overread.tables.slices import BY_SLICE, by_file
from overread_models.card import name_key

CLASS_COLUMN, SPLIT_COLUMN = "class", "split"
_MAX_CLASSES = 100
_SPLITS = {"train", "training", "val", "valid", "validation", "test", "testing", "audit"}
_NOT_CLASSES = {"images", "image", "img", "imgs", "masks", "mask", "dicom", "files", "data"}


def folder_cells(images: Mapping[str, ImageFacts]) -> dict[str, dict[str, str]]:
    """By image or volume, what its folders say, as if it were a row of a table."""
    files, owners = by_file(images)
    cells: dict[str, dict[str, str]] = {}
    for file, row in _file_cells(files).items():
        for name in owners[file]:
            if cells.setdefault(name, row) != row:
                raise InputError(
                    f"{name} and {file} are slices of one volume, but their folders give them "
                    f"different classes or splits. {BY_SLICE}"
                )
    return cells


def _file_cells(images: Mapping[str, ImageFacts]) -> dict[str, dict[str, str]]:
    cells: dict[str, dict[str, str]] = {file: {} for file in images}
    classes = {}
    for file, folders in _below_shared_folders(list(images)).items():
        if split := next((name for name in file.split("/")[:-1] if name.lower() in _SPLITS), None):
            cells[file][SPLIT_COLUMN] = split
        if name := next((name for name in folders if name.lower() not in _SPLITS), None):
            classes[file] = name
    if _are_classes(classes, images):
        for file, name in classes.items():
            cells[file][CLASS_COLUMN] = name
    return cells


def _below_shared_folders(files: list[str]) -> dict[str, list[str]]:
    folders = {file: file.split("/")[:-1] for file in files}
    while len(tops := {tuple(path[:1]) for path in folders.values()}) == 1 and tops != {()}:
        folders = {file: path[1:] for file, path in folders.items()}
    return folders


def _are_classes(classes: Mapping[str, str], images: Mapping[str, ImageFacts]) -> bool:
    """A PACS export has folders too, but they are patients, studies or dates."""
    patients = defaultdict(set)
    for file, name in classes.items():
        patients[name].add(images[file].patient_id)
    one_each = [ids.pop() for ids in patients.values() if len(ids) == 1 and "" not in ids]
    return (
        2 <= len(patients) <= _MAX_CLASSES
        and len(set(one_each)) < len(patients)
        and not any(
            name_key(name) in _NOT_CLASSES or re.search(r"\d{3}", name) for name in patients
        )
    )
