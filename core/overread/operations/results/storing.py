"""The one way in which results and exams reach a tool's file, whatever their source."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from overread.domain.imports import ImportKind, Layout, Refusal, Statuses, Stored
from overread.domain.inventory import Profile
from overread.domain.results import Results
from overread.domain.runs import now
from overread.domain.wording import join
from overread.feeds import remarks
from overread.feeds.accessions import seemingly_damaged
from overread.feeds.entries import Entries
from overread.feeds.merging import Merged, merge
from overread.feeds.reading import Feed
from overread.feeds.sheet import Refused
from overread.feeds.sparing import return_freed_memory
from overread.feeds.spellings import respelt
from overread.feeds.study_parts import doubt_repeats
from overread.feeds.thresholds import read_thresholds, scale_notes
from overread.operations.operation import Context
from overread.operations.results import ledger
from overread.store.tool_files import ToolFile


@dataclass(frozen=True, eq=False)
class Delivery:
    feed: Feed
    refused: Refused
    """Gains the rows that what is stored shows to be wrong."""
    source: str
    kind: ImportKind = "results"
    sha256: str = ""
    layout: Layout | None = None
    thresholds: Sequence[str] = ()
    positives_only: bool = False
    as_written: bool = False
    unread: int = 0
    """Messages that were refused before they became rows."""
    also_store: Callable[[ToolFile], None] | None = None


@dataclass(frozen=True, eq=False)
class Receipt:
    merged: Merged
    profile: Profile
    statuses: Statuses
    findings: list[str]
    preview: tuple[dict[str, str], ...]
    warnings: list[str]


def store_results(context: Context, tool: str, incoming: Results, source: str) -> Stored:
    """Merges results as `results import` does. `source` names them in the tool's history."""
    feed = Feed(Entries.build(**incoming.columns()), np.arange(len(incoming)))
    refused = Refused(np.zeros(len(incoming), bool))
    receipt = deliver(context, tool, Delivery(feed, refused, source, as_written=True))
    return Stored(
        **receipt.merged.counts.model_dump(),
        refused=tuple(Refusal(file=source, reason=reason) for reason in refused.reasons.values()),
        warnings=tuple(remarks.merge_notes(receipt.merged)),
    )


def deliver(context: Context, tool: str, delivery: Delivery) -> Receipt:
    with context.workspace.tool_files.changing(tool, create=True) as file:
        before, number = file.profile(), len(ledger.past_imports(file)) + 1
        receipt = _received(delivery, before, *_held(file), number)
        counts = receipt.merged.counts
        return_freed_memory()
        context.job.report("Saving")
        if counts.changed_rows:
            ledger.write_entries(file, delivery.kind, receipt.merged.rows)
        file.put("profile", receipt.profile)
        if delivery.also_store:
            delivery.also_store(file)
        entry = ledger.LedgerEntry(
            number=number,
            kind=delivery.kind,
            file=delivery.source,
            sha256=delivery.sha256,
            imported_at=now(),
            refused_rows=int(delivery.refused.rows.sum()) + delivery.unread,
            layout=delivery.layout,
            profile_change=ledger.ProfileChange.between(before, receipt.profile),
            **counts.model_dump(),
        )
        ledger.keep(file, entry)
    return receipt


def rehearse(context: Context, tool: str, delivery: Delivery) -> Receipt:
    """What `deliver` would do."""
    profile, held = Profile(), (Entries.build(), Entries.build())
    if context.workspace.tool_files.find(tool):
        with context.workspace.tool_files.reading(tool) as file:
            profile, held = file.profile(), _held(file)
    return _received(delivery, profile, *held, number=1)


def _held(file: ToolFile) -> tuple[Entries, Entries]:
    return ledger.read_entries(file, "results"), ledger.read_entries(file, "exams")


def _received(
    delivery: Delivery, profile: Profile, results: Entries, exams: Entries, number: int
) -> Receipt:
    is_results = delivery.kind == "results"
    rows = respelt(delivery.feed.rows, [results, exams], profile.findings)
    feed = _undamaged(delivery, replace(delivery.feed, rows=rows), [results, exams])
    rows, warnings, given = feed.rows, [], {}
    findings = rows.finding.used() if is_results else []
    if is_results:
        given = read_thresholds(delivery.thresholds, rows, list(profile.findings))
        limits = profile.thresholds | given
        warnings += [*_profile_notes(profile, findings, given)]
        warnings += scale_notes(rows, results, limits, given)
        rows = rows.with_thresholds(limits)
    return_freed_memory()
    merged = merge(results if is_results else exams, rows, number, given)
    if is_results and delivery.layout and not delivery.layout.repeats:
        doubt_repeats(merged.repeated, len(rows), delivery.source)
    for reason, positions in merged.refused.items():
        delivery.refused.add(feed.origins[positions], lambda _, why=reason: why)  # type: ignore[misc]
    is_taken = ~delivery.refused.rows[feed.origins]
    rows = rows if is_taken.all() else rows[is_taken]
    new = {name: None for name in findings if name not in profile.findings}
    profile = profile.model_copy(
        update={
            "findings": profile.findings | new | given,
            "positives_only": profile.positives_only or delivery.positives_only,
        }
    )
    warnings += remarks.merge_notes(merged)
    warnings += remarks.feed_notes(rows, delivery.kind, has_exams=bool(len(exams)))
    results, exams = (merged.rows, exams) if is_results else (results, merged.rows)
    warnings += remarks.denominator_notes(results, exams, positives_only=profile.positives_only)
    preview = remarks.preview(rows, delivery.kind)
    return Receipt(merged, profile, remarks.statuses(rows), findings, preview, warnings)


def _undamaged(delivery: Delivery, feed: Feed, held: list[Entries]) -> Feed:
    accession = feed.rows.accession
    stored = [table.accession.values for table in held]
    if delivery.as_written or not (faults := seemingly_damaged(accession.used(), stored)):
        return feed
    faulty = np.array([text in faults for text in accession.values])[accession.codes]
    code_of_row = np.zeros(len(delivery.refused.rows), np.int32)
    code_of_row[feed.origins] = accession.codes
    delivery.refused.add(feed.origins[faulty], lambda at: faults[accession.values[code_of_row[at]]])
    return Feed(feed.rows[~faulty], feed.origins[~faulty])


def _profile_notes(profile: Profile, findings: list[str], given: dict[str, float]) -> list[str]:
    notes = []
    if profile.findings and (new := [name for name in findings if name not in profile.findings]):
        notes.append(
            f"New for this tool: {join(new)}. If that is another name for a finding that it has, "
            "undo this import and map it, as in --map score:FINDING=COLUMN."
        )
    old = profile.thresholds
    if changed := [
        f"{at} from {old[at]:g} to {to:g}" for at, to in given.items() if old.get(at, to) != to
    ]:
        notes.append(f"The threshold has changed: {join(changed)}.")
    return notes
