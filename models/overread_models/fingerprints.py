"""Recognising an architecture from the names and shapes of its tensors.

Building every architecture takes minutes, so their fingerprints are kept in a file. After a new
release of torchvision or timm, write it again with `python -m overread_models.fingerprints`.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import torch

from overread_models.architectures import Architecture, every_architecture

_INDEX = Path(__file__).with_suffix(".json")
# Heads are replaced and side heads dropped, so they say nothing about the architecture.
_HEADS = frozenset(
    {"fc", "_fc", "classif", "classifier", "class_layers", "last_linear"}
    | {"head", "heads", "head_dist", "AuxLogits", "aux1", "aux2"}
)


def recognise(state: Mapping[str, torch.Tensor]) -> list[Architecture]:
    """Those with the same body, torchvision's first."""
    names = _index().get(fingerprint(state), "").split()
    return [Architecture(*name.split("/")) for name in names]


def fingerprint(state: Mapping[str, torch.Tensor]) -> str:
    """Blind to the head, the number of input channels and the input size."""
    body = []
    for key, tensor in state.items():
        if key.endswith(".weight") and key.partition(".")[0] not in _HEADS:
            shape = list(tensor.shape)
            if len(shape) >= 4 and shape[1] <= 4:
                shape[1] = 0
            body.append((key, shape))
    return hashlib.sha256(json.dumps(sorted(body)).encode()).hexdigest()[:16]


@cache
def _index() -> dict[str, str]:
    index: dict[str, str] = json.loads(_INDEX.read_text(encoding="utf-8"))
    return index


def _write_index() -> None:
    index = defaultdict(list)
    for architecture in every_architecture():
        try:
            with torch.device("meta"):
                module = architecture.build()
        except (NotImplementedError, RuntimeError):
            # A few compute their widths with tensors, which need real memory.
            module = architecture.build()
        index[fingerprint(module.state_dict())].append(
            f"{architecture.library}/{architecture.name}"
        )
    lines = {key: " ".join(names) for key, names in index.items()}
    _INDEX.write_text(json.dumps(lines, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    _write_index()
