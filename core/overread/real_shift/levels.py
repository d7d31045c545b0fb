"""Which shifts a search tries, at which levels and in which order, and which it prefers."""

from collections.abc import Iterable, Sequence

from overread.domain import catalogue
from overread.domain.catalogue import ShiftInfo
from overread.domain.plan import Condition
from overread.domain.real_shift import Recipe
from overread.domain.real_shift_levels import tidy

_BEYOND_THE_SEVEREST, _FAINT = 1.5, 0.25
# Shares of the largest gain.
_TIE, _TIE_WITHOUT_A_LEVEL, _RIVAL = 0.97, 0.85, 0.6
# The way of an image from the patient to the file. Shifts that are not named change its tones.
_BEFORE_TONES = (
    *("horizontal_flip", "vertical_flip", "lines_and_leads", "hair", "elastic", "perspective"),
    *("rotation", "translation", "zoom_in"),
)
_AFTER_TONES = (
    *("gaussian_blur", "motion_blur", "defocus", "reconstruction_kernel", "gibbs_ringing"),
    *("grid_lines", "low_dose", "speckle", "rician_noise", "gaussian_noise", "edge_enhancement"),
    *("sharpness", "collimation", "zoom_out", "erasing", "inverted_polarity", "burned_in_text"),
    *("pixelation", "posterize", "jpeg"),
)


def in_order(steps: Iterable[Condition]) -> Recipe:
    """Noise that was blurred afterwards, for one, would be noise no longer."""

    def place(step: Condition) -> tuple[int, str]:
        if step.shift in _BEFORE_TONES:
            return _BEFORE_TONES.index(step.shift) - len(_BEFORE_TONES), ""
        return (_AFTER_TONES.index(step.shift) + 1 if step.shift in _AFTER_TONES else 0), step.shift

    changing = (at for at in steps if at.level is None or not is_identity(at))
    return tuple(sorted(changing, key=place))


def moves(modality: str) -> tuple[str, ...]:
    """The shifts that are judged by where things lie, and not by sharpness or grain.

    Interpolation softens an image, as a real change of framing or posture does not. Tissue,
    though, lies anywhere on a slide, and shows its magnification by its texture alone.
    """
    zooms = () if modality == "histology" else ("zoom_in", "zoom_out")
    return ("elastic", "perspective", "rotation", "translation", *zooms)


def is_identity(step: Condition) -> bool:
    info = catalogue.shift(step.shift)
    return info.has_levels and step.level == info.identity


def is_faint(step: Condition) -> bool:
    """Far milder than any default, so that only a side effect of its making could have helped."""
    info = catalogue.shift(step.shift)
    return info.severity(step.level) < _FAINT * min(map(info.severity, info.levels))


def ladder(info: ShiftInfo) -> list[float]:
    """Ascending: no change, and on each side of it a mild, a middling and two severe levels."""
    identity = info.identity or 0.0
    offsets = [level - identity for level in info.levels if level is not None]
    if info.plausible and info.plausible[0] < identity < info.plausible[1]:
        # Both ways are met in practice, though the defaults may go one way only, as in rotation.
        offsets += [-at for at in offsets if min(offsets) * max(offsets) > 0]
    levels = {identity}
    for sign in (-1, 1):
        if side := sorted((at for at in offsets if at * sign > 0), key=abs):
            rungs = (side[(len(side) - 1) // 3], side[2 * (len(side) - 1) // 3], side[-1])
            levels |= {
                tidy(info, identity + at) for at in (*rungs, side[-1] * _BEYOND_THE_SEVEREST)
            }
    return sorted(levels)


def best_and_rivals(gains: Sequence[tuple[float, Condition]]) -> tuple[Condition, Recipe]:
    """A tie goes to a shift that had no level to fit, and then to the first in the catalogue,
    which lists the plain ones, such as blur, before those that claim a cause."""
    most, names = max(gain for gain, _ in gains), list(catalogue.shifts())
    tied = (
        step
        for gain, step in gains
        if gain >= most * (_TIE_WITHOUT_A_LEVEL if step.level is None else _TIE)
    )
    best = min(tied, key=lambda step: (step.level is not None, names.index(step.shift)))
    return best, tuple(step for gain, step in gains if step != best and gain >= _RIVAL * most)
