"""Why a result may no longer describe the tool. Each function gives a sentence, or nothing."""

from itertools import takewhile

from overread.domain.acceptance import Acceptance
from overread.domain.committee import Dossier
from overread.domain.rate_wording import day_text
from overread_models.card import name_key

_CHANGES = ("tool set", "results import", "model add", "candidate approve", "model rollback")


def acceptance_lapse(dossier: Dossier, test: Acceptance) -> str:
    return (
        _other_version(dossier, test.version)
        or changed_since(dossier, test.run, test.created_at)
        or _upgraded_since(dossier, test)
        or _other_criteria(dossier, test)
    )


def changed_since(dossier: Dossier, run: str, moment: str) -> str:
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


def _other_version(dossier: Dossier, tested: str | None) -> str:
    """The newest in the results counts, and so does a newer one that the department has listed."""
    entry = dossier.entry
    if not tested:
        return "It took several versions together." if entry.holdings.versions[1:] else ""
    current = [entry.newest_seen, *entry.versions[-1:] * (tested in entry.versions)]
    other = next((at for at in current if at and at != tested), None)
    return f"It tested version {tested}, not {other}." if other else ""


def _upgraded_since(dossier: Dossier, test: Acceptance) -> str:
    """A feed need not name its version, and then the log is the only sign of a new one."""
    # An approved proposal is logged too, though nothing changes until the vendor applies it.
    own = {at.event for repair in dossier.repairs for at in repair.decisions}
    events = dossier.entry.events
    days = [at.date for at in events if at.kind == "upgrade" and at.id not in own]
    last = test.period[1].isoformat() if test.period else test.created_at[:10]
    if days and days[-1].isoformat() > last:
        return f"An upgrade is logged on {day_text(days[-1])}, after its studies."
    return ""


def _other_criteria(dossier: Dossier, test: Acceptance) -> str:
    if test.threshold_given:
        return "It used a threshold that was given for that run."
    tested = {
        (name_key(check.label), *check.criterion.model_dump(exclude={"finding"}).values())
        for check in test.criteria
    }
    for criterion in dossier.criteria[-1].require if dossier.criteria else ():
        bar = criterion.model_dump(exclude={"finding"}).values()
        findings = [criterion.finding] if criterion.finding else test.findings
        if any((name_key(finding), *bar) not in tested for finding in findings):
            return "It did not test all the criteria now in force."
    return ""
