"""The shifts under which a new model is trained."""

from collections.abc import Sequence

from overread.domain import catalogue
from overread.domain.catalogue import ShiftInfo
from overread.domain.errors import InputError
from overread.domain.policy import Policy, PolicyShift
from overread_models.card import Modality
from overread_resources import read_toml

_NONE = "none"
_PROBABILITY = 0.5
_UNTOUCHED = 0.15
_MILD = 0.6
"""The usual shifts go this far toward the ends of what is plausible."""
_USUAL = (
    *("horizontal_flip", "vertical_flip", "translation", "rotation", "zoom_in"),
    *("stain", "saturation", "brightness", "contrast"),
)


def policy_for(
    names: Sequence[str], modality: Modality, notes: list[str], *, colour: bool
) -> Policy:
    if _NONE in names:
        if len(set(names)) > 1:
            raise InputError("Give --augment either none or the names of shifts, not both.")
        return Policy()
    families = read_toml("catalogue/policy.toml")["families"].values()
    in_order = [name for family in families for name in family["shifts"]]
    for info in map(catalogue.shift, names):
        if why := _why_unusable(info, in_order, colour=colour):
            raise InputError(f"A model cannot be trained under {info.name}: {why}. Leave it out.")
        if info.spoils_anatomy(modality):
            notes.append(
                f"As asked, it was trained under {info.name}, which changes what an image means."
            )
    chosen = names or [at for at in _USUAL if _suits(catalogue.shift(at), modality, colour=colour)]
    reach, reason = (1.0, "Asked for.") if names else (_MILD, "Usual for the modality.")
    shifts = (_entry(catalogue.shift(at), reach, reason) for at in in_order if at in chosen)
    return Policy(shifts=tuple(shifts), untouched=_UNTOUCHED)


def _suits(info: ShiftInfo, modality: Modality, *, colour: bool) -> bool:
    fits = modality in info.modalities and (colour or not info.needs_colour)
    return fits and not info.spoils_anatomy(modality)


def _why_unusable(info: ShiftInfo, possible: list[str], *, colour: bool) -> str | None:
    if info.steps:
        return f"it is a scenario, made of {', '.join(info.steps)}"
    if info.name not in possible:
        return "it acts on the scanner's own values, and training works on finished images"
    if info.has_levels and not info.plausible:
        return "none of its levels is met in practice"
    return "the images are grey" if info.needs_colour and not colour else None


def _entry(info: ShiftInfo, reach: float, reason: str) -> PolicyShift:
    low = high = None
    if info.plausible and (middle := info.identity) is not None:
        low, high = (round(middle + reach * (end - middle), 6) for end in info.plausible)
    return PolicyShift(shift=info.name, probability=_PROBABILITY, low=low, high=high, reason=reason)
