"""Page one: the question, what the evidence comes to, and its limits. It recommends nothing."""

from collections.abc import Iterator
from datetime import date, datetime

from overread.committee.evidence import evidence_of
from overread.domain.acceptance_wording import labels_text
from overread.domain.alerts import NO_ALERT_CAVEAT
from overread.domain.audit import Verdict
from overread.domain.committee import SOURCE_TITLES, Dossier, Evidence, Source, Summary
from overread.domain.wording import capitalised, count, join

_CONCERNS: dict[Source, str] = {
    "monitoring": "it has an alert that is not closed",
    "decline": "its performance has declined",
    "inputs": "its input images have changed",
    "audit": "an audit found weaknesses",
}
_DAYS_UNTIL_OLD = 365


def summarise(dossier: Dossier, decision: str) -> Summary:
    evidence = evidence_of(dossier)
    verdict, headline = _conclusion(evidence)
    return Summary(
        run=dossier.run,
        tool=dossier.entry.name,
        decision=decision.strip() or _usual_question(dossier, verdict),
        verdict=verdict,
        headline=headline,
        evidence=evidence,
        limits=tuple(dict.fromkeys(_limits(dossier, evidence))),
    )


def _usual_question(dossier: Dossier, verdict: Verdict) -> str:
    """In a form that a signature can answer. To use a failing tool is for a person to propose."""
    entry = dossier.entry
    today = datetime.fromisoformat(dossier.created_at).astimezone().date()
    if entry.go_live is None or verdict == "breaks":
        return f"To take note of the evidence on {entry.name}."
    if entry.go_live > today:
        return f"To put {entry.name} into use, under its stop rule."
    return f"To keep {entry.name} in use until its next review, under its stop rule."


def _conclusion(evidence: tuple[Evidence, ...]) -> tuple[Verdict, str]:
    test, *later = evidence
    # Bad news stands until it is replaced. Good news lapses when the tool changes.
    against = [at for at in later if at.verdict in ("breaks", "worse")]
    concerns = join([_CONCERNS[at.source] for at in against]) if against else ""
    is_grave = any(at.verdict == "breaks" for at in against)
    if test.verdict == "breaks":
        return "breaks", "It failed its latest acceptance test" + f"; {concerns}" * bool(concerns)
    passed = test.verdict == "holds" and not test.outdated
    opening = "It met its criteria" if passed else "It is not shown to meet its criteria"
    if concerns:
        return (
            "breaks" if is_grave else "worse",
            f"{opening}{', but' if passed else ';'} {concerns}",
        )
    if passed:
        return "holds", f"{opening}, and no other check made so far speaks against it"
    return "inconclusive", opening


def _limits(dossier: Dossier, evidence: tuple[Evidence, ...]) -> Iterator[str]:
    """Gravest first, as page one has room for few."""
    entry, test = dossier.entry, dossier.acceptance
    if dossier.chain.faults:
        yield "The workspace's history has been altered, so its records may have been too."
    if not (test or dossier.decline or dossier.reviews or any(a.labelled for a in dossier.audits)):
        yield "Nothing here was measured against labels, so its missed cases are unknown."
    others = [at for at in dossier.tests if test and at.run != test.run]
    if unpassed := sum(at.verdict in ("fail", "inconclusive") for at in others):
        yield f"Of {count(len(others), 'other acceptance test')}, {unpassed} did not pass."
    if test and test.criteria_origin.caveat:
        yield test.criteria_origin.text
    if old := [SOURCE_TITLES[at.source].lower() for at in evidence if _is_old(at, dossier)]:
        yield f"Over a year old: {join(old)}."
    blanks = {"owner": entry.owner, "stop rule": entry.stop_rule, "review date": entry.review_date}
    if lacking := [name for name, value in blanks.items() if not value]:
        yield f"Not recorded for this tool: {join(lacking)}."
    if test:
        yield f"Accuracy rests on {labels_text(test)}. The labels are taken as true."
        yield from map(capitalised, test.notes)
    if dossier.monitoring:
        yield NO_ALERT_CAVEAT
    if dossier.audits:
        yield "An audit's shifts are simulations, not images from other equipment."


def _is_old(line: Evidence, dossier: Dossier) -> bool:
    made, today = (
        date.fromisoformat(at[:10]) for at in (line.at or dossier.created_at, dossier.created_at)
    )
    return (today - made).days > _DAYS_UNTIL_OLD
