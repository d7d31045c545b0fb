"""A phantom of each modality as a file, so that it is read as a real image is."""

from pathlib import Path

import nibabel
import numpy as np

from overread.demo import head, small_phantoms
from overread.demo.phantom import chest_phantom
from overread.domain.picture import Picture
from overread.imaging.photo import png_bytes
from overread_models.card import Modality

_BRAIN_WINDOW = (-5, 85)
_VOLUMES = {"ct": (head.head_ct, _BRAIN_WINDOW), "mr": (head.head_mr, (0, 1))}
_PICTURES = {
    "ultrasound": small_phantoms.liver_ultrasound,
    "histology": small_phantoms.stained_glands,
    "dermatology": small_phantoms.skin_naevus,
    "fundus": small_phantoms.retina,
}


def write_phantom(modality: Modality, folder: Path) -> Path:
    """A modality without a phantom of its own gets the chest."""
    if modality not in _VOLUMES:
        draw = _PICTURES.get(modality, lambda: chest_phantom(0, finding=True).image)
        path = folder / f"{modality}.png"
        path.write_bytes(png_bytes(Picture(draw())))
        return path
    scan, window = _VOLUMES[modality]
    # Columns run to the patient's left and rows to the back, in steps of 1 mm.
    volume = nibabel.Nifti1Image(scan().T.astype(np.float32), np.diag([-1.0, -1, 1, 1]))
    volume.header["cal_min"], volume.header["cal_max"] = window
    path = folder / f"{modality}.nii"
    nibabel.save(volume, path)
    return path
