from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from overread.domain import wording
from overread.operations.approving_reports import KeyCreated
from overread.operations.assistant import InstallAssistant, install_assistant
from overread.operations.doctor import Diagnosis, Examine, doctor
from overread.operations.listing import Contents
from overread.operations.settings import ChangeSettings, change_settings
from overread_desktop.backend import Backend
from overread_desktop.dialogs.export_report import KEY_TYPES, documents_path
from overread_desktop.dialogs.make_key import MakeKeyDialog
from overread_desktop.pages.page import Page
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    card,
    choose,
    chooser,
    column,
    holder,
    label,
    row,
    scrolling,
)
from overread_desktop.widgets.explain_extras import ExplainExtras
from overread_desktop.widgets.safekeeping import SafekeepingCard
from overread_models.downloads import LanguageModelInfo, language_models

_DEVICES = {
    "Fastest available": "auto",
    "Processor": "cpu",
    "NVIDIA GPU": "cuda",
    "Apple GPU": "mps",
}


class SettingsPage(Page):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, "Settings")
        self.theme = chooser("Theme", (("Dark", "dark"), ("Light", "light")))
        self.device = chooser("Run models on", _DEVICES.items(), letters=18)
        self.theme.activated.connect(lambda: self._change(theme=self.theme.currentData()))
        self.device.activated.connect(lambda: self._change(device=self.device.currentData()))
        self.assistant, self._key, self._roots = label(), label(), label()
        self._embedder = label(role="muted")
        self._fetch_embedder = button("Download", lambda: self._install("embedder"))
        self.diagnosis = label(f"Workspace: {backend.session.workspace}")
        self.diagnosis.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.key_made, self.verdict = Banner(dismissable=True), Banner()
        self.extras, self.safekeeping = ExplainExtras(backend), SafekeepingCard(backend)
        cards = column(
            card(
                label("Window and speed", "heading"),
                row(label("Theme"), self.theme, label("   Run models on"), self.device, STRETCH),
            ),
            card(
                label("Language model", "heading"),
                self.assistant,
                *map(self._download_row, language_models().values()),
                row((self._embedder, 1), self._fetch_embedder),
                row(button("Install from a file (GGUF)…", self._install_file), STRETCH),
            ),
            self.extras,
            card(
                label("Signing", "heading"),
                self._key,
                row(
                    button("Choose a key or token…", self._choose_key),
                    button("Make a personal key…", self._make_key),
                    button("Use the workstation key", lambda: self._change(workstation_key=True)),
                    STRETCH,
                ),
                self.key_made,
                self._roots,
                row(
                    button("Trust a root certificate…", self._trust_root),
                    button("Forget them", lambda: self._change(forget_roots=True)),
                    STRETCH,
                ),
            ),
            self.safekeeping,
            card(
                label("This computer", "heading"),
                row(
                    button("Run checks", self._diagnose),
                    button("Run and save for IT…", self._file_diagnosis),
                    STRETCH,
                ),
                self.verdict,
                self.diagnosis,
            ),
            STRETCH,
            gap=12,
        )
        self.arrange((STRETCH,), scrolling(holder(cards)))

    def show_contents(self, contents: Contents) -> None:
        settings, assistant = contents.settings, contents.assistant
        choose(self.theme, settings.theme)
        choose(self.device, settings.device)
        self.assistant.setText(wording.assistant_text(assistant.path, assistant.unavailable))
        state = "installed" if assistant.embedder else "91 MB download, which comes with either"
        self._embedder.setText(
            f"all-MiniLM-L6-v2, which helps to read requests  ·  Apache-2.0  ·  {state}"
        )
        self._fetch_embedder.setHidden(assistant.embedder is not None)
        self._key.setText(
            f"Reports are signed with {settings.signing_key}."
            if settings.signing_key
            else f"Reports are signed with the workstation key. {wording.WORKSTATION_KEY_CAVEAT}"
        )
        roots = ["this workspace's own key", *(root.name for root in settings.trusted_roots)]
        self._roots.setText(f"Trusted when checking a PDF: {wording.join(roots)}.")

    def _download_row(self, model: LanguageModelInfo) -> QWidget:
        facts = (
            f"{model.title}  ·  {model.licence}  ·  {model.download_bytes / 1e9:.1f} GB download "
            f"from huggingface.co  ·  needs {model.memory_bytes / 1e9:.1f} GB of memory"
            + ("" if model.tested else "  ·  not yet tested with Overread")
        )
        download = button("Download", lambda: self._install(model.name))
        return holder(row((label(facts, "muted"), 1), download))

    def _change(self, **changes: Any) -> None:
        request = ChangeSettings(**changes)
        self.backend.fetch(
            tuple(changes), change_settings, request, lambda _: self.backend.refresh()
        )

    def _install(self, source: str) -> None:
        request = InstallAssistant(source=source)
        self.backend.start("Installing a language model", install_assistant, request)

    def _install_file(self) -> None:
        if file := self._ask_for("Language model", "GGUF (*.gguf)"):
            self._install(str(file))

    def _choose_key(self) -> None:
        if file := self._ask_for("Signing key", KEY_TYPES):
            self._change(signing_key=file)

    def _make_key(self) -> None:
        def show(made: KeyCreated) -> None:
            self.key_made.say("holds", *made.lines())

        MakeKeyDialog(self, self.backend, show).open()

    def _trust_root(self) -> None:
        if file := self._ask_for("Root certificate", "Certificates (*.pem *.crt *.cer *.der)"):
            self._change(trust=(file,))

    def _ask_for(self, title: str, types: str) -> Path | None:
        chosen = QFileDialog.getOpenFileName(self, title, "", types)[0]
        return Path(chosen) if chosen else None

    def _file_diagnosis(self) -> None:
        start = str(documents_path("overread-self-test").with_suffix(".txt"))
        if out := QFileDialog.getSaveFileName(self, "Save the self-test", start, "Text (*.txt)")[0]:
            self._diagnose(Path(out))

    def _diagnose(self, out: Path | None = None) -> None:
        def show(result: Diagnosis) -> None:
            headline, *rest = result.lines()
            saved = f"Saved as {out}" if out else ""
            self.verdict.say("holds" if result.passed else "breaks", headline, saved)
            self.diagnosis.setText("\n".join(rest))

        self.backend.start("Checking this computer", doctor, Examine(out=out), show)
