"""Page one: the question, what the evidence comes to, and its limits. It recommends nothing."""

from collections.abc import Iterator
from datetime import date, datetime

from overread.committee.evidence import evidence_of
from overread.domain.acceptance_wording import labels_text
from overread.domain.alerts import NO_ALERT_CAVEAT
from overread.domain.audit import Verdict
from overread.domain.committee import SOURCE_TITLES, Dossier, Evidence, Summary
from overread.domain.wording import capitalised, count, join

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
    """Bad news stands until it is replaced. Good news lapses when the tool changes."""
    test = evidence[0]
    raised = list(dict.fromkeys(concern for line in evidence for concern in line.concerns))
    passed = test.verdict == "holds" and not test.outdated
    opening = "It met its criteria" if passed else "It is not shown to meet its criteria"
    if test.verdict == "breaks":
        opening = "It failed its acceptance test"
    headline = f"{opening}{', but' if passed else ';'} {join(raised)}" if raised else opening
    verdicts = {line.verdict for line in evidence}
    if "breaks" in verdicts:
        return "breaks", headline
    if "worse" in verdicts:
        return "worse", headline
    if raised or not passed:
        return "inconclusive", headline
    return "holds", f"{opening}, and no other check made so far speaks against it"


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
    origin = test.criteria_origin if test else None
    if origin and (origin.caveat or origin.timing in ("afterwards", "with_labels")):
        yield origin.text
    if old := [SOURCE_TITLES[at.source].lower() for at in evidence if _is_old(at, dossier)]:
        yield f"The evidence is over a year old for {join(list(dict.fromkeys(old)))}."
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
    """By its studies, where their dates are known."""
    day = line.last_study or date.fromisoformat((line.at or dossier.created_at)[:10])
    return (date.fromisoformat(dossier.created_at[:10]) - day).days > _DAYS_UNTIL_OLD
