"""An audit's subgroups as tables."""

from collections import Counter, defaultdict

from overread.domain import catalogue, wording
from overread.domain.audit import Estimate
from overread.domain.sections import Cell, Section
from overread.domain.subgroups import GroupFigure, Slice, Subgroups, group_text
from overread_models.card import means_no_finding

_MOST_TABLES = 3
_MOST_ROWS = 40
_FEWEST_SLICES, _MOST_SLICES = 3, 12
_TITLE = "Worst groups"


def subgroup_sections(subgroups: Subgroups, label: str | None = None) -> list[Section]:
    """For one finding of the card, or for all."""
    labels = list(dict.fromkeys(figure.label for figure in subgroups.figures))
    shown = [at for at in labels if label in (None, at)]
    if len(shown) > _MOST_TABLES:
        telling = [each.label for each in subgroups.findings if each.label]
        telling += [each.label for each in subgroups.slices]
        shown = list(dict.fromkeys([*telling, *shown]))[:_MOST_TABLES]
    notes = [_passed_over_text(subgroups)]
    if label is None and len(shown) < len(labels):
        others = wording.count(len(labels) - len(shown), "other finding")
        notes.append(f"The tables of {others} are on the Audit page, and in --json.")
    sections = [_worst(subgroups, label)] if subgroups.slices else []
    if subgroups.not_searched:
        sections.append(Section(_TITLE, ("Result",), (1,), [[subgroups.not_searched]]))
    sections += [_groups(subgroups, at) for at in shown]
    if sections:
        last = sections[-1]
        caption = " ".join(filter(None, [last.caption, *notes]))
        sections[-1] = Section(last.title, last.header, last.shares, last.rows, caption)
    return sections


def _worst(subgroups: Subgroups, label: str | None) -> Section:
    slices = [at for at in subgroups.slices if at.label == label] or list(subgroups.slices)
    rank = {(at.subject, at.label, at.error): place for place, at in enumerate(subgroups.findings)}
    slices.sort(key=lambda at: rank.get((at.description, at.label, at.error), len(rank)))
    shown = min(_MOST_SLICES, max(_FEWEST_SLICES, sum(each.beyond_chance for each in slices)))
    hidden = len(slices) - shown
    rows: list[list[str | Cell]] = [
        [
            wording.capitalised(each.description),
            f"{wording.ERROR_WORDS[each.error].capitalize()}: {wording.finding_name(each.label)}",
            _per_thousand(each.within),
            _per_thousand(each.rest),
            _judgement(each),
        ]
        for each in slices[:shown]
    ]
    caption = (
        f"The worst of {wording.count(subgroups.comparisons, 'comparison')} of a group, or a pair "
        "of groups, with the rest. Being picked as the worst exaggerates a gap. One that could be "
        "chance may still be real: that is not a pass."
    )
    return Section(
        _TITLE,
        ("Studies", "Error", "Per 1,000 there", "In the rest", "Beyond chance?"),
        (2.2, 2, 2.2, 2.2, 1.8),
        rows,
        caption + (f" --json has {hidden:,} more." if hidden > 0 else ""),
    )


def _groups(subgroups: Subgroups, label: str) -> Section:
    by_factor: dict[str, dict[str, list[GroupFigure]]] = defaultdict(lambda: defaultdict(list))
    for figure in subgroups.figures:
        if figure.label == label:
            by_factor[figure.factor][figure.group].append(figure)
    telling = {factor for each in subgroups.slices if each.label == label for factor in each.groups}
    rows: list[list[str]] = []
    left_out = []
    for factor, groups in by_factor.items():
        if len(rows) >= _MOST_ROWS and factor not in {*telling, *subgroups.columns_asked}:
            left_out.append(factor)
            continue
        rows += [
            [wording.capitalised(group_text(factor, at)), *map(_figure, groups[at])]
            for at in groups
        ]
    metrics = dict.fromkeys(figure.metric for figure in subgroups.figures)
    caption = ["Unchanged images, with 95% intervals that are not adjusted for their number."]
    if means_no_finding(label) and "sensitivity" in metrics:
        caption.append(f"A miss of {wording.label_text(label)} is a false flag.")
    if left_out:
        caption.append(f"The figures by {wording.join(left_out)} are in --json.")
    return Section(
        f"Subgroups for {wording.label_text(label)}",
        ("Group", *(catalogue.metric(name).title for name in metrics)),
        (2.4, *[3.0] * len(metrics)),
        rows,
        " ".join(caption),
    )


def _passed_over_text(subgroups: Subgroups) -> str:
    """Without their headings, which reach reports and may themselves name a patient."""
    reasons = Counter(each.reason for each in subgroups.passed_over)
    parts = [f"{number} ({reason})" for reason, number in reasons.items()]
    return f"Columns not used: {'; '.join(parts)}. The JSON names them." if parts else ""


def _figure(figure: GroupFigure) -> str:
    text = wording.figure(figure, figure.metric)
    return text if figure.value is None else f"{text}, n = {figure.n:,}"


def _per_thousand(share: Estimate) -> str:
    value, low, high = (round(1000 * (at or 0)) for at in (share.value, share.low, share.high))
    return f"{value:,} ({low:,} to {high:,}), n = {share.n:,}"


def _judgement(each: Slice) -> Cell:
    if not each.beyond_chance:
        return Cell("Could be chance", each.verdict)
    return Cell(f"Yes: {wording.VERDICT_WORDS[each.verdict].lower()}", each.verdict)
