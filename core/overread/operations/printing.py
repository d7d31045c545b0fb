"""Each result as a person reads it in a terminal."""

from collections.abc import Iterator
from dataclasses import replace
from functools import singledispatch
from itertools import zip_longest
from textwrap import wrap
from typing import Protocol, runtime_checkable

from overread.domain import audit_wording, catalogue, wording
from overread.domain.audit_run import Audit
from overread.domain.breaking_tables import breaking_section
from overread.domain.cases import Dataset, Excluded
from overread.domain.debate_table import debate_section
from overread.domain.plan import CLEAN, AuditPlan
from overread.domain.record import Record
from overread.domain.register import results_text
from overread.domain.runs import SignedReport
from overread.domain.sections import Section, section_lines
from overread.domain.shortcut_tables import shortcut_sections
from overread.domain.signature import Verification
from overread.domain.subgroup_tables import subgroup_sections
from overread.operations.assistant import AssistantInstalled
from overread.operations.auditing import AuditFinished
from overread.operations.listing import Catalogue, Contents
from overread.operations.scoring import ScoresWritten

_FILES_LISTED = 20
_FINDINGS_LISTED = 10
_ROWS_LISTED = 12
_WIDEST_CELL = 48


@runtime_checkable
class _Printable(Protocol):
    def lines(self) -> Iterator[str]: ...


@singledispatch
def lines(result: Record) -> Iterator[str]:
    if isinstance(result, _Printable):
        yield from result.lines()
        return
    for name, value in result.model_dump(mode="json").items():
        shown = ", ".join(value) if isinstance(value, list) else value
        yield f"{wording.label_text(name).capitalize()}: {shown or 'none'}"


@lines.register
def _dataset(result: Dataset) -> Iterator[str]:
    yield f"Added '{result.name}': {wording.dataset_summary(result)}"
    yield f"Included: {result.inclusion.text}. These rules leave out {result.excluded:,}."
    yield from _files("Refused", result.refused)
    yield from _files("Skipped", result.skipped)
    yield from _notes(result.warnings)


@lines.register
def _scores(result: ScoresWritten) -> Iterator[str]:
    rows = wording.count(result.scored, "row")
    yield f"Scored {rows} on {', '.join(result.devices)}. {result.pooling}".strip()
    yield from _files("Not included", result.excluded)
    yield from _files("Left blank", result.unreadable)
    yield f"Scores: {result.out}"


@lines.register
def _plan(result: AuditPlan) -> Iterator[str]:
    yield wording.planner_text(result)
    yield "\nMetrics"
    for metric in result.metrics:
        yield f"  {wording.metric_title(metric)}: {metric.reason} [{wording.chooser_text(metric)}]"
    yield "\nShifts"
    for shift in result.shifts:
        levels = ",".join(f"{level:g}" for level in shift.levels if level is not None)
        name = f"{shift.name}={levels}" if levels else shift.name
        yield f"  {name}: {shift.reason} [{wording.chooser_text(shift)}]"
    yield from ["\nThe debate"] * bool(result.debate)
    for place, speaker, said, by in debate_section(result).rows:
        yield f"  {place}. {speaker}: {said} [{by}]"


@lines.register
def _audit(result: Audit) -> Iterator[str]:
    yield f"{result.headline}.\n{result.summary}\n\nBaseline, with 95% intervals"
    for row in result.results:
        if row.condition == CLEAN:
            name = f"{row.label or 'all classes'}, {catalogue.metric(row.metric).title}"
            yield f"  {name}: {wording.figure(row, row.metric)}, n = {row.n}"
    # A long list of shifts or labels must not hide the few findings of the other checks.
    rest = [at for at in result.findings[_FINDINGS_LISTED:] if at.kind in ("baseline", "shift")]
    for finding in (at for at in result.findings if at not in rest):
        yield f"\n{finding.rank}. {finding.title}\n   {finding.message}\n   {finding.evidence}"
    if rest:
        yield f"\nAnd {wording.count(len(rest), 'more finding')}; --json lists them all."
    if any(point.verdict == "breaks" for point in result.breaking_points):
        yield from section_lines(breaking_section(result, most=_ROWS_LISTED))
    for section in subgroup_sections(result.subgroups):
        most = len(section.rows) if result.subgroups.columns_asked else _ROWS_LISTED
        yield from _briefly(section, most)
    for section in shortcut_sections(result.shortcuts):
        yield from _briefly(section, _ROWS_LISTED)
    if result.augmentations:
        yield "\nRecommended augmentations"
        yield from (f"  {each.text}" for each in result.augmentations)
        yield f"  {audit_wording.augmentation_caveat(result)}"
    yield ""
    yield from _files("Left out", result.data.unreadable)
    yield from _notes(result.notes)
    yield " ".join(audit_wording.scoring_notes(result))
    yield f"{wording.planner_text(result.plan)}\nRun: {result.run}"
    if isinstance(result, AuditFinished) and result.signer:
        yield f"{wording.signed_by(result.signer)}\nReport: {result.report}"


