from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QLayout, QWidget

from overread.domain.errors import InputError
from overread.operations.building import build_request
from overread.operations.operation import Answer, Asked, Operation
from overread_desktop.backend import Backend
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import STRETCH, button, column, label, row
from overread_models.errors import ModelError


class FormDialog(QDialog):
    """Steps aside while its job runs, and comes back as it was if the job is refused."""

    def __init__(
        self, parent: QWidget, backend: Backend, title: str, intro: str, verb: str
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._backend = backend
        self.form = QFormLayout(horizontalSpacing=14, verticalSpacing=8)
        self.problem = Banner(role="")
        self.submit = button(verb, self._submit, "primary")
        self.submit.setDefault(True)
        introduction = label(intro, "muted")
        introduction.setMinimumWidth(600)
        layout = column(
            label(title, "title"),
            introduction,
            self.form,
            self.problem,
            row(STRETCH, button("Cancel", self.reject), self.submit),
            gap=12,
            margin=22,
        )
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.rejected.connect(self.deleteLater)

    def showEvent(self, event: QShowEvent) -> None:
        first = self.form.itemAt(0, QFormLayout.ItemRole.FieldRole)
        if first and (field := first.widget()):
            field.setFocus()
        super().showEvent(event)

    @abstractmethod
    def send(self) -> None:
        """Calls `run`, or raises InputError to say what is still missing."""

    def run(
        self,
        title: str,
        operation: Operation[Asked, Answer],
        arguments: dict[str, Any],
        on_done: Callable[[Answer], object],
    ) -> None:
        request = build_request(operation, arguments)
        self.hide()
        self._backend.start(title, operation, request, on_done, self._refused, self._ended)

    def _submit(self) -> None:
        try:
            self.send()
        except (InputError, ModelError) as error:
            self.problem.complain(str(error))

    def _refused(self, message: str) -> None:
        self.problem.complain(message)
        self.open()

    def _ended(self) -> None:
        if not self.isVisible():
            self.deleteLater()
