from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from overread.domain.audit_wording import UNTESTED
from overread.domain.plan import CLEAN, Condition
from overread.operations.viewing import AuditScores
from overread_desktop.backend import Backend
from overread_desktop.pages.audit.case_pair import CasePair
from overread_desktop.pages.audit.gallery import Gallery
from overread_desktop.pages.audit.thumbnails import Listed
from overread_desktop.widgets.basics import button, column, label, row


class ChangedCases(QWidget):
    """The gallery of the cases that one level flipped, or one case in the linked viewers."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.count, self.detail = label(role="strong"), label(role="small")
        self.gallery, self.pair = Gallery(backend), CasePair(backend)
        self.message = label(role="muted")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(24)
        self.switch = button("Viewer", self._switch, "tool")
        self._views = QStackedWidget()
        for view in (self.gallery, self.message, self.pair):
            self._views.addWidget(view)
        heading = row((column(self.count, self.detail, gap=0), 1), self.switch)
        self.setLayout(column(heading, (self._views, 1), gap=4))
        self.gallery.opened.connect(self.open_pair)

    def show_gallery(self, scores: AuditScores, finding: str, condition: Condition) -> None:
        self._list(scores, finding, condition)
        self._show(self.gallery if self.gallery.rows.rowCount() else self.message)

    def show_level(self, scores: AuditScores, finding: str, condition: Condition) -> None:
        """A case that is open stays open, at the new level."""
        if self._views.currentWidget() is self.pair:
            self._list(scores, finding, condition)
            self.pair.show_level(condition)
        else:
            self.show_gallery(scores, finding, condition)

    def open_pair(self, position: int) -> None:
        listed = self.gallery.rows.listed
        assert listed
        self.pair.show_cases(listed.scores, listed.label, listed.condition, position)
        self._show(self.pair)

    def _list(self, scores: AuditScores, finding: str, condition: Condition) -> None:
        changes = scores.changes(condition, finding)
        self.gallery.rows.fill(Listed(scores, condition, finding, changes.order[: changes.changed]))
        self.detail.setText(changes.detail)
        self.switch.setEnabled(bool(changes.order) or self._views.currentWidget() is self.pair)
        if condition == CLEAN:
            self.count.setText("Unchanged images")
            self.message.setText("Choose a level to see the cases that it changed.")
        elif condition in scores.audit.untested:
            self.count.setText(UNTESTED)
            self.message.setText("Notes says why.")
        else:
            self.count.setText(changes.text)
            self.message.setText(
                "No case flipped at this level. The viewer goes through the scored studies, "
                "starting with the one whose score moved most."
            )

    def _show(self, view: QWidget) -> None:
        self._views.setCurrentWidget(view)
        self.switch.setText("Gallery" if view is self.pair else "Viewer")

    def _switch(self) -> None:
        if self._views.currentWidget() is self.pair:
            self._show(self.gallery if self.gallery.rows.rowCount() else self.message)
        else:
            self.open_pair(max(0, self.gallery.currentIndex().row()))
