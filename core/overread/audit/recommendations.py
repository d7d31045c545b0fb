"""What the department can do about each finding."""

from overread.domain import catalogue
from overread.domain.audit import Advice, Finding
from overread.domain.catalogue import ShiftInfo
from overread.domain.plan import BASELINE

_OTHER_TITLES = {"subgroup": "Subgroup", "shortcut": "Shortcut", "data": "Data"}


def advise(findings: list[Finding]) -> list[Advice]:
    by_text = {shift.remedy: shift.name for shift in _failing_shifts(findings)}
    others = {at.remedy: _OTHER_TITLES[at.kind] for at in findings if at.remedy}
    return [
        *(Advice(shift=BASELINE, title=title, text=text) for text, title in others.items()),
        *(
            Advice(shift=at, title=catalogue.shift(at).title, text=text)
            for text, at in by_text.items()
        ),
    ]


def _failing_shifts(findings: list[Finding]) -> list[ShiftInfo]:
    names = dict.fromkeys(finding.shift for finding in findings if finding.shift != BASELINE)
    return [catalogue.shift(name) for name in names]
