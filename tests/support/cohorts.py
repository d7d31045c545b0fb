"""Data sets that are put straight into a workspace. Their files are not images."""

import hashlib

from overread.domain.cases import Case, Dataset, ImageFacts
from overread.jobs.job import Job
from overread.operations.operation import Context
from overread.operations.training.requests import Train
from overread.operations.training.training import train


def context_of(engine, **fields):
    request = Train(**{"data": "d", "architecture": "resnet18", "name": "new"} | fields)
    return Context(engine, train, request, Job(), approved=True)


def row(file, patient="", split="", content=None, header=None, **cells):
    return file, patient, split, content, header or {}, {k: str(v) for k, v in cells.items()}


def rows(count, split="", prefix="p", *, ids=True, every=3):
    """One image a patient, of whom every third has a mass."""
    return [
        row(f"{prefix}{at}.png", f"{prefix}{at}" * ids, split, mass=int(at % every == 0))
        for at in range(count)
    ]


def stock(engine, listed, name="d", source="table", label_columns=None):
    folder = engine.workspace.folder.parent / name
    folder.mkdir()
    cases = []
    for file, patient, split, content, header, cells in listed:
        (folder / file).write_bytes(data := (content or f"{name}/{file}").encode())
        sha256 = hashlib.sha256(data).hexdigest()
        plain = {"is_dicom": False, "rows": 8, "columns": 8, "colour": False, "scaling": "window"}
        image = ImageFacts(sha256=sha256, **plain | header)
        who = {"patient": patient or image.accession or sha256, "patient_known": bool(patient)}
        cases.append(Case(file=file, image=image, split=split, cells=cells, **who))
    columns = tuple(dict.fromkeys(column for case in cases for column in case.cells))
    counts = ("added", "files", "studies", "labelled", "patients")
    dataset = Dataset(
        name=name,
        folder=folder,
        added_at="",
        volumes=0,
        colour=False,
        label_source=source,
        columns=columns,
        label_columns=label_columns or columns,
        splits=dict.fromkeys((case.split for case in cases if case.split), 1),
        **dict.fromkeys(counts, len(cases)),
    )
    engine.workspace.datasets.add(dataset, cases)
    return folder
