from PySide6.QtWidgets import QWidget

from overread.domain.errors import InputError
from overread.domain.explanation import Explanation
from overread.domain.runs import SignedReport
from overread.operations.explaining.explaining import ExplanationShown, show_explanation
from overread.operations.explaining.pinning import report_pinned
from overread_desktop.backend import Backend
from overread_desktop.dialogs.export_report import ExportReportDialog, documents_path
from overread_desktop.dialogs.form import FormDialog
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.path_field import PathField


class SaveImagesDialog(FormDialog):
    def __init__(self, parent: QWidget, backend: Backend, notice: Banner, run: str) -> None:
        intro = (
            "Each original, counterfactual and difference, at the model's input size. Those that "
            "were made have SYNTHETIC in their pixels."
        )
        super().__init__(parent, backend, "Save the images", intro, "Save")
        self._notice, self._run = notice, run
        self.out = PathField("Folder", "folder", "")
        self.out.set_path(documents_path(f"overread-explanation-{run}"))
        self.form.addRow("Folder", self.out)

    def send(self) -> None:
        def announce(shown: ExplanationShown) -> None:
            self._notice.say("holds", f"Saved in {shown.out}")

        if (out := self.out.path()) is None:
            raise InputError("Choose where to save them.")
        self.run("Saving the images", show_explanation, {"run": self._run, "out": out}, announce)


def sign(
    parent: QWidget, backend: Backend, notice: Banner, run: Explanation, *, pinned: bool
) -> None:
    def announce(report: SignedReport) -> None:
        notice.say("holds", f"Signed and saved as {report.exported_to}")

    dialog = ExportReportDialog(parent, backend, run.run, announce, "explanation")
    if pinned:
        dialog.operation, dialog.subject = report_pinned, {"model": run.model}
    dialog.open()
