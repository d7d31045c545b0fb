"""The weights from which a new model starts, and the card that reads them."""

import math
import re
from dataclasses import replace
from typing import Any

import safetensors.torch
import torch
from torch.utils.flop_counter import FlopCounterMode

from overread.domain.errors import InputError
from overread.inference.devices import choose_device
from overread.jobs.starting_orders import Start, WriteStart
from overread.store.files import write_whole
from overread.training.layers import batch_norms
from overread.training.naming import architecture_for
from overread.training.transfer import shaped, transferred
from overread_models.architectures import Architecture, named
from overread_models.card import InputSpec, ModelCard, name_key
from overread_models.errors import ModelError, gist
from overread_models.loading import load_network, open_network
from overread_models.network import Hints, Network

_USUAL_SIDE = 224
_VOLUME_SIDE = 64
_LARGER_SIDES = (32, 64, 96)
_FAULTS = (AssertionError, RuntimeError, ValueError, ModelError)


def start_network(order: WriteStart) -> Start:
    asked, notes = order.card, []
    architecture = architecture_for(asked.architecture, volumes=bool(asked.input.depth))
    if architecture.is_3d and "3d" not in name_key(asked.architecture):
        notes.append(f"These are volumes, so the 3-D form is trained: {architecture.name}.")
    given = _open_given(order, architecture)
    if given and given.architectures:
        architecture = given.architectures[0]
    fields, sizes = _input_fields(order, architecture, given), _sizes(order, architecture, given)
    for size in sizes:
        spec = InputSpec(**fields | {"size": size})
        card = asked.model_copy(update={"architecture": str(architecture), "input": spec})
        try:
            start = _write(order, architecture, card, given)
            break
        except _FAULTS as fault:
            if size == sizes[-1]:
                raise _unfit(order, architecture, size, fault) from fault
    if size != sizes[0]:
        notes.append(f"{architecture} cannot take {sizes[0][0]} px, so it is given {size[0]} px.")
    return replace(start, notes=(*notes, *start.notes))


def _open_given(order: WriteStart, architecture: Architecture) -> Network | None:
    if order.weights is None:
        return None
    hints = Hints.of(order.weights_card) if order.weights_card else Hints()
    # Without its library, a name such as vgg16 may fit torchvision's tensors or timm's.
    is_open = "/" not in order.card.architecture and len(list(named(architecture.name))) > 1
    name = architecture.name if is_open else str(architecture)
    network = open_network(order.weights, replace(hints, architecture=name))
    if question := network.questions.get("loading.weights"):
        raise ModelError(question)
    if not any(True for _ in network.module.parameters()):
        raise InputError(
            f"{order.weights.name} ({network.format}) can be run, but holds no weights to start "
            "from. Give a PyTorch or safetensors checkpoint."
        )
    return network


def _input_fields(
    order: WriteStart, architecture: Architecture, given: Network | None
) -> dict[str, Any]:
    """Weights go on best with pixels scaled as they knew them."""
    spec, known = order.card.input, order.weights_card
    channels = (given and given.channels) or (1 if architecture.is_3d else 3)
    channels = 3 if order.colour or len(spec.window) == 3 else channels
    fields = spec.model_dump() | {"channels": channels}
    if known and known.input.channels in (1, channels):
        fields |= known.input.model_dump(include={"range", "mean", "std", "resize"})
    elif channels == 3 and (customs := architecture.customs()):
        fields |= {"mean": customs.mean, "std": customs.std}
    else:
        fields |= {"mean": 0.5, "std": 0.25}
    if architecture.may_rescale_input and channels == 3:
        stated = known.input.transform_input if known else None
        # torchvision's published weights were made with it.
        fields["transform_input"] = given is not None if stated is None else stated
    return fields


def _sizes(
    order: WriteStart, architecture: Architecture, given: Network | None
) -> list[tuple[int, int]]:
    """In the order in which to try. Enlarging images costs time, and adds nothing to them."""
    if order.size_is_given:
        return [order.card.input.size]
    if given and given.size:
        return [given.size]
    if order.weights_card:
        usual = order.weights_card.input.size
    elif customs := architecture.customs():
        usual = customs.size
    else:
        usual = (_VOLUME_SIDE if architecture.is_3d else _USUAL_SIDE,) * 2
    own = max(order.card.input.size)
    # A transformer would never see the pixels beyond its last whole patch.
    patch = int(match[1]) if (match := re.search(r"patch(\d+)", architecture.name)) else 1
    own = math.ceil(own / patch) * patch
    sides = [side for side in sorted({own, *_LARGER_SIDES}) if own <= side < min(usual)]
    return [*((side, side) for side in sides), usual]


def _write(
    order: WriteStart, architecture: Architecture, card: ModelCard, given: Network | None
) -> Start:
    torch.manual_seed(order.seed)
    module = architecture.build(card.input.size)
    state = shaped(module, len(card.labels), card.input.channels)
    notes: list[str] = []
    if given:
        same_task = order.weights_card is None or _outputs(order.weights_card) == _outputs(card)
        tensors = dict(given.module.state_dict())
        state, notes = transferred(module, state, tensors, str(architecture), same_task=same_task)
    own = {key: tensor.detach().contiguous().clone() for key, tensor in state.items()}
    write_whole(order.out, safetensors.torch.save(own))
    network = load_network(order.out, card).module
    with FlopCounterMode(display=False) as counter:
        network(torch.zeros(1, card.input.channels, *card.input.shape))
    on_gpu = choose_device(order.device).type != "cpu"
    return Start(card, counter.get_total_flops(), bool(batch_norms(network)), on_gpu, tuple(notes))


def _outputs(card: ModelCard) -> dict[str, int]:
    return {name_key(name): card.labels.index(name) for name in card.findings}


def _unfit(
    order: WriteStart, architecture: Architecture, size: tuple[int, int], fault: Exception
) -> InputError:
    remedy = "Give another --size, or none." if order.size_is_given else ""
    if isinstance(fault, ModelError):
        return InputError(f"{fault} {remedy}".strip())
    return InputError(
        f"{architecture} cannot take images of {size[0]} px ({gist(fault)}). "
        + (remedy or "Choose another architecture.")
    )
