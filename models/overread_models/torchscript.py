"""TorchScript programs, which are loaded only if they do nothing but compute."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import torch

from overread_models.errors import ModelError, gist
from overread_models.network import (
    Network,
    check_tensors,
    count_parameters,
    saved_while_training,
    seems_3d,
    stem_channels,
)
from overread_models.operators import SQUASHING, VIEWING, refused_operator, touches_the_system
from overread_models.script_source import runs_on_loading

# These would run code that the check of the graph cannot see.
_OPAQUE = frozenset(
    {"PythonOp", "CallFunction", "CallMethod", "fork", "awaitable", "Enter", "Exit"}
    | {"rpc_async", "rpc_sync", "rpc_remote"}
)


def read_torchscript(archive: zipfile.ZipFile) -> Network:
    content = _checked_copy(archive)
    try:
        with warnings.catch_warnings(action="ignore"):
            module = torch.jit.load(io.BytesIO(content), map_location="cpu")
        graph = module.forward.inlined_graph
    except Exception as error:
        cause = re.search(r"Unknown (builtin op|type name).*", str(error))
        raise ModelError(
            f"The TorchScript program cannot be loaded ({cause[0] if cause else gist(error)}). "
            "Copy it again, or ask its author for a .pt2 or ONNX export."
        ) from error
    if module._c._get_forward_hooks() or module._c._get_forward_pre_hooks():
        raise refused_operator("a hook")
    constants = []
    for node in _nodes(graph):
        _check(node)
        if node.kind() == "prim::Constant" and node.output().type().kind() == "TensorType":
            constants.append(node.output().toIValue())
    module.float().eval()
    for parameter in module.parameters():
        parameter.requires_grad_(False)
    # A frozen program holds its weights as constants.
    weights = list(module.parameters()) or constants
    check_tensors(module.parameters())
    return Network(
        module=module,
        format="TorchScript",
        library="torch",
        name="TorchScript program",
        parameters=count_parameters(module) or sum(each.numel() for each in constants),
        channels=stem_channels(weights),
        channels_are_guessed=True,
        is_3d=seems_3d(weights),
        may_fix_batch=True,
        squashings=_squashings(next(graph.outputs(), None)),
    )


def _checked_copy(archive: zipfile.ZipFile) -> bytes:
    """Written anew, so that torch's zip reader sees only what was checked here."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as written:
        for name in dict.fromkeys(archive.namelist()):
            content = archive.read(name)
            folder = name.lower().partition("/")[2].partition("/")[0]
            is_source = folder == "code" and not name.lower().endswith(".debug_pkl")
            if is_source and runs_on_loading(content):
                raise ModelError(
                    "The TorchScript program runs code as it loads, as quantised ones do, so "
                    "Overread does not load it. Ask its author for an ONNX or .pt2 export."
                )
            written.writestr(name, content)
    return copy.getvalue()


def _nodes(block: Any) -> Iterator[Any]:
    for node in block.nodes():
        yield node
        for inner in node.blocks():
            yield from _nodes(inner)


def _check(node: Any) -> None:
    namespace, _, name = node.kind().partition("::")
    if namespace not in ("aten", "prim") or name in _OPAQUE or touches_the_system(name):
        raise refused_operator(node.kind())
    if name == "batch_norm" and node.inputsAt(5).toIValue() is True:
        raise saved_while_training("batch normalisation")


def _squashings(value: Any) -> int | None:
    """None where branches or several outputs hide the ending."""
    count = 0
    while value is not None:
        node = value.node()
        name = node.kind().partition("::")[2].rstrip("_")
        if name not in SQUASHING | VIEWING:
            return count or (0 if name in ("linear", "addmm") else None)
        count += name in SQUASHING
        value = node.inputsAt(0)
    return None
