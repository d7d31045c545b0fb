"""Deciding about a candidate, and handing over its files."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from overread.domain.candidates import Candidate
from overread.domain.errors import InputError
from overread.domain.gate_wording import more_missed, setback_text
from overread.domain.wording import capitalised
from overread.operations.candidates.approving import approve_candidate
from overread.operations.candidates.exporting import export_model
from overread.operations.candidates.requests import Decided, ModelExported
from overread.operations.candidates.rolling_back import roll_back
from overread.operations.repairing.policy_export import ExportedPolicy, export_policy
from overread_desktop.backend import Backend
from overread_desktop.dialogs.export_report import KeyFields, SaveDialog, documents_path
from overread_desktop.dialogs.form import FormDialog
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.path_field import PathField

_MOST_QUOTED = 3


class _DecisionDialog(FormDialog):
    def __init__(
        self, parent: QWidget, backend: Backend, title: str, intro: str, verb: str
    ) -> None:
        super().__init__(parent, backend, title, intro, verb)
        self.by = QLineEdit()
        self.note = QLineEdit(placeholderText="Optional. No patient details.")
        self.form.addRow("Your name", self.by)

    def decision(self) -> dict[str, str]:
        if not self.by.text().strip():
            raise InputError("Give your name. It is kept with the decision.")
        return {"by": self.by.text(), "note": self.note.text()}


class ApproveDialog(_DecisionDialog):
    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        candidate: Candidate,
        on_done: Callable[[Decided], object],
    ) -> None:
        intro = (
            f"It becomes the current version of {candidate.tool} in Overread. The present version "
            "is kept, and you can roll back to it."
            if candidate.has_weights
            else f"It becomes your proposal to the vendor of {candidate.tool}. Nothing changes "
            "until the vendor applies it."
        )
        super().__init__(parent, backend, f"Approve {candidate.candidate}", intro, "Approve")
        self._candidate, self._on_done = candidate, on_done
        self.despite = QLineEdit(placeholderText="Why approve it, though the tests could not tell?")
        if candidate.standing == "inconclusive":
            self.form.addRow("Reason", self.despite)
        self.form.addRow("Note", self.note)
        if missed := more_missed(candidate.repair.gate.worse):
            price = Banner()
            self.form.addRow(price)
            found = " ".join(f"{capitalised(setback_text(at))}." for at in missed[:_MOST_QUOTED])
            price.say("worse", "It misses more cases", found)
        self.warning = Banner()
        self.form.addRow(self.warning)
        self.warning.say("worse", "Regulatory duties may pass to you", candidate.repair.warning)

    def send(self) -> None:
        despite = self.despite.text().strip()
        arguments = {"name": self._candidate.run, "despite": despite, **self.decision()}
        if self._candidate.standing == "inconclusive" and not despite:
            raise InputError("It has not been shown to be better, so give your reason.")
        self.run("Approving a candidate", approve_candidate, arguments, self._on_done)


class RollBackDialog(_DecisionDialog):
    def __init__(
        self, parent: QWidget, backend: Backend, tool: str, on_done: Callable[[Decided], object]
    ) -> None:
        intro = (
            "The weights and card from before this repair become current again. Nothing is lost."
        )
        super().__init__(parent, backend, f"Roll back {tool}", intro, "Roll back")
        self._tool, self._on_done = tool, on_done
        self.form.addRow("Note", self.note)

    def send(self) -> None:
        self.run("Rolling back", roll_back, {"name": self._tool, **self.decision()}, self._on_done)


class ExportModelDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        candidate: Candidate,
        on_done: Callable[[ModelExported], object],
    ) -> None:
        intro = "Its weights as safetensors and ONNX, their cards, and the signed change record."
        is_current = candidate.standing == "approved"
        self._name = candidate.tool if is_current else candidate.candidate
        if not is_current:
            intro += " It is not the approved version, so they are marked: not for clinical use."
        super().__init__(parent, backend, f"Export {self._name}", intro, "Sign and export")
        self._on_done = on_done
        self.out = PathField("Folder", "folder")
        self.out.set_path(documents_path(self._name))
        self.form.addRow("Into the folder", self.out)
        self.keys = KeyFields(self.form, backend)

    def send(self) -> None:
        if self.out.path() is None:
            raise InputError("Choose a folder.")
        arguments = {"name": self._name, "out": self.out.path(), **self.keys.arguments()}
        self.run("Exporting a model", export_model, arguments, self._on_done)


class SavePolicyDialog(SaveDialog):
    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        candidate: Candidate,
        on_done: Callable[[ExportedPolicy], object],
    ) -> None:
        intro = "The same shifts as torchvision code, for the model's author to train with."
        name = f"{candidate.tool}-policy.py"
        super().__init__(parent, backend, "Save the policy as code", intro, "Save", name)
        self._run, self._on_done = candidate.run, on_done

    def send(self) -> None:
        arguments = {"run": self._run, "out": self.destination()}
        self.run("Saving the policy", export_policy, arguments, self._on_done)
