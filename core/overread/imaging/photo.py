"""PNG, JPEG and TIFF."""

import io

import numpy as np
from PIL import Image, ImageOps

from overread.domain.picture import Picture
from overread.imaging.faults import UnusableImage
from overread.imaging.frame import Frame, plain_frame
from overread.imaging.limits import check_size

_TIFF_PHOTOMETRIC, _WHITE_IS_ZERO = 262, 0
_TIFF_SAMPLE_FORMAT, _SIGNED = 339, 2
_TIFF_BITS, _PNG_BITS_AT = 258, 24
_DEEPEST_DETECTOR = 2**14

# Overread's own limit applies, with a message that states it.
Image.MAX_IMAGE_PIXELS = None


def photo_frame(content: bytes) -> Frame:
    with Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "TIFF")) as opened:
        check_size(opened.height, opened.width)
        # A phone's JPEG may carry a depth map or a preview as a second picture.
        if (pages := getattr(opened, "n_frames", 1)) > 1 and opened.format != "MPO":
            raise UnusableImage(f"it holds {pages} pages; save a volume as NIfTI or NRRD")
        tags = getattr(opened, "tag_v2", {})
        white_is_zero = tags.get(_TIFF_PHOTOMETRIC) == _WHITE_IS_ZERO
        bits = content[_PNG_BITS_AT] if opened.format == "PNG" else max(tags.get(_TIFF_BITS, [8]))
        image = ImageOps.exif_transpose(opened)
    if not image.mode.startswith(("I", "F")):
        if _SIGNED in tags.get(_TIFF_SAMPLE_FORMAT, ()):
            raise UnusableImage("its 8-bit pixels are signed; save them as unsigned")
        stored = np.asarray(_opaque(image))
        # Pillow keeps only the top byte of deep colour.
        if bits == 16 and stored.max() < _DEEPEST_DETECTOR / 256:
            raise UnusableImage("it is 16-bit colour that uses only the low bits; save it as grey")
        return plain_frame(stored, Picture(stored.astype(np.float32), 0, 255), "full_range")
    # Pillow applies a TIFF's polarity only up to 8 bits.
    stored = np.asarray(image)
    values = stored.astype(np.float32)
    low, high = float(values.min()), float(values.max())
    if image.mode.startswith("I;16") and high >= _DEEPEST_DETECTOR:
        return plain_frame(stored, Picture(values, 0, 65535, white_is_zero), "full_range")
    if image.mode == "F" and low >= 0 and high <= 1:
        return plain_frame(stored, Picture(values, 0, 1, white_is_zero), "full_range")
    return plain_frame(stored, Picture(values, low, high, white_is_zero), "data_range")


def _opaque(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        black = Image.new("RGBA", image.size, "black")
        image = Image.alpha_composite(black, image.convert("RGBA"))
    return image if image.mode == "L" else image.convert("RGB")


def as_displayed(picture: Picture) -> Image.Image:
    return Image.fromarray(np.rint(picture.displayed() * 255).astype(np.uint8))


def png_bytes(picture: Picture | Image.Image) -> bytes:
    buffer = io.BytesIO()
    (as_displayed(picture) if isinstance(picture, Picture) else picture).save(buffer, "PNG")
    return buffer.getvalue()
