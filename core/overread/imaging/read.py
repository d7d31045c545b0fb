"""The one way from a file to the picture that a viewer shows and a model is given."""

import hashlib
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import ClassVar

from overread.domain.sources import Part, Source
from overread.imaging.arrays import ArrayFile
from overread.imaging.dicom_stack import dicom_stack
from overread.imaging.faults import CHANGED, UnusableImage, decoding
from overread.imaging.files import Files
from overread.imaging.formats import START_BYTES, Format, format_of
from overread.imaging.frame import Frame, check_finite
from overread.imaging.limits import check_bytes
from overread.imaging.photo import photo_frame
from overread.imaging.stack import Stack

_MASK_NAME = re.compile(r"mask|seg|label|(?<![a-z])(gt|roi)(?![a-z])", re.I)


class Reader(Files):
    """Raises NotAnImage or UnusableImage, with a reason that does not name the file."""

    _last_opened: ClassVar[dict[str, Stack]] = {}
    """By content, so that scrolling through a volume does not unpack it for each slice."""

    def __init__(self) -> None:
        super().__init__()
        self._array_file: tuple[Path, ArrayFile] | None = None

    def __exit__(self, *error: object) -> None:
        if self._array_file:
            self._array_file[1].close()
        super().__exit__(*error)

    def frames(self, source: Source, indices: Iterable[int]) -> Iterator[Frame]:
        slices = source.slices
        opened: tuple[Part, Stack] | None = None
        for index in indices:
            part, frame = slices[index]
            if opened is None or opened[0] is not part:
                opened = (part, self._unchanged(source, part))
            yield checked_frame(opened[1], frame)

    def contents(self, path: Path) -> tuple[Stack | ArrayFile, str]:
        """With the file's hash."""
        with decoding(), closing(self.open(path)) as stream:
            form = format_of(path, stream.read(START_BYTES))
            if form == "npz":
                return self._arrays(path), self.sha256(path)
            check_bytes(stream.seek(0, io.SEEK_END))
            stream.seek(0)
            content = stream.read()
            return _stack(form, content, path), hashlib.sha256(content).hexdigest()

    def _unchanged(self, source: Source, part: Part) -> Stack:
        path = source.folder / part.file
        if part.array:
            with decoding():
                stack, digest = self._arrays(path).entry(part.array, part.entry)
            if digest != source.sha256:
                raise UnusableImage(CHANGED)
            return stack
        if kept := self._last_opened.get(part.sha256):
            return kept
        self._last_opened.clear()
        opened, digest = self.contents(path)
        if digest != part.sha256 or not isinstance(opened, Stack):
            raise UnusableImage(CHANGED)
        if opened.count > 1:
            self._last_opened[digest] = opened
        return opened

    def _arrays(self, path: Path) -> ArrayFile:
        if self._array_file is None or self._array_file[0] != path:
            if self._array_file:
                self._array_file[1].close()
            self._array_file = None
            self._array_file = (path, ArrayFile(self.open(path)))
        return self._array_file[1]


def checked_frame(stack: Stack, index: int) -> Frame:
    with decoding():
        frame = stack.frame(index)
    check_finite(frame.measured)
    return frame


def _stack(form: Format, content: bytes, path: Path) -> Stack:
    if form == "dicom":
        return dicom_stack(content)
    if form == "photo":
        frame = photo_frame(content)
        return Stack(1, lambda index: frame)
    # Imported here, as most folders hold no volume files and nibabel is slow to load.
    from overread.imaging.volume_file import nifti_stack, nrrd_stack

    named_as_mask = bool(_MASK_NAME.search(f"{path.parent.name}/{path.name}"))
    return (nifti_stack if form == "nifti" else nrrd_stack)(content, named_as_mask=named_as_mask)
