"""The tables of an explanation, for the terminal, the window and the report."""

from collections.abc import Sequence

from overread.domain import explanation_wording as words
from overread.domain.explanation import Edit, ExplainedCase, Explanation
from overread.domain.grounding import MAP_WORDS, GroundedFinding
from overread.domain.sections import Cell, Section
from overread.domain.wording import capitalised, count, label_text, number, sample_size

CANDIDATE_HEADER = (
    *("Candidate", "Score", "Gain", "SSIM", "SIP", "Outside", "Others", "Survives"),
    *("Second", "Verdict"),
)
CANDIDATE_KEY = (
    "Gain is how far the score moved (CPG). SSIM is likeness to the original, where 1 is the same, "
    "and SIP the mean change of a pixel. Outside is the share of the change that left the region, "
    "and Others the largest change in another finding's score. Survives counts JPEG, blur, both, "
    "and a small move. Second says whether a second model changed its call."
)
_FIGURES = {
    "cfr": ("Calls changed by a credible edit (CFR)", True),
    "cpg": ("Mean gain in score (CPG)", False),
    "ssim": ("Likeness to the original (SSIM)", False),
    "sip": ("Mean change of a pixel (SIP)", False),
    "outside_anatomy": ("Share of a credible edit outside the anatomy", True),
    "second_model": ("Credible edits that also change the second model's call", True),
}


def summary_section(run: Explanation) -> Section:
    rows = [
        (title, words.estimate_text(estimate, percent=percent), sample_size(estimate, "image"))
        for name, (title, percent) in _FIGURES.items()
        if (estimate := run.summary.estimates.get(name))
    ]
    caption = (
        "An image without a credible edit counts with no gain, and with the likeness of its "
        "nearest miss. Intervals are 95%, by patient."
    )
    return Section("Figures", ("Measure", "Value", "From"), (3, 2, 2), rows, caption)


def candidate_row(case: ExplainedCase, edit: Edit) -> tuple[str | Cell, ...]:
    if edit.credible:
        verdict = Cell("Chosen" if edit is case.chosen else "Credible", "holds")
    else:
        verdict = Cell(capitalised(words.objections_text(edit)), "breaks")
    return (
        words.edit_title(edit),
        *map(words.score_text, (edit.score, edit.cpg, edit.ssim, edit.sip)),
        words.share_text(edit.outside_region),
        "–" if edit.other_findings is None else words.score_text(edit.other_findings),
        f"{sum(edit.survives.values())} of {len(edit.survives)}" if edit.flips else "–",
        {True: "yes", False: "no", None: "–"}[edit.flips_second],
        verdict,
    )


def candidates_section(case: ExplainedCase, caption: str = CANDIDATE_KEY) -> Section:
    rows = [candidate_row(case, edit) for edit in case.candidates]
    shares = (2, 1, 1, 1, 1, 1.1, 1, 1.2, 1.1, 3.4)
    return Section("Candidates", CANDIDATE_HEADER, shares, rows, caption)


def findings_section(findings: Sequence[GroundedFinding]) -> Section:
    rows = [
        (
            label_text(finding.label),
            "flagged" if finding.flagged else "not flagged",
            number(finding.score, percent=False),
            words.places_text(finding.places) or "–",
            words.share_text(finding.outside_anatomy),
        )
        for finding in findings
    ]
    kind = next((MAP_WORDS[finding.map] for finding in findings if finding.map), None)
    caption = f"Places are where the model looks, by {kind}. They need not be where a finding is."
    header = ("Finding", "Call", "Score", "Evidence at", "Outside the anatomy")
    return Section("Findings", header, (2, 1.4, 1, 4, 1.6), rows, caption if kind else "")


def method_section(run: Explanation) -> Section:
    examples = run.examples
    part = f"the split '{examples.split}' of" if examples.split else "some patients of"
    drawn_on = f"{count(examples.images, 'image')} from {part} '{examples.data}'"
    rows = [
        ("Images", f"{len(run.cases):,} of the {run.eligible:,} with that call, of {run.scored:,}"),
        ("Drawn on", f"{drawn_on}, {examples.labelled:,} of them labelled"),
    ]
    if examples.prior_steps:
        error = examples.prior_error
        redraws = "" if error is None else f"; its mean error on unseen images is {error:.3f}"
        rows.append(("Prior", f"Fitted in {examples.prior_steps:,} steps{redraws}"))
    if run.segmenter:
        rows.append(("Anatomy", run.segmenter.credit))
    rows += [("Second model", run.second_model or "None"), ("Device", run.device)]
    return Section("How it was made", ("", ""), (1, 5), rows)
