"""Importing a tool's results, and the exam list that they are counted against."""

from collections.abc import Callable
from functools import partial

from overread.domain.errors import InputError
from overread.domain.imports import Imported
from overread.domain.wording import count
from overread.feeds.mapping import Guess
from overread.feeds.reading import read_feed
from overread.feeds.sparing import return_freed_memory
from overread.operations.message_tables import MessageTable
from overread.operations.operation import Context, operation
from overread.operations.results.requests import ImportExams, ImportResults, ImportTable
from overread.operations.results.several import import_each
from overread.operations.results.sources import (
    Source,
    as_refusals,
    files_to_import,
    kind_of,
    message_source,
    open_source,
    recall,
    to_sheet,
)
from overread.operations.results.storing import Delivery, deliver, rehearse

_SHARE_THAT_BIASES = 0.02


@operation("results import", recorded=True)
def import_results(context: Context, request: ImportResults) -> Imported:
    """Import a tool's results from a table, HL7 messages or DICOM structured reports."""
    return _import_all(context, request)


@operation("results exams", recorded=True)
def import_exams(context: Context, request: ImportExams) -> Imported:
    """Import a RIS list of the exams that were eligible for a tool, as its denominator."""
    return _import_all(context, request)


def _import_all(context: Context, request: ImportTable) -> Imported:
    if (files := files_to_import([request.file])) == [request.file]:
        return run_import(context, request)
    return import_each(partial(run_import, context), request, files)


def run_import(
    context: Context,
    request: ImportTable,
    on_opened: Callable[[Guess], None] | None = None,
    messages: MessageTable | None = None,
) -> Imported:
    """`messages` stands in for the request's file, if they have been read already."""
    source, delivery, unused, warnings = _read(context, request, on_opened, messages)
    return_freed_memory()
    context.job.report("Comparing with what is stored")
    receipt = (rehearse if request.dry_run else deliver)(context, request.tool, delivery)
    layout, refused = delivery.layout, delivery.refused.rows
    if refused.mean() > _SHARE_THAT_BIASES:
        warnings.append(
            f"{refused.sum():,} of {count(len(refused), 'row')} cannot be used. If they differ "
            "from the rest, rates will be biased: mend them and import the file again."
        )
    return Imported(
        **receipt.merged.counts.model_dump(),
        refused=source.refusals(delivery.refused),
        warnings=tuple(dict.fromkeys([*warnings, *receipt.warnings])),
        tool=request.tool,
        kind=delivery.kind,
        file=source.name,
        dry_run=request.dry_run,
        refused_rows=int(refused.sum()) + delivery.unread,
        skipped=as_refusals(source.skipped),
        statuses=receipt.statuses,
        findings={name: receipt.profile.findings[name] for name in receipt.findings},
        mapping=shown.mapping if (shown := layout or source.legend) else {},
        unused=unused,
        date_order=layout.date_order if layout else None,
        decimal_mark=layout.decimal_mark if layout else None,
        preview=receipt.preview if request.dry_run else (),
    )


def _read(
    context: Context,
    request: ImportTable,
    on_opened: Callable[[Guess], None] | None,
    messages: MessageTable | None,
) -> tuple[Source, Delivery, tuple[str, ...], list[str]]:
    """The table's cells, which are most of the memory, do not outlive this."""
    memory, kind = recall(context, request), kind_of(request)
    source, guess = message_source(messages) if messages else open_source(context, request, memory)
    is_table = source.origins is None
    try:
        sheet = to_sheet(source, guess, request, memory)
    finally:
        if on_opened:
            on_opened(source.legend.as_guess(source.name) if source.legend else guess)
    context.job.report("Reading the results")
    feed = read_feed(sheet, kind, memory.findings, getattr(request, "finding", None))
    if not len(feed.rows):
        refusals = source.refusals(sheet.refused)
        why = f"The first is {refusals[0].place}: {refusals[0].reason}." if refusals else ""
        raise InputError(f"No row of {source.name} can be used. {why or ' '.join(sheet.warnings)}")
    delivery = Delivery(
        feed,
        sheet.refused,
        source.name,
        kind,
        source.sha256,
        layout=sheet.layout if is_table else None,
        thresholds=getattr(request, "threshold", ()),
        positives_only=getattr(request, "positives_only", False),
        as_written=request.as_written or not is_table,
        unread=len(source.unread),
        also_store=source.also_store,
    )
    unused = tuple(at for at in guess.table.columns if at not in guess.mapping.values())
    return source, delivery, source.legend.unused if source.legend else unused, sheet.warnings
