"""The probes make one finding at most, as a marker lies in a corner and outside the anatomy."""

from collections.abc import Sequence

from overread.domain import shortcut_wording as words
from overread.domain.audit import Error, Finding
from overread.domain.shortcuts import Probe
from overread.domain.wording import sample_size
from overread.shortcuts.probes import LEAST_TURNED
from overread_models.card import means_no_finding

_MOST = 0.5
_RETRAIN = (
    "Retrain with markers and borders blanked, or put on every class alike. Until then, test the "
    "model on images from each machine that will feed it."
)


def probe_finding(probes: Sequence[Probe], tolerance: float) -> Finding | None:
    followed = [probe for probe in probes if probe.verdict == "follows"]
    if not followed:
        return None
    probe = max(followed, key=_telling)
    assert probe.turned is not None
    title, doubt, remedy = _claim(probe)
    evidence = [
        f"Beyond the control, it turns {words.per_thousand_text(probe.turned)} decisions per "
        f"1,000; {sample_size(probe.turned)}.",
        *(words.probe_text(other) for other in followed if other is not probe),
    ]
    # A frame that may hold anatomy breaks a model only if it counts for more than the middle.
    bar = max(tolerance, _MOST) if probe.may_take_anatomy else tolerance
    error: Error | None = None
    if probe.raises_score is not None:
        error = "new" if probe.raises_score != means_no_finding(probe.label or "") else "lost"
    return Finding(
        kind="shortcut",
        subject=probe.name,
        label=probe.label,
        verdict="breaks" if _turned(probe) > bar else "worse",
        harm=_turned(probe),
        error=error,
        title=title,
        message=f"{words.probe_text(probe)} {doubt}".strip(),
        evidence=" ".join(evidence),
        remedy=remedy,
    )


def _telling(probe: Probe) -> tuple[bool, bool, float]:
    """The surest comes first. Of those, the narrower, unless it leaves much unexplained."""
    turned = _turned(probe) - LEAST_TURNED * (probe.name == "outside_anatomy")
    return not probe.may_take_anatomy, probe.name != "pasted_marker", turned


def _claim(probe: Probe) -> tuple[str, str, str]:
    """The title, what stays in doubt, and the remedy."""
    if probe.name == "pasted_marker":
        return (
            f"Pasted marker: one burned in at the {probe.place} turns the model's decisions",
            "It was the most potent of many tried, and the studies need not have one like it. The "
            "model may have learnt such a marker as a shortcut, or may mistake it for disease.",
            "See which markers your machines burn in, and test the model on images that have "
            "them. Blank them, or retrain with markers put on every class alike.",
        )
    part = "the image's corners" if probe.name == "corners" else "the image's outer frame"
    if probe.may_take_anatomy:
        return (
            f"Possible shortcut: the model's decisions turn with {part}",
            "That part may hold anatomy as well as borders or markers, so it may be right to.",
            "See whether the disease can show in that part of your images. If it cannot, crop or "
            "blank it, and retrain. Masks of the anatomy, as in a lung_mask column, settle it.",
        )
    if probe.place:
        part = f"a mark at the {probe.place}"
    elif probe.name == "corners":
        part = "the image's corners or edge, where markers are burned in"
    else:
        part = "what lies outside the anatomy, such as borders or markers"
    return f"{words.SHOWN} the model follows {part}", "", _RETRAIN


def _turned(probe: Probe) -> float:
    return (probe.turned and probe.turned.value) or 0.0
