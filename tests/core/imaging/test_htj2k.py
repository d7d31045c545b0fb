"""The codestreams are OpenJPH's lossless encodings of the two ramps below."""

import base64

import numpy as np
import pytest
from pydicom import uid
from pydicom.encaps import encapsulate

from support.images import read_frames
from support.site import dicom, save

Y, X = np.mgrid[:8, :8]
GREY = (Y * 500 + X * 70).astype(np.uint16)
COLOUR = np.stack([Y * 32, X * 32, 255 - Y * 32], axis=-1).astype(np.uint8)
GREY_CODESTREAM = (
    "/0//UQApQAAAAAAIAAAACAAAAAAAAAAAAAAACAAAAAgAAAAAAAAAAAABCwEB/1AACAACAAAAB/9SAAwAAgABAAEEBEAB"
    "/1wAByBwcHB4/2QAFgABT3BlbkpQSCBWZXIgMC45LjAu/5AACgAAAAAASwAB/5PAAW+A/38F5774c/87ksP8AhpsARjn"
    "YEph1PsAoMchANc4AMABUwAFWAqFQvGqcQJ1AOabN2/+wEIB7LYA/9k="
)
COLOUR_CODESTREAM = (
    "/0//UQAvQAAAAAAIAAAACAAAAAAAAAAAAAAACAAAAAgAAAAAAAAAAAADBwEBBwEBBwEB/1AACAACAAAABP9SAAwAAgAB"
    "AQEEBEAB/1wAByBYWFhg/2QAFgABT3BlbkpQSCBWZXIgMC45LjAu/5AACgAAAAAAigAB/5PAC1SBgWAwCAgiEAgGg4Ag"
    "/gZweCBZlwDAC1z8+fj4+Xx2hJ+NLyIgMjLkBS0AIAc3AMALUP7/f7/HB39HPwfHxwBHY4YgPXgAwAnA7u6gp8J1AMAJ"
    "4AVA/3+qcAJ1AP9/wAAB7LYAwAngBUj/f6pwAnUAvvf+wAAB7LYA/9k="
)


@pytest.mark.parametrize("syntax", [uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K])
@pytest.mark.parametrize("colour", [False, True])
def test_high_throughput_jpeg_2000(tmp_path, syntax, colour):
    pixels, codestream = (COLOUR, COLOUR_CODESTREAM) if colour else (GREY, GREY_CODESTREAM)
    dataset = (
        dicom(pixels, "RGB", 8, PhotometricInterpretation="YBR_RCT") if colour else dicom(pixels)
    )
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.add_new("PixelData", "OB", encapsulate([base64.b64decode(codestream)]))
    assert np.array_equal(read_frames(save(dataset, tmp_path / "a"))[0][0].stored, pixels)
