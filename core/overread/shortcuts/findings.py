"""From the checks to a few findings: one for each story that they tell."""

from collections.abc import Iterator, Sequence
from typing import get_args

from overread.domain import shortcut_wording as words
from overread.domain.audit import Error, Estimate, Finding
from overread.domain.shortcuts import Overlap, Probe, Story, TraitCheck
from overread.domain.wording import count, join, sample_size
from overread.shortcuts.probes import LEAST_TURNED
from overread_models.card import means_no_finding

LEAST_EXTRA_FLAGS = 0.10
LEAST_PATIENT_AUROC = 0.80
"""Many diseases go with age or sex. Only near this do the classes look like two populations."""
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
    findings = [*_probed(probes, tolerance)]
    marker_found = any(each.subject != "outside_anatomy" for each in findings)
    findings += _overlapping(overlap)
    for story in get_args(Story):
        telling = [at for at in traits if _story(at, traits) == story and _matters(at)]
        followed = [at for at in telling if _extra_errors(at)]
        if followed and not (story == "marks" and marker_found):
            findings.append(_followed(_first_trait(followed), telling))
        elif telling:
            findings.append(_caution(_first_trait(telling), telling))
    return tuple(sorted(findings, key=lambda at: at.kind == "data"))


def _matters(check: TraitCheck) -> bool:
    bar = LEAST_PATIENT_AUROC if check.story == "patient" else 0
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
        f"{words.capitalised(check.pointing)} make up {check.share_with:.0%} of the studies with "
        f"{words.disease(check.label)}, and {check.share_without:.0%} of those without."
    )
    evidence = (
        f"From {check.title.lower()} alone, the AUROC is {words.auroc_text(check.auroc)}, where "
        f"chance is 0.50; {sample_size(check.auroc)}."
    )
    return message, evidence + (f" The label also goes with {join(others)}." if others else "")


def _caution(check: TraitCheck, telling: list[TraitCheck]) -> Finding:
    message, evidence = _in_the_data(check, telling)
    meaning = "A model could score well on these studies by using that in place of the disease."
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
        title=f"{check.title} shortcut: {check.pointing} more often have {disease}, and the "
        "model's score goes with it",
        message=f"{message} {cost} (n = {extra.n:,}).",
        evidence=f"{evidence} Without {disease}, the score tells them from the rest with an AUROC "
        f"of {words.auroc_text(score)}; {sample_size(score)}. This does not show the cause.",
        remedy=_REMEDIES[check.story],
    )


def _probed(probes: Sequence[Probe], tolerance: float) -> Iterator[Finding]:
    followed = sorted((at for at in probes if at.verdict == "follows"), key=_turned, reverse=True)
    marker = next((at for at in followed if at.name != "outside_anatomy"), None)
    outside = next((at for at in followed if at.name == "outside_anatomy"), None)
    # The corners are outside the anatomy, so a marker alone shows in both.
    if marker and outside and _turned(outside) < _turned(marker) + LEAST_TURNED:
        outside = None
    for probe in filter(None, (outside, marker)):
        assert probe.turned is not None
        also = [words.probe_text(at) for at in followed if at not in (outside, marker)]
        error: Error | None = None
        if probe.raises_score is not None:
            error = "new" if probe.raises_score != means_no_finding(probe.label or "") else "lost"
        followed_part = {
            "pasted_marker": "a burned-in marker",
            "corners": "the image's corners or edge, where markers are burned in",
            "outside_anatomy": "what lies outside the anatomy",
        }[probe.name]
        yield Finding(
            kind="shortcut",
            subject=probe.name,
            label=probe.label,
            verdict="breaks" if _turned(probe) > tolerance else "worse",
            harm=_turned(probe),
            error=error,
            title=f"Shortcut: the model follows {followed_part}",
            message=words.probe_text(probe),
            evidence=" ".join(
                [
                    f"Beyond the control, it turns {words.per_thousand_text(probe.turned)} "
                    f"decisions per 1,000; {sample_size(probe.turned)}.",
                    *also,
                ]
            ),
            remedy="Retrain with markers and borders blanked, or put on every class alike. Until "
            "then, test the model on images from each machine that will feed it.",
        )


def _turned(probe: Probe) -> float:
    return (probe.turned and probe.turned.value) or 0.0


def _overlapping(overlap: Overlap) -> Iterator[Finding]:
    leak = "If the model learnt from one of those splits, its figures on another are too good."
    if overlap.shared_patients:
        yield Finding(
            kind="data",
            subject="shared_patients",
            label=None,
            verdict="caution",
            title=f"Splits share {count(overlap.shared_patients, 'patient')}",
            message=leak,
            evidence=words.shared_text(overlap),
            remedy="Split by patient, so that all of a patient's studies are in one split.",
        )
    if groups := overlap.exact_groups + overlap.near_groups:
        parts = ["A picture that occurs twice is counted twice."]
        if overlap.near_groups:
            parts.append("A near copy was saved again or re-windowed, or is the next slice of a scan.")
        if overlap.groups_across_splits:
            parts.append(f"Copies lie in different splits. {leak}")
        if overlap.conflicting_groups:
            parts.append("Where copies have conflicting labels, one of the labels is wrong.")
        yield Finding(
            kind="data",
            subject="duplicates",
            label=None,
            verdict="caution",
            title=f"Duplicates: {count(groups, 'image')} with a copy in another study",
            message=" ".join(parts),
            evidence=f"{words.copies_text(overlap)} The first is "
            f"{join(list(overlap.copies[0].cases[:3]))}.",
            remedy="Keep one of each. The data checks (`overread shortcuts`) name the files.",
        )
