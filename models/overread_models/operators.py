"""What Overread knows about torch's operators, by name."""

import re

from overread_models.errors import ModelError

SQUASHING = frozenset({"sigmoid", "softmax", "_softmax"})
VIEWING = frozenset({"view", "reshape", "flatten", "squeeze", "unsqueeze", "contiguous", "clone"})

# aten::save and aten::from_file write and map files; the others reach beyond the tensors too.
_SYSTEM = re.compile(r"^(save|load|set_grad_mode|manual_seed|_?print)$|file|rpc|dist_|dlopen")


def touches_the_system(name: str) -> bool:
    return bool(_SYSTEM.search(name)) and not name.startswith(("_cdist", "_pdist"))


def refused_operator(name: str) -> ModelError:
    return ModelError(
        f"The model uses {name}, which is not one of torch's operations on tensors, so Overread "
        "does not run it. Ask its author to export the network alone, or as ONNX."
    )
