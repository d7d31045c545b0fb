"""Which studies count: each once, with the exams of which the tool said nothing."""

from dataclasses import replace

import numpy as np

from overread.domain.columns import Coded
from overread.domain.record import Integers
from overread.domain.results import ANALYSED, DESCRIBING, NO_RESULT, UNDATED, Results
from overread.domain.scores import UNKNOWN

# Silence is an outage, not a run of negatives, where this many results would have been due.
_RESULTS_DUE = 10


def once_each(results: Results) -> Results:
    """Of several versions' results for one study, the first: it is what clinicians saw."""
    if len(results.version.values) < 2:
        return results
    keys = results.accession.codes.astype(np.int64) * len(results.finding.values)
    keys += results.finding.codes
    if np.bincount(keys).max(initial=0) < 2:
        return results
    began = np.full(len(results.version.values), np.iinfo(np.int32).max)
    np.minimum.at(began, results.version.codes, results.day)
    issued = results.issued if results.issued.all() else np.zeros(len(results))
    order = np.lexsort((began[results.version.codes], issued))
    return results[np.sort(order[np.unique(keys[order], return_index=True)[1]])]


def with_exams(results: Results, exams: Results, *, positives_only: bool) -> Results:
    """The exam list fills in what results leave unsaid, and adds the studies that they lack."""
    if not len(exams) or not len(results):
        return results
    row_of_code = np.full(len(exams.accession.values) + 1, -1)
    row_of_code[exams.accession.codes] = np.arange(len(exams))
    exam = row_of_code[results.accession.codes_in(exams.accession)]
    results = _described(results, exams, exam)
    heard = _days_heard(results, exams)
    parts = [results]
    for finding in results.finding.used():
        lacking = np.ones(len(exams), bool)
        lacking[exam[results.finding.equals(finding) & (exam >= 0)]] = False
        silent = exams[lacking]
        negative = np.isin(silent.day, heard) & positives_only
        parts.append(
            replace(
                silent,
                finding=Coded.filled(finding, len(silent)),
                status=np.where(negative, ANALYSED, NO_RESULT).astype(np.int8),
                flag=np.where(negative, 0, UNKNOWN).astype(np.int8),
            )
        )
    joined = Results.joined(parts)
    return _inside_the_list(joined, exams) if positives_only else joined


def _described(results: Results, exams: Results, exam: Integers) -> Results:
    listed = exam >= 0
    filled = {}
    for name in DESCRIBING:
        own, both = (
            getattr(results, name),
            Coded.joined([getattr(at, name) for at in (results, exams)]),
        )
        theirs = both.codes[len(results) :][exam]
        codes = np.where(listed & own.equals(""), theirs, both.codes[: len(results)])
        filled[name] = Coded(codes, both.values)
    return replace(
        results,
        day=np.where(listed & (results.day == UNDATED), exams.day[exam], results.day),
        age=np.where(listed & np.isnan(results.age), exams.age[exam], results.age),
        **filled,  # type: ignore[arg-type]
    )


def _days_heard(results: Results, exams: Results) -> Integers:
    """The days on which the feed can be taken to have been running."""
    days = np.unique(results.day[results.day != UNDATED])
    if not len(days):
        return np.array([UNDATED])
    listed = np.sort(exams.day)
    listed = listed[listed != UNDATED]
    span = np.searchsorted(listed, days[-1], "right") - np.searchsorted(listed, days[0])
    share = min(len(np.unique(results.accession.codes)) / max(span, 1), 1)
    # The silences before the first result and after the last are judged like the others.
    unheard = listed[~np.isin(listed, days)]
    silence = np.searchsorted(days, unheard)
    quiet = np.bincount(silence)[silence] * share < _RESULTS_DUE
    return np.concatenate([days, np.unique(unheard[quiet])])


def _inside_the_list(results: Results, exams: Results) -> Results:
    """A positive on a day that the list lacks has no denominator, and would read as 100%."""
    outside = ~np.isin(results.day, exams.day) & (results.status == ANALYSED)
    return replace(results, flag=np.where(outside, UNKNOWN, results.flag).astype(np.int8))
