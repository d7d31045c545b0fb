"""Choosing the reference and the current set, and finding their studies."""

from datetime import date, timedelta

import numpy as np

from overread.decline.labels import Judged, rows_in
from overread.domain.columns import Coded
from overread.domain.decline import Span
from overread.domain.errors import InputError
from overread.domain.record import Booleans, Integers
from overread.domain.results import UNDATED, Results
from overread.metrics.weighted_sample import NOT_STATED, UNLABELLED, Studies

_GAP_DAYS = 60
_LEAST_SIDE = 0.1
_DAY = timedelta(1)


def studies_of(results: Results, labels: Judged) -> Studies:
    """A row for each result. A label table may know patients that the results do not."""
    rows = rows_in(results, labels)
    names = Coded.joined([results.patient_id, labels.patient_id, Coded.filled("", 1)])
    own, stated = names.codes[: len(results)], names.codes[len(results) :][rows]
    named = np.where(results.patient_id.equals(""), stated, own)
    alone = len(names.values) + results.accession.codes
    return Studies.build(
        day=results.day,
        flag=results.flag,
        score=results.score,
        patient=np.where(named == names.codes[-1], alone, named),
        truth=np.append(labels.value, UNLABELLED)[rows],
        chosen_by=np.append(labels.chosen_by, NOT_STATED)[rows],
        drawn=np.append(labels.drawn, False)[rows],
    )


def inside(results: Results, span: Span) -> Booleans:
    rows = results.version.equals(span.version) if span.version else np.ones(len(results), bool)
    if span.first or span.last:
        first, last = (span.first or date.min).toordinal(), (span.last or date.max).toordinal()
        rows &= (results.day >= first) & (results.day <= last)
    return rows


def choose_periods(
    reference: Span | None, current: Span | None, labelled_days: Integers
) -> tuple[Span, Span, str | None]:
    """What is not given follows from the dates alone. The text says how."""
    days = np.sort(labelled_days[labelled_days != UNDATED])
    if not len(days):
        raise InputError(
            "The labelled studies have no dates, so they make no periods. Import results with a "
            "study date, or compare two versions (--reference-version, --current-version)."
        )
    if reference and current:
        if (reference.last or date.max) >= (current.first or date.min):
            raise InputError(
                "The reference period must end before the current one begins. Change one of them."
            )
        return reference, current, None
    if reference:
        if (reference.last or date.max).toordinal() >= days[-1] or not reference.last:
            raise InputError("No labelled study is later than the reference. End it earlier.")
        after = Span(first=reference.last + _DAY)
        return reference, after, "The current period is all that follows the reference."
    if current:
        if (current.first or date.min).toordinal() <= days[0] or not current.first:
            raise InputError(
                "No labelled study is earlier than the current period. Start it later."
            )
        before = Span(last=current.first - _DAY)
        return before, current, "The reference is all that precedes the current period."
    return _split(days)


def _split(days: Integers) -> tuple[Span, Span, str]:
    steps = np.diff(days)
    if not steps.any():
        raise InputError(
            "The labelled studies are all of one day, so there is nothing to compare them with. "
            "Add labels from another period, or compare two versions."
        )
    cuts = np.flatnonzero(steps)
    imbalance = np.abs((cuts + 1) / len(days) - 0.5)
    gaps = cuts[(steps[cuts] >= _GAP_DAYS) & (imbalance <= 0.5 - _LEAST_SIDE)]
    cut = gaps[steps[gaps].argmax()] if len(gaps) else cuts[imbalance.argmin()]
    how = "at their longest gap" if len(gaps) else "into an earlier and a later half"
    first, end, start, last = (date.fromordinal(days[at]) for at in (0, cut, cut + 1, -1))
    note = f"No periods were chosen, so the labelled studies were split by date, {how}."
    return Span(first=first, last=end), Span(first=start, last=last), note


def closed(span: Span, days: Integers) -> Span:
    """With the dates of its own studies at the ends that were left open."""
    if not len(days) or (days == UNDATED).any():
        return span
    return Span(
        first=span.first or date.fromordinal(days.min()),
        last=span.last or date.fromordinal(days.max()),
        version=span.version,
    )
