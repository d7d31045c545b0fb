"""Small jobs with known answers. Each imports what it tries, so one missing library fails alone."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from overread.domain.errors import InputError
from overread.jobs.self_test_orders import TryPart
from overread_resources import resource_path

# dcmtk compressed these, but for JPEG 2000. A lossy one may be out by this share of its range.
_LOSSY, _LOSSY_ERROR = ("jpeg-baseline", "jpeg-12-bit"), 0.01


def try_part(order: TryPart) -> Iterator[str]:
    yield _PARTS[order.part](*filter(None, [order.path]))


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise InputError(fault)


def _decoders() -> str:
    from overread.imaging.dicom_stack import dicom_stack

    rows, columns = np.mgrid[:32, :40]
    files = sorted(resource_path("self_test").glob("*.dcm"))
    _require(files, "The sample images are missing.")
    for file in files:
        expected = (3 * rows + 4 * columns) * (1 if file.stem == "jpeg-baseline" else 16)
        found = dicom_stack(file.read_bytes()).frame(0).measured
        allowed = _LOSSY_ERROR * expected.max() * (file.stem in _LOSSY)
        _require(np.abs(found - expected).max() <= allowed, f"{file.stem} gave wrong pixels.")
    return f"known pixels came back from {', '.join(file.stem for file in files)}"


def _networks() -> str:
    import monai.networks.nets  # noqa: F401
    import timm  # noqa: F401
    import torch
    import torchvision  # noqa: F401
    from scipy.signal import correlate2d

    from overread.inference.acceleration import accelerated
    from overread.inference.devices import available_devices, describe

    chance = np.random.default_rng(0)
    image, kernel = (chance.random(side, np.float32) for side in ((12, 12), (3, 3)))
    expected = correlate2d(image, kernel, "valid")
    layer = torch.nn.Conv2d(1, 1, 3, bias=False).eval()
    layer.weight.data, batch = torch.tensor(kernel)[None, None], torch.tensor(image)[None, None]
    how = accelerated(torch.nn.Sequential(layer, torch.nn.Flatten()), batch, on_cpu=True)[1]
    _require("ONNX Runtime" in how, "ONNX Runtime does not run a network, so scoring will be slow.")
    torch.backends.cudnn.allow_tf32 = False
    for device in available_devices():
        found = layer.to(device)(batch.to(device))
        (slope,) = torch.autograd.grad(found.sum(), layer.weight)
        fault = f"A convolution on {describe(device)} gave wrong numbers."
        _require(np.allclose(found.detach().cpu()[0, 0], expected, atol=1e-4), fault)
        _require(math.isclose(slope[0, 0, 0, 0].item(), image[:10, :10].sum(), rel_tol=1e-4), fault)
    devices = ", ".join(map(describe, available_devices()))
    return f"a convolution and its gradient are right on {devices}; ONNX Runtime agrees"


def _statistics() -> str:
    from overread.metrics.proportions import proportion

    found = proportion(np.zeros(10, bool), np.arange(10), "")
    # The exact upper limit for 0 of n solves (1 - p)^n = 0.025.
    _require(math.isclose(found.high or 0, 1 - 0.025**0.1, rel_tol=1e-6), "An interval is wrong.")
    return "the exact 95% interval for 0 of 10 ends at 30.8%"


def _reports() -> str:
    from overread.report import layout
    from overread.report.certificates import new_key
    from overread.report.document import build_pdf
    from overread.report.keys import SigningKey
    from overread.report.signing import sign_pdf
    from overread.report.verification import verify_content

    def draw(figure: Any, _: Any) -> list[Any]:
        figure.subplots().plot([0, 1])
        return []

    pdf = build_pdf([layout.text("Self-test"), layout.chart(draw, 200, 100)], "Self-test", "")
    signed = sign_pdf(pdf, SigningKey(*new_key("Self-test", "Self-test root")), "Self-test")
    _require(verify_content(signed, []).intact, "A signature does not verify.")
    altered = signed.replace(b"(Self-test)", b"(Self-tost)", 1)
    _require(not verify_content(altered, []).intact, "A changed PDF still verifies.")
    return "a PDF with a chart was signed and verified, and a changed copy was refused"


def _window() -> str:
    from importlib import import_module

    # By name, since the engine itself never uses Qt.
    import_module("PySide6.QtWidgets")
    core = import_module("PySide6.QtCore")
    plugins = Path(core.QLibraryInfo.path(core.QLibraryInfo.LibraryPath.PluginsPath), "platforms")
    names = ("libqxcb.so", "qwindows.dll", "libqcocoa.dylib")
    found = [plugins / name for name in names if (plugins / name).is_file()]
    _require(found, "Qt has no plugin for this system's screen.")
    library = core.QLibrary(str(found[0]))
    _require(library.load(), library.errorString())
    return f"Qt {core.qVersion()} and its screen plugin load"


def _language_model(gguf: Path) -> str:
    from overread.language.model import Message
    from overread.language.runtime import LlamaModel
    from overread.language.schema import OneOf

    with closing(LlamaModel(gguf)) as model:
        question = [Message("user", "Is ice hot or cold?")]
        weights = model.weigh(question, "answer", OneOf(("hot", "cold")))
        _require(weights["hot"] != weights["cold"], "It gives every answer the same weight.")
        return f"{model.name} loads and answers, on the {'GPU' if model.on_gpu else 'processor'}"


def _embedder(folder: Path) -> str:
    from overread.language.embedder import Embedder

    first, alike, other = Embedder(folder)(["chest x-ray", "lung radiograph", "annual budget"])
    _require(first @ alike > first @ other, "It does not put like phrases together.")
    return "like phrases lie together"


_PARTS: dict[str, Callable[..., str]] = {
    "Image decoders": _decoders,
    "Networks": _networks,
    "Statistics": _statistics,
    "Reports": _reports,
    "Window": _window,
    "Language model": _language_model,
    "Embedder": _embedder,
}
