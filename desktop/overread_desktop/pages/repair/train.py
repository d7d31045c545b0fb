"""Training a new model, and how the earlier ones did."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from overread.domain.sections import Section
from overread.domain.trained import TrainedModel
from overread.operations.listing import Contents
from overread.operations.operation import Request
from overread.operations.training.earlier import earlier_trainings
from overread_desktop.backend import Backend
from overread_desktop.pages.repair import readings
from overread_desktop.pages.repair.start import BUSY
from overread_desktop.pages.repair.train_form import TrainForm
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    card,
    chooser,
    column,
    empty_page,
    holder,
    label,
    refill,
    row,
    scrolling,
    set_content,
)

_FORM_WIDTH = 400


class TrainStep(QWidget):
    run_wanted = Signal(dict)
    """With the arguments of a training."""
    audit_wanted = Signal(str)

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend, self._is_busy = backend, False
        self._held: set[tuple[str, str]] | None = None
        self._trained: list[TrainedModel] = []
        self.form, self.problem = TrainForm(), Banner(role="")
        self.hint, self.runs, self.body = (
            label(role="strong"),
            chooser("Model", letters=30),
            scrolling(),
        )
        self.start = button("Start training", self._start, "primary")
        self._audit = button("Audit it", lambda: self.audit_wanted.emit(self.runs.currentText()))
        choices = scrolling(holder(column(self.form)))
        left = holder(column((choices, 1), self.problem, row((self.hint, 1), self.start)))
        left.setFixedWidth(_FORM_WIDTH)
        right = column(row(self.runs, STRETCH, self._audit), (self.body, 1))
        self.setLayout(row(left, (right, 1), gap=12))
        self.form.changed.connect(self._match)
        self.runs.currentIndexChanged.connect(self._draw)
        self._draw()

    @property
    def shown(self) -> TrainedModel | None:
        return next((at for at in self._trained if at.run == self.runs.currentData()), None)

    def show_contents(self, contents: Contents) -> None:
        self.form.show_contents(contents)
        if (held := {(at.name, at.sha256) for at in contents.models}) != self._held:
            self._held = held
            offer, complain = partial(self._offer, held), self.problem.complain
            self._backend.fetch(self, earlier_trainings, Request(), offer, complain)

    def set_busy(self, is_busy: bool) -> None:
        self._is_busy = is_busy
        self._match()

    def _offer(self, held: set[tuple[str, str]], every: list[TrainedModel]) -> None:
        """The figures of a training say nothing of a later version."""
        if (trained := [at for at in every if (at.name, at.sha256) in held]) != self._trained:
            self._trained = trained
            refill(self.runs, [])
            refill(self.runs, [(at.name, at.run) for at in trained])
            self._draw()

    def _draw(self) -> None:
        shown = self.shown
        for control in (self.runs, self._audit):
            control.setVisible(shown is not None)
        set_content(self.body, _outcome(self._backend, shown) if shown else _advice())

    def _match(self) -> None:
        self.hint.setText(BUSY if self._is_busy else self.form.lacking)
        self.start.setEnabled(not self.hint.text())

    def _start(self) -> None:
        self.run_wanted.emit(self.form.arguments())


def _outcome(backend: Backend, trained: TrainedModel) -> QWidget:
    cases, *figures = readings.cards(map(_with_n_below, trained.sections()))
    curve, settings = readings.training_cards(backend, trained.training)
    notes = [readings.notes_card(trained.notes)] if trained.notes else []
    return readings.stack(*figures, curve, *notes, card(label(trained.summary)), cases, settings)


def _with_n_below(section: Section) -> Section:
    """Beside the form, a narrow column would otherwise break between n and its number."""
    rows = [[str(cell).replace(", n = ", "\nn = ") for cell in cells] for cells in section.rows]
    return replace(section, rows=rows)


def _advice() -> QWidget:
    return empty_page(
        "Train a model of your own",
        "Choose labelled studies. Overread parts them by patient, keeps the weights that do best, "
        "and tests them on patients that it set aside. The model then appears on the Overview.",
    )
