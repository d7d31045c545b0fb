"""The studies whose call a shift changed, and how each change is put in words."""

from dataclasses import dataclass

from overread.domain import wording
from overread.domain.audit import Example, Verdict
from overread.domain.sections import Cell
from overread_models.card import means_no_finding


@dataclass(frozen=True)
class Changes:
    order: tuple[int, ...]
    """The scored studies: those that became wrong, then other changed calls, then the rest."""
    changed: int
    became_wrong: int
    became_right: int
    studies: int
    """In the audit, whether or not they were scored under this shift."""

    @property
    def text(self) -> str:
        scored = wording.count(len(self.order), "scored study")
        if not self.changed and len(self.order) == 1:
            return "The one scored study did not change"
        if not self.changed:
            return f"None of the {scored} changed" if self.order else "No study was scored"
        return f"{self.changed:,} of {scored} changed"

    @property
    def detail(self) -> str:
        kinds = ((self.became_wrong, "wrong"), (self.became_right, "right"))
        became = wording.join([f"{number:,} became {kind}" for number, kind in kinds if number])
        parts = [f"{became}."] if became else []
        if len(self.order) < self.studies:
            # Each class is sampled at its own rate.
            parts.append(f"Sampled by class from {self.studies:,}, so not a rate.")
        return " ".join(parts)


def consequence(example: Example, label: str) -> Cell:
    """To stop calling a study normal is to flag it."""
    if example.baseline_flagged == example.shifted_flagged:
        return Cell("Same call")
    raised = example.shifted_flagged != means_no_finding(label)
    verdict: Verdict = "breaks"
    if example.has_finding is None:
        words, verdict = "New flag" if raised else "Flag lost", "worse"
    elif example.has_finding == example.shifted_flagged:
        words, verdict = "Now right", "holds"
    else:
        words = "Now a false flag" if raised else "Now missed"
    return Cell(words, verdict)
