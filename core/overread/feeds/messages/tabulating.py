"""From reports to rows: one for each finding of each report, oldest first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime

from overread.domain.messages import (
    Concept,
    FindingCodes,
    Harvest,
    Outcome,
    Report,
    Statement,
    Study,
)
from overread.domain.wording import count, join
from overread.feeds.messages.naming import Names
from overread.feeds.messages.numbering import renumbered, shared_fields

_RESULT_COLUMNS = ("finding", "flag", "score", "status", "issued")
_STUDY_COLUMNS = tuple(each.name for each in fields(Study))
COLUMNS = (*_STUDY_COLUMNS[:2], *_RESULT_COLUMNS, *_STUDY_COLUMNS[2:], "version")
NO_FINDING_YET = (
    "it names no finding, and the tool has none yet; import it again with reports that do"
)
NO_RESULT = "it has no coded finding, flag or score, and does not count as negative"
_FLAGS: dict[Outcome | None, str] = {"present": "1", "absent": "0"}
_STRONGEST_FIRST = ("present", "indeterminate", "failed", "absent", "cancelled", None)
STAGES = ("preliminary", "final", "corrected")
_LONG_AGO = datetime.min.replace(tzinfo=UTC)
_NAMES_QUOTED = 5


@dataclass(frozen=True, slots=True)
class Row:
    report: Report
    finding: str
    said: Statement

    @property
    def key(self) -> tuple[str, str, str]:
        return self.report.study.accession, self.finding, self.said.version

    def cells(self) -> dict[str, str]:
        said, issued = self.said, self.report.issued
        is_analysed = said.outcome in (*_FLAGS, None)
        stage = "" if said.stage == "final" else said.stage
        return {name: getattr(self.report.study, name) for name in _STUDY_COLUMNS} | {
            "finding": self.finding,
            "flag": _FLAGS.get(said.outcome, ""),
            "score": "" if said.score is None else repr(said.score),
            "status": stage if is_analysed else str(said.outcome),
            "issued": issued.isoformat() if issued else "",
            "version": said.version,
        }


@dataclass
class Tabulated:
    codes: FindingCodes
    reports: list[Report]
    rows: list[Row] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def tabulate(harvest: Harvest, findings: Iterable[str], codes: FindingCodes) -> Tabulated:
    """What gives no row is added to the harvest's `refused` or `skipped`."""
    shared = {*codes.shared_fields, *shared_fields(harvest.reports)}
    reports = sorted(renumbered(harvest.reports, shared), key=lambda at: at.issued or _LONG_AGO)
    names = Names(reports, findings, codes)
    notes = dict.fromkeys(note for report in reports for note in report.notes)
    documents: dict[tuple[str, str], list[Report]] = defaultdict(list)
    for report in reports:
        documents[report.origin, report.study.accession].append(report)
    rows = [row for parts in documents.values() for row in _rows(parts, names, harvest)]
    flags = {*codes.flag_findings, *_only_zeros_and_ones(rows)}
    learnt = {"shared_fields": tuple(sorted(shared)), "flag_findings": tuple(sorted(flags))}
    result = Tabulated(names.codes.model_copy(update=learnt), reports, warnings=list(notes))
    rows = [_as_flag(row) if row.finding in flags else row for row in rows]
    result.rows = _without_outdated(rows, harvest)
    heard = {(row.report.origin, row.key[0]) for row in rows}
    result.warnings += _gaps(result.rows, len(documents) - len(heard))
    return result


def _only_zeros_and_ones(rows: Sequence[Row]) -> list[str]:
    numbers: dict[str, set[float]] = defaultdict(set)
    for row in rows:
        if row.said.score is not None:
            numbers[row.finding].add(row.said.score)
    return [name for name, seen in numbers.items() if seen == {0, 1}]


def _as_flag(row: Row) -> Row:
    if row.said.outcome or row.said.score not in (0, 1):
        return row
    outcome: Outcome = "present" if row.said.score else "absent"
    return replace(row, said=replace(row.said, outcome=outcome, score=None))


