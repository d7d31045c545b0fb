"""Telling a model file's format by its content, since names mislead and stored copies have none."""

import io
import re
import zipfile
from typing import Literal

from overread_models.errors import ModelError, damaged

Format = Literal["checkpoint", "safetensors", "torchscript", "exported", "onnx", "archive"]

_CHOOSE = "Choose a PyTorch, safetensors, TorchScript, .pt2 or ONNX file, or a MONAI bundle."
_CONVERT = "Ask its author to convert it to ONNX."
_TORCH_MAGIC = (0x1950A86A20F9469CFC6C).to_bytes(10, "little")
_OTHER_KINDS = (
    (
        rb"version https://git-lfs",
        "a Git LFS pointer, not the model itself",
        "Run `git lfs pull`, or download the model from the repository's web page.",
    ),
    (rb"/annex/objects/|\S*\.git/annex/", "a git-annex pointer", "Run `git annex get` on it."),
    (rb"(?i)\s*<(!doctype|html|\?xml)", "a web page, not a model", "Download the model again."),
    (rb"\x89HDF", "a Keras or other HDF5 file", _CONVERT),
    (rb"....TFL3", "a TensorFlow Lite model", _CONVERT),
    (rb"GGUF", "a language model", "Add it with `overread assistant install`."),
    (rb".{128}DICM|\x89PNG|\xff\xd8\xff", "an image, not a model", _CHOOSE),
    (
        rb"\x1f\x8b|7z\xbc\xaf|Rar!|BZh|\xfd7zXZ|.{257}ustar",
        "a kind of archive that Overread does not open",
        "Unpack it, and add what it holds.",
    ),
)


def format_of(content: bytes, name: str) -> Format:
    start = content[:512]
    if start.startswith(b"PK\x03\x04"):
        return _kind_of_zip(content)
    if start.startswith(b"\x80") and _TORCH_MAGIC in start[:32]:
        return "checkpoint"
    if start[8:9] == b"{" and start[4:8] == bytes(4):
        return "safetensors"
    for pattern, kind, remedy in _OTHER_KINDS:
        if re.match(pattern, start, re.DOTALL):
            raise ModelError(f"{name} is {kind}. {remedy}")
    # Protocol buffers have no signature, but ONNX files begin with their version.
    if re.match(rb"\x08[\x01-\x20][\x12\x1a\x22\x28\x32\x3a\x42]", start):
        return "onnx"
    if not content:
        raise ModelError(f"{name} is empty, so the copy is damaged. Copy or download it again.")
    if re.match(rb"\x80[\x02-\x05].{14}", start, re.DOTALL):
        raise ModelError(
            f"{name} holds pickled code or objects, which Overread never runs, and was not "
            "written by torch.save. Ask its author for a state dict or an ONNX export."
        )
    raise ModelError(f"{name} is damaged, or is not a model. {_CHOOSE}")


def _kind_of_zip(content: bytes) -> Format:
    try:
        names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise damaged("file") from error
    inner = {name.partition("/")[2] for name in names}
    if "archive_format" in inner or "serialized_exported_program.json" in names:
        return "exported"
    if "data.pkl" in inner:
        return "torchscript" if "constants.pkl" in inner else "checkpoint"
    if "model.weights.h5" in names:
        raise ModelError(f"This is a Keras model. {_CONVERT}")
    return "archive"
