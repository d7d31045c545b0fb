"""What a test for decline found and assumed, in words."""

from collections.abc import Iterator, Sequence

from overread.decline.assessment import Assessment
from overread.decline.comparison import verdict_of
from overread.domain import wording
from overread.domain.decline import Compared, Counted, Reading
from overread.domain.decline_wording import METRIC_TITLES, VERDICT_WORDS, fall_text, finding_title

_HARMS = {"sensitivity": "more missed cases", "specificity": "more false flags"}
_NAMED = 3


def headline(rows: Sequence[Compared]) -> str:
    if fallen := [row for row in rows if row.verdict == "declined"]:
        harms = [_HARMS[name] for name in _HARMS if any(row.metric == name for row in fallen)]
        return f"Declined: {wording.join(harms) or 'its scores rank studies less well'}"
    return "No decline shown" if verdict_of(rows) == "no_decline_shown" else "Too few cases to tell"


def summary(rows: Sequence[Compared]) -> str:
    if fallen := [row for row in rows if row.verdict == "declined"]:
        fallen.sort(key=lambda row: (row.metric == "auroc", row.finding is None))
        rest = len(fallen[_NAMED:])
        more = f" And {wording.count(rest, 'more decline')}." if rest else ""
        return " ".join(map(change_text, fallen[:_NAMED])) + more
    if lacking := next((row for row in rows[:2] if row.difference.value is None), None):
        why = lacking.difference.not_estimable
        return f"{METRIC_TITLES[lacking.metric]} is not estimable: {why}. This is not a pass."
    falls = [
        f"{fall_text(row.possible_fall, row.metric)} in {row.metric}"
        for row in rows[:2]
        if row.possible_fall
    ]
    text = _reach(rows[0])
    if falls:
        text += f" The intervals still allow a fall of {wording.join(falls)}."
    if verdict_of(rows) == "too_few_cases":
        return f"{text} This is not a pass: label more studies."
    thin = {row.finding for row in rows if row.verdict == "too_few_cases" and row.metric in _HARMS}
    if thin:
        text += f" Too few cases to tell for {wording.count(len(thin), 'finding')}."
    return f"{text} This does not show that the tool performs well: read the current figures."


def _reach(row: Compared) -> str:
    if row.detectable_fall is None:
        return "These labels could not reliably show even a large fall in sensitivity."
    what = "sensitivity" if row.finding else "mean sensitivity"
    fall = fall_text(row.detectable_fall, row.metric)
    return f"These labels would show a fall in {what} of about {fall}, four times in five."


def change_text(row: Compared) -> str:
    return (
        f"{finding_title(row.finding)}: {row.metric.replace('auroc', 'AUROC')} went from "
        f"{_move(row)}, a change of {wording.change(row.difference, row.metric)}."
    )


def caution(assessment: Assessment) -> str | None:
    if other := assessment.if_enriched:
        withheld = verdict_of(assessment.results) == "declined" and not assessment.confirmed
        return (
            "Say how the labelled studies were chosen (--chosen-by): the figures depend on it. "
            "They are weighted as if chosen by the tool's flag. If they were picked because the "
            f"truth was known, those figures are wrong, and {_outcome(other)}."
            + (" No alert is raised until you say." if withheld else "")
        )
    if assessment.wrongly_called_enriched:
        return (
            "The labels are said to be chosen by the truth, but the tool flagged more of them, or "
            "fewer, than its flag rate allows. If its flag played a part in choosing them, these "
            "figures are wrong: add the table again, as chosen by the flag (--chosen-by flag)."
        )
    if assessment.mostly_flagged:
        return (
            "Flagged studies were labelled far more often than unflagged ones, and the figures are "
            "weighted for that. They hold only if the unflagged ones were picked at random: known "
            "misses among them make sensitivity too low. A review queue draws a fair sample."
        )
    return None


def notes(assessment: Assessment, counts: Sequence[Counted]) -> Iterator[str]:
    if weighted := [at for at in counts if at.weighting == "flag"]:
        yield (
            f"Only some studies are labelled ({_coverage(weighted)}), so they are weighted back to "
            "all the studies of their period, by flag. This assumes that among flagged studies, "
            "and among unflagged ones, having the finding made a label no more likely."
        )
    if any(at.weighting == "truth" for at in counts):
        yield (
            "Labels chosen by the truth are counted as they are, and give no PPV. This assumes "
            "that the tool's answer played no part in choosing them."
        )
    if left_out := sum(at.left_out for at in counts):
        yield (
            f"Left out: {wording.count(left_out, 'label')} from weeks in which only flagged or "
            "only unflagged studies were labelled, or chosen in another way than most of the set."
        )
    if misses := sum(at.known_misses for at in counts):
        yield (
            f"Left out: {wording.count(misses, 'label')} of unflagged studies. None is negative, "
            "so they are taken for known misses, which cannot say how many were missed in all. "
            "A review queue can."
        )
    if unread := sum(at.taken_as_unread for at in counts):
        yield (
            f"So many labels are uncertain or NA ({unread:,}) that their studies are taken as "
            "unread, and the others weighted to stand for them."
        )
    if uncertain := sum(at.uncertain for at in counts):
        present, absent = assessment.readings[:2]
        yield (
            f"Left out: {wording.count(uncertain, 'uncertain label')}. Were all present, "
            f"{_outcome(present)}. Were all absent, {_outcome(absent)}."
        )
    if assessment.results[0].finding is None:
        yield (
            "'All findings' is a mean in which each finding weighs the same in both sets, so a "
            "change in their mix is no decline."
        )


def _coverage(counts: Sequence[Counted]) -> str:
    parts = []
    for side in dict.fromkeys(at.set for at in counts):
        own = [
            (at.flagged_labelled, at.flagged, at.unflagged_labelled, at.unflagged)
            for at in counts
            if at.set == side
        ]
        totals = map(sum, zip(*own, strict=True))
        parts.append("{}: {:,} of {:,} flagged, {:,} of {:,} unflagged".format(side, *totals))
    return "; ".join(parts)


def _outcome(reading: Reading) -> str:
    moves = [
        f"{at.metric} {_move(at)}" for at in reading.results[:2] if at.difference.low is not None
    ]
    figures = f" ({', '.join(moves)})" if moves else ""
    return f"the verdict would be '{VERDICT_WORDS[reading.verdict].lower()}'{figures}"


def _move(row: Compared) -> str:
    percent = row.metric != "auroc"
    return " to ".join(
        wording.number(at.value or 0, percent=percent) + "%" * percent
        for at in (row.reference, row.current)
    )
