"""ONNX graphs, which onnxruntime runs on the CPU."""

import math
import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import onnx
import torch
from google.protobuf.message import DecodeError, Message

from overread_models.errors import ModelError, damaged, gist
from overread_models.input_shapes import describe_input, one_input_only
from overread_models.network import Hints, Network, saved_while_training

_SQUASHING = ("Sigmoid", "Softmax")
_VIEWING = ("Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Cast")
_INPUT_TYPES = {
    onnx.helper.np_dtype_to_tensor_dtype(dtype): dtype
    for dtype in map(np.dtype, ("f2", "f4", "f8", "u1", "i1", "u2", "i2", "i4", "i8"))
}
_MOST_BYTES = 2**31 - 2**24
_LANES = 8


def parse_onnx(content: bytes) -> onnx.ModelProto:
    try:
        model = onnx.load_model_from_string(content)
    except DecodeError as error:
        raise damaged("ONNX model") from error
    if not (model.graph.node and model.graph.output and model.opset_import):
        raise damaged("ONNX model")
    return model


def external_files(model: onnx.ModelProto) -> list[str]:
    return sorted({_external(tensor).get("location", "") for tensor in _external_tensors(model)})


def read_onnx(content: bytes, read_beside: Callable[[str], bytes], hints: Hints) -> Network:
    model = parse_onnx(content)
    take_in_external_data(model, read_beside)
    graph = model.graph
    held = {tensor.name for tensor in graph.initializer}
    inputs = [each for each in graph.input if each.name not in held]
    one_input_only(len(inputs))
    for node in graph.node:
        training = any(each.name == "training_mode" and each.i for each in node.attribute)
        if node.op_type == "BatchNormalization" and (training or len(node.output) > 1):
            raise saved_while_training("batch normalisation")
    declared = inputs[0].type.tensor_type
    network = Network(
        module=torch.nn.Identity(),
        format="ONNX",
        library="onnxruntime",
        name="ONNX graph",
        parameters=sum(math.prod(tensor.dims) for tensor in graph.initializer),
        cpu_only=True,
        may_fix_batch=True,
        squashings=_squashings(graph, hints.loading.output),
    )
    if declared.HasField("shape"):
        describe_input(network, [max(side.dim_value, 0) or None for side in declared.shape.dim])
    if (dtype := _INPUT_TYPES.get(declared.elem_type)) is None:
        raise ModelError("The ONNX model's input is not an array of pixels. Choose an image model.")
    if dtype.kind in "iu":
        network.whole_numbers = torch.from_numpy(np.zeros(0, dtype)).dtype
    if dtype == np.float16:
        network.notes.append("The graph computes in half precision, as it was exported.")
    network.module = _Session(model, inputs[0].name, dtype)
    return network


class _Session(torch.nn.Module):
    def __init__(self, model: onnx.ModelProto, name: str, dtype: np.dtype[Any]) -> None:
        import onnxruntime

        super().__init__()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Each lane scores its own batch, on its own core.
        options.intra_op_num_threads = max(1, (os.cpu_count() or 1) // _LANES)
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(
                model.SerializeToString(),
                options,
                providers=["CPUExecutionProvider"],
                enable_fallback=False,
            )
        except Exception as error:
            raise ModelError(
                f"The ONNX model cannot be loaded ({gist(error)}). Ask its author to export it "
                "with standard operators."
            ) from error
        self._name, self._dtype = name, dtype
        self._outputs = [each.name for each in self._session.get_outputs()]

    def forward(self, images: torch.Tensor) -> dict[str, torch.Tensor | None]:
        try:
            results = self._session.run(None, {self._name: images.numpy().astype(self._dtype)})
        except Exception as error:
            # onnxruntime's errors share no base class.
            raise RuntimeError(" ".join(str(error).split())) from error
        return {
            name: torch.from_numpy(each) if _is_numbers(each) else None
            for name, each in zip(self._outputs, results, strict=True)
        }


def _is_numbers(result: object) -> bool:
    return isinstance(result, np.ndarray) and result.dtype.kind == "f"


def _squashings(graph: onnx.GraphProto, output: str | int | None) -> int | None:
    names = [each.name for each in graph.output]
    if isinstance(output, int):
        names = names[output : output + 1]
    elif output is not None:
        names = [output]
    if len(names) != 1:
        return None
    makers = {name: node for node in graph.node for name in node.output}
    node, count = makers.get(names[0]), 0
    for _ in graph.node:
        if node is None or node.op_type not in _SQUASHING + _VIEWING or not node.input:
            break
        count += node.op_type in _SQUASHING
        node = makers.get(node.input[0])
    return count


def take_in_external_data(model: onnx.ModelProto, read_beside: Callable[[str], bytes]) -> None:
    """So that onnxruntime is never given a path to follow."""
    files = {name: read_beside(name) for name in external_files(model)}
    total = 0
    for tensor in list(_external_tensors(model)):
        where = _external(tensor)
        data = files[where["location"]]
        try:
            start = int(where.get("offset", 0))
            end = start + int(where.get("length", len(data) - start))
        except ValueError as error:
            raise damaged("ONNX model") from error
        if not 0 <= start <= end <= len(data):
            raise damaged(f"ONNX model's data file, {where['location']},")
        if (total := total + end - start) > _MOST_BYTES:
            raise ModelError("The ONNX model is larger than 2 GB. Ask its author for a .pt2 file.")
        tensor.raw_data = data[start:end]
        tensor.data_location = onnx.TensorProto.DEFAULT
        del tensor.external_data[:]


def _external(tensor: onnx.TensorProto) -> dict[str, str]:
    return {entry.key: entry.value for entry in tensor.external_data}


def _external_tensors(message: Message) -> Iterator[onnx.TensorProto]:
    """At any depth: subgraphs, functions and attributes hold tensors too."""
    if isinstance(message, onnx.TensorProto):
        if message.data_location == onnx.TensorProto.EXTERNAL:
            yield message
        return
    for field, value in message.ListFields():
        if field.message_type is not None:
            for each in [value] if isinstance(value, Message) else value:
                yield from _external_tensors(each)
