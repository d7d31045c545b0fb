from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QStackedWidget, QTabBar, QWidget

from overread.domain.card_check import CardCheck
from overread.domain.card_suggestion import changed_keys
from overread.domain.cases import Dataset
from overread.domain.errors import InputError
from overread.operations.card_drafting import OpenedModel, open_model
from overread.operations.model_check import check_model
from overread.operations.models import ModelAdded, add_model
from overread_desktop.backend import Backend
from overread_desktop.dialogs.add_model.activity import Activity
from overread_desktop.dialogs.add_model.check_step import CheckStep
from overread_desktop.dialogs.add_model.draft import Draft, Values
from overread_desktop.dialogs.add_model.file_step import FileStep
from overread_desktop.dialogs.add_model.images_step import ImagesStep
from overread_desktop.dialogs.add_model.name_step import NameStep
from overread_desktop.dialogs.add_model.reports_step import ReportsStep
from overread_desktop.dialogs.add_studies import AddStudiesDialog
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import STRETCH, button, choose, column, label, row, scrolling
from overread_models.card import ModelCard
from overread_models.errors import ModelError

FILE, REPORTS, IMAGES, CHECK, NAME = range(5)
_TITLES = ("File", "What it reports", "How it sees images", "Check", "Name")
_SIZE = (1100, 640)


