"""The archive that torch.export.save writes (.pt2), read as data."""

import json
import zipfile
from typing import Any

import torch

from overread_models.checkpoints import StateDict, tensors_in
from overread_models.errors import ModelError, damaged
from overread_models.exported_graph import DTYPES, Graph, Json, name_of
from overread_models.inert_pickle import read_pickle
from overread_models.input_shapes import describe_input, one_input_only
from overread_models.network import Network, check_tensors

_SCHEMA = 8
_OLDER_PROGRAM = "serialized_exported_program.json"
_HELD = {
    "parameter": "parameter_name",
    "buffer": "buffer_name",
    "tensor_constant": "tensor_constant_name",
}


def read_exported(archive: zipfile.ZipFile) -> Network:
    names = archive.namelist()
    root = next(
        (at.removesuffix("archive_format") for at in names if at.endswith("archive_format")), ""
    )
    try:
        if _OLDER_PROGRAM in names:
            program = json.loads(archive.read(_OLDER_PROGRAM))
            tensors = _pickled(archive, "serialized_state_dict.pt")
            tensors |= _pickled(archive, "serialized_constants.pt")
        elif f"{root}models/model.json" in names:
            program = json.loads(archive.read(f"{root}models/model.json"))
            tensors = _tensors(archive, root, "weights") | _tensors(archive, root, "constants")
        else:
            raise ModelError(
                "This .pt2 archive holds compiled code or several programs, which Overread does "
                "not run. Ask its author to save the model with torch.export.save."
            )
        if program["schema_version"]["major"] != _SCHEMA:
            raise ModelError(
                "This .pt2 archive comes from a version of PyTorch that Overread cannot read. "
                "Ask its author to export it with PyTorch 2.7 or later, or as ONNX."
            )
        return _network(program, tensors)
    except ModelError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        raise damaged(".pt2 archive") from error


class _Program(torch.nn.Module):
    def __init__(self, graph: Graph, inputs: list[Any], image: int, outputs: list[int]) -> None:
        super().__init__()
        self._graph, self._image, self._outputs = graph, image, outputs
        self._constants = [None if isinstance(at, torch.Tensor) else at for at in inputs]
        for position, each in enumerate(inputs):
            if isinstance(each, torch.Tensor):
                self.register_buffer(f"input_{position}", each)

    def forward(self, images: torch.Tensor) -> list[Any]:
        inputs = [self._buffers.get(f"input_{at}", each) for at, each in enumerate(self._constants)]
        inputs[self._image] = images
        results = self._graph.run(inputs, images.device)
        return [results[position] for position in self._outputs]


def _network(program: Json, tensors: StateDict) -> Network:
    body, signature = (program["graph_module"][part] for part in ("graph", "signature"))
    graph = Graph(body)
    inputs: list[Any] = []
    images, learnt = [], []
    for position, entry in enumerate(signature["input_specs"]):
        ((kind, spec),) = entry.items()
        inputs.append(tensors[spec[_HELD[kind]]] if kind in _HELD else None)
        if kind == "parameter":
            learnt.append(inputs[-1])
        elif kind == "user_input":
            images.append(position)
    check_tensors(learnt)
    one_input_only(len(images))
    outputs = [at for at, entry in enumerate(signature["output_specs"]) if "user_output" in entry]
    network = Network(
        module=_Program(graph, inputs, images[0], outputs).float().eval(),
        format="torch.export program (.pt2)",
        library="torch",
        name="exported program",
        parameters=sum(each.numel() for each in learnt),
        may_fix_batch=True,
        squashings=graph.squashings(outputs[0]) if len(outputs) == 1 else None,
    )
    example = body["tensor_values"][name_of(body["inputs"][images[0]])]
    bounded = any(each["max_val"] is not None for each in program["range_constraints"].values())
    shape = [each.get("as_int") for each in example["sizes"]]
    if bounded and shape and shape[0] is None:
        # The example's own batch size is surely within the bounds.
        shape[0] = example["sizes"][0]["as_expr"]["hint"]["as_int"]
    describe_input(network, shape)
    if not DTYPES[example["dtype"]].is_floating_point:
        network.whole_numbers = DTYPES[example["dtype"]]
    return network


def _tensors(archive: zipfile.ZipFile, root: str, part: str) -> StateDict:
    folder = f"{root}data/{part}/"
    if f"{folder}model.pt" in archive.namelist():
        return _pickled(archive, f"{folder}model.pt")
    tensors = {}
    for name, entry in json.loads(archive.read(f"{folder}model_{part}_config.json"))[
        "config"
    ].items():
        if entry["use_pickle"]:
            raise ModelError(
                f"The .pt2 archive holds pickled code ({name}), which Overread never runs. "
                "Ask its author to export it with ordinary tensors, or as ONNX."
            )
        meta, raw = entry["tensor_meta"], archive.read(folder + entry["path_name"])
        sizes, strides = ([at["as_int"] for at in meta[key]] for key in ("sizes", "strides"))
        dtype = DTYPES[meta["dtype"]]
        flat = torch.frombuffer(bytearray(raw), dtype=dtype) if raw else torch.empty(0, dtype=dtype)
        tensors[name] = flat.as_strided(sizes, strides, meta["storage_offset"]["as_int"])
    return tensors


def _pickled(archive: zipfile.ZipFile, name: str) -> StateDict:
    content = archive.read(name)
    return tensors_in(read_pickle(content)) if content else {}
