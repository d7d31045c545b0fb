from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from overread.domain.errors import InputError
from overread.domain.inventory import Profile
from overread.domain.register import FIELD_TITLES, Entry, ProfileField, value_text
from overread.operations.tools.fields import iso_date
from overread.operations.tools.profiles import ToolSaved, add_tool, set_tool
from overread_desktop.backend import Backend
from overread_desktop.dialogs.form import FormDialog
from overread_desktop.pages.monitor.record.findings_editor import FindingsEditor
from overread_desktop.widgets.basics import label, row
from overread_models.card import name_key

DATE_HINT = "YYYY-MM-DD"
_PASSAGE_HEIGHT = 62


class ToolDialog(FormDialog):
    """Adds a tool or, given its stored profile and how that is shown, edits one."""

    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        on_done: Callable[[ToolSaved], object],
        editing: tuple[Profile, Entry] | None = None,
    ) -> None:
        profile = editing[0] if editing else Profile()
        title, verb = ("Edit the tool", "Save") if editing else ("Add a tool", "Add tool")
        intro = "Printed on reports, so keep patient details out. Every change is recorded."
        super().__init__(parent, backend, title, intro, verb)
        self._on_done, self._profile = on_done, profile
        self._shown = editing[1] if editing else None
        self.name = QLineEdit(self._shown.name if self._shown else "")
        self.name.setEnabled(not editing)
        self.vendor, self.owner = QLineEdit(profile.vendor), QLineEdit(profile.owner)
        self.owner.setPlaceholderText("Who answers for it")
        self.versions = QLineEdit(value_text(profile.versions))
        self.versions.setPlaceholderText("With commas, the current one last")
        self.go_live = QLineEdit(value_text(profile.go_live), placeholderText=DATE_HINT)
        self.review_date = QLineEdit(value_text(profile.review_date), placeholderText=DATE_HINT)
        from_card = self._shown.intended_use if self._shown and not profile.intended_use else ""
        self.intended_use = _passage(profile.intended_use, from_card or "For what, and on whom")
        self.stop_rule = _passage(profile.stop_rule, "When it is taken out of use, and who decides")
        self.findings = self._findings_editor()
        self.positives_only = QCheckBox("It sends only positive results")
        self.positives_only.setChecked(profile.positives_only)
        self.calibrated = QCheckBox("Its scores are known to be probabilities here")
        self.calibrated.setChecked(profile.calibrated)
        self._arrange()
        self._at_first, self._findings_at_first = self._typed(), self.findings.read()

    def send(self) -> None:
        if not self.name.text().strip():
            raise InputError("Give the tool a name.")
        # Only what was edited is sent, so a change made elsewhere meanwhile is not undone.
        edited = {field: at for field, at in self._typed().items() if at != self._at_first[field]}
        arguments: dict[str, Any] = {"name": self.name.text(), **self._finding_changes()}
        for field, value in edited.items():
            if field == "versions":
                arguments["tool_version"] = str(value).split(",")
            elif value:
                is_date = field in ("go_live", "review_date")
                arguments[field] = checked_date(FIELD_TITLES[field], value) if is_date else value
        if not self._shown:
            self.run("Adding a tool", add_tool, arguments, self._on_done)
        elif edited or len(arguments) > 1:
            self.run("Saving", set_tool, {**arguments, "clear": list(edited)}, self._on_done)
        else:
            self.reject()

    def _typed(self) -> dict[ProfileField, str | bool]:
        return {
            "vendor": self.vendor.text().strip(),
            "versions": self.versions.text().strip(),
            "intended_use": self.intended_use.toPlainText().strip(),
            "owner": self.owner.text().strip(),
            "go_live": self.go_live.text().strip(),
            "review_date": self.review_date.text().strip(),
            "stop_rule": self.stop_rule.toPlainText().strip(),
            "positives_only": self.positives_only.isChecked(),
            "calibrated": self.calibrated.isChecked(),
        }

    def _finding_changes(self) -> dict[str, list[str]]:
        typed = self.findings.read()
        names = {name for name, _ in typed}
        if len({name_key(name) for name in names}) < len(typed):
            raise InputError("A finding is listed twice. Clear one of its lines.")
        changes = {
            "finding": ["=".join(line) for line in typed if line not in self._findings_at_first],
            "drop_finding": [name for name in self._profile.findings if name not in names],
        }
        return {key: given for key, given in changes.items() if given}

    def _findings_editor(self) -> FindingsEditor:
        if not (shown := self._shown):
            return FindingsEditor({}, {})
        offered = dict.fromkeys((*shown.findings, *shown.holdings.findings))
        hints = {name: shown.threshold_text(name).capitalize() for name in shown.findings_from_card}
        return FindingsEditor(offered | self._profile.findings, hints)

    def _arrange(self) -> None:
        self.form.addRow("Name", self.name)
        for left, right in (
            (("Vendor", self.vendor), ("Versions", self.versions)),
            (("Go-live", self.go_live), ("Next review", self.review_date)),
        ):
            title = label(right[0], wrap=False)
            title.setFixedWidth(84)
            for name, field in (left, right):
                field.setAccessibleName(name)
                field.setMinimumWidth(250)
            self.form.addRow(left[0], row((left[1], 1), title, (right[1], 1), gap=14))
        self.form.addRow("Owner", self.owner)
        self.form.addRow("Intended use", self.intended_use)
        self.form.addRow("Stop rule", self.stop_rule)
        self.form.addRow("Findings", self.findings)
        hint = "Clear a name to take it off the list. A new threshold never rewrites stored flags."
        self.form.addRow("", label(hint, "small"))
        self.form.addRow("", row(self.positives_only, self.calibrated, gap=14))
        if self._shown:
            self.vendor.setFocus()


def checked_date(title: str, typed: object) -> str:
    try:
        return iso_date(typed).isoformat()
    except ValueError as error:
        raise InputError(f"{title}: {error}.") from error


def _passage(text: str, hint: str) -> QPlainTextEdit:
    field = QPlainTextEdit(text, placeholderText=hint, tabChangesFocus=True)
    field.setFixedHeight(_PASSAGE_HEIGHT)
    return field
