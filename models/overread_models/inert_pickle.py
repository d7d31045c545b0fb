"""Reading a PyTorch pickle as data.

Nothing that the pickle names is imported or called. Tensors and plain containers are rebuilt by
the functions here, and any other object becomes a `StandIn` that only records what it was given.
"""

import io
import math
import pickle
import sys
import types
import warnings
from collections import OrderedDict
from typing import Any, ClassVar

import torch

from overread_models.errors import EXPORT_ADVICE, ModelError, damaged

# Training scripts save these beside the weights. Anything else from the standard library, such
# as os.system, has no honest place in a checkpoint, so the file is refused although it is inert.
_HARMLESS_MODULES = frozenset(
    {"argparse", "array", "collections", "copy_reg", "copyreg", "dataclasses", "datetime"}
    | {"decimal", "enum", "fractions", "functools", "pathlib", "random", "re", "typing"}
    | {"uuid", "zoneinfo"}
)
_HARMLESS_NAMES = frozenset(
    {"types.SimpleNamespace", "_codecs.encode", "logging.getLogger"}
    | {f"builtins.{name}" for name in ("bool", "bytearray", "bytes", "complex", "dict", "float")}
    | {f"builtins.{name}" for name in ("frozenset", "getattr", "int", "list", "long", "object")}
    | {f"builtins.{name}" for name in ("range", "slice", "str", "tuple", "unicode", "xrange")}
)
_MOST_VALUES = 2**31


class StandIn:
    origin: ClassVar[str] = ""
    """The full name of the class or function that the pickle asked for."""
    arguments: tuple[Any, ...]
    state: Any
    entries: dict[Any, Any]

    def __new__(cls, *arguments: Any, **_: Any) -> "StandIn":
        self = super().__new__(cls)
        self.arguments, self.state, self.entries = arguments, None, {}
        return self

    def __call__(self, *arguments: Any) -> "StandIn":
        return type(self)(*arguments)

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.entries[key] = value

    def append(self, value: Any) -> None:
        self.entries[len(self.entries)] = value

    @property
    def attributes(self) -> dict[str, Any]:
        return self.state if isinstance(self.state, dict) else {}

    @property
    def is_module(self) -> bool:
        return isinstance(self.attributes.get("_modules"), dict)


def read_pickle(content: bytes) -> object:
    reader = types.ModuleType("inert_pickle")
    vars(reader).update(
        Unpickler=_Unpickler, load=lambda stream, **options: _Unpickler(stream, **options).load()
    )
    try:
        if _is_torchscript(content):
            raise damaged("PyTorch checkpoint")
        with warnings.catch_warnings(action="ignore"):
            # torch reads the container, and leaves every name to the unpickler that it is given.
            # From memory it never tries its oldest, tar-based format, which extracts files.
            return torch.load(
                io.BytesIO(content), "cpu", reader, weights_only=False, encoding="latin1"
            )
    except ModelError:
        raise
    except Exception as error:
        raise damaged("PyTorch checkpoint") from error


def _is_torchscript(content: bytes) -> bool:
    """torch.load would hand it to torch.jit.load unchecked. Zip readers differ, so ask torch's."""
    if not content.startswith(b"PK\x03\x04"):
        return False
    return "constants.pkl" in torch._C.PyTorchFileReader(io.BytesIO(content)).get_all_records()


class _Unpickler(pickle.Unpickler):
    def load(self) -> Any:
        if storage := getattr(self, "persistent_load", None):
            # Old files carry each class's source, which torch would compare and write out.
            self.persistent_load = lambda key: key[1] if key[0] == "module" else storage(key)  # type: ignore[method-assign]
        return super().load()

    def find_class(self, module: str, name: str) -> Any:
        module = "builtins" if module == "__builtin__" else module
        origin = f"{module}.{name}"
        if origin in _REBUILDERS:
            # A new function each time, because a pickle can set attributes on what it is given.
            return lambda *arguments: _REBUILDERS[origin](*arguments)
        if origin in _CONTAINERS:
            return _CONTAINERS[origin]
        if module == "torch" and isinstance(dtype := vars(torch).get(name), torch.dtype):
            return dtype
        if origin in ("torch._utils._rebuild_qtensor", "torch._utils._rebuild_sparse_tensor"):
            raise ModelError(
                "The checkpoint holds quantised or sparse tensors, which Overread cannot load. "
                "Ask its author for the ordinary weights, or for an ONNX export."
            )
        package = module.partition(".")[0]
        harmless = package in _HARMLESS_MODULES or origin in _HARMLESS_NAMES
        if package in sys.stdlib_module_names and not harmless:
            raise ModelError(
                f"The file holds pickled code ({origin}), which Overread never runs. "
                + EXPORT_ADVICE
            )
        return type("Foreign", (StandIn,), {"origin": origin})


def _tensor(storage: Any, offset: int, size: Any, stride: Any, *rest: Any) -> torch.Tensor:
    dtype = next((each for each in rest if isinstance(each, torch.dtype)), storage.dtype)
    if math.prod(size) > _MOST_VALUES:
        raise damaged("PyTorch checkpoint")
    whole = torch.empty(0, dtype=dtype).set_(storage._untyped_storage)
    return whole.as_strided(size, stride, offset)


def _older_object(kind: Any, _: Any, state: Any) -> Any:
    return kind(state)


_CONTAINERS = {
    "collections.OrderedDict": OrderedDict,
    "builtins.set": set,
    "torch.Size": torch.Size,
}
_REBUILDERS: dict[str, Any] = {
    **{f"torch._utils._rebuild_tensor{version}": _tensor for version in ("", "_v2", "_v3")},
    "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
    "torch._utils._rebuild_parameter_with_state": lambda tensor, *_: tensor,
    "torch.nn.parameter.Parameter": lambda tensor, *_: tensor,
    # A subclass, such as MONAI's MetaTensor, becomes a plain tensor.
    "torch._tensor._rebuild_from_type_v2": lambda rebuild, _, arguments, __: rebuild(*arguments),
    "copyreg._reconstructor": _older_object,
    "copy_reg._reconstructor": _older_object,
}
