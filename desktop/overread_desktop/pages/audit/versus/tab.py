from functools import partial

from PySide6.QtWidgets import QWidget

from overread.domain.comparison import Comparison
from overread.domain.errors import InputError
from overread.domain.wording import label_text, local_time
from overread.operations.building import build_request
from overread.operations.comparing.comparing import compare_models
from overread.operations.comparing.showing import (
    ComparisonSummary,
    ShowComparison,
    list_comparisons,
    show_comparison,
)
from overread.operations.listing import Contents
from overread.operations.operation import Request
from overread_desktop.backend import Backend
from overread_desktop.dialogs.export_report import sign_run
from overread_desktop.pages.audit.versus.form import VersusForm
from overread_desktop.pages.audit.versus.outcome import outcome_view
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    choose,
    chooser,
    column,
    empty_page,
    refill,
    row,
    scrolling,
    set_content,
)
from overread_desktop.widgets.deferred import Deferred


class VersusTab(QWidget):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._stored: list[ComparisonSummary] | None = None
        self._wanted: str | None = None
        self.comparison: Comparison | None = None
        self.form = VersusForm()
        self.runs, self.findings = chooser("Comparison", letters=48), chooser("Finding")
        self.notice = Banner(dismissable=True)
        self.body = scrolling()
        self._export = button("Export signed PDF", self._sign)
        controls = row(self.runs, self.findings, STRETCH, self._export)
        self.setLayout(row(self.form, (column(controls, self.notice, (self.body, 1)), 1), gap=12))
        self.form.run_wanted.connect(self._run)
        self.runs.currentIndexChanged.connect(self._fetch)
        self.findings.currentIndexChanged.connect(self._draw)
        self._draw()

    def show_contents(self, contents: Contents) -> None:
        self.form.show_contents(contents)
        self._list()

    def open_run(self, run: str) -> None:
        self._wanted = run
        self._list()

    def _list(self) -> None:
        self._backend.fetch(self, list_comparisons, Request(), self._offer, self.notice.complain)

    def _offer(self, stored: list[ComparisonSummary]) -> None:
        if stored != self._stored:
            self._stored = stored
            self.runs.clear()
            refill(self.runs, [(_title(each), each.run) for each in stored])
            self._fetch()
        if self._wanted:
            choose(self.runs, self._wanted)
            self._wanted = None

    def _fetch(self) -> None:
        # An older verdict must never stand under a newer one's name.
        self._backend.forget(self.runs)
        self.comparison = None
        self._draw()
        if run := self.runs.currentData():
            request = ShowComparison(run=run)
            self._backend.fetch(
                self.runs, show_comparison, request, self._show, self.notice.complain
            )

    def _show(self, comparison: Comparison) -> None:
        self.comparison = comparison
        refill(self.findings, [(label_text(name), name) for name in comparison.labels])
        self._draw()

    def _draw(self) -> None:
        shown = self.comparison
        self.runs.setVisible(bool(self._stored))
        self.findings.setVisible(bool(shown and shown.labels[1:]))
        self._export.setVisible(shown is not None)
        if shown:
            view = partial(outcome_view, self._backend, shown, self.findings.currentData())
            set_content(self.body, Deferred(view))
        else:
            set_content(self.body, QWidget() if self._stored else _advice())

    def _run(self) -> None:
        self.notice.hide()
        try:
            request = build_request(compare_models, self.form.arguments())
        except InputError as error:
            self.notice.complain(str(error))
            return
        self.form.setEnabled(False)
        self._backend.start(
            "Comparing two models",
            compare_models,
            request,
            lambda _: self._list(),
            on_error=self.notice.complain,
            on_end=lambda: self.form.setEnabled(True),
        )

    def _sign(self) -> None:
        if shown := self.comparison:
            sign_run(self, self._backend, self.notice, shown.run, "comparison", has_images=False)


def _advice() -> QWidget:
    return empty_page(
        "Is the new one better?",
        "Choose two models, or two versions of one. Both are audited on the same studies by the "
        "same plan, and their missed cases and false flags are compared study by study.",
    )


def _title(stored: ComparisonSummary) -> str:
    return f"{local_time(stored.created_at)}  ·  {stored.a} against {stored.b} on {stored.data}"
