"""Where the pixels of an image or a volume are kept."""

from dataclasses import dataclass
from pathlib import Path

from overread.domain.record import Record


class Part(Record):
    """A file, and the run of slices that it holds."""

    file: str
    sha256: str
    frames: tuple[int, ...] = (0,)
    instance_uid: str = ""
    array: str = ""
    """In an .npz file: the array, of which `entry` is one image or volume."""
    entry: int = 0


class Source(Record):
    """All that a worker needs to read an image or a volume, and to know that it is unchanged."""

    folder: Path
    sha256: str
    parts: tuple[Part, ...]
    positions: tuple[float, ...] = ()
    span: tuple[float, float] | None = None

    @property
    def count(self) -> int:
        return sum(len(part.frames) for part in self.parts)

    @property
    def slices(self) -> list[tuple[Part, int]]:
        return [(part, frame) for part in self.parts for frame in part.frames]


@dataclass(frozen=True, slots=True)
class Placement:
    """Where one frame of a CT, MR or PET file lies in the patient, in DICOM's millimetres."""

    frame: int
    position: tuple[float, ...]
    orientation: tuple[float, ...]
    contrast: str
    """Echo, matrix and the like. Frames that differ in it are never one volume."""
    image_type: str
    """It may change within a volume, so it only parts frames that lie at the same place."""
    acquisition: tuple[float, float]
    """Time point and acquisition number."""
    instance: float
    span: tuple[float, float]


def plane_name(normal: tuple[float, ...]) -> str:
    across = max(range(3), key=lambda axis: abs(normal[axis]))
    return ("SAGITTAL", "CORONAL", "AXIAL")[across]
