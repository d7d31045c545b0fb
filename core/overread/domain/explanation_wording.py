"""An explanation in the department's words. Each figure is read from its record."""

from overread.domain.audit import Estimate, Verdict
from overread.domain.explanation import (
    Edit,
    ExplainedCase,
    Explanation,
    GeneratorName,
    MeanEdit,
    Objection,
)
from overread.domain.grounding import MAP_WORDS, GroundedFinding, Place
from overread.domain.wording import capitalised, count, join, label_text, number

CAUTION = (
    "A counterfactual is a synthetic image. It shows one change that would alter the model's "
    "call, not what this patient would look like, and it is no aid to diagnosis."
)
GENERATOR_WORDS: dict[GeneratorName, str] = {
    "prior": "Learned prior",
    "transplant": "Transplant",
    "text": "Text-guided",
}
OBJECTION_WORDS: dict[Objection, str] = {
    "no_flip": "the call did not change",
    "fragile": "JPEG, blur or a small move undoes it",
    "invisible": "it is too faint to see",
    "grainy": "it is fine noise",
    "too_large": "it changes too much of the image",
    "strays": "it strays from the region",
    "any_change": "the opposite edit works too",
    "side_effects": "it moves another finding more",
}
_ONE_WAY = 0.5
_MOSTLY = 0.5


def score_text(score: float) -> str:
    return number(score, percent=False)


def share_text(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def estimate_text(estimate: Estimate, *, percent: bool) -> str:
    if estimate.value is None:
        return f"not estimable: {estimate.not_estimable}"
    value = number(estimate.value, percent=percent) + "%" * percent
    if estimate.low is None or estimate.high is None:
        return f"{value} (no interval: {estimate.not_estimable})"
    low, high = (number(at, percent=percent) for at in (estimate.low, estimate.high))
    return f"{value} ({low} to {high})"


def edit_title(edit: Edit) -> str:
    return f"{GENERATOR_WORDS[edit.generator]} {edit.strength}"


def objections_text(edit: Edit) -> str:
    return join([OBJECTION_WORDS[name] for name in edit.objections])


def places_text(places: tuple[Place, ...]) -> str:
    return "; ".join(dict.fromkeys(place.where for place in places))


def finding_text(finding: GroundedFinding) -> str:
    call = "flagged" if finding.flagged else "not flagged"
    bar = f", threshold {finding.threshold:g}" if finding.threshold else ""
    text = f"{capitalised(label_text(finding.label))} is {call}"
    text += f" (score {score_text(finding.score)}{bar})."
    if finding.map is None:
        return text
    if not finding.places:
        return f"{text} By {MAP_WORDS[finding.map]}, no place speaks for it."
    return f"{text} By {MAP_WORDS[finding.map]}, the evidence is at: {places_text(finding.places)}."


def case_verdict(case: ExplainedCase) -> Verdict:
    if case.chosen is None:
        return "breaks"
    confirmed = case.chosen.flips_second
    is_doubtful = bool(_shading_text(case)) if confirmed is None else not confirmed
    return "inconclusive" if is_doubtful else "holds"


def case_headline(case: ExplainedCase) -> str:
    if edit := case.chosen:
        outcome = "clears the flag" if case.direction == "remove" else "raises a flag"
        outcome = f"changes the call to {label_text(edit.called)}" if edit.called else outcome
        return f"An edit {outcome}: {score_text(case.score)} to {score_text(edit.score)}"
    return "No credible counterfactual"


def case_detail(case: ExplainedCase) -> str:
    if (edit := case.chosen) is None:
        return (
            f"{count(len(case.candidates), 'candidate')} tried within {case.region_text}. Of the "
            f"nearest, {objections_text(case.candidates[case.best])}."
        )
    verb = "darkens" if case.tone < -_ONE_WAY else "brightens" if case.tone > _ONE_WAY else ""
    does = f"mostly {verb}" if verb else "both darkens and brightens"
    second = {
        True: "The second model changes its call too.",
        False: "The second model keeps its call, so the edit may suit this model alone.",
        None: "No second model has confirmed it.",
    }[edit.flips_second]
    held = "It was free to act anywhere" if case.region == "whole" else ""
    held = held or f"It was held to {case.region_text}"
    where = f"{held}, and {does}; most of all at: {places_text(case.changed)}."
    return " ".join(filter(None, (where, _shading_text(case), second)))


def _shading_text(case: ExplainedCase) -> str:
    """The eye sees the shading, which need not be what moved the model."""
    if case.shaded_score is None or case.region == "whole" or case.shading_flips:
        return ""
    return (
        f"Shading the region like other patients' gives {score_text(case.shaded_score)} and keeps "
        "the call, so the rest of the edit was tuned to this model."
    )


def headline(run: Explanation) -> str:
    found = sum(case.chosen is not None for case in run.cases)
    return f"A credible counterfactual for {found:,} of {count(len(run.cases), 'image')}"


def mean_key(mean: MeanEdit) -> str:
    return (
        f"The mean of {count(mean.cases, 'credible edit')}, on the mean image and scaled to its "
        "own peak. Orange is brighter and blue darker; green is the usual outline of the anatomy."
    )


def shortcut_text(run: Explanation) -> str:
    """What the place of the edits says about the model, if it says anything."""
    outside, mean = run.summary.estimates.get("outside_anatomy"), run.mean_edit
    if not (run.segmenter and outside and mean and mean.anatomy_area is not None):
        return "Without an outline of the anatomy, judge the mean edit by eye."
    anatomy = run.segmenter.card.anatomy
    if run.region != "whole":
        return (
            "These edits were held to a region, so their place is no evidence of a shortcut. "
            "To look for one, explain over the whole image."
        )
    text = (
        f"{estimate_text(outside, percent=True)} of an edit lies outside {anatomy}, where "
        f"{share_text(1 - mean.anatomy_area)} of an image is. "
    )
    if outside.low is not None and outside.low > _MOSTLY:
        return text + "So the call may rest on something else. The shortcut probes can test that."
    if outside.high is not None and outside.high < _MOSTLY:
        return text + "So most of what moves the call is in the anatomy."
    return text + "That does not settle whether the call rests on the anatomy."
