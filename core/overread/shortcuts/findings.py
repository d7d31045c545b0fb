"""From the checks to a few findings: one for each story that they tell."""

from collections.abc import Sequence
from typing import get_args

from overread.domain import shortcut_wording as words
from overread.domain.audit import Error, Estimate, Finding
from overread.domain.shortcuts import Overlap, Probe, Story, TraitCheck
from overread.domain.wording import capitalised, join, sample_size
from overread.shortcuts.overlap_findings import overlap_findings
from overread.shortcuts.probe_finding import probe_finding

LEAST_EXTRA_FLAGS = 0.10
_HIGHER_BARS: dict[Story, float] = {"patient": 0.80, "marks": 0.70}
"""Many diseases go with age or sex, and the anatomy itself has a few sharp edges."""
_CLEARLY_BETTER = 0.10

_REMEDIES: dict[Story, str] = {
    "marks": "Crop or blank the marks in every class, before training and testing.",
    "exposure": "Take both classes from the same machines, and prepare their images alike.",
    "view": "Judge the model within each view, and balance the views between the classes.",
    "source": "Judge the model within each source, and take both classes from each.",
    "framing": "Crop and resize both classes alike, or take them from the same source.",
    "patient": "Match the classes by age and sex, or judge the model within each group.",
}


def shortcut_findings(
    traits: Sequence[TraitCheck], probes: Sequence[Probe], overlap: Overlap, tolerance: float
) -> tuple[Finding, ...]:
    """Those about the model come first."""
    stories = [
        telling
        for story in get_args(Story)
        if (telling := [at for at in traits if _matters(at) and _story(at, traits) == story])
    ]
    stories.sort(key=lambda telling: -_auroc(_first_trait(telling)))
    probed = probe_finding(probes, tolerance)
    followed = {
        at: _followed(_first_trait(checks), telling)
        for at, telling in enumerate(stories)
        if (checks := [each for each in telling if _extra_errors(each)])
        and not (probed and telling[0].story == "marks")
    }
    # Traits go together, so a score that goes with one goes with several.
    worst = max(followed, key=lambda at: followed[at].harm, default=None)
    return (
        *([probed] if probed else []),
        *([] if worst is None else [followed[worst]]),
        *overlap_findings(overlap),
        *(_caution(_first_trait(own), own) for at, own in enumerate(stories) if at != worst),
    )


def _matters(check: TraitCheck) -> bool:
    bar = _HIGHER_BARS.get(check.story, 0)
    return check.verdict == "predicts" and _auroc(check) >= bar


def _story(check: TraitCheck, traits: Sequence[TraitCheck]) -> Story:
    """Darker images have darker borders."""
    if check.trait == "borders":
        tones = [at for at in traits if at.trait == "brightness" and _matters(at)]
        if any(_auroc(check) < _auroc(at) + _CLEARLY_BETTER for at in tones):
            return "exposure"
    return check.story


def _first_trait(checks: list[TraitCheck]) -> TraitCheck:
    """The plainer traits of a story are listed first, and tell it unless they are far weaker."""
    names = dict.fromkeys(at.trait for at in checks)
    each = [words.leading([at for at in checks if at.trait == name]) for name in names]
    best = max(map(_auroc, each))
    return next(at for at in each if _auroc(at) > best - _CLEARLY_BETTER)


def _auroc(check: TraitCheck) -> float:
    return check.auroc.value or 0.0


def _extra_errors(check: TraitCheck) -> tuple[Estimate, Error] | None:
    following = check.following
    if following is None or following.verdict != "follows" or check.story == "patient":
        return None
    gaps: list[tuple[Estimate, Error]] = [
        (following.extra_flags_without, "false"),
        (following.extra_flags_with, "missed"),
    ]
    shown = [at for at in gaps if (at[0].value or 0) >= LEAST_EXTRA_FLAGS and (at[0].low or 0) > 0]
    return max(shown, key=lambda at: at[0].value or 0, default=None)


def _in_the_data(check: TraitCheck, telling: list[TraitCheck]) -> tuple[str, str]:
    others = list(dict.fromkeys(at.title.lower() for at in telling if at.trait != check.trait))
    message = (
        f"{capitalised(check.pointing)} make up {check.share_with:.0%} of the studies with "
        f"{words.disease(check.label)}, and {check.share_without:.0%} of those without."
    )
    evidence = (
        f"From {check.title.lower()} alone, the AUROC is {words.auroc_text(check.auroc)}, where "
        f"chance is 0.50; {sample_size(check.auroc)}."
    )
    return message, evidence + (f" The label also goes with {join(others)}." if others else "")


def _name(check: TraitCheck) -> str:
    return "confounder" if check.story in ("view", "source") else "possible shortcut"


def _caution(check: TraitCheck, telling: list[TraitCheck]) -> Finding:
    message, evidence = _in_the_data(check, telling)
    meaning = (
        f"That is a {_name(check)}: a model could score well on these studies by using it in "
        "place of the disease."
    )
    if check.story == "patient":
        meaning = "That may be the nature of the disease, but it is strong enough to stand for it."
    return Finding(
        kind="data",
        subject=check.trait,
        label=check.label,
        verdict="caution",
        title=f"{check.title}: {check.pointing} more often have {words.disease(check.label)}",
        message=f"{message} {meaning}",
        evidence=evidence,
        remedy=_REMEDIES[check.story],
    )


def _followed(check: TraitCheck, telling: list[TraitCheck]) -> Finding:
    extra, error = _extra_errors(check) or (None, None)
    assert extra is not None
    assert check.following is not None
    message, evidence = _in_the_data(check, telling)
    disease, figure = words.disease(check.label), words.per_thousand_text(extra)
    cost = f"Per 1,000 studies without {disease}, they get {figure} more false flags than the rest"
    if error == "missed":
        cost = f"Per 1,000 studies with {disease}, {figure} more are missed among the rest"
    score = check.following.score_auroc_without
    return Finding(
        kind="shortcut",
        subject=check.trait,
        label=check.label,
        # An association never breaks a model: only an experiment shows the cause.
        verdict="worse",
        harm=extra.value or 0,
        error=error,
        title=f"{check.title}, a {_name(check)}: {check.pointing} more often have "
        f"{disease}, and the model's score goes with it",
        message=f"{message} {cost} (n = {extra.n:,}).",
        evidence=f"{evidence} Without {disease}, the score tells them from the rest with an AUROC "
        f"of {words.auroc_text(score)}; {sample_size(score)}. This does not show the cause.",
        remedy=_REMEDIES[check.story],
    )
