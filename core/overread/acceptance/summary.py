"""An acceptance test in a few sentences."""

from collections.abc import Iterator, Sequence

from overread.acceptance.analysis import Analysis
from overread.acceptance.judging import overall
from overread.domain import catalogue, wording
from overread.domain.acceptance import Check, CriteriaOrigin, Subgroup, Subject
from overread.domain.acceptance_wording import named
from overread.domain.wording import count, join

_MOST_NAMED = 3


def headline(checks: Sequence[Check], origin: CriteriaOrigin) -> str:
    return _verdict(checks) + " (not fixed beforehand)" * bool(origin.caveat)


def _verdict(checks: Sequence[Check]) -> str:
    verdict, total = overall(checks), len(checks)
    if verdict is None:
        return "No verdict: there are no criteria"
    alike = sum(check.verdict == verdict for check in checks)
    state = {"pass": "met", "fail": "missed", "inconclusive": "not settled"}[verdict]
    if total == 1:
        return f"{verdict.capitalize()}: the criterion is {state}"
    every = "both" if total == 2 else f"all {total}"
    which = every if alike == total else f"{alike} of {total}"
    return f"{verdict.capitalize()}: {which} criteria {'is' if alike == 1 else 'are'} {state}"


def summary(
    analysis: Analysis, origin: CriteriaOrigin, unlabelled: Sequence[str], other: Subject | None
) -> str:
    parts = [*_deciding(analysis), *_selected(analysis), origin.caveat, *_undecided(analysis)]
    parts += [*_uncertain(analysis), *_weak_groups(analysis)]
    if unlabelled:
        parts.append(
            f"Not tested, having no labels: {_some(list(map(wording.label_text, unlabelled)))}."
        )
    if other:
        parts.append(_compared(analysis, other))
    return " ".join(filter(None, parts))


def _some(parts: list[str]) -> str:
    rest = len(parts) - _MOST_NAMED
    return join([*parts[:_MOST_NAMED], f"{rest} more"] if rest > 1 else parts)


def _of(analysis: Analysis, label: str, words: str) -> str:
    return f"{words} for {named(label)}" if len(analysis.flow) > 1 else words


def _title(metric: str) -> str:
    title = catalogue.metric(metric).title
    return title if title[:2].isupper() else title[0].lower() + title[1:]


def _deciding(analysis: Analysis) -> Iterator[str]:
    verdict = overall(analysis.checks)
    deciding = [check for check in analysis.checks if check.verdict == verdict]
    if not deciding:
        yield "Set criteria to get a pass or a fail."
        return
    if verdict == "pass":
        yield (
            "The whole 95% interval clears the bar each time."
            if deciding[1:]
            else "The whole 95% interval clears the bar."
        )
        return
    # The one that needs the most decides how long the test must go on.
    first = max(deciding, key=lambda check: check.studies_needed or float("inf"))
    requirement = _of(analysis, first.label, first.criterion.requirement)
    yield f"{requirement} is required, and it is {wording.figure(first, first.metric)}."
    if first.value is not None and first.advice:
        yield first.advice


def _selected(analysis: Analysis) -> Iterator[str]:
    for label, selection in list(analysis.selections.items())[:_MOST_NAMED]:
        yield (
            f"{selection.flagged_labelled:.0%} of {_of(analysis, label, 'the labelled studies')} "
            f"were flagged, against {selection.flagged_in_all:.0%} of all."
        )
        found, cleared = (
            wording.figure(selection.weighted[at], at) for at in ("sensitivity", "specificity")
        )
        if selection.stated:
            yield "So sensitivity, specificity and AUROC are weighted back to all studies."
        elif selection.weighted["sensitivity"].value is None:
            yield "If they were chosen by their flag, they cannot show what the tool misses."
        else:
            yield (
                f"If they were chosen by their flag, sensitivity is {found} and specificity "
                f"{cleared}."
            )


def _undecided(analysis: Analysis) -> Iterator[str]:
    worst = {flow.label: flow.worst_case_sensitivity for flow in analysis.flow}
    for check in analysis.checks:
        if check.metric == "sensitivity" and check.verdict == "pass":
            figure = worst[check.label]
            verdict = check.criterion.by_interval(figure.low, figure.high)
            if figure.value is not None and verdict != "pass":
                yield (
                    f"But the tool gave no decision on {count(figure.n - check.n, 'study')} with "
                    f"{named(check.label)}. Counting them as missed, sensitivity is "
                    f"{wording.figure(figure, 'sensitivity')}, which would not pass."
                )
                return
    lacking = max(at.labelled - at.uncertain - at.analysed.studies for at in analysis.flow)
    if lacking:
        most = "Up to " if analysis.flow[1:] else ""
        yield f"{most}{count(lacking, 'labelled study')} had no decision from the tool."


def _uncertain(analysis: Analysis) -> Iterator[str]:
    if uncertain := max(at.uncertain for at in analysis.flow):
        most = "up to " if analysis.flow[1:] else ""
        yield f"Left out for an uncertain label: {most}{count(uncertain, 'study')}."


def _weak_groups(analysis: Analysis) -> Iterator[str]:
    def words(at: Subgroup) -> str:
        group = f"{_title(at.metric)} in {wording.label_text(at.factor)} {at.group}"
        return f"{_of(analysis, at.label, group)} at {wording.figure(at, at.metric)}"

    failed = {(at.label, at.metric) for at in analysis.checks if at.verdict == "fail"}
    missing = [at for at in analysis.subgroups if at.fails and (at.label, at.metric) not in failed]
    if missing:
        yield f"Within subgroups, the bar is missed by {_some(list(map(words, missing)))}."
    lagging = [at for at in analysis.subgroups if at.lags and at not in missing]
    # A missed case matters most, and then the lowest figure.
    lagging.sort(key=lambda at: (at.metric != "sensitivity", at.value))
    if lagging:
        yield f"Clearly lower than in the other studies: {_some(list(map(words, lagging)))}."


def _compared(analysis: Analysis, other: Subject) -> str:
    parts = [
        f"{outcome} in {_some(names)}"
        for outcome in ("worse", "better")
        if (
            names := [
                _of(analysis, at.label, _title(at.metric))
                for at in analysis.differences
                if at.outcome == outcome
            ]
        )
    ]
    if parts:
        return f"Against {other} it is {'; and '.join(parts)}."
    if all(at.outcome == "not estimable" for at in analysis.differences):
        why = analysis.differences[0].change.not_estimable
        return f"It cannot be compared with {other}: {why}."
    return f"No difference from {other} is shown, which does not prove them equal."
