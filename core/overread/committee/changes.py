"""Everything that has changed about a tool, in one table."""

from collections.abc import Iterator

from overread.domain.committee import Dossier
from overread.domain.inventory import EVENT_TITLES
from overread.domain.sections import Section
from overread.domain.wording import decision_rule, local_time

_LONGEST_VALUE = 200
_DEEDS_PRINTED = 25


def change_history(dossier: Dossier) -> Section:
    rows = sorted(_changes(dossier), key=lambda row: row[0])
    caption = "Events are dated as the department entered them; the rest, by the PC's clock."
    return Section("Changes to the tool", ("When", "What", "Detail"), (1.5, 1.5, 7), rows, caption)


def who_did_what(dossier: Dossier) -> Section:
    deeds = dossier.deeds[:_DEEDS_PRINTED]
    rows = [(str(at.number), local_time(at.at), at.who, at.what, at.run or "") for at in deeds]
    caption = "Newest first. A name before brackets was typed or certified; the rest are accounts."
    if len(dossier.deeds) > len(deeds):
        caption += f" All {len(dossier.deeds):,} are in history.csv."
    header = ("Entry", "When", "Who", "What", "Run")
    return Section("Who did what", header, (0.6, 1.6, 2.4, 3.8, 1.6), rows, caption)


def _changes(dossier: Dossier) -> Iterator[tuple[str, str, str]]:
    decisions = {at.event: at for repair in dossier.repairs for at in repair.decisions}
    for event in dossier.entry.events:
        if event.id not in decisions:
            yield str(event.date), EVENT_TITLES[event.kind], event.text
    for decision in decisions.values():
        detail = f"{decision.text}, by {decision.by}. {decision.reasons}"
        yield local_time(decision.decided_at), decision.kind.capitalize(), detail
    for model in dossier.versions:
        detail = f"Weights {model.sha256[:16]}; it {decision_rule(model.card)}."
        yield local_time(model.added_at), f"Version {model.version}", detail
    for change in dossier.changes:
        yield local_time(change.at), "Profile", change.text(_LONGEST_VALUE)
    for criteria in dossier.criteria:
        detail = f"{'; '.join(map(str, criteria.require))}. {criteria.note}"
        yield local_time(criteria.set_at), f"Criteria {criteria.version}", detail
    for rules in dossier.monitoring.triggers if dossier.monitoring else ():
        if rules.fixed_at:
            detail = f"Fixed by {rules.by}: {rules.reason}"
            yield local_time(rules.fixed_at), f"Triggers {rules.version}", detail
