"""A comparison's headline and summary, in missed cases and false flags per 1,000."""

from collections import Counter
from collections.abc import Iterator, Sequence

from overread.domain import wording
from overread.domain.comparison import ComparedCell, Difference, Outcome
from overread.domain.comparison_wording import extra_errors
from overread.domain.plan import BASELINE
from overread.domain.wording import ERROR_WORDS, count, finding_name, join, per_thousand

Names = tuple[str, str]
_LEADER: dict[Outcome | None, int] = {
    "a_better": 0,
    "a_better_in_part": 0,
    "b_better": 1,
    "b_better_in_part": 1,
}
_TRADES = ("trade", "likely_trade")


def headline(cells: Sequence[ComparedCell], verdict: Outcome, names: Names) -> str:
    baselines = [cell for cell in cells if cell.shift == BASELINE]
    lead = _most_telling(baselines)
    of = f" for {finding_name(lead.label)}" if baselines[1:] else ""
    if verdict == "unlabelled":
        differing = per_thousand(1 - (lead.agreement.value or 0))
        return (
            f"The two disagree{of} on {differing} per 1,000 unchanged studies; without labels, "
            "neither can be called better"
        )
    side = _LEADER.get(verdict, 0)
    opening = {
        "trade": "a trade" if lead.verdict == "trade" else "each is better for some findings",
        "likely_trade": "probably a trade" + (", over all findings" if baselines[1:] else ""),
        "similar": "no difference that matters",
        "inconclusive": "too few cases to tell",
        "a_better": f"{names[0]} is better",
        "b_better": f"{names[1]} is better",
    }.get(verdict, f"{names[side]} is better in part")
    amounts = join([_amount(each, side) for each in lead.errors if each.p_value is not None])
    subject = "it" if verdict in _LEADER else names[side]
    text = f"On unchanged images, {opening}: {subject} has {amounts} per 1,000{of}"
    return text + _otherwise_under_shift(cells, verdict, names)


def summary(cells: Sequence[ComparedCell], names: Names) -> str:
    baselines = [cell for cell in cells if cell.shift == BASELINE]
    shifted = [cell for cell in cells if cell.shift != BASELINE]
    lead = _most_telling(baselines)
    if lead.verdict == "unlabelled":
        return " ".join(_without_labels(lead, shifted, names))
    sentences = [_both_errors(lead, names)]
    if baselines[1:]:
        sentences.append(f"Of {count(len(baselines), 'finding')}, {_tally(baselines, names)}.")
    if shifted:
        sentences.append(f"Of {count(len(shifted), 'test')} under shift, {_tally(shifted, names)}.")
    sentences += _largest_leads(shifted, names, several=len(baselines) > 1)
    return " ".join(sentences)


def _most_telling(baselines: Sequence[ComparedCell]) -> ComparedCell:
    def weight(cell: ComparedCell) -> tuple[bool, bool, bool, float]:
        shown = [each for each in cell.errors if each.verdict in _LEADER]
        sizes = [abs(each.difference.value or 0) for each in shown or cell.errors]
        size = max(sizes, default=1 - (cell.agreement.value or 0))
        return bool(cell.errors), cell.verdict in _TRADES, bool(shown), size

    return max(baselines, key=weight)


def _amount(found: Difference, side: int) -> str:
    assert found.error
    lead = (found.difference.value or 0) * (-1 if side else 1)
    errors = ERROR_WORDS[found.error]
    if abs(lead) < 1e-12:
        return f"as many {errors}"
    size = "under 1" if round(lead * 1000) == 0 else per_thousand(abs(lead))
    return f"{size} {'fewer' if lead > 0 else 'more'} {errors}"


def _otherwise_under_shift(cells: Sequence[ComparedCell], verdict: Outcome, names: Names) -> str:
    """The headline must not hide that everyday shifts tell another story."""
    everyday = [cell for cell in cells if cell.shift != BASELINE and cell.plausible]
    leaders = {_LEADER.get(each.verdict) for cell in everyday for each in cell.errors}
    others = [names[side] for side in (0, 1) if side in leaders and side != _LEADER.get(verdict)]
    if verdict in _TRADES or not others:
        return ""
    who = "each" if others[1:] else others[0]
    return f". Under some everyday shifts, {who} makes fewer errors of one kind or both"


def _both_errors(cell: ComparedCell, names: Names) -> str:
    missed, false = cell.errors
    return (
        f"With 95% intervals, {names[0]} minus {names[1]}: missed cases "
        f"{extra_errors(missed.difference)} per 1,000 studies with {finding_name(cell.label)} "
        f"(n = {missed.a.n:,}); false flags {extra_errors(false.difference)} per 1,000 without "
        f"(n = {false.a.n:,})."
    )


def _tally(cells: Sequence[ComparedCell], names: Names) -> str:
    counts = Counter(cell.verdict for cell in cells)
    phrases: dict[Outcome, str] = {
        "a_better": f"{names[0]} is better in",
        "a_better_in_part": f"{names[0]} is better in part in",
        "b_better": f"{names[1]} is better in",
        "b_better_in_part": f"{names[1]} is better in part in",
        "trade": "misses are traded for false flags in",
        "likely_trade": "such a trade is likely in" if counts["trade"] else "a trade is likely in",
        "similar": "there is no difference that matters in",
        "inconclusive": "there are too few cases to tell in",
        "unlabelled": "there are no labels in",
    }
    return join([f"{words} {counts[key]:,}" for key, words in phrases.items() if counts[key]])


def _largest_leads(cells: Sequence[ComparedCell], names: Names, *, several: bool) -> Iterator[str]:
    """The largest for each model, at everyday levels. One trade may be the largest for both."""
    leads = [
        (abs(each.difference.value or 0), _LEADER[each.verdict], cell)
        for cell in cells
        for each in cell.errors
        if cell.plausible and each.verdict in _LEADER
    ]
    told: dict[int, ComparedCell] = {}
    for _, side, cell in sorted(leads, key=lambda lead: -lead[0]):
        if side in told or cell in told.values():
            continue
        opening = "Another is" if told else "The largest everyday difference is"
        amounts = join([_amount(each, side) for each in cell.errors if each.p_value is not None])
        of = f" for {finding_name(cell.label)}" if several else ""
        yield (
            f"{opening} under {wording.condition_text(cell.condition)}, where {names[side]} has "
            f"{amounts} per 1,000{of}."
        )
        told[side] = cell


def _without_labels(
    lead: ComparedCell, shifted: Sequence[ComparedCell], names: Names
) -> Iterator[str]:
    rate = lead.of("flag_rate")
    yield (
        f"They agree on {wording.figure(lead.agreement, 'flag_rate')} of "
        f"{wording.sample_size(lead.agreement)}. {names[0]} calls {wording.label_text(lead.label)} "
        f"in {wording.figure(rate.a, 'flag_rate')}, and {names[1]} in "
        f"{wording.figure(rate.b, 'flag_rate')}."
    )
    if everyday := [cell for cell in shifted if cell.plausible and cell.label == lead.label]:
        cell = max(everyday, key=lambda at: abs(at.of("flip_rate").difference.value or 0))
        flips = cell.of("flip_rate")
        yield (
            f"Among everyday shifts, their steadiness differs most under "
            f"{wording.condition_text(cell.condition)}, where {names[0]} changes "
            f"{wording.figure(flips.a, 'flip_rate')} of its calls and {names[1]} "
            f"{wording.figure(flips.b, 'flip_rate')}. A steadier model may be steadily wrong."
        )
