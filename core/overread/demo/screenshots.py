"""Screenshots of some phantom studies in a zip archive, for the inclusion rules to leave out."""

import io
import zipfile
from pathlib import Path

import numpy as np
from pydicom import dcmread, uid

from overread.imaging.dicom_display import dicom_frame

_ONE_IN = 40


def write_screenshots(images: Path) -> None:
    with zipfile.ZipFile(images / "screenshots.zip", "w") as archive:
        for path in sorted(images.glob("*.dcm"))[::_ONE_IN]:
            dataset = dcmread(path)
            shown = dicom_frame(dataset, 0).shown.displayed()
            pixels = np.rint(np.pad(shown, len(shown) // 8, constant_values=0.2) * 255)
            dataset.set_pixel_data(
                pixels.astype(np.uint8), "MONOCHROME2", 8, generate_instance_uid=False
            )
            del dataset.WindowCenter, dataset.WindowWidth, dataset.PresentationLUTShape
            dataset.SOPClassUID = uid.SecondaryCaptureImageStorage
            dataset.SOPInstanceUID = f"{dataset.SOPInstanceUID}.1"
            content = io.BytesIO()
            dataset.save_as(content, enforce_file_format=True)
            # Undated, so that the archive is the same each time.
            archive.writestr(zipfile.ZipInfo(path.name), content.getvalue())
