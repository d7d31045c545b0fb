"""Running the graph of a torch.export program from its JSON.

torch's own loader unpickles, evaluates the text of shapes and guards, and may load compiled
libraries. Here a node can only name an ATen operator or arithmetic on sizes.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from overread_models.network import saved_while_training
from overread_models.operators import SQUASHING, VIEWING, refused_operator, touches_the_system

Json = dict[str, Any]

# The numbers of torch's export schema.
DTYPES = {
    **{1: torch.uint8, 2: torch.int8, 3: torch.int16, 4: torch.int32, 5: torch.int64},
    **{6: torch.float16, 7: torch.float32, 8: torch.float64, 12: torch.bool, 13: torch.bfloat16},
}
_MEMORY_FORMATS = {
    1: torch.contiguous_format,
    2: torch.channels_last,
    3: torch.channels_last_3d,
    4: torch.preserve_format,
}
_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge", "and_", "or_")
_ARITHMETIC = ("add", "sub", "mul", "floordiv", "truediv", "mod", "neg", "pow", "getitem")
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{f"_operator.{name}": getattr(operator, name) for name in _COMPARISONS + _ARITHMETIC},
    **{f"math.{name}": getattr(math, name) for name in ("ceil", "floor", "trunc")},
    **{"torch.sym_float": float, "torch.sym_int": int, "torch.sym_not": operator.not_},
    **{"torch.sym_max": max, "torch.sym_min": min, "torch._sym_sqrt": math.sqrt},
    # The model runs in float32 wherever it is put, whatever was recorded.
    "torch.ops.aten._assert_tensor_metadata.default": lambda *_, **__: None,
    "torch.ops.higher_order.wrap_with_set_grad_enabled": lambda *given: given[1](*given[2:]),
    "torch.ops.higher_order.wrap_with_autocast": lambda *given: given[4](*given[5:]),
}


class Graph:
    def __init__(self, graph: Json) -> None:
        self._inputs = [name_of(each) for each in graph["inputs"]]
        self._outputs: list[Json] = graph["outputs"]
        self._nodes: list[Json] = graph["nodes"]
        self._functions = [_function(node) for node in self._nodes]
        self._inner = {
            id(inner): Graph(inner["graph"])
            for node in self._nodes
            for each in node["inputs"]
            if (inner := each["arg"].get("as_graph"))
        }
        last_use = {
            name: step for step, node in enumerate(self._nodes) for name in _names(node["inputs"])
        }
        kept = set(_names(self._outputs))
        self._finished: list[list[str]] = [[] for _ in self._nodes]
        for name, step in last_use.items():
            if name not in kept:
                self._finished[step].append(name)

    def run(self, inputs: Sequence[Any], device: torch.device) -> list[Any]:
        values = dict(zip(self._inputs, inputs, strict=True))
        for node, function, finished in zip(
            self._nodes, self._functions, self._finished, strict=True
        ):
            given = [(at["name"], self._value(at["arg"], values, device)) for at in node["inputs"]]
            if isinstance(function, torch._ops.OpOverload):
                result = function(**dict(given))
            else:
                result = function(*(value for _, value in given))
            _keep(node["outputs"], result, values)
            for name in finished:
                values.pop(name, None)
        return [self._value(each, values, device) for each in self._outputs]

    def squashings(self, position: int) -> int:
        makers = {name: node for node in self._nodes for name in _names(node["outputs"])}
        node, count = makers.get(name_of(self._outputs[position])), 0
        for _ in self._nodes:
            if node is None or (name := _operator_name(node)) not in SQUASHING | VIEWING:
                break
            count += name in SQUASHING
            node = makers.get(name_of(node["inputs"][0]["arg"]))
        return count

    def _value(self, argument: Json, values: Json, device: torch.device) -> Any:
        ((kind, content),) = argument.items()
        match kind:
            case "as_none":
                return None
            case "as_tensor":
                return values[content["name"]]
            case "as_name":
                return values[content]
            case "as_tensors":
                return [values[each["name"]] for each in content]
            case "as_sym_int" | "as_sym_float" | "as_sym_bool" | "as_optional_tensor":
                return self._value(content, values, device)
            case "as_sym_ints" | "as_sym_floats" | "as_sym_bools" | "as_optional_tensors":
                return [self._value(each, values, device) for each in content]
            case "as_float":
                # JSON has no infinity, so it is written as text.
                return float(content)
            case "as_floats":
                return [float(each) for each in content]
            case "as_int" | "as_ints" | "as_bool" | "as_bools" | "as_string" | "as_strings":
                return content
            case "as_scalar_type":
                return torch.float32 if DTYPES[content].is_floating_point else DTYPES[content]
            case "as_memory_format":
                return _MEMORY_FORMATS[content]
            case "as_layout":
                return torch.strided
            case "as_device":
                return device
            case "as_graph":
                return lambda *inputs: self._inner[id(content)].run(inputs, device)
        raise refused_operator(f"an argument of the kind {kind}")


def name_of(argument: Json) -> str:
    return next(_names(argument), "")


def _names(part: Any) -> Iterator[str]:
    """The values that some arguments refer to."""
    if isinstance(part, list):
        for each in part:
            yield from _names(each)
    elif isinstance(part, dict) and "as_graph" not in part:
        if part.keys() in ({"name"}, {"as_name"}):
            yield from part.values()
        else:
            yield from _names(list(part.values()))


def _keep(outputs: list[Json], result: Any, values: Json) -> None:
    several = isinstance(result, list | tuple)
    if several and len(outputs) != 1:
        for output, each in zip(outputs, result, strict=True):
            _keep([output], each, values)
    elif outputs and (names := list(_names(outputs))):
        values.update(zip(names, result if several else [result], strict=True))


def _operator_name(node: Json) -> str:
    return str(node["target"]).removeprefix("torch.ops.aten.").partition(".")[0].rstrip("_")


def _function(node: Json) -> Callable[..., Any]:
    target = node["target"]
    if target in _FUNCTIONS:
        return _FUNCTIONS[target]
    name, _, overload = target.removeprefix("torch.ops.aten.").partition(".")
    if not target.startswith("torch.ops.aten.") or touches_the_system(name):
        raise refused_operator(target)
    function = getattr(getattr(torch.ops.aten, name, None), overload, None)
    if not isinstance(function, torch._ops.OpOverload):
        raise refused_operator(target)
    flags = {each["name"]: each["arg"].get("as_bool") for each in node["inputs"]}
    uses_the_batch = flags.get("training") or name == "_batch_norm_with_update"
    if "batch_norm" in name and uses_the_batch and not overload.startswith("no_stats"):
        raise saved_while_training("batch normalisation")
    return function
