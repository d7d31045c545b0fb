"""Reading images in the test's own process, and making series of slices."""

import numpy as np
from pydicom import uid

from overread.domain.found import LeftOut
from overread.imaging.faults import NotAnImage, UnusableImage
from overread.imaging.read import Reader
from overread.imaging.series import Slice, assemble
from overread.imaging.survey import survey
from support.site import dicom, save

AXIAL = (1, 0, 0, 0, 1, 0)
CORONAL = (1, 0, 0, 0, 0, -1)
SAGITTAL = (0, 1, 0, 0, 0, -1)


def found_in(path):
    with Reader() as reader:
        found = survey(reader, path.parent, path.name)
    if isinstance(found, LeftOut):
        raise (UnusableImage if found.damaged else NotAnImage)(found.excluded.reason)
    return found


def frames_of(folder, name, facts):
    with Reader() as reader:
        return list(reader.frames(facts.source(folder, name), range(facts.slices)))


def read_frames(path):
    facts = found_in(path).images[path.name]
    return frames_of(path.parent, path.name, facts), facts


def read_image(path):
    frames, facts = read_frames(path)
    return frames[0].displayed(facts.span), facts


def assemble_folder(folder):
    return assemble(
        Slice(path.name, found.images[path.name], place)
        for path in sorted(folder.iterdir())
        for found in [found_in(path)]
        for place in found.placements
    )


def measured(folder, name, facts):
    return np.stack([frame.measured for frame in frames_of(folder, name, facts)])


def ct_slice(hounsfield, position, orientation=AXIAL, **header):
    """`hounsfield` is an image, or one value for a small flat one."""
    pixels = np.full((4, 6), hounsfield) if np.isscalar(hounsfield) else hounsfield
    defaults = {
        "SOPClassUID": uid.CTImageStorage,
        "Modality": "CT",
        "PatientID": "P1",
        "StudyInstanceUID": "2.25.1",
        "SeriesInstanceUID": "2.25.1.1",
        "ImageType": ["ORIGINAL", "PRIMARY", "AXIAL"],
        "RescaleSlope": 1,
        "RescaleIntercept": -1024,
        "PixelSpacing": [1, 1],
        "ImagePositionPatient": list((0, 0, position) if np.isscalar(position) else position),
        "ImageOrientationPatient": list(orientation),
    }
    return dicom((pixels + 1024).astype(np.uint16), **defaults | header)


def save_all(datasets, folder):
    """Under names that tell nothing of their order."""
    order = np.random.default_rng(0).permutation(len(datasets))
    return [save(each, folder / f"IM{at}") for at, each in zip(order, datasets, strict=True)]
