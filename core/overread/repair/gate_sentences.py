"""What a check says of its figures."""

import math
from collections.abc import Sequence

from overread.domain.gate import Change, Setback
from overread.domain.gate_wording import metric_name, movement, place_of, setback_text
from overread.domain.wording import capitalised, count, label_text
from overread.repair.gate_excuses import UNSETTLED
from overread.repair.gate_places import ROUNDING

_MOST_WORTH_ASKING = 20_000
# From the half-width of a 95% interval to the distance that a test finds four times in five.
_POWER = 2.8 / 1.96


def failures_text(setbacks: Sequence[Setback]) -> str:
    failed = [at for at in setbacks if at.fails]
    if not failed:
        return ""
    others = f" {count(len(failed) - 1, 'other setback')} also failed." if failed[1:] else ""
    return f"{capitalised(setback_text(failed[0]))}.{others}"


def unsettled_text(setbacks: Sequence[Setback]) -> str:
    unsettled = next((at for at in setbacks if at.excuse == UNSETTLED), None)
    if unsettled is None:
        return ""
    return f"There were {setback_text(unsettled)}, and too few cases to show a gain in return."


def went(found: Change) -> str:
    return f"{'is' if found.change.not_estimable else 'went'} {movement(found)}"


def balanced_text(found: Change) -> str:
    return f"Balanced accuracy on {place_of(found)} {went(found)}."


def missed_text(found: Change) -> str:
    return (
        f"A rise in missed cases that matters is not ruled out: {metric_name(found.metric)} for "
        f"{label_text(found.label or '')} on {place_of(found)} {went(found)}."
    )


def more_studies(found: Change, bar: float) -> str:
    """How many would lift the interval's lower end above the bar, if the figure held."""
    value, low, place = found.change.value, found.change.low, place_of(found)
    if value is None or low is None:
        return f"Test studies of every class among the {place} would settle it."
    needed = found.change.n * (_POWER * (value - low) / max(value - bar, ROUNDING)) ** 2
    if needed > _MOST_WORTH_ASKING:
        return f"No practical number of {place} would settle it: try another remedy."
    step = 10 ** max(1, int(math.log10(max(needed, 1))) - 1)
    return (
        f"If that figure held, about {math.ceil(needed / step) * step:,} test studies of {place}, "
        f"in place of {found.change.n:,}, would probably settle it."
    )
