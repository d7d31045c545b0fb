"""The two sets of labelled studies that a request means."""

from dataclasses import dataclass

import numpy as np

from overread.decline.assessment import Assessment
from overread.decline.labels import Judged, rows_in
from overread.decline.sets import choose_periods, closed, inside, studies_of
from overread.domain.decline import Span
from overread.domain.decline_wording import span_text
from overread.domain.errors import InputError
from overread.domain.results import UNDATED
from overread.domain.wording import count, join
from overread.monitor.denominator import once_each
from overread.operations.declining.requests import CheckDecline, read_span
from overread.operations.tool_results import ToolResults


@dataclass(frozen=True)
class Subject:
    assessment: Assessment
    reference: Span
    current: Span
    notes: tuple[str, ...]


def subject_of(held: ToolResults, labels: Judged, request: CheckDecline) -> Subject:
    versions, wanted = versions_of(held, request), held.findings(request.finding)
    results = held.results if versions else once_each(held.results)
    if request.finding is not None:
        results, labels = results.of_finding(wanted[0]), labels[labels.finding.equals(wanted[0])]
    studies, decided = studies_of(results, labels), results.decided
    usable = studies.labelled & decided
    if not usable.any():
        raise _nothing_to_compare(held, len(labels), bool(studies.labelled.any()))
    given = read_span(request.reference), read_span(request.current)
    if versions:
        reference, current = (
            (span or Span()).model_copy(update={"version": version})
            for span, version in zip(given, versions, strict=True)
        )
        how = None
    else:
        reference, current, how = choose_periods(*given, studies.day[usable])
    old, new = inside(results, reference), inside(results, current)
    for side, span, rows in (("reference", reference, old), ("current", current, new)):
        if not (rows & decided).any():
            raise InputError(
                f"The {side} set ({span_text(span)}) holds no flagged or unflagged result. "
                "Choose another."
            )
    compared = old | new
    findings = results.finding[usable & compared].used() or results.finding[usable].used()
    sets = {}
    for name in findings:
        own = results.finding.equals(name) & decided
        sets[name] = studies[own & old], studies[own & new]
    unjudged = studies.labelled & ~decided & compared
    ill = int((studies.truth[unjudged] == 1).sum())
    left_out = {
        "whose study has no result yet": rows_in(labels, results) < 0,
        f"where the tool reached no decision, {ill:,} of them with the finding": unjudged,
        "whose study has no date": usable & ~compared & (studies.day == UNDATED),
    }
    notes = [how] if how else []
    notes += [
        f"Left out: {count(int(at.sum()), 'label')} {why}."
        for why, at in left_out.items()
        if at.any()
    ]
    if unlabelled := [name for name in wanted if name not in findings]:
        notes.append(f"Not tested, for lack of labels: {join(unlabelled)}.")
    return Subject(
        Assessment(sets),
        closed(reference, results.day[old]),
        closed(current, results.day[new]),
        tuple(notes),
    )


def versions_of(held: ToolResults, request: CheckDecline) -> tuple[str, str] | None:
    old, new = request.reference_version, request.current_version
    if old is None and new is None:
        return None
    known = held.tool.holdings.versions
    if old not in known or new not in known or old == new:
        raise InputError(
            "Give two different versions, as --reference-version and --current-version. The "
            f"results of '{held.tool.name}' name {join(list(known)) or 'none'}."
        )
    if held.tool.profile.positives_only:
        raise InputError(
            f"'{held.tool.name}' sends only positive results, so nothing says which version "
            "cleared a study. Compare the periods in which each version ran."
        )
    return str(old), str(new)


def _nothing_to_compare(held: ToolResults, labels: int, matched: bool) -> InputError:
    name = held.tool.name
    if not labels:
        return InputError(
            f"'{name}' has no labels to test with. Give a label table (--labels), or have a sample "
            "read (`overread review draw`)."
        )
    if matched and np.isfinite(held.results.score).any() and not held.results.decided.any():
        return InputError(
            f"'{name}' has scores but no threshold, so nothing is flagged. Give each finding's "
            "threshold in the tool's record."
        )
    return InputError(
        f"No labelled study has a flagged or unflagged result from '{name}'. Import their results, "
        "and check that the labels name studies as the tool does."
    )
