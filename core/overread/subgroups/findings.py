"""From the search to a few findings, in missed cases and false flags."""

import math
from collections import defaultdict
from collections.abc import Sequence

from overread.domain import wording
from overread.domain.audit import Estimate, Finding, Verdict
from overread.domain.plan import AuditPlan
from overread.domain.record import Booleans, Integers
from overread.domain.subgroups import FEWEST_PATIENTS, GroupFigure, Slice, Subgroups
from overread.metrics.proportions import proportion
from overread.subgroups.search import Search, Worst
from overread.subgroups.slices import description, members_of

MOST_FINDINGS = 4
_REMEDY = (
    "Review this group's errors: its cases may be harder, or its labels less sure. If the errors "
    "are the model's, do not rely on it for these studies until it has a threshold of their own, "
    "or has been retrained with more of them and audited again."
)


def conclude(search: Search, figures: tuple[GroupFigure, ...], plan: AuditPlan) -> Subgroups:
    slices: list[Slice] = []
    members = {}
    for worst in search.worst:
        if worst.beyond_chance:
            members[len(slices)] = members_of(worst.candidate)
        if worst.beyond_chance or all(each.label != worst.risk.label for each in slices):
            slices.append(_measured(worst, search.patients, plan.tolerance))
    why = "No slice has a greater share of errors than the rest, so there is no worst one."
    if not search.comparisons:
        why = (
            f"Too few cases to tell: no group has {FEWEST_PATIENTS} labelled patients of one class "
            "and others to compare them with."
        )
    return Subgroups(
        findings=tuple(
            _finding(story, search.comparisons) for story in _stories(members, slices, plan)
        ),
        figures=figures,
        slices=tuple(slices),
        comparisons=search.comparisons,
        not_searched="" if slices else why,
    )


def _measured(worst: Worst, patients: Integers, tolerance: float) -> Slice:
    risk, members = worst.risk, members_of(worst.candidate)
    within, rest = (
        proportion(risk.wrong[rows], patients[rows], "there are no cases")
        for rows in (risk.exposed & members, risk.exposed & ~members)
    )
    gap = _difference(within, rest, len(set(patients[risk.exposed].tolist())))
    verdict: Verdict = "breaks" if round(gap.value or 0, 12) > tolerance else "worse"
    return Slice(
        description=description(worst.candidate),
        groups={part.factor: part.group for part in worst.candidate},
        label=risk.label,
        error=risk.error,
        within=within,
        rest=rest,
        gap=gap,
        p_adjusted=math.exp(min(0, worst.log_p)),
        verdict=verdict if worst.beyond_chance else "inconclusive",
        beyond_chance=worst.beyond_chance,
    )


def _difference(one: Estimate, other: Estimate, patients: int) -> Estimate:
    """With Newcombe's interval, which is built from those of the two shares."""
    (value, low, high), (less, lower, higher) = (
        (at.value or 0.0, at.low or 0.0, at.high or 0.0) for at in (one, other)
    )
    return Estimate(
        value=value - less,
        low=value - less - math.hypot(value - low, higher - less),
        high=value - less + math.hypot(high - value, less - lower),
        n=one.n + other.n,
        patients=patients,
    )


def _stories(
    members: dict[int, Booleans], slices: Sequence[Slice], plan: AuditPlan
) -> list[list[Slice]]:
    """`members` has those beyond chance. A story is led by its simplest slice, and of those by the
    one whose gap is most surely large."""

    def weight(each: Slice) -> tuple[bool, float]:
        is_worse_error = plan.worse_error == {"missed": "miss", "false": "false_flag"}[each.error]
        return each.verdict != "breaks", -(each.gap.low or 0.0) * (1 + is_worse_error)

    def retells(at: int, lead: int) -> bool:
        one, other = slices[at], slices[lead]
        shared = (members[at] & members[lead]).sum()
        is_nested = shared in (members[at].sum(), members[lead].sum())
        is_alike = one.error == other.error and one.groups.keys() >= other.groups.keys()
        return one.groups == other.groups or (is_nested and is_alike and one.label != other.label)

    stories: dict[int, list[Slice]] = defaultdict(list)
    for at in sorted(members, key=lambda at: (len(slices[at].groups), weight(slices[at]))):
        stories[next((lead for lead in stories if retells(at, lead)), at)].append(slices[at])
    return sorted(stories.values(), key=lambda story: weight(story[0]))[:MOST_FINDINGS]


def _finding(story: Sequence[Slice], comparisons: int) -> Finding:
    lead, name = story[0], wording.finding_name(story[0].label)
    effect, among = ("misses", "with") if lead.error == "missed" else ("falsely flags", "without")
    within, rest = (wording.per_thousand(at.value or 0.0) for at in (lead.within, lead.rest))
    sentences = [
        f"{wording.ERROR_WORDS[lead.error].capitalize()} are {within} per 1,000 studies {among} "
        f"{name} in this group, against {rest} in the rest."
    ]
    for error, words in wording.ERROR_WORDS.items():
        if also := [at for at in story[1:] if at.error == error]:
            names = wording.join(list(dict.fromkeys(wording.finding_name(at.label) for at in also)))
            nearby = "" if all(at.groups == lead.groups for at in also) else ", or one like it,"
            sentences.append(f"The group{nearby} also has more {words} for {names}.")
    p_value = "p < 0.001" if lead.p_adjusted < 0.001 else f"p = {lead.p_adjusted:.3f}"
    return Finding(
        kind="subgroup",
        subject=lead.description,
        label=lead.label,
        verdict=lead.verdict,
        harm=lead.gap.value or 0.0,
        error=lead.error,
        title=f"{wording.capitalised(lead.description)}: the model {effect} {name} more often",
        message=" ".join(sentences),
        evidence=f"{_errors(lead.within)}, against {_errors(lead.rest)}: a gap of "
        f"{wording.change(lead.gap, 'sensitivity')}; {p_value}, adjusted for "
        f"{wording.count(comparisons, 'comparison')}. This group was picked for being the worst, "
        "so expect a smaller gap on new studies.",
        remedy=_REMEDY,
    )


def _errors(share: Estimate) -> str:
    wrong = round((share.value or 0.0) * share.n)
    return f"{wrong:,} wrong in {wording.sample_size(share)}"
