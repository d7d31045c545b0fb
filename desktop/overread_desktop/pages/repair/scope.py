"""Which of a tool's results a proposal is about."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from overread.domain.inventory import Holdings
from overread.domain.wording import label_text
from overread_desktop.pages.monitor.performance.dialogs import WAYS_OF_CHOOSING
from overread_desktop.pages.repair.options import text_field
from overread_desktop.widgets.basics import chooser, refill


class ResultsScope:
    """Its fields are rows of the form that holds it."""

    def __init__(self) -> None:
        self.decline: str | None = None
        self.since = text_field(
            "New studies from", "YYYY-MM-DD. If empty, as in the confirmed decline"
        )
        self.finding, self.scanner = chooser("Finding"), chooser("Scanner")
        self.version = chooser("Version")
        self.chosen_by = chooser("Labels chosen", WAYS_OF_CHOOSING)
        self.lasting = QCheckBox("The change is lasting: studies like the old no longer arrive")

    @property
    def rows(self) -> tuple[QWidget, ...]:
        return self.since, *self._choosers.values(), self.lasting

    def offer(self, held: Holdings) -> None:
        findings = ((label_text(at), at) for at in held.findings)
        refill(self.finding, [("Those that declined, or else all", None), *findings])
        refill(self.scanner, [("All", None), *((at, at) for at in sorted(held.scanners))])
        refill(self.version, [("The newest", None), *((at, at) for at in held.versions)])

    def clear(self) -> None:
        self.decline = None
        self.since.clear()
        self.lasting.setChecked(False)
        for box in self._choosers.values():
            box.setCurrentIndex(0)

    def arguments(self) -> dict[str, Any]:
        since = self.since.text().strip()
        return {
            **({"since": since} if since else {"from_decline": self.decline}),
            **{name: box.currentData() for name, box in self._choosers.items()},
            "lasting_change": self.lasting.isChecked(),
        }

    @property
    def _choosers(self) -> dict[str, QComboBox]:
        return {
            "finding": self.finding,
            "scanner": self.scanner,
            "tool_version": self.version,
            "chosen_by": self.chosen_by,
        }
