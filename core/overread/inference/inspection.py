"""What a model file tells with no card, and whether it works with one."""

from pathlib import Path

from overread.domain.errors import InputError
from overread.domain.tools import ModelFacts
from overread.domain.wording import join
from overread.inference.probing import Behaviour, probe
from overread_models.card import InputSpec, Loading, ModelCard
from overread_models.card_completion import (
    complete,
    missing_from,
    stated_by,
    without_labels,
)
from overread_models.card_keys import nested
from overread_models.errors import ModelError
from overread_models.loading import load_network, open_network
from overread_models.network import Hints, Network
from overread_models.runner import Runner, SeveralOutputs

_USUAL_SIZE = (224, 224)
_TRIAL_SIDE = 32
"""Of a volume."""
_NEEDS = {
    "task": "its task",
    "labels": "its labels",
    "input.size": "the size of its input",
    "input.depth": "the number of slices that this 3-D network takes (depth under [input])",
    "input.range": "how pixel values are scaled",
}


def facts_of(path: Path) -> ModelFacts:
    network = open_network(path, Hints())
    stated = stated_by(network)
    customs = network.architectures[0].customs() if network.architectures else None
    size = stated.get("input.size") or (customs.size if customs else None)
    channels = network.channels or 3
    spec = InputSpec(
        size=size or ((_TRIAL_SIDE, _TRIAL_SIDE) if network.is_3d else _USUAL_SIZE),
        depth=(network.depth or _TRIAL_SIDE) if network.is_3d else None,
        channels=1 if channels == 1 else 3,
        range=stated.get("input.range", (0, 255) if network.whole_numbers else (0, 1)),
    )
    behaviour = None
    try:
        behaviour = probe(
            network, Runner(network, Loading(**nested(stated).get("loading", {}))), spec
        )
    except SeveralOutputs as error:
        network.questions["loading.output"] = str(error)
    except (InputError, ModelError):
        # With a guessed size, the fault may be the guess's. Adding the model will tell.
        if size and spec.depth == network.depth:
            raise
        network.notes.append(
            "It could not be tried without its input size, which it does not state."
        )
    if behaviour and behaviour.probabilities is not None:
        stated["output"] = "probabilities" if behaviour.probabilities else "logits"
    published = [each.customs() for each in network.alike]
    if channels == 1 or len({(each.mean, each.std) for each in published if each}) > 1:
        customs = None
    return ModelFacts(
        format=network.format,
        architectures=tuple(map(str, network.architectures)),
        channels=network.channels,
        size=size,
        size_is_fixed="input.size" in stated,
        outputs=behaviour.outputs if behaviour else None,
        probabilities=behaviour.probabilities if behaviour else None,
        customary_mean=customs.mean if customs else None,
        customary_std=customs.std if customs else None,
        card=nested(stated),
        missing=missing_from(network),
        questions=network.questions,
        notes=tuple(network.notes),
    )


def prove(path: Path, given: ModelCard | None) -> tuple[Network, ModelCard, list[str]]:
    """The network, the card with which it gives sound scores, and what its user should know."""
    network = load_network(path, given) if given else open_network(path, Hints())
    if given is None and missing_from(network):
        raise _needs_a_card(network)
    card, notes = complete(given, network)
    size = card.input.size[::-1] if card.loading.transposed else card.input.size
    if network.size not in (None, size):
        raise InputError(
            f"The model takes only images of {list(network.size or ())}, and its card says "
            f"{list(size)}. Correct size under [input]."
        )
    behaviour = probe(network, Runner(network, card.loading), card.input)
    _check_labels(behaviour.outputs, card)
    card = _settle_output(card, behaviour, network, notes)
    if behaviour.idle and card.task == "multilabel":
        notes.append(
            f"Left out, as they give exactly 0.5 for any image and so were never trained: "
            f"{', '.join(card.labels[at] for at in behaviour.idle)}. The other scores may have "
            "been bent around operating points, and then are not calibrated probabilities."
        )
        card = without_labels(card, behaviour.idle)
    return network, card, [*network.notes, *notes]


def _check_labels(outputs: int, card: ModelCard) -> None:
    if outputs != len(card.labels) and (outputs, card.task) != (1, "binary"):
        raise InputError(
            f"The model has {outputs} output(s), but its card has {len(card.labels)} label(s). "
            "List one label for each output, in their order."
        )


def _settle_output(
    card: ModelCard, behaviour: Behaviour, network: Network, notes: list[str]
) -> ModelCard:
    if behaviour.squashed_twice:
        notes.append(
            "The network itself applies a sigmoid or softmax twice, which squeezes its scores "
            "together. Tell its author."
        )
    if card.output == "logits" and behaviour.probabilities:
        if "output" in card.model_fields_set:
            raise InputError(
                "The model ends in a sigmoid or softmax, but its card says that it gives logits, "
                'so that step would be applied twice. Set output = "probabilities".'
            )
        notes.append("The model ends in a sigmoid or softmax, so its outputs are used as they are.")
        return card.model_copy(update={"output": "probabilities"})
    if card.output == "logits" and behaviour.probabilities is None:
        doubt = "Every output in a trial lay within 0 to 1, so they may be probabilities already."
        if "output" not in card.model_fields_set:
            raise InputError(
                f'{doubt} Ask its author, and set output = "probabilities" or "logits" on the card.'
            )
        notes.append(f'{doubt} If so, add the model again with output = "probabilities".')
    if card.output == "probabilities" and behaviour.probabilities is False:
        if not network.may_have_lost_squashing:
            raise InputError(
                "The card says that the model gives probabilities, but the network in this file "
                'ends before any sigmoid or softmax. Set output = "logits".'
            )
        step = "sigmoid" if card.task == "multilabel" or behaviour.outputs == 1 else "softmax"
        notes.append(f"A checkpoint does not hold the head's last step, so a {step} is applied.")
        return card.model_copy(update={"output": "logits"})
    return card


def _needs_a_card(network: Network) -> InputError:
    unsaid = [_NEEDS[key] for key in missing_from(network) if key in _NEEDS]
    sentences = [
        f"This model ({network.name}; {network.format}) needs a model card"
        + (f", as the file does not state {join(unsaid)}." if unsaid else "."),
        *network.questions.values(),
        *network.notes,
        "Give a card with --card, save one beside it under the same name with .toml, or add the "
        "model in the window, which asks for the details.",
    ]
    return InputError(" ".join(sentences))