class AddModelDialog(QDialog):
    """Stays open while its jobs run, so that no fault loses what was typed."""

    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        on_done: Callable[[ModelAdded], object],
        file: Path | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add a tool")
        self.resize(*_SIZE)
        self._backend, self._on_done = backend, on_done
        self._draft: Draft | None = None
        self._opened: tuple[Path, Path | None] | None = None
        self._activity = Activity(backend)
        self._closed = False
        self.check: CardCheck | None = None
        self.source, self.reports, self.images = FileStep(), ReportsStep(), ImagesStep(backend)
        self.checking, self.naming = CheckStep(self._add_studies), NameStep()
        self._steps = (self.source, self.reports, self.images, self.checking, self.naming)
        self._tabs, self._pages = QTabBar(expanding=False), QStackedWidget()
        self._tabs.setObjectName("steps")
        for number, (title, step) in enumerate(zip(_TITLES, self._steps, strict=True), 1):
            self._tabs.addTab(f"{number}  {title}")
            self._pages.addWidget(step if step is self.images else scrolling(step))
        self.problem = Banner(role="")
        self._back = button("Back", lambda: self._go_to(self.step - 1))
        self._aside = button("", lambda: self._guarded(self._advance))
        self._forward = button("", lambda: self._guarded(self._act), "primary")
        self._forward.setDefault(True)
        leaving = button("Cancel", self.reject)
        buttons = row(leaving, STRETCH, self._back, self._aside, self._forward)
        top = row(label("Add a tool", "title", wrap=False), STRETCH, self._tabs)
        body = column(
            top, (self._pages, 1), self.problem, self._activity, buttons, gap=14, margin=22
        )
        self.setLayout(body)
        self._connect()
        self._offer_studies()
        self.source.file.set_path(file)
        self._go_to(FILE)

    @property
    def step(self) -> int:
        return self._pages.currentIndex()

    def done(self, result: int) -> None:
        if self._closed:
            return
        self._closed = True
        self.images.preview.stop()
        self._backend.contents_changed.disconnect(self._offer_studies)
        super().done(result)
        self._activity.abandon()
        if not self._activity.busy:
            self.deleteLater()

    def _connect(self) -> None:
        self._backend.contents_changed.connect(self._offer_studies)
        self._tabs.currentChanged.connect(self._go_to)
        self._activity.started.connect(self._started)
        self._activity.failed.connect(self.problem.complain)
        self._activity.ended.connect(self._ended)
        previewed, checked = self.images.preview.data, self.checking.data
        previewed.activated.connect(lambda: choose(checked, previewed.currentData()))
        for signal in (
            self.reports.edited,
            self.images.edited,
            checked.currentIndexChanged,
            self.checking.column.currentIndexChanged,
            self.checking.scores.edit.textChanged,
        ):
            signal.connect(lambda: self._show_check(None))

    def _act(self) -> None:
        """What the main button does."""
        run, file = self._activity.run, {"file": self.source.file.path()}
        if self.step == FILE and (paths := self.source.paths()) != self._opened:
            run("Reading", open_model, {**file, "card": paths[1]}, partial(self._start_from, paths))
        elif self.step == CHECK and self.check is None and self.checking.data.count():
            options = self.checking.options()
            run("Check", check_model, {**file, "card": self._card(), **options}, self._show_check)
        elif self.step == CHECK and self.check and self.check.suggested_card:
            self._use_instead(self.check, self.check.suggested_card)
        elif self.step == NAME:
            name, card = self.naming.final(self._card(), self.check)
            card = self.check.marked(card) if self.check else card
            naming = {"name": name, "new_version": self.naming.new_version.isChecked()}
            run("Adding a tool", add_model, {**file, "card": card, **naming}, self._added)
        else:
            self._advance()

    def _advance(self) -> None:
        if self.step == REPORTS:
            self.reports.require_answers()
            self._require_draft().card(self.reports.edits())
        elif self.step > REPORTS:
            self.naming.summarise(self._card(), self.check)
        self._go_to(self.step + 1)

    def _start_from(self, paths: tuple[Path, Path | None], opened: OpenedModel) -> None:
        self._opened = paths
        self._show_draft(Draft.of(opened))
        self.reports.about.setText(" ".join((f"Read as: {opened.facts.format}.", *opened.notes)))
        self.naming.name.setPlaceholderText(paths[0].name if paths[0].is_dir() else paths[0].stem)
        self._go_to(REPORTS)
        if opened.fault:
            self.problem.complain(opened.fault)

    def _use_instead(self, check: CardCheck, card: ModelCard) -> None:
        found = changed_keys(self._card(), card)
        self._show_draft(self._require_draft().taking(card, self._edits(), found))
        if better := check.reference_scores.better or check.labels.better:
            self.checking.announce(better.changes)
        self._act()

    def _show_draft(self, draft: Draft) -> None:
        self._draft = draft
        self.reports.show_draft(draft)
        self.images.show_draft(draft)

    def _show_check(self, check: CardCheck | None) -> None:
        self.check = check
        self.checking.show_check(check)
        self._set_buttons()

    def _added(self, model: ModelAdded) -> None:
        self._on_done(model)
        self.accept()

    def _require_draft(self) -> Draft:
        assert self._draft
        return self._draft

    def _edits(self) -> Values:
        return self.reports.edits() | self.images.edits()

    def _card(self) -> ModelCard:
        return self._require_draft().card(self._edits())

    def _offer_studies(self) -> None:
        datasets = self._backend.contents.datasets if self._backend.contents else ()
        self.images.preview.offer(datasets)
        self.checking.offer(datasets)
        self.naming.know(self._backend.contents.models if self._backend.contents else ())
        self._set_buttons()

    def _add_studies(self) -> None:
        def take(added: Dataset) -> None:
            if not self._closed:
                choose(self.checking.data, added.name)

        # The main window owns it, as its job may outlast this dialog.
        AddStudiesDialog(self.parentWidget() or self, self._backend, take).open()

    def _go_to(self, step: int) -> None:
        self._pages.setCurrentIndex(step)
        self._tabs.blockSignals(True)
        for at in range(len(_TITLES)):
            self._tabs.setTabEnabled(at, at <= step)
        self._tabs.setCurrentIndex(step)
        self._tabs.blockSignals(False)
        self.problem.hide()
        self._set_buttons()
        self._steps[step].setFocus()

    def _set_buttons(self) -> None:
        forward, aside = "Add tool" if self.step == NAME else "Next", ""
        if self.step == CHECK and self.check is None and self.checking.data.count():
            forward, aside = "Run the check", "Skip the check"
        elif self.step == CHECK and self.check and self.check.suggested_card:
            forward, aside = "Use that instead", "Keep my settings"
        self._forward.setText(forward)
        self._aside.setText(aside)
        self._aside.setVisible(bool(aside))
        self._back.setVisible(self.step != FILE)
        for part in (self._pages, self._tabs, self._back, self._aside, self._forward):
            part.setEnabled(not self._activity.busy)

    def _guarded(self, action: Callable[[], None]) -> None:
        self.problem.hide()
        try:
            action()
        except (InputError, ModelError) as error:
            self.problem.complain(str(error))

    def _started(self) -> None:
        # Otherwise the focus falls on Cancel, where a stray key would close the dialog.
        self.setFocus()
        self._set_buttons()

    def _ended(self) -> None:
        if self._closed:
            self.deleteLater()
        else:
            self._set_buttons()
            self._steps[self.step].setFocus()
