import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from overread.domain.errors import InputError
from overread.domain.runs import SignedReport
from overread.domain.signature import is_token_library
from overread.domain.wording import WORKSTATION_KEY_CAVEAT
from overread.operations.operation import Operation
from overread.operations.reports import export_report
from overread_desktop.backend import Backend
from overread_desktop.dialogs.form import FormDialog
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import label
from overread_desktop.widgets.path_field import PathField

KEY_TYPES = "Key file or token library (*.p12 *.pfx *.so *.dll *.dylib)"
_LONGEST_STEM = 60


def documents_path(stem: str) -> Path:
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    # A tool's name may hold anything, a path included.
    return Path(folder, re.sub(r"\W+", "-", stem).strip("-")[:_LONGEST_STEM] or "overread")


class SaveDialog(FormDialog):
    """Asks where to save one file, and asks again before replacing another."""

    def __init__(
        self, parent: QWidget, backend: Backend, title: str, intro: str, verb: str, name: str
    ) -> None:
        super().__init__(parent, backend, title, intro, verb)
        self._replace_agreed: Path | None = None
        stem, _, suffix = name.rpartition(".")
        self.out = PathField("Save as", "new", f"{suffix.upper()} (*.{suffix})")
        self.out.set_path(documents_path(stem).with_suffix(f".{suffix}"))
        self.form.addRow("Save as", self.out)

    def destination(self) -> Path:
        out = self.out.path()
        if out is None:
            raise InputError("Choose where to save it.")
        if out.is_file() and out != self._replace_agreed:
            self._replace_agreed = out
            raise InputError(
                f"{out.name} exists. Choose another name, or export again to replace it."
            )
        return out


class KeyFields:
    """The rows of a form that choose the signing key."""

    def __init__(self, form: QFormLayout, backend: Backend, *, personal: bool = False) -> None:
        self._form, self._personal = form, personal
        hint = "Your key file, or your token's library" if personal else "Workstation key"
        self.key = PathField("Signing key", "file", KEY_TYPES, hint)
        self.password = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.password.setAccessibleName("Password or PIN")
        self.label = QLineEdit(placeholderText="Only if the token holds several keys")
        self.label.setAccessibleName("Key label")
        self._caveat = label(WORKSTATION_KEY_CAVEAT, "small")
        form.addRow("Sign with", self.key)
        form.addRow("", self._caveat)
        form.addRow("Key label", self.label)
        form.addRow("Password or PIN", self.password)
        self.key.edit.textChanged.connect(self._match_key)
        self.key.set_path(backend.contents.settings.signing_key if backend.contents else None)
        self._match_key()

    def arguments(self) -> dict[str, Any]:
        """The fields of ReportOptions that choose the key."""
        return {
            "signing_key": self.key.path(),
            "workstation_key": self.key.path() is None,
            "key_password": self.password.text() or None,
            "key_label": self.label.text().strip() or None,
        }

    def _match_key(self) -> None:
        file = self.key.path()
        own_key = file is not None or self._personal
        self._form.setRowVisible(self.label, file is not None and is_token_library(file))
        self._form.setRowVisible(self.password, own_key)
        self._form.setRowVisible(self._caveat, not own_key)


class SignDialog(SaveDialog):
    """Asks where to save a PDF, and with which key to sign it."""

    def __init__(self, parent: QWidget, backend: Backend, name: str) -> None:
        intro = "The signature lets anyone show later that the report has not been changed."
        super().__init__(parent, backend, "Export a signed PDF", intro, "Sign and export", name)
        self.keys = KeyFields(self.form, backend)


class ExportReportDialog(SignDialog):
    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        run: str,
        on_done: Callable[[SignedReport], object],
        kind: str = "audit",
        *,
        has_images: bool = True,
    ) -> None:
        super().__init__(parent, backend, f"overread-{kind}-{run}.pdf")
        self._on_done = on_done
        self.operation: Operation[Any, SignedReport] = export_report
        self.subject = {"run": run}
        self.images = QCheckBox("Include example images")
        self.images.setChecked(True)
        if has_images:
            self.form.addRow("", self.images)
            self.form.addRow("", label("Leave them out if patient details are burned in.", "small"))

    def send(self) -> None:
        arguments = {
            **self.subject,
            "out": self.destination(),
            "no_images": not self.images.isChecked(),
            **self.keys.arguments(),
        }
        self.run("Signing the report", self.operation, arguments, self._on_done)


def sign_run(
    parent: QWidget, backend: Backend, notice: Banner, run: str, kind: str, *, has_images: bool
) -> None:
    """Opens the dialog, and then says in `notice` where the report is."""

    def announce(report: SignedReport) -> None:
        notice.say("holds", f"Signed and saved as {report.exported_to}")

    ExportReportDialog(parent, backend, run, announce, kind, has_images=has_images).open()
