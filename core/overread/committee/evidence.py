"""A line for each kind of evidence. What was not done is said, and never looks like a pass."""

from collections.abc import Iterator
from itertools import takewhile

from overread.domain import decline_wording, explanation_wording
from overread.domain.acceptance import Acceptance
from overread.domain.acceptance_wording import SHOWN_AS
from overread.domain.audit import Verdict
from overread.domain.audit_run import Audit
from overread.domain.committee import Dossier, Evidence, Source
from overread.domain.drift import DRIFT_SIGNS
from overread.domain.rate_wording import day_text, days_text
from overread.domain.wording import count, label_text

_CHANGES = ("tool set", "results import", "model add", "candidate approve", "model rollback")
_NO_WEIGHTS = "Not possible: Overread holds only this tool's results."


def evidence_of(dossier: Dossier) -> tuple[Evidence, ...]:
    return (
        _acceptance(dossier),
        _monitoring(dossier),
        _decline(dossier),
        *_reviews(dossier),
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


def _acceptance(dossier: Dossier) -> Evidence:
    if not (test := dossier.acceptance):
        return _missing("acceptance")
    studies = f" Studies of {days_text(*test.period)}." if test.period else ""
    return Evidence(
        source="acceptance",
        verdict=SHOWN_AS[test.verdict],
        text=f"{test.headline}.{studies}",
        run=test.run,
        at=test.created_at,
        outdated=_other_version(dossier, test.version)
        or _changed_since(dossier, test.run, test.created_at)
        or _other_criteria(dossier, test),
    )


def _other_version(dossier: Dossier, tested: str | None) -> str:
    """The newest in the results counts, and so does a newer one that the department has listed."""
    entry = dossier.entry
    current = {*entry.holdings.versions[-1:]}
    if tested in entry.versions:
        current.add(entry.versions[-1])
    if tested and (others := sorted(current - {tested})):
        return f"It tested version {tested}, not {others[0]}."
    if not tested and entry.holdings.versions[1:]:
        return "It took several versions together."
    return ""


def _changed_since(dossier: Dossier, run: str, moment: str) -> str:
    # Times are in whole seconds, so the history settles a tie.
    after = takewhile(lambda deed: deed.run != run, dossier.deeds)
    tie_is_later = any(deed.action in _CHANGES for deed in after)

    def is_later(at: str) -> bool:
        return at > moment or (at == moment and tie_is_later)

    if dossier.versions[1:] and is_later(dossier.versions[-1].added_at):
        return f"The model has since moved to version {dossier.versions[-1].version}."
    later = [at for at in dossier.changes if is_later(at.at) and at.before]
    if any(at.field == "findings" for at in later):
        return "A threshold has been changed since."
    if any(at.field == "versions" for at in later):
        return "The list of versions has been changed since."
    return ""


def _other_criteria(dossier: Dossier, test: Acceptance) -> str:
    if test.threshold_given:
        return "It used a threshold that was given for that run."
    tested = {(at.metric, at.comparator, at.bar) for at in (at.criterion for at in test.criteria)}
    in_force = dossier.criteria[-1].require if dossier.criteria else ()
    if any((at.metric, at.comparator, at.bar) not in tested for at in in_force):
        return "It did not test all the criteria now in force."
    return ""


def _monitoring(dossier: Dossier) -> Evidence:
    if not (monitoring := dossier.monitoring):
        return _missing("monitoring", dossier.why_unmonitored)
    status, last = monitoring.status, dossier.entry.holdings.last
    unclosed = [at.title for at in reversed(monitoring.alerts) if at.status != "closed"]
    about = f" Newest: “{unclosed[0]}”." if unclosed else ""
    # Outputs alone cannot show that a tool works, so there is no pass.
    verdicts: dict[str, Verdict] = {"alert": "worse", "acknowledged": "worse"}
    return Evidence(
        source="monitoring",
        verdict=verdicts.get(status.standing),
        text=f"{status.headline}"
        + (f", on results to {day_text(last)}" if last else "")
        + f".{about}",
        at=dossier.created_at,
    )


def _decline(dossier: Dossier) -> Evidence:
    if not (test := dossier.decline):
        return _missing("decline")
    return Evidence(
        source="decline",
        verdict=decline_wording.VERDICT_TONES[test.verdict],
        text=" ".join(filter(None, (f"{test.headline}.", test.caution, test.summary))),
        run=test.run,
        at=test.at,
        outdated=_changed_since(dossier, test.run, test.at),
    )


def _reviews(dossier: Dossier) -> Iterator[Evidence]:
    for review in dossier.reviews[:2]:
        found = decline_wording.figure_text(review.estimates.sensitivity, "sensitivity")
        text = f"{decline_wording.finding_title(review.finding)}: sensitivity {found}."
        yield Evidence(source="review", text=text, at=review.drawn_at)


def _inputs(dossier: Dossier) -> Iterator[Evidence]:
    if drift := dossier.drift:
        verdict, text = DRIFT_SIGNS[drift.verdict], f"{drift.headline}."
        yield Evidence(
            source="inputs", verdict=verdict, text=text, run=drift.run, at=drift.created_at
        )


def _audit(dossier: Dossier) -> Evidence:
    if not dossier.audits:
        return _missing("audit", "Not done." if dossier.versions else _NO_WEIGHTS)
    audit = dossier.audits[0]
    current = [at for at in dossier.audits if is_of_current_model(at, dossier)]
    among = f" The worst of {count(len(current), 'audit')}." if current[1:] else ""
    top = f" First finding: {audit.findings[0].title}." if audit.findings else ""
    return Evidence(
        source="audit",
        verdict=audit.verdict,
        text=f"{audit.headline}, on '{audit.data.name}'.{top}{among}",
        run=audit.run,
        at=audit.created_at,
        outdated="" if current else f"It audited version {audit.model.version}.",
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
        text = f"'{repair.candidate}': {repair.standing_title.lower()}. {repair.headline}."
        yield Evidence(source="repair", text=text, run=repair.run, at=repair.created_at)
