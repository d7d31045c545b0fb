"""What a result says, in sentences that code has worded from it. None names a file or patient."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import singledispatch

from overread.domain import (
    acceptance_wording,
    audit_wording,
    catalogue,
    decline_wording,
    explanation_wording,
    gate_wording,
    wording,
)
from overread.domain.acceptance import Acceptance
from overread.domain.alerts import NO_ALERT_CAVEAT
from overread.domain.audit import BreakingPoint
from overread.domain.audit_run import Audit
from overread.domain.candidates import Candidate
from overread.domain.decline import Decline
from overread.domain.explanation import Explanation
from overread.domain.monitoring import Monitoring
from overread.domain.plan import CLEAN, Condition
from overread.domain.rate_wording import selection_text
from overread.domain.record import Record
from overread.domain.repair import Repair
from overread.domain.repair_tables import REMEDY_WORDS

_FINDINGS_TOLD, _ALERTS_TOLD, _CASES_TOLD, _PERIODS = 3, 3, 3, 4
_OVERALL = "summary, result, what did it find, is it safe, did it pass, how did it go"
_TO_DO = "what should we do, how to fix it, recommendation, next step"


@dataclass(frozen=True)
class Fact:
    text: str
    leads: bool = False
    """It is said without being asked for."""
    cue: str = ""
    """Words with which a person would ask for it."""
    is_own_words: bool = False
    """It holds no text from a header or a table, so a language model may see it."""


@singledispatch
def facts_of(result: Record) -> Iterator[Fact]:
    """Nothing, for a result that has no verdict."""
    headline, summary = (getattr(result, name, "") for name in ("headline", "summary"))
    if headline and isinstance(summary, str):
        yield Fact(f"{headline}. {summary}", True, _OVERALL)
        for finding in getattr(result, "findings", ()):
            yield from [Fact(message)] if (message := getattr(finding, "message", "")) else []
        yield from (Fact(note, cue="caveat, limit") for note in getattr(result, "notes", ()))


@facts_of.register
def _audit(audit: Audit) -> Iterator[Fact]:
    yield Fact(f"{audit.headline}. {audit.summary}", True, _OVERALL)
    for rank, finding in enumerate(audit.findings):
        cue = "what failed, why, where does it break, what does it mean for patients"
        cue += ", the worst, the biggest problem, the top finding" * (rank == 0)
        text = f"{finding.title}. {finding.message}"
        yield Fact(text, rank < _FINDINGS_TOLD, cue, finding.kind in ("baseline", "shift"))
        yield Fact(f"{finding.title}. {finding.evidence}", cue="evidence, how sure")
    for rank, advice in enumerate(audit.advice):
        yield Fact(f"What to do about {advice.title.lower()}: {advice.text}", rank == 0, _TO_DO)
    yield Fact(audit_wording.audited_data_text(audit.data), cue="how many cases or patients")
    for row in audit.results:
        is_baseline = row.condition == CLEAN
        if row.metric != "flip_rate" or not is_baseline:
            label = f" for {wording.label_text(row.label)}" if row.label else ""
            yield Fact(
                f"{wording.condition_text(row.condition)}: {catalogue.metric(row.metric).title}"
                f"{label} is {wording.figure(row, row.metric)}, on {wording.sample_size(row)}.",
                leads=is_baseline
                and not audit.cells
                and row.metric in (*audit.main_metrics, "auroc"),
                cue="baseline, overall, how good, what was the" * is_baseline,
                is_own_words=True,
            )
    yield from (
        Fact(_breaking(at), False, "how did it cope, robust", True) for at in audit.breaking_points
    )
    # Such a note makes every figure above look better than it is.
    yield from (Fact(at, "learnt from" in at, "caveat, limit") for at in audit.notes)


def _breaking(point: BreakingPoint) -> str:
    condition = wording.condition_text(Condition(shift=point.shift, level=point.level))
    label = wording.label_text(point.label)
    if point.verdict == "breaks":
        return f"{condition} is the mildest tested level at which the model breaks for {label}."
    verdict = {"holds": "holds", "worse": "is worse", "inconclusive": "is not shown to hold"}
    return f"Up to {condition}, the model {verdict[point.verdict]} for {label}."


@facts_of.register
def _monitoring(result: Monitoring) -> Iterator[Fact]:
    status, among = result.status, f" ({selection_text(result)})" * bool(result.where)
    if among:
        yield Fact(
            "The filter narrows the rates. The status and alerts are the whole tool's.", True
        )
    yield Fact(f"{result.tool.name}: {status.headline}. {status.detail}", True, _OVERALL)
    standing = [alert for alert in reversed(result.alerts) if alert.status != "closed"]
    for alert in result.alerts:
        text = f"Alert {alert.id} of {alert.date} is {alert.status}. {alert.message}"
        yield Fact(text, alert in standing[:_ALERTS_TOLD], "why, when did it start, which scanner")
    for finding in result.findings if not result.split else ():
        own = [at for at in result.periods if at.finding == finding and at.rate is not None]
        for period in own[-_PERIODS:]:
            before = period.last_year_rate
            when = f"{result.by} from {period.start}" + f" ({period.partial})" * bool(
                period.partial
            )
            studies = wording.count(period.studies, "study")
            yield Fact(
                f"In the {when}, "
                f"{wording.finding_name(finding)} was flagged in {period.rate:.1%} "
                f"({period.low:.1%} to {period.high:.1%}) of {studies}{among}"
                + ("." if before is None else f", against {before:.1%} a year before."),
                leads=period is own[-1] and len(result.findings) == 1,
                cue="flag rate, last year" + ", latest, now" * (period is own[-1]),
            )
    if not standing and NO_ALERT_CAVEAT not in status.detail:
        yield Fact(NO_ALERT_CAVEAT, True)
    yield from (Fact(note, cue="caveat, limit") for note in result.notes)


@facts_of.register
def _decline(result: Decline) -> Iterator[Fact]:
    yield from [Fact(f"Caution: {result.caution}", True)] * bool(result.caution)
    yield Fact(f"{result.headline}. {result.summary}", True, _OVERALL)
    yield Fact(decline_wording.sets_text(result), cue="which periods, compared with what")
    for row in result.results:
        before, now = (
            decline_wording.figure_text(at, row.metric) for at in (row.reference, row.current)
        )
        yield Fact(
            f"{decline_wording.finding_title(row.finding)}: "
            f"{decline_wording.METRIC_TITLES[row.metric]} was {before}, and is now {now}."
        )
    yield from (Fact(note, cue="caveat, limit") for note in result.notes)


@facts_of.register
def _acceptance(test: Acceptance) -> Iterator[Fact]:
    yield Fact(f"{test.headline}. {test.summary}", True, _OVERALL)
    for row in test.results:
        title, label = catalogue.metric(row.metric).title, wording.label_text(row.label)
        yield Fact(f"{title} for {label} is {acceptance_wording.with_n(row, row.metric)}.")
    yield from (Fact(note, cue="caveat, limit") for note in test.notes)


@facts_of.register
def _candidate(candidate: Candidate) -> Iterator[Fact]:
    yield Fact(f"{candidate}. {candidate.standing_text}", True, "was it approved, is it in use")
    gate = candidate.repair.gate
    yield Fact(f"{gate.headline}. {gate.summary}", True, _OVERALL)


@facts_of.register
def _repair(repair: Repair) -> Iterator[Fact]:
    gate = repair.gate
    yield Fact(f"{gate.headline}. {gate.summary}", True, _OVERALL)
    remedy = REMEDY_WORDS[repair.remedy].lower()
    yield Fact(f"The remedy was: {remedy}. {repair.why_chosen}", True, "what changed, how, why")
    for rank, setback in enumerate(gate.worse):
        text = f"What got worse: {gate_wording.setback_text(setback)}"
        yield Fact(text, rank < _FINDINGS_TOLD, "forgetting, downside, harm")
    for change in gate.changes:
        measure = gate_wording.measure_text(change.metric, change.label)
        before, after = (wording.figure(at, change.metric) for at in (change.before, change.after))
        place = wording.capitalised(gate_wording.place_of(change))
        yield Fact(f"{place}: {measure} was {before}, and is now {after}.", cue="gain, better")
    waits = "passed the gate, and takes effect only with a named person's approval"
    yield Fact(
        f"{repair.candidate} {waits if repair.accepted else 'did not pass the gate'}.", True, _TO_DO
    )
    yield from (Fact(note, cue="caveat, limit") for note in (*gate.notes, *repair.notes))


@facts_of.register
def _explanation(run: Explanation) -> Iterator[Fact]:
    words, is_one = explanation_wording, len(run.cases) == 1
    if not is_one:
        yield Fact(f"{words.headline(run)}.", True, _OVERALL)
        yield Fact(words.shortcut_text(run), True, "shortcut, outside the anatomy")
    for case in run.cases[:_CASES_TOLD]:
        name = "" if is_one else f"{wording.capitalised(case.case)}. "
        yield Fact(
            f"{name}{words.case_headline(case)}. {words.case_detail(case)}", is_one, _OVERALL
        )
    yield Fact(words.CAUTION, True, "can I trust it, is it real")
    yield from (Fact(note, cue="caveat, limit") for note in run.notes)
