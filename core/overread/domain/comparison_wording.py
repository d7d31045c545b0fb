"""How the outcome of a comparison of two models is written."""

from overread.domain.audit import Estimate, Verdict
from overread.domain.audit_wording import audited_part_text
from overread.domain.comparison import Comparison, Outcome
from overread.domain.wording import count

OUTCOME_WORDS: dict[Outcome, str] = {
    "a_better": "A better",
    "b_better": "B better",
    "a_better_in_part": "A better in part",
    "b_better_in_part": "B better in part",
    "trade": "Trade",
    "likely_trade": "Likely trade",
    "similar": "No difference that matters",
    "inconclusive": "Too few cases to tell",
    "unlabelled": "No labels to judge by",
}
SHOWN_AS: dict[Outcome, Verdict] = {
    "a_better": "holds",
    "b_better": "worse",
    "a_better_in_part": "inconclusive",
    "b_better_in_part": "worse",
    "trade": "worse",
    "likely_trade": "worse",
    "similar": "holds",
    "inconclusive": "inconclusive",
    "unlabelled": "inconclusive",
}
"""Whose sign and colour a headline takes. A is the newcomer, so its loss gets no tick."""


def signed_thousandths(share: float) -> str:
    rounded = round(share * 1000)
    return f"{rounded:+,}".replace("-", "−") if rounded else "0"


def extra_errors(difference: Estimate) -> str:
    """A's errors less B's, per 1,000, from its lead in sensitivity or specificity."""
    if difference.value is None or difference.low is None or difference.high is None:
        return f"not estimable: {difference.not_estimable}"
    ordered = (difference.value, difference.high, difference.low)
    value, low, high = (signed_thousandths(-each) for each in ordered)
    return f"{value} ({low} to {high})"


def p_text(p_value: float | None) -> str:
    if p_value is None:
        return ""
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def studies_text(comparison: Comparison) -> str:
    return (
        f"{audited_part_text(comparison.data)}: {count(comparison.studies, 'study')} of "
        f"{count(comparison.patients, 'patient')}, each scored by both models at every level"
    )


def verdict_rule(comparison: Comparison) -> str:
    limit = f"{comparison.margin * 1000:g} per 1,000"
    return (
        f"Better: fewer errors of one kind, beyond chance, and {limit} more of the other are ruled "
        "out. In part: the other error may be more frequent. Trade: fewer of one and more of "
        "the other; likely, if only one of the two passes its test. "
        f"No difference that matters: {limit} either way is ruled out for both."
    )


def map_caption(comparison: Comparison, label: str) -> str:
    figures = "A's missed cases and false flags minus B's, per 1,000: below zero favours A."
    figures += " Two that are alike may both have failed: see the breaking points."
    if comparison.baseline(label).verdict == "unlabelled":
        figures = (
            "Per 1,000 studies: those on which the two disagree, and each one's changed calls."
        )
    return f"{figures} * Beyond everyday variation."
