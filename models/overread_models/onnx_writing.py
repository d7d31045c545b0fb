"""A model as one ONNX graph, with its card's calibration built in."""

import io
import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
import torch

from overread_models.card import Calibration, ModelCard
from overread_models.errors import ModelError
from overread_models.model_files import find_model
from overread_models.network import Network
from overread_models.onnx_graphs import parse_onnx, take_in_external_data

_INPUT, _OUTPUT, _BATCH = "images", "scores", {0: "batch"}
_NEAREST_TO_CERTAIN = 1e-15


def graph_in(path: Path) -> onnx.ModelProto:
    files = find_model(path)
    model = parse_onnx(files.content)
    take_in_external_data(model, files.read_beside)
    return model


def graph_of(network: Network, example: torch.Tensor) -> onnx.ModelProto:
    """`example` is a batch as the module itself takes it."""
    content = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        result = network.module(example)
        if isinstance(result, Mapping):
            outputs = [name if isinstance(name, str) else f"{_OUTPUT}_{name}" for name in result]
        else:
            outputs = list(getattr(result, "_fields", [_OUTPUT]))
        torch.onnx.export(
            network.module,
            (example,),
            content,  # type: ignore[arg-type]
            dynamo=False,
            input_names=[_INPUT],
            output_names=outputs,
            dynamic_axes=dict.fromkeys((_INPUT, *outputs), _BATCH),
        )
    return parse_onnx(content.getvalue())


def build_in_calibration(model: onnx.ModelProto, card: ModelCard, outputs: int) -> ModelCard:
    """Changes the graph, which goes on giving logits or probabilities, and gives its new card."""
    tail = _Tail(model.graph, _score_output(model.graph, card.loading.output))
    tail.add("Cast", to=onnx.TensorProto.FLOAT)
    tail.add("Flatten", axis=1)
    if card.loading.columns:
        tail.add("Gather", np.array(card.loading.columns, np.int64), axis=1)
    is_softmax = card.task != "multilabel" and outputs > 1
    if card.output == "probabilities":
        _undo_squashing(tail, is_softmax)
    elif is_softmax:
        tail.add("LogSoftmax", axis=1)
    lines = _lines(card, outputs)
    tail.add("Mul", np.array([at.slope for at in lines], np.float32))
    tail.add("Add", np.array([at.intercept for at in lines], np.float32))
    if card.output == "probabilities" and is_softmax:
        tail.add("Softmax", axis=1)
    elif card.output == "probabilities":
        tail.add("Sigmoid")
    tail.finish(outputs)
    loading = card.loading.model_copy(update={"output": None, "columns": ()})
    return card.model_copy(update={"calibration": {}, "loading": loading})


def _lines(card: ModelCard, outputs: int) -> list[Calibration]:
    """One for each output."""
    labels = card.findings if outputs == 1 else card.labels
    usual = Calibration()
    if card.task == "binary":
        # The logit is the difference of two outputs, so both take the slope.
        usual = Calibration(slope=card.calibration[card.findings[0]].slope)
    return [card.calibration.get(label, usual) for label in labels]


def _undo_squashing(tail: "_Tail", is_softmax: bool) -> None:
    probabilities = tail.last
    least = np.array(np.finfo("f4").tiny if is_softmax else _NEAREST_TO_CERTAIN, np.float32)
    tail.add("Max", least)
    logarithm = tail.add("Log")
    if not is_softmax:
        tail.add("Sub", probabilities, first=np.array(1, np.float32))
        tail.add("Max", least)
        tail.add("Sub", tail.add("Log"), first=logarithm)


def _score_output(graph: onnx.GraphProto, wanted: str | int | None) -> str:
    names = [each.name for each in graph.output]
    if wanted is None and names[1:]:
        raise ModelError("the graph has several outputs, and its card does not name one")
    return wanted if isinstance(wanted, str) else str(names[wanted or 0])


class _Tail:
    """Steps added to the end of a graph. Each acts on the one before, unless given `first`."""

    def __init__(self, graph: onnx.GraphProto, last: str) -> None:
        self._graph, self.last = graph, last

    def add(
        self,
        operator: str,
        *others: str | np.ndarray,
        first: str | np.ndarray | None = None,
        **attributes: int,
    ) -> str:
        inputs = [self._name(at) for at in (self.last if first is None else first, *others)]
        self.last = f"calibration_{len(self._graph.node)}"
        node = onnx.helper.make_node(operator, inputs, [self.last])
        node.attribute.extend(onnx.helper.make_attribute(*at) for at in attributes.items())
        self._graph.node.append(node)
        return self.last

    def finish(self, outputs: int) -> None:
        shape: list[str | int] = ["batch", outputs]
        result = onnx.helper.make_tensor_value_info(self.last, onnx.TensorProto.FLOAT, shape)
        del self._graph.output[:]
        self._graph.output.append(result)

    def _name(self, value: str | np.ndarray) -> str:
        if isinstance(value, str):
            return value
        name = f"calibration_constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(onnx.numpy_helper.from_array(value, name))
        return name
