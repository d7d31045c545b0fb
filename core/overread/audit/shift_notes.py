"""Which images a shift cannot change. A model must not be said to hold under such a shift."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from overread.domain import catalogue
from overread.domain.cases import Case, ImageFacts
from overread.domain.plan import AuditPlan
from overread.domain.wording import count, join
from overread_models.card import ModelCard

# These keep each pixel's luminance, which is all that a one-channel model is given.
_ONLY_COLOUR = ("saturation", "grayscale")
_SAME_SPACING_MM = 0.005


def cannot_act(
    shift_name: str, card: ModelCard, cases: Sequence[Case], levels: Sequence[float | None] = ()
) -> str | None:
    """Why a shift or a scenario would change none of the images: at those levels, or at any.

    The reason is a clause, such as "the images are grey".
    """
    info = catalogue.shift(shift_name)
    reasons: dict[str, None] = {}
    for level in levels or info.limits or info.levels:
        for name, at in _steps(shift_name, level):
            if at is not None and at == catalogue.shift(name).identity:
                continue
            for case in cases:
                if (reason := _why_unchanged(name, at, card, case.image)) is None:
                    return None
                reasons[reason] = None
    return " or ".join(reasons) or None


def unfit_shift_notes(card: ModelCard, plan: AuditPlan, cases: Sequence[Case]) -> Iterator[str]:
    """For the shifts of a plan, and the steps of its scenarios, that leave images unchanged."""
    for choice in plan.shifts:
        info = catalogue.shift(choice.name)
        idle: dict[tuple[str, str, int], list[str]] = {}
        for level in choice.levels:
            for name, at in _steps(choice.name, level):
                if not (name in catalogue.IN_THE_SCANNER or catalogue.shift(name).needs_colour):
                    continue
                answers = (_why_unchanged(name, at, card, case.image) for case in cases)
                if reasons := Counter(filter(None, answers)):
                    key = name, " or ".join(sorted(reasons)), reasons.total()
                    idle.setdefault(key, []).append(info.level_text(level))
        for (name, reason, number), levels in idle.items():
            subject = info.title
            if len(levels) < len(choice.levels):
                subject += f" ({join(levels)})"
            if info.steps:
                subject += f": its step '{catalogue.shift(name).title}'"
            meaning = "is not tested" if number == len(cases) else "is understated"
            yield (
                f"{subject} cannot change {number:,} of {count(len(cases), 'image')}, because "
                f"{reason}. Its effect {meaning}."
            )


def _steps(name: str, level: float | None) -> Sequence[tuple[str, float | None]]:
    info = catalogue.shift(name)
    return info.steps_at(level or 0.0) if info.steps else [(name, level)]


def _why_unchanged(
    name: str, level: float | None, card: ModelCard, image: ImageFacts
) -> str | None:
    if name == "slice_thickness":
        return _why_no_thicker(level or 0.0, image)
    if name == "hu_offset":
        return _why_no_offset(card, image)
    # Three windows make three unequal channels of a grey image.
    if catalogue.shift(name).needs_colour and not image.colour and len(card.input.window) < 3:
        return "the images are grey"
    if name in _ONLY_COLOUR and card.input.channels == 1:
        return "the model is given grey images"
    return None


def _why_no_thicker(thickness: float, image: ImageFacts) -> str | None:
    if image.slices == 1:
        return "single slices have no neighbours to average"
    if not image.positions:
        return "the spacing of the slices is unknown"
    if image.colour:
        return "colour slices are not the scanner's own values"
    # One narrow step in an uneven series does not put the volume to the test.
    if np.median(np.abs(np.diff(image.positions))) > thickness - _SAME_SPACING_MM:
        return "the slices are already that thick"
    return None


def _why_no_offset(card: ModelCard, image: ImageFacts) -> str | None:
    if not image.hounsfield:
        return "the images are not in Hounsfield units"
    intensity = card.input.intensity
    if intensity == "min_max" or (intensity == "display" and image.scaling == "data_range"):
        return "scaling from darkest to brightest cancels an offset"
    return None
