"""The part of Settings that backs up, restores and writes a support bundle."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QFrame

from overread.domain.audit import Verdict
from overread.operations.backups import BACKUP_NOTES, Restore, Restored, back_up, restore
from overread.operations.support import SUPPORT_NOTE, support
from overread.operations.zip_destination import WriteZip
from overread_desktop.backend import Backend
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import button, column, confirm, label, row

_TYPES = "ZIP (*.zip)"


class SafekeepingCard(QFrame):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.setObjectName("card")
        self._backend = backend
        self.outcome = Banner(dismissable=True)
        layout = column(
            label("Backup and support", "heading"),
            row(
                (label(" ".join(BACKUP_NOTES)), 1),
                button("Back up…", self._back_up),
                button("Restore…", self._ask_to_restore),
            ),
            row((label(SUPPORT_NOTE), 1), button("Save a support bundle…", self._support)),
            self.outcome,
            margin=14,
        )
        self.setLayout(layout)

    def _back_up(self) -> None:
        if out := self._ask_where("Back up", "backup"):
            self._backend.start(
                "Backing up",
                back_up,
                WriteZip(out=out),
                lambda done: self._tell(done.lines(), done.warnings),
                self.outcome.complain,
            )

    def _ask_to_restore(self) -> None:
        if file := QFileDialog.getOpenFileName(self, "Restore a backup", _documents(), _TYPES)[0]:
            question = (
                f"Replace all that this workspace holds with {Path(file).name}? What it holds now "
                "is set aside in the workspace's backups folder, not deleted."
            )
            confirm(self, question, "Restore", lambda: self._restore(Path(file)))

    def _restore(self, file: Path) -> None:
        def show(done: Restored) -> None:
            self._backend.restored.emit()
            self._tell(done.lines(), done.warnings)

        self.outcome.hide()
        self._backend.start("Restoring", restore, Restore(file=file), show, self.outcome.complain)

    def _support(self) -> None:
        if out := self._ask_where("Save a support bundle", "support"):
            self._backend.start(
                "Writing a support bundle",
                support,
                WriteZip(out=out),
                lambda done: self._tell(done.lines(), ()),
                self.outcome.complain,
            )

    def _ask_where(self, title: str, kind: str) -> Path | None:
        suggested = Path(_documents(), f"overread-{kind}-{date.today()}.zip")
        if not (chosen := QFileDialog.getSaveFileName(self, title, str(suggested), _TYPES)[0]):
            return None
        self.outcome.hide()
        return Path(chosen)

    def _tell(self, lines: Iterator[str], warnings: tuple[str, ...]) -> None:
        said_above = (*BACKUP_NOTES, SUPPORT_NOTE)
        text = "\n".join(line for line in lines if line not in said_above)
        headline, _, detail = text.partition("\n")
        verdict: Verdict = "worse" if warnings else "holds"
        self.outcome.say(verdict, headline, detail)


def _documents() -> str:
    return QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
