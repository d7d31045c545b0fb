"""Building the network that a set of tensors belongs to. Every tensor must fit."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import torch

from overread_models.architectures import Architecture, named
from overread_models.checkpoints import StateDict
from overread_models.errors import EXPORT_ADVICE, ModelError, gist
from overread_models.fingerprints import recognise
from overread_models.heads import Head, fit_head, fit_stem
from overread_models.network import Hints, Network, check_tensors, count_parameters, stem_channels
from overread_models.volume_networks import STOCK

# Losses, metrics and Inception's side heads serve only training.
_TRAINING_ONLY = re.compile(
    r"(^|\.)(\w*(loss|criterion|metric)\w*|(pos|class)_weights?|n_averaged|total_(ops|params)"
    r"|AuxLogits|aux[12]|(train|val|valid|test)_(acc|auc|auroc|f1)\w*)(\.|$)"
)
_TWINS = re.compile(r"timm/resnet(blur|aa)(18|50)")
_NAMES_LISTED = 8


@dataclass(frozen=True)
class _Fit:
    architecture: Architecture
    module: torch.nn.Module
    head: Head
    faults: list[str]
    size: tuple[int, int] | None
    """If the position embedding calls for an unusual one."""
    unused: tuple[str, ...]


def network_from_tensors(state: StateDict, beside: StateDict, hints: Hints, kind: str) -> Network:
    state, beside = (_needed(each, hints.loading.ignore) for each in (state, beside))
    check_tensors([*state.values(), *beside.values()])
    known = recognise(state)
    candidates = known
    if not hints.architecture and len(known) > 2:
        candidates = [each for each in known if _may_fit(each, state, beside, hints)] or known[:1]
    # timm has rarely used twins of resnet18 and resnet50 that blur before they subsample.
    # Asking about them would make the two commonest networks unrecognisable, so it is a note.
    twins = [each for each in candidates if _TWINS.fullmatch(str(each))]
    candidates = [each for each in candidates if each not in twins]
    fits = _fitting(
        named(hints.architecture) if hints.architecture else candidates, known, state, beside, hints
    )
    fit = next(fits)
    channels = stem_channels(fit.module.parameters())
    network = Network(
        module=fit.module,
        format=kind,
        library=fit.architecture.library,
        name=str(fit.architecture),
        parameters=count_parameters(fit.module),
        architectures=(fit.architecture,),
        channels=channels,
        size=fit.size,
        is_3d=fit.architecture.is_3d,
        may_have_lost_squashing=fit.head.replaced and not hints.loading.head,
        notes=[fit.head.note] if fit.head.note else [],
    )
    if fit.architecture.name.endswith(STOCK):
        network.notes.append(
            "The tensors are taken to be those of MONAI's ResNet with its default options. They do "
            "not record conv1_t_stride or no_max_pool: if its author set either, ask for an export."
        )
    if not hints.architecture:
        network.alike = tuple(candidates)
        if not _all_agree(fit, fits, channels or 3, fit.size or hints.size):
            network.architectures = network.alike
            listed = ", ".join(map(str, candidates[:_NAMES_LISTED]))
            network.questions["architecture"] = (
                f"The tensors fit several architectures that compute different things: {listed}"
                f"{' and more' if candidates[_NAMES_LISTED:] else ''}. Ask the model's author "
                "which it is, and give it as architecture on the card."
            )
        elif twins:
            network.notes.append(
                f"The tensors are taken to be a standard {fit.architecture}'s. If its author used "
                f"{' or '.join(map(str, twins))}, give that as architecture on the card."
            )
    if fit.head.question:
        network.questions["loading.head"] = fit.head.question
    if fit.unused:
        network.questions["loading.ignore"] = (
            f"The checkpoint holds tensors outside the network ({', '.join(fit.unused[:4])}), "
            "which its author's code may apply to images or scores. If it does not, or the card's "
            "mean and std do the same, list them under [loading], as in "
            f'ignore = ["{fit.unused[0]}"].'
        )
    # The rescaling needs three channels.
    if fit.architecture.may_rescale_input and channels == 3:
        vars(fit.module)["transform_input"] = hints.transform_input
        if hints.transform_input is None:
            network.questions["input.transform_input"] = (
                f"torchvision's {fit.architecture} may rescale its input itself, and the "
                "weights do not say whether. Under [input], set transform_input = true if it "
                "was trained from torchvision's pretrained weights, and otherwise false."
            )
    return network


def misfits(expected: StateDict, given: StateDict) -> list[str]:
    faults = [
        f"{key} is {list(given[key].shape)}, not {list(tensor.shape)}"
        for key, tensor in expected.items()
        if key in given and given[key].shape != tensor.shape
    ]
    # Checkpoints from before PyTorch 0.4.1 lack this counter, which inference never reads.
    faults += [
        f"{key} is missing"
        for key in expected
        if key not in given and not key.endswith("num_batches_tracked")
    ]
    return faults + [f"{key} is left over" for key in given if key not in expected]


def fill(module: torch.nn.Module, state: StateDict) -> None:
    module.load_state_dict(state, strict=True)
    module.eval().requires_grad_(False)


def describe_misfit(name: str, faults: Sequence[str]) -> str:
    return (
        f"The weights do not fit a {name}: {len(faults)} tensor(s) differ, such as "
        f"{'; '.join(faults[:2])}."
    )


def _needed(state: StateDict, ignored: Sequence[str]) -> StateDict:
    return {
        key: tensor
        for key, tensor in state.items()
        if not _TRAINING_ONLY.search(key)
        and not any(f"{key}.".startswith(f"{name}.") for name in ignored)
    }


def _fitting(
    candidates: Iterator[Architecture] | list[Architecture],
    known: list[Architecture],
    state: StateDict,
    beside: StateDict,
    hints: Hints,
) -> Iterator[_Fit]:
    """At least one, with its weights loaded."""
    nearest: tuple[Architecture, list[str]] | None = None
    found = False
    for architecture in candidates:
        fit = _best_fit(architecture, state, beside, hints)
        if not fit.faults:
            found = True
            fill(fit.module, fit.head.state)
            yield fit
        elif nearest is None or len(fit.faults) < len(nearest[1]):
            nearest = (architecture, fit.faults)
    if found:
        return
    if nearest is None:
        raise ModelError(
            "The tensors are not those of a torchvision, timm or MONAI classifier, and tensors "
            "alone do not say how a network computes. " + EXPORT_ADVICE
        )
    architecture, faults = nearest
    if known and architecture.name.partition(".")[0] not in {each.name for each in known}:
        advice = f"They look like a {known[0]}. Correct the card's architecture."
    elif any("pos_embed" in fault or "relative_pos" in fault for fault in faults):
        advice = "It is built for one input size. Check the size on the card."
    else:
        advice = "The network was changed, or saved in part. " + EXPORT_ADVICE
    raise ModelError(f"{describe_misfit(str(architecture), faults)} {advice}")


def _may_fit(architecture: Architecture, state: StateDict, beside: StateDict, hints: Hints) -> bool:
    """Quickly, with no memory behind the tensors."""
    try:
        with torch.device("meta"):
            return not _best_fit(architecture, state, beside, hints).faults
    except ModelError as error:
        # A few architectures cannot be built without it.
        return isinstance(error.__cause__, NotImplementedError)


def _best_fit(
    architecture: Architecture, state: StateDict, beside: StateDict, hints: Hints
) -> _Fit:
    fit = _fit(architecture, state, beside, hints, hints.size)
    if fit.faults and not hints.size and (size := _embedded_size(fit, state)):
        return _fit(architecture, state, beside, hints, size)
    return fit


def _fit(
    architecture: Architecture,
    state: StateDict,
    beside: StateDict,
    hints: Hints,
    size: tuple[int, int] | None,
) -> _Fit:
    try:
        module = architecture.build(size)
    except (AssertionError, RuntimeError, ValueError) as error:
        raise ModelError(
            f"A {architecture} cannot be built for images of {size} ({gist(error)}). "
            "Check the size on the card."
        ) from error
    fit_stem(module, state)
    layers = {key.rpartition(".")[0] for key in beside if key.endswith(".weight")}
    outer_head = {key: at for key, at in beside.items() if key.rpartition(".")[0] in layers}
    head = fit_head(module, state, outer_head, hints.loading.head)
    used = {id(tensor) for tensor in head.state.values()}
    expected = module.state_dict()
    # Such as a mean that a subclass registered, which is for the card to account for.
    loose = [key for key in head.state if "." not in key and key not in expected]
    head = replace(head, state={key: at for key, at in head.state.items() if key not in loose})
    unused = (*loose, *(key for key, tensor in beside.items() if id(tensor) not in used))
    faults = misfits(expected, head.state)
    return _Fit(architecture, module, head, faults, None if size == hints.size else size, unused)


def _embedded_size(fit: _Fit, state: StateDict) -> tuple[int, int] | None:
    """The square input that a transformer's position embedding was made for."""
    customs = fit.architecture.customs()
    for key, expected in fit.module.state_dict().items():
        if customs and "pos_embed" in key and expected.ndim == 3 and key in state:
            usual, given = (math.isqrt(each.shape[1]) for each in (expected, state[key]))
            return (customs.size[0] * given // usual,) * 2
    return None


def _all_agree(
    first: _Fit, others: Iterator[_Fit], channels: int, size: tuple[int, int] | None
) -> bool:
    """Many names are one network with different published weights. Only running them tells."""
    customs = first.architecture.customs()
    size = size or (customs.size if customs else (224, 224))
    images = torch.randn(2, channels, *size, generator=torch.Generator().manual_seed(0))
    images[1] = images[1].cumsum(-1) / 8
    expected = None
    with torch.inference_mode():
        for other in others:
            try:
                expected = first.module(images) if expected is None else expected
                gap = (other.module(images) - expected).abs().max()
            except (AssertionError, RuntimeError, ValueError):
                return False
            if gap > 1e-4 * (expected[0] - expected[1]).abs().max():
                return False
    return True
