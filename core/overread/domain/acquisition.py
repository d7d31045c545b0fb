"""The header facts that say how an image was made."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fact:
    title: str
    keywords: tuple[str, ...]
    """The first that the header states is used."""
    unit: str | None = None
    """None for text."""
    group: str = ""
    """The functional group in which an enhanced object keeps it."""
    modalities: tuple[str, ...] = ()
    """Where its absence is worth saying. Empty means everywhere."""


_X_RAY = ("CR", "DX", "MG", "CT", "XA", "RF")
_SLICES = ("CT", "MR", "PT")

# No free text such as a protocol's name, into which people type patients' names.
ACQUISITION_FACTS = {
    "site": Fact("Site", ("InstitutionName",)),
    "manufacturer": Fact("Manufacturer", ("Manufacturer",)),
    "scanner_model": Fact("Scanner model", ("ManufacturerModelName",)),
    "software": Fact("Software version", ("SoftwareVersions",)),
    "body_part": Fact("Body part", ("BodyPartExamined",)),
    "photometric": Fact("Photometric interpretation", ("PhotometricInterpretation",)),
    "bits": Fact("Bits stored", ("BitsStored",)),
    "lossy": Fact("Lossy compression", ("LossyImageCompression",)),
    "pixel_spacing": Fact(
        "Pixel spacing", ("PixelSpacing", "ImagerPixelSpacing"), "mm", "PixelMeasuresSequence"
    ),
    "kvp": Fact("Tube voltage", ("KVP",), "kV", "CTXRayDetailsSequence", _X_RAY),
    "exposure": Fact(
        "Exposure",
        ("ExposureInmAs", "ExposureInuAs", "Exposure"),
        "mAs",
        "CTExposureSequence",
        _X_RAY,
    ),
    "exposure_index": Fact("Exposure index", ("ExposureIndex",), "", "", ("CR", "DX")),
    "kernel": Fact("Kernel", ("ConvolutionKernel",), None, "CTReconstructionSequence", ("CT",)),
    "slice_thickness": Fact(
        "Slice thickness", ("SliceThickness",), "mm", "PixelMeasuresSequence", _SLICES
    ),
    "field_strength": Fact("Field strength", ("MagneticFieldStrength",), "T", "", ("MR",)),
    "echo_time": Fact(
        "Echo time", ("EchoTime", "EffectiveEchoTime"), "ms", "MREchoSequence", ("MR",)
    ),
}

Acquisition = dict[str, str | float]
"""By the keys above, those that a header states."""