@lines.register
def _report(result: SignedReport) -> Iterator[str]:
    yield f"{wording.signed_by(result.signer)}\nReport: {result.exported_to}"


@lines.register
def _verification(result: Verification) -> Iterator[str]:
    yield f"Unchanged: {'yes' if result.intact else 'NO'}"
    yield f"Trusted: {'yes' if result.trusted else 'no'}\n{result.message}"
    if isinstance(result, _Printable):
        yield from result.lines()


@lines.register
def _assistant(result: AssistantInstalled) -> Iterator[str]:
    yield f"Installed '{result.name}' at {result.path}"
    yield from _notes(result.warnings)


@lines.register
def _contents(result: Contents) -> Iterator[str]:
    tools = [at for at in result.tools if at.holdings.results or not result.candidate(at.name)]
    sections = {
        "Tools": [f"{at.name}: {results_text(at.holdings)}" for at in tools],
        "Models": [
            f"{wording.model_title(at)}: {at.card.architecture}, {at.card.task}"
            for at in result.models
            if not result.candidate(at.name)
        ],
        "Candidates": [f"{at.run}  {at}" for at in result.repairs],
        "Data sets": [f"{at.name}: {wording.dataset_summary(at)}" for at in result.datasets],
        "Audits": [f"{at.run}  {result.subject(at)}: {at.headline}" for at in result.audits],
        "Explanations": [f"{at.run}  {at}" for at in result.explanations],
        "Reports": [f"{at.run}  {at.title}: {at.exported_to}" for at in result.reports],
    }
    for title, entries in sections.items():
        yield title
        yield from (f"  {entry}" for entry in entries or ["none"])


@lines.register
def _catalogue(result: Catalogue) -> Iterator[str]:
    names = [at.name for at in result.shifts + result.scenarios]
    width = 2 + max(map(len, names + [at.name for at in result.metrics]))
    for title, shifts in (("Shifts", result.shifts), ("\nScenarios", result.scenarios)):
        yield title
        for shift in shifts:
            yield f"  {shift.name:<{width}}{shift.description}"
            if levels := ", ".join(f"{level:g}" for level in shift.levels if level is not None):
                yield f"  {'':<{width}}Levels ({shift.unit}): {levels}"
            if steps := ", ".join(f"{name}={level:g}" for name, level in shift.steps.items()):
                yield f"  {'':<{width}}At a strength of 1: {steps}"
    yield "\nMetrics"
    yield from (f"  {metric.name:<{width}}{metric.description}" for metric in result.metrics)


def _briefly(section: Section, most: int) -> Iterator[str]:
    """Its first rows, with a long cell going on in the lines below."""
    rows = [
        line
        for row in section.rows[:most]
        for line in zip_longest(*(wrap(str(cell), _WIDEST_CELL) for cell in row), fillvalue="")
    ]
    yield from section_lines(replace(section, rows=rows))
    if rest := section.rows[most:]:
        yield f"  And {wording.count(len(rest), 'more row')}; --json lists them all."


def _files(verb: str, files: tuple[Excluded, ...]) -> Iterator[str]:
    yield from (f"{verb} {each.file}: {each.reason}" for each in files[:_FILES_LISTED])
    if len(files) > _FILES_LISTED:
        yield f"{verb} {len(files) - _FILES_LISTED:,} more; --json lists them all."


def _notes(notes: tuple[str, ...]) -> Iterator[str]:
    return (f"Note: {note}" for note in notes)
