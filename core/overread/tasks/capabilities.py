from collections.abc import Iterator
from importlib.util import find_spec

import torch
from pydicom import uid
from pydicom.pixels.decoders.base import get_decoder

from overread.domain.self_test import Gpus
from overread.inference.devices import available_devices, describe
from overread.jobs.self_test_orders import Capabilities, ListCapabilities

_SYNTAXES = {
    "JPEG baseline": uid.JPEGBaseline8Bit,
    "JPEG lossless": uid.JPEGLosslessSV1,
    "JPEG-LS": uid.JPEGLSLossless,
    "JPEG 2000": uid.JPEG2000Lossless,
    "RLE": uid.RLELossless,
}


def list_capabilities(order: ListCapabilities) -> Iterator[Capabilities]:
    decoders = {name: get_decoder(syntax).is_available for name, syntax in _SYNTAXES.items()}
    decoders["JPEG 12-bit"] = find_spec("SimpleITK") is not None
    devices = available_devices()
    gpus = Gpus(
        torch=tuple(describe(device) for device in devices if device.type != "cpu"),
        torch_built_for=torch.version.cuda and f"CUDA {torch.version.cuda}",
    )
    yield Capabilities(tuple(map(describe, devices)), decoders, gpus)
