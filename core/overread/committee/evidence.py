"""A line for each kind of evidence. What was not done is said, and never looks like a pass."""

from collections.abc import Iterator

from overread.committee import labelled_evidence
from overread.domain import explanation_wording
from overread.domain.audit import Verdict
from overread.domain.audit_run import Audit
from overread.domain.committee import Dossier, Evidence, Source
from overread.domain.drift import DRIFT_SIGNS
from overread.domain.rate_wording import day_text
from overread.domain.wording import count, label_text

_BAD = ("breaks", "worse")
_OF_THE_TOOL = ("rate", "score", "performance")
_NO_WEIGHTS = "Not possible: Overread holds only this tool's results."


def evidence_of(dossier: Dossier) -> tuple[Evidence, ...]:
    return (
        *labelled_evidence.acceptance(dossier),
        _monitoring(dossier),
        labelled_evidence.decline(dossier),
        *labelled_evidence.reviews(dossier),
        *_inputs(dossier),
        _audit(dossier),
        *_explanation(dossier),
        *_repair(dossier),
    )


def is_of_current_model(audit: Audit, dossier: Dossier) -> bool:
    now = dossier.versions[-1]
    return (audit.model.sha256, audit.model.card) == (now.sha256, now.card)


def _missing(source: Source, text: str = "Not done.") -> Evidence:
    return Evidence(source=source, text=text)


def _monitoring(dossier: Dossier) -> Evidence:
    if not (monitoring := dossier.monitoring):
        return _missing("monitoring", dossier.why_unmonitored)
    status, last = monitoring.status, dossier.entry.holdings.last
    newest_first = monitoring.alerts[::-1]
    unclosed = [at for at in newest_first if at.status != "closed"]
    # Closing an alert ends the looking into it, and not the change.
    lasting = [at for at in newest_first if at.until is None and at.kind in _OF_THE_TOOL]
    # Outputs alone cannot show that a tool works, so there is no pass.
    verdict: Verdict | None = "worse"
    if unclosed:
        about, concern = f"Newest: “{unclosed[0].title}”.", "it has an alert that is not closed"
    elif lasting:
        about = f"The change behind a closed alert has not ended: “{lasting[0].title}”."
        concern = "the change behind a closed alert goes on"
    elif status.standing == "not_watched":
        verdict, about, concern = "inconclusive", status.detail, "its results are not being watched"
    else:
        verdict, about, concern = None, "", ""
    until = f", on results to {day_text(last)}" if last else ""
    return Evidence(
        source="monitoring",
        verdict=verdict,
        text=f"{status.headline}{until}. {about}".strip(),
        at=dossier.created_at,
        last_study=last,
        concerns=(concern,) * bool(concern),
    )


def _inputs(dossier: Dossier) -> Iterator[Evidence]:
    if drift := dossier.drift:
        verdict = DRIFT_SIGNS[drift.verdict]
        yield Evidence(
            source="inputs",
            verdict=verdict,
            text=f"{drift.headline}.",
            run=drift.run,
            at=drift.created_at,
            concerns=("its input images have changed",) * (verdict in _BAD),
        )


def _audit(dossier: Dossier) -> Evidence:
    if not dossier.audits:
        return _missing("audit", "Not done." if dossier.versions else _NO_WEIGHTS)
    audit = dossier.audits[0]
    current = [at for at in dossier.audits if is_of_current_model(at, dossier)]
    among = f" The worst of {count(len(current), 'audit')}." if current[1:] else ""
    return Evidence(
        source="audit",
        verdict=audit.verdict,
        text=f"{audit.headline}, on '{audit.data.name}'.{among} {audit.summary}",
        run=audit.run,
        at=audit.created_at,
        outdated="" if current else f"It audited version {audit.model.version}.",
        concerns=("an audit found weaknesses",) * (audit.verdict in _BAD),
    )


def _explanation(dossier: Dossier) -> Iterator[Evidence]:
    if not dossier.explanations:
        yield from [_missing("explanation")] * bool(dossier.versions)
        return
    run = dossier.explanations[0]
    is_current = run.version == dossier.versions[-1].version
    yield Evidence(
        source="explanation",
        text=f"{explanation_wording.headline(run)} ({label_text(run.label)}).",
        run=run.run,
        at=run.created_at,
        outdated="" if is_current else f"It explained version {run.version}.",
    )


def _repair(dossier: Dossier) -> Iterator[Evidence]:
    # The gate judges the candidate, so its verdict is none on the tool in use.
    if repair := dossier.repair:
        text = f"'{repair.candidate}'. {repair.headline}. {repair.standing_text}"
        yield Evidence(source="repair", text=text, run=repair.run, at=repair.created_at)
