"""A card from what a model file tells, with the standing of each value."""

from collections.abc import Iterable
from typing import Any, Literal

from overread.domain.preparations import scaling_fields
from overread.domain.record import Record
from overread.domain.tools import ModelFacts
from overread.domain.wording import join
from overread_models.card import ModelCard
from overread_models.card_keys import dotted

Origin = Literal["file", "customary", "needed"]

ORIGIN_WORDS: dict[Origin, str] = {
    "file": "read from the file",
    "customary": "only customary",
    "needed": "must be supplied",
}
UNCONFIRMED = "unconfirmed"
"""The key under which a card lists its guesses, so that they never pass as facts."""
CHOSEN_ON = "chosen_on"
"""The key under which a card names the data set whose labels chose it."""
FAILED_CHECK = "failed_check"
"""The key under which a card names what it did not fit, when it was added all the same."""
_GUESS_WORDS = {
    "labels": "the order of the labels",
    "input.window": "the brightness",
    "task": "the kind of task",
    "output": "the kind of output",
    "input.size": "the image size",
    "input.depth": "the number of slices",
    "input.resize": "the resizing",
    "input.channels": "the number of channels",
    "input.intensity": "the brightness",
    "input.range": "the scaling",
    "input.mean": "the scaling",
    "input.std": "the scaling",
    "thresholds": "the threshold",
}
_USUAL_SIZE = (224, 224)


class Suggested(Record):
    key: str
    """Dotted, as in "input.size"."""
    value: Any = None
    origin: Origin
    note: str = ""


def suggest_values(facts: ModelFacts) -> list[Suggested]:
    stated = dotted(facts.card)
    if stated.get("modality") == "other":
        del stated["modality"]
    values = {
        key: Suggested(key=key, origin="needed", note=why) for key, why in facts.questions.items()
    }
    for guess in (*_about_outputs(facts, stated), *_about_inputs(facts, stated)):
        values.setdefault(guess.key, guess)
    read = {key: Suggested(key=key, value=at, origin="file") for key, at in stated.items()}
    values |= {key: at for key, at in read.items() if key not in facts.questions}
    return sorted(values.values(), key=lambda each: each.key != "architecture")


def guessed_keys(values: Iterable[Suggested]) -> list[str]:
    """Those that bear on the figures."""
    return [each.key for each in values if each.origin == "customary" and each.key in _GUESS_WORDS]


def unconfirmed_keys(card: ModelCard) -> list[str]:
    listed = (card.model_extra or {}).get(UNCONFIRMED)
    keys = [str(key) for key in listed] if isinstance(listed, list | tuple) else []
    # The guess was that there is no threshold.
    settled = card.thresholds or card.task == "multiclass"
    return [key for key in keys if not (key == "thresholds" and settled)]


def guesses_text(keys: list[str]) -> str:
    return join(list(dict.fromkeys(_GUESS_WORDS.get(key, key) for key in keys)))


def unconfirmed_notes(card: ModelCard) -> tuple[str, ...]:
    notes = []
    if keys := unconfirmed_keys(card):
        notes.append(
            f"The card only guesses {guesses_text(keys)}, which the model's author has not "
            "confirmed. A wrong guess makes the figures wrong."
        )
    if data := (card.model_extra or {}).get(CHOSEN_ON):
        notes.append(
            f"The card was chosen to fit the labels of '{data}', which flatters an audit on the "
            "same patients."
        )
    if failed := (card.model_extra or {}).get(FAILED_CHECK):
        notes.append(
            f"The model was added although its card did not fit {failed}. If the card is wrong, "
            "so are the figures."
        )
    return tuple(notes)


def changed_keys(before: ModelCard, after: ModelCard) -> list[str]:
    old, new = (dotted(card.model_dump()) for card in (before, after))
    return [key for key in _GUESS_WORDS if old[key] != new[key]]


def with_guesses(card: ModelCard, keys: Iterable[str], **more: str) -> ModelCard:
    fields = {key: at for key, at in card.model_dump().items() if key != UNCONFIRMED}
    listed = list(dict.fromkeys(keys))
    return ModelCard.model_validate(fields | ({UNCONFIRMED: listed} if listed else {}) | more)


def _about_outputs(facts: ModelFacts, stated: dict[str, Any]) -> list[Suggested]:
    outputs = facts.outputs
    names = f"The model has {outputs} output(s). " if outputs else ""
    kinds = '"binary", "multiclass" (one of several classes) or "multilabel" (several findings).'
    endings = '"probabilities" if it ends in a sigmoid or softmax, and otherwise "logits".'
    values = [
        _guess("modality", "other", "Or radiograph, ct, mr, ultrasound, histology, and so on."),
        _guess("task", "binary", "Usual for one or two outputs.")
        if outputs in (1, 2)
        else Suggested(key="task", origin="needed", note=kinds),
        Suggested(key="labels", origin="needed", note=f"{names}Name each, in their order."),
        Suggested(key="output", origin="needed", note=f"A trial gave only 0 to 1. {endings}")
        if outputs
        else _guess("output", "logits", endings),
    ]
    if stated.get("task") != "multiclass":
        note = "A finding with no threshold is flagged at 0.5. Give the deployed one."
        values.append(_guess("thresholds", {}, note))
    return values


def _about_inputs(facts: ModelFacts, stated: dict[str, Any]) -> list[Suggested]:
    channels = 1 if facts.channels == 1 else 3
    published = "As the architecture's published weights."
    size = _guess("input.size", facts.size or _USUAL_SIZE, published if facts.size else "")
    depth = Suggested(key="input.depth", origin="needed", note="The slices that it takes at once.")
    is_3d = depth.key in (*facts.missing, *stated)
    if facts.size is None and (is_3d or facts.outputs is None):
        size = Suggested(key="input.size", origin="needed", note="Rows and columns.")
    scaling, why = scaling_fields("imagenet" if channels == 3 else "unit", channels), ""
    if facts.customary_mean and facts.customary_std:
        scaling, why = {"range": (0.0, 1.0), "mean": facts.customary_mean}, published
        scaling["std"] = facts.customary_std
    if "input.range" in stated:
        scaling, why = scaling_fields("unit", channels), ""
    return [
        size,
        *([depth] if is_3d else []),
        _guess("input.resize", "stretch", 'Or "center_crop", or "pad".'),
        _guess("input.channels", channels),
        _guess("input.intensity", "display", 'Or "stored", "min_max", or "hu" with a window.'),
        *(_guess(f"input.{key}", value, why * (key != "range")) for key, value in scaling.items()),
    ]


def _guess(key: str, value: Any, note: str = "") -> Suggested:
    return Suggested(key=key, value=value, origin="customary", note=note)
