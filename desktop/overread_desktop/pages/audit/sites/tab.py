from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from overread.domain import real_shift_wording as words
from overread.domain.real_shift import DataComparison
from overread.domain.wording import local_time
from overread.operations.listing import Contents
from overread.operations.operation import Request
from overread.operations.real_shift.comparing import CompareData, compare_data
from overread.operations.real_shift.stored import latest_comparison
from overread_desktop.backend import Backend
from overread_desktop.dialogs.export_report import sign_run
from overread_desktop.pages.audit.sites.form import SitesForm
from overread_desktop.pages.audit.sites.pictures import Pictures
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    column,
    empty_page,
    holder,
    label,
    plain_tip,
    row,
    scrolling,
    set_content,
)
from overread_desktop.widgets.section_card import section_card


class SitesTab(QWidget):
    audit_wanted = Signal(str, str)
    """The data set to audit on, and the target whose shifts are to seed the plan."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._names: set[str] = set()
        self.comparison: DataComparison | None = None
        self.form, self.pictures = SitesForm(), Pictures(backend)
        self.notice, self.verdict = Banner(dismissable=True), Banner()
        self.audit = button("Audit under these shifts", self._audit, "primary")
        self._about, self._body = label(role="small"), scrolling()
        controls = row((self._about, 1), button("Export signed PDF", self._export), self.audit)
        self._stack = QStackedWidget()
        self._stack.addWidget(
            empty_page(
                "How does the other site differ?",
                "Choose two data sets. Overread names the shifts, such as tighter framing or "
                "more noise, that make one look like the other, so that you can audit under them.",
            )
        )
        self._stack.addWidget(holder(column(controls, self.verdict, (self._body, 1))))
        self.setLayout(row(self.form, (column(self.notice, (self._stack, 1)), 1), gap=12))
        # It needs a parent before there is anything to show.
        set_content(self._body, holder(column(self.pictures)))
        self.form.run_wanted.connect(self._run)

    def show_contents(self, contents: Contents) -> None:
        self._names = {dataset.name for dataset in contents.datasets}
        self.form.show_contents(contents)
        self._match_audit()
        if self.isVisible():
            self._reopen()

    def showEvent(self, event: QShowEvent) -> None:
        self._reopen()

    def _reopen(self) -> None:
        self._backend.fetch(self, latest_comparison, Request(), self._show, self.notice.complain)

    def _show(self, comparison: DataComparison | None) -> None:
        if comparison == self.comparison:
            return
        self.comparison = comparison
        self._stack.setCurrentIndex(int(comparison is not None))
        if comparison is None:
            return
        self.form.show_subject(comparison)
        self._about.setText(f"{comparison}  ·  {local_time(comparison.created_at)}")
        self.verdict.say(words.tone(comparison), comparison.headline, comparison.summary)
        tables = map(section_card, words.sections(comparison))
        notes = (label(note, "small") for note in (*comparison.notes, *words.LIMITS))
        set_content(self._body, holder(column(self.pictures, *tables, *notes, STRETCH)))
        self.pictures.show_comparison(comparison)
        self._match_audit()

    def _match_audit(self) -> None:
        if (shown := self.comparison) is None:
            return
        obstacle = ""
        if not shown.recipe:
            obstacle = f"No shift was found that makes {shown.data} look like {shown.target}."
        elif not {shown.data.name, shown.target.name} <= self._names:
            obstacle = "One of these data sets has been removed."
        elif shown.target.split or shown.data.name == shown.target.name:
            obstacle = "A split as the target needs `overread audit --target-split`."
        self.audit.setEnabled(not obstacle)
        measured = "For another tool or split than here, the levels are measured again."
        self.audit.setToolTip(plain_tip(obstacle or measured))

    def _run(self) -> None:
        self.notice.hide()
        self.form.setEnabled(False)
        self._backend.start(
            "Comparing two data sets",
            compare_data,
            CompareData(**self.form.arguments()),
            lambda _: self._reopen(),
            self.notice.complain,
            lambda: self.form.setEnabled(True),
        )

    def _audit(self) -> None:
        if shown := self.comparison:
            self.audit_wanted.emit(shown.data.name, shown.target.name)

    def _export(self) -> None:
        if shown := self.comparison:
            sign_run(self, self._backend, self.notice, shown.run, "comparison", has_images=True)
