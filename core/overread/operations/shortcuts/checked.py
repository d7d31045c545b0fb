"""The result of checking a data set. Unlike an audit, it names files and patients."""

from collections.abc import Iterator

from overread.domain.audit import Verdict
from overread.domain.cases import Excluded
from overread.domain.palette import VERDICT_SIGNS
from overread.domain.record import Record
from overread.domain.sections import Section, section_lines
from overread.domain.shortcut_tables import shortcut_sections
from overread.domain.shortcuts import Shortcuts
from overread.domain.wording import count, join

_SHOWN = 20


class CopiedFiles(Record):
    files: tuple[str, ...]
    exact: bool
    splits: tuple[str, ...]
    labels_conflict: bool


class SharedPatient(Record):
    patient: str
    splits: tuple[str, ...]
    files: tuple[str, ...]


class DataChecked(Shortcuts):
    run: str
    data: str
    split: str | None
    model: str | None
    studies: int
    labels: tuple[str, ...]
    duplicates: tuple[CopiedFiles, ...]
    shared_patients: tuple[SharedPatient, ...]
    unreadable: tuple[Excluded, ...]

    @property
    def tone(self) -> Verdict:
        tones = {finding.tone for finding in self.findings}
        return "breaks" if "breaks" in tones else "worse" if tones else "inconclusive"

    @property
    def headline(self) -> str:
        subject = f"{count(self.studies, 'study')} of {self.data}"
        subject += f", split {self.split}" if self.split else ""
        if self.findings:
            return f"{count(len(self.findings), 'finding')} in {subject}."
        if not self.labels:
            return f"No duplicate was found in {subject}. Without labels, traits cannot be checked."
        if all(check.auroc.value is None for check in self.traits):
            return f"Too few cases of one class to tell, in {subject}."
        return f"Nothing was shown in {subject}. That does not rule out every shortcut."

    def sections(self) -> list[Section]:
        copies = [
            [
                ", ".join(each.files[:4]) + ", …" * (len(each.files) > 4),
                "Exact" if each.exact else "Near",
                ", ".join(each.splits),
                "Conflict" if each.labels_conflict else "",
            ]
            for each in self.duplicates
        ]
        patients = [[at.patient, ", ".join(at.splits), at.files[0]] for at in self.shared_patients]
        unread = [[each.file, each.reason] for each in self.unreadable]
        return [
            *shortcut_sections(self),
            *_listed("Copies", ("Files", "Kind", "Splits", "Labels"), (5, 1, 1.5, 1), copies),
            *_listed("Shared patients", ("Patient", "Splits", "First file"), (2, 2, 4), patients),
            *_listed("Not read", ("File", "Why"), (1, 1), unread),
        ]

    def lines(self) -> Iterator[str]:
        yield self.headline
        if self.labels:
            yield f"Taken as the labels: {join(list(self.labels))}. --label-column chooses others."
        for finding in self.findings:
            yield ""
            yield f"{VERDICT_SIGNS[finding.tone]} {finding.title}"
            yield from (f"  {at}" for at in (finding.message, finding.evidence, finding.remedy))
        for section in self.sections():
            yield from section_lines(section)


def _listed(
    title: str, header: tuple[str, ...], shares: tuple[float, ...], rows: list[list[str]]
) -> Iterator[Section]:
    rest = len(rows) - _SHOWN
    more = f"And {rest:,} more; `overread shortcuts --json` lists them all." if rest > 0 else ""
    if rows:
        yield Section(title, header, shares, rows[:_SHOWN], more)
