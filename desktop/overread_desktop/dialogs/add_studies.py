from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from overread.domain.cases import Dataset
from overread.domain.errors import InputError
from overread.operations.data import add_data
from overread_desktop.backend import Backend
from overread_desktop.dialogs.form import FormDialog
from overread_desktop.widgets.basics import label
from overread_desktop.widgets.path_field import PathField

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
STUDY_SUFFIXES = (".zip", ".npz", ".nii", ".gz", ".nrrd", ".dcm")


class AddStudiesDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        on_done: Callable[[Dataset], object],
        folder: Path | None = None,
        table: Path | None = None,
    ) -> None:
        intro = (
            "DICOM, PNG, JPEG, TIFF, NIfTI, NRRD or .npz files, in any arrangement of folders and "
            "zip archives. They are read where they are and never changed."
        )
        super().__init__(parent, backend, "Add studies", intro, "Add studies")
        self._on_done = on_done
        patterns = " ".join((*(f"*{suffix}" for suffix in STUDY_SUFFIXES), "DICOMDIR"))
        self.folder = PathField("Folder or file of studies", "either", f"Studies ({patterns})")
        types = f"Tables ({' '.join(f'*{suffix}' for suffix in TABLE_SUFFIXES)})"
        self.table = PathField("Label table", "file", types, "Optional")
        self.name = QLineEdit(placeholderText="Needed. Such as: March chest films")
        self.separate_slices = QCheckBox("The labels are for single slices: make no volumes")
        self.form.addRow("Studies", self.folder)
        self.form.addRow("Label table", self.table)
        self.form.addRow(
            "",
            label(
                "One row a study: its file name, accession number or UID, and a yes/no column for "
                "each finding. Without a table, a folder per class gives the labels.",
                "small",
            ),
        )
        self.form.addRow("", self.separate_slices)
        self.form.addRow("Name", self.name)
        self.form.addRow(
            "", label("Printed on reports, so keep patient details out of it.", "small")
        )
        self.folder.set_path(folder)
        self.table.set_path(table)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.folder.path() and not self.name.text():
            self.name.setFocus()

    def send(self) -> None:
        # The folder's name is no default: it may be a patient's.
        if self.folder.path() is None or not self.name.text().strip():
            raise InputError("Choose the studies, and give them a name.")
        arguments = {
            "folder": self.folder.path(),
            "labels": self.table.path(),
            "name": self.name.text(),
            "separate_slices": self.separate_slices.isChecked(),
        }
        self.run("Adding studies", add_data, arguments, self._on_done)
