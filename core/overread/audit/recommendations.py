"""What the department can do about each finding, and what the model's author can train with."""

from overread.domain import catalogue
from overread.domain.audit import Advice, Augmentation, Cell, Finding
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


def augmentations(findings: list[Finding], cells: list[Cell], modality: str) -> list[Augmentation]:
    return [
        _augmentation(shift, [cell for cell in cells if cell.shift == shift.name])
        for shift in _failing_shifts(findings)
        if not shift.spoils_anatomy(modality)
    ]


def _failing_shifts(findings: list[Finding]) -> list[ShiftInfo]:
    names = dict.fromkeys(finding.shift for finding in findings if finding.shift != BASELINE)
    return [catalogue.shift(name) for name in names]


def _augmentation(shift: ShiftInfo, cells: list[Cell]) -> Augmentation:
    low = high = None
    text = f"{shift.title} on half of the images"
    if shift.identity is not None:
        failing = [cell for cell in cells if cell.verdict in ("breaks", "worse")]
        # Training far beyond what is met in practice costs accuracy for nothing.
        wanted = [cell for cell in failing if cell.plausible] or [
            min(failing, key=lambda cell: shift.severity(cell.level))
        ]
        levels = [shift.identity, *(cell.level for cell in wanted if cell.level is not None)]
        low, high = min(levels), max(levels)
        if shift.limits and shift.limits[0] < 0:
            low, high = min(low, -high), max(high, -low)
        text = f"{shift.title} from {low:g} to {high:g} ({shift.unit})".replace(" -", " −")
    return Augmentation(shift=shift.name, low=low, high=high, transform=shift.transform, text=text)
