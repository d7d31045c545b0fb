"""The probes make one finding at most, as a marker lies in a corner and outside the anatomy."""

from collections.abc import Sequence

from overread.domain import shortcut_wording as words
from overread.domain.audit import Error, Finding
from overread.domain.shortcuts import Probe, ProbeName
from overread.domain.wording import sample_size
from overread.shortcuts.probes import LEAST_TURNED
from overread_models.card import means_no_finding

_FOLLOWED: dict[ProbeName, str] = {
    "pasted_marker": "a burned-in marker",
    "corners": "the image's corners or edge, where markers are burned in",
    "outside_anatomy": "what lies outside the anatomy, such as borders or markers",
}


def probe_finding(probes: Sequence[Probe], tolerance: float) -> Finding | None:
    followed = [probe for probe in probes if probe.verdict == "follows"]
    if not followed:
        return None
    # The narrower account is the more useful, unless it leaves much unexplained.
    probe = max(
        followed, key=lambda at: _turned(at) - LEAST_TURNED * (at.name == "outside_anatomy")
    )
    assert probe.turned is not None
    evidence = [
        f"Beyond the control, it turns {words.per_thousand_text(probe.turned)} decisions per "
        f"1,000; {sample_size(probe.turned)}.",
        *(words.probe_text(other) for other in followed if other is not probe),
    ]
    title = f"Shortcut: the model follows {_FOLLOWED[probe.name]}"
    if [each.name for each in followed] == ["pasted_marker"]:
        title = "Possible shortcut: a burned-in marker turns the model's decisions"
        evidence.append("The model may have learnt such a marker, or may mistake it for disease.")
    error: Error | None = None
    if probe.raises_score is not None:
        error = "new" if probe.raises_score != means_no_finding(probe.label or "") else "lost"
    return Finding(
        kind="shortcut",
        subject=probe.name,
        label=probe.label,
        verdict="breaks" if _turned(probe) > tolerance else "worse",
        harm=_turned(probe),
        error=error,
        title=title,
        message=words.probe_text(probe),
        evidence=" ".join(evidence),
        remedy="Retrain with markers and borders blanked, or put on every class alike. Until "
        "then, test the model on images from each machine that will feed it.",
    )


def _turned(probe: Probe) -> float:
    return (probe.turned and probe.turned.value) or 0.0
