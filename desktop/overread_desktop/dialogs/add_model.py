from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from overread.domain.errors import InputError
from overread.operations.models import ModelAdded, add_model
from overread_desktop.backend import Backend
from overread_desktop.dialogs.card_form import CardForm
from overread_desktop.dialogs.form import FormDialog
from overread_desktop.widgets.path_field import PathField

CHECKPOINT_SUFFIXES = (".pth", ".pt", ".ckpt", ".bin", ".safetensors", ".tar")


class AddModelDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        on_done: Callable[[ModelAdded], object],
        file: Path | None = None,
    ) -> None:
        intro = (
            "A checkpoint holds the model's weights, and its card says how images are prepared "
            "for it. No code in the checkpoint is ever run."
        )
        super().__init__(parent, backend, "Add a tool", intro, "Add tool")
        self._on_done = on_done
        types = f"Checkpoints ({' '.join(f'*{suffix}' for suffix in CHECKPOINT_SUFFIXES)})"
        self.file = PathField("Checkpoint", "file", types)
        self.card_file = PathField("Model card", "file", "Model cards (*.toml)")
        self.name = QLineEdit()
        self.card_form = CardForm()
        self._suggested_card: Path | None = None
        self.form.addRow("Checkpoint", self.file)
        self.form.addRow("Name", self.name)
        self.form.addRow("Model card", self.card_file)
        self.form.addRow(self.card_form)
        self.file.edit.textChanged.connect(self._suggest)
        self.card_file.edit.textChanged.connect(
            lambda text: self.card_form.setVisible(not text.strip())
        )
        self.file.set_path(file)

    def send(self) -> None:
        if self.file.path() is None:
            raise InputError("Choose the checkpoint file.")
        arguments = {
            "file": self.file.path(),
            "name": self.name.text() or self.name.placeholderText(),
            "card": self.card_file.path() or self.card_form.card(),
        }
        self.run("Adding a tool", add_model, arguments, self._on_done)

    def _suggest(self) -> None:
        file = self.file.path()
        self.name.setPlaceholderText(file.stem if file else "")
        # A card that was suggested for another checkpoint must not stay; the user's own does.
        if self.card_file.path() in (None, self._suggested_card):
            beside = file.with_name(f"{file.stem}.toml") if file and file.name else None
            self._suggested_card = beside if beside and beside.is_file() else None
            self.card_file.set_path(self._suggested_card)
