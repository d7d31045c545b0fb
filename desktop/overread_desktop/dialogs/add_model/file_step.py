from pathlib import Path

from PySide6.QtWidgets import QWidget

from overread.domain.errors import InputError
from overread.operations.model_subjects import card_beside
from overread_desktop.dialogs.add_model.step import new_form
from overread_desktop.widgets.basics import STRETCH, column, label
from overread_desktop.widgets.path_field import PathField

MODEL_SUFFIXES = (".pth", ".pt", ".ckpt", ".bin", ".safetensors", ".tar", ".pt2", ".onnx", ".ts")


def is_model(path: Path) -> bool:
    """Of something dropped. A zipped bundle cannot be told from zipped studies by its name."""
    if path.is_dir():
        return (path / "configs" / "metadata.json").is_file()
    return path.suffix.lower() in MODEL_SUFFIXES


class FileStep(QWidget):
    def __init__(self) -> None:
        super().__init__()
        types = f"Models ({' '.join(f'*{suffix}' for suffix in (*MODEL_SUFFIXES, '.zip'))})"
        hint = "PyTorch, safetensors, TorchScript or ONNX, or a MONAI bundle's folder"
        self.file = PathField("Model", "either", types, hint)
        self.card = PathField("Model card", "file", "Model cards (*.toml)", "If it came with one")
        self._found_beside: Path | None = None
        form = new_form()
        form.addRow("Model", self.file)
        form.addRow("Model card", self.card)
        about = (
            "A model card says what the model reports, and how images are prepared for it. "
            "Without one, Overread reads what it can from the file and asks you the rest."
        )
        wanted = (
            "• What each output means, and their order\n"
            "• The score at which a finding is flagged\n"
            "• How images were resized and scaled in training\n"
            "• Best of all: a few images, with the scores that the author got for them"
        )
        self.setLayout(
            column(
                form,
                label(about, "muted"),
                label("Worth asking the model's author for", "strong"),
                label(wanted),
                STRETCH,
                label(
                    "No code in a model's file is ever run, and the file is not changed.", "muted"
                ),
                gap=14,
            )
        )
        self.setFocusProxy(self.file)
        self.file.edit.textChanged.connect(self._look_beside)

    def paths(self) -> tuple[Path, Path | None]:
        if (file := self.file.path()) is None:
            raise InputError("Choose the model's file.")
        return file, self.card.path()

    def _look_beside(self) -> None:
        # A card that was found for another model must not stay; the user's own does.
        if self.card.path() in (None, self._found_beside):
            file = self.file.path()
            try:
                self._found_beside = card_beside(file) if file and file.name else None
            except OSError:
                self._found_beside = None
            self.card.set_path(self._found_beside)
