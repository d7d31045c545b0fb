from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from overread.domain.errors import InputError
from overread.operations.approving_reports import SHORTEST_PASSWORD, KeyCreated, create_key
from overread_desktop.backend import Backend
from overread_desktop.dialogs.export_report import SaveDialog


class MakeKeyDialog(SaveDialog):
    def __init__(
        self, parent: QWidget, backend: Backend, on_done: Callable[[KeyCreated], object]
    ) -> None:
        intro = (
            "Prefer a certificate or smart card from your hospital, which vouches for your name. "
            "This key is for where there is none. Its password is not stored, and cannot be reset."
        )
        super().__init__(
            parent, backend, "Make a personal key", intro, "Make the key", "my-key.p12"
        )
        self._on_done = on_done
        self.name = QLineEdit()
        self.password, self.again = (QLineEdit(echoMode=QLineEdit.EchoMode.Password) for _ in "12")
        self.password.setPlaceholderText(f"At least {SHORTEST_PASSWORD} characters")
        fields = {"Your name": self.name, "Password": self.password, "Password again": self.again}
        for place, (title, field) in enumerate(fields.items()):
            field.setAccessibleName(title)
            self.form.insertRow(place, title, field)

    def send(self) -> None:
        name, password, out = self.name.text().strip(), self.password.text(), self.out.path()
        if not (name and out):
            raise InputError("Give your name, and choose where to save the key.")
        if len(password) < SHORTEST_PASSWORD:
            raise InputError(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
        if password != self.again.text():
            raise InputError("The two passwords differ. Type them again.")
        arguments = {"name": name, "out": out, "key_password": password}
        self.run("Making a key", create_key, arguments, self._on_done)