def _rows(parts: list[Report], names: Names, harvest: Harvest) -> Iterator[Row]:
    """The parts are what one message says of one study."""
    found: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for report in parts:
        for name, said in names.named(report):
            found[name, said.version].append(Row(report, name, said))
    spoken = {name for name, _ in found}
    for report in parts:
        for name in {names.of(at) for at in report.unread if at.name and names.has(at)} - spoken:
            harvest.refuse(report.origin, f"its result for {name} is neither a flag nor a score")
            spoken.add(name)
    for report in parts:
        rest = Statement(Concept(), report.others, stage=report.stage, version=report.version)
        for name in names.meant_by(report) if report.others else ():
            if name not in spoken:
                found[name, rest.version].append(Row(report, name, rest))
    if not (found or spoken):
        if any(report.others for report in parts):
            harvest.refuse(parts[0].origin, NO_FINDING_YET)
        else:
            harvest.skip(parts[0].origin, _silence(parts[0]))
    for (name, _), instances in found.items():
        if fault := next((row.said.fault for row in instances if row.said.fault), ""):
            harvest.refuse(parts[0].origin, f"its result for {name} cannot be used: {fault}")
        else:
            yield _combined(instances)


def _silence(report: Report) -> str:
    unread = list(dict.fromkeys(each.name[:40] for each in report.unread if each.name))
    passed_over = f" (not understood: {join(unread[:_NAMES_QUOTED])})" if unread else ""
    return NO_RESULT + passed_over


def _combined(instances: list[Row]) -> Row:
    """Present if any instance is, with the highest score."""
    if len(instances) == 1 and instances[0].said.outcome not in ("failed", "cancelled"):
        return instances[0]
    said = [row.said for row in instances]
    outcome = min((each.outcome for each in said), key=_STRONGEST_FIRST.index)
    valid = (each for each in said if each.outcome not in ("failed", "cancelled"))
    scores = [each.score for each in valid if each.score is not None]
    score = None if outcome in ("failed", "cancelled") else max(scores, default=None)
    stage = max((each.stage for each in said), key=STAGES.index)
    return replace(instances[0], said=replace(said[0], outcome=outcome, score=score, stage=stage))


def _without_outdated(rows: list[Row], harvest: Harvest) -> list[Row]:
    successors = {uid: row.report for row in rows for uid in row.report.replaces if uid}
    restated = {(uid, row.key) for row in rows for uid in row.report.replaces}
    settled = {
        row.key
        for row in rows
        if row.said.stage != "preliminary" and row.said.outcome not in ("failed", "cancelled")
    }
    kept, outdated = [], {}
    for row in rows:
        report, successor = row.report, successors.get(row.report.uid)
        if successor and successor.uid != report.uid:
            outdated[report.origin] = "a later report replaces it"
            if (report.uid, row.key) not in restated:
                # It may have been imported before.
                gone = Statement(Concept(), "cancelled", version=row.said.version)
                kept.append(Row(replace(successor, study=report.study), row.finding, gone))
        elif row.said.stage == "preliminary" and row.key in settled:
            outdated[report.origin] = "it is preliminary, and there is a final result"
        else:
            kept.append(row)
    for origin, reason in outdated.items():
        harvest.skip(origin, reason)
    return kept


def _gaps(rows: Sequence[Row], silent: int) -> Iterator[str]:
    studies: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        studies[row.finding].add(row.key[0])
    total = len({row.key[0] for row in rows})
    partly = [name for name, numbers in studies.items() if len(numbers) < total]
    if partly:
        yield (
            f"Some studies have no result for {join(partly[:_NAMES_QUOTED])}"
            f"{' and others' * (len(partly) > _NAMES_QUOTED)}, and do not count as negative."
        )
    if silent:
        yield f"{count(silent, 'report')} gave no result, which does not count as negative."
    if (partly or silent) and not any(row.said.outcome == "absent" for row in rows):
        yield (
            "If the tool lists only what it finds, mark it as sending only positives and add an "
            "exam list with `overread results exams`."
        )
