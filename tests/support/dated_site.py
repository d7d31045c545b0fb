"""Three months of the made-up department. In March, a third of the films come from a new unit."""

from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from overread import Session
from support.site import dicom, disc_image, save

A_MONTH = 60


def accession(month, number):
    return f"0099{month}{number:03}"


def build_dated_site(root):
    """The new unit is noisy, and works at another voltage. The last film is a negative."""
    chance, rows = np.random.default_rng(2), ["accession,nodule,patient class"]
    for month in (1, 2, 3):
        for number in range(A_MONTH):
            new, finding = month == 3 and number % 3 == 0, number % 2
            image = disc_image(chance, finding) + chance.normal(0, 0.05 if new else 0.002, (32, 32))
            if (month, number) == (3, A_MONTH - 1):
                image = 1.3 - 2 * image
            dataset = dicom(
                np.rint(image.clip(0, 1) * 4095).astype(np.uint16),
                PatientID=f"MRN8{month}{number:03}",
                AccessionNumber=accession(month, number),
                StudyDate=f"2025{month:02}{number % 28 + 1:02}",
                StationName="<b>Mobile</b>" if new else "Room 1",
                InstitutionName="North",
                KVP=80 if new else 120,
                PatientSex="FM"[number // 2 % 2],
                PatientAge=f"{20 + number:03}Y",
                Modality="DX",
                WindowCenter=2048,
                WindowWidth=4096,
            )
            save(dataset, root / "DICOM" / accession(month, number))
            rows.append(f"{accession(month, number)},{finding},IP")
    (root / "labels.csv").write_text("\n".join(rows))
    return root


@contextmanager
def on_workers_of(warm, session):
    """Another session's workers have loaded torch already."""
    own = session._engine
    session._engine = replace(own, workers=warm._engine.workers)
    try:
        yield session
    finally:
        session._engine = own


@contextmanager
def beside(warm, folder):
    with Session(folder) as session, on_workers_of(warm, session):
        yield session
