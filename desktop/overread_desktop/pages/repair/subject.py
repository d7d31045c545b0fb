"""Which tool to repair, from what, and under which name to keep the candidate."""

from itertools import count
from typing import Any, Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QRadioButton

from overread.domain.inventory import Tool
from overread.domain.palette import VERDICT_SIGNS
from overread.domain.tools import ModelVersion
from overread.domain.wording import local_time
from overread.operations.listing import Contents
from overread_desktop.pages.audit.study_choice import StudyChoice
from overread_desktop.pages.repair.options import fields, text_field
from overread_desktop.pages.repair.scope import ResultsScope
from overread_desktop.widgets.basics import STRETCH, choose, chooser, column, label, refill

Source = Literal["audit", "new_cases", "results"]
_TITLES: dict[Source, str] = {
    "audit": "An audit's findings",
    "new_cases": "New labelled cases, after a decline",
    "results": "Its labelled results",
}
_ABOUT: dict[Source, str] = {
    "audit": "It practises on the shifts under which it broke. No new images are needed.",
    "new_cases": "It learns from the kind of study on which it has declined, and is tested on both "
    "the new and the old kind.",
    "results": "Its scores and your labels, from Monitor, Performance, give a proposal to send to "
    "its vendor.",
}
_LONGEST_STEM = 80


class SubjectForm(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self._contents: Contents | None = None
        self.tool, self.audit = chooser("Tool"), chooser("Audit")
        self.sources = {source: QRadioButton(title) for source, title in _TITLES.items()}
        self.studies, self.new_data = StudyChoice(may_ignore_labels=False), chooser("New cases")
        self.studies.data.setAccessibleName("Old cases")
        self.studies.data.setToolTip("Labelled studies of the kind that the tool was made for")
        self.new_data.setPlaceholderText("Add the new studies first")
        self.scope = ResultsScope()
        self.name = text_field("Candidate's name")
        self._about = label(role="muted")
        self._form = fields(self.tool)
        self._form.addRow("Repair from", column(*self.sources.values(), self._about, gap=5))
        studies = self.audit, self.new_data, self.studies.data, self.studies.labels
        for box in (*self.scope.rows, *studies, self.name):
            self._form.addRow(box.accessibleName(), box)
        self.setLayout(column(label("What to repair", "heading"), self._form, STRETCH, margin=14))
        self.sources["audit"].setChecked(True)
        self.tool.currentIndexChanged.connect(lambda: self.scope.clear())
        self.tool.currentIndexChanged.connect(self._match_tool)
        self.audit.currentIndexChanged.connect(self._match_audit)
        self.studies.data.currentIndexChanged.connect(self._match_source)
        self.name.textEdited.connect(self.changed)
        for source in self.sources.values():
            source.toggled.connect(self._match_source)

    @property
    def source(self) -> Source:
        return next(source for source, box in self.sources.items() if box.isChecked())

    @property
    def model(self) -> ModelVersion | None:
        """None where the tool is repaired from its results."""
        models = self._contents.models if self._contents and self.source != "results" else ()
        return next((at for at in models if at.name == self.tool.currentData()), None)

    @property
    def lacking(self) -> str:
        """What must be done before a repair can start."""
        if not self.sources[self.source].isEnabled():
            return "Nothing can repair this tool. Ask its vendor for scores, or for its weights."
        if self.source != "results" and self.studies.dataset is None:
            return "Add labelled studies under Studies first."
        if self.source == "new_cases" and self.new_data.currentData() is None:
            return "Add the new labelled studies under Studies, as a data set of their own."
        return "" if self.name.text().strip() else "Give the candidate a name."

    def show_contents(self, contents: Contents) -> None:
        self._contents = contents
        names = [at.name for at in contents.deployed_first if not contents.candidate(at.name)]
        self.studies.offer(at for at in contents.datasets if at.labelled)
        if refill(self.tool, zip(names, names, strict=True)):
            self.scope.clear()
        self._match_tool()

    def fill_from_audit(self, tool: str, run: str) -> bool:
        """False if it is of a candidate, or of a version that is no longer current."""
        choose(self.tool, tool)
        if self.audit.findData(run) < 0:
            return False
        self.sources["audit"].setChecked(True)
        choose(self.audit, run)
        self._match_audit()
        return True

    def fill_from_decline(self, tool: str, run: str) -> None:
        choose(self.tool, tool)
        self.scope.clear()
        self.scope.decline = run
        has_images = self.sources["new_cases"].isEnabled()
        self.sources["new_cases" if has_images else "results"].setChecked(True)

    def arguments(self) -> dict[str, Any]:
        tool, name = self.tool.currentData(), self.name.text()
        if self.source == "results":
            return {"tool": tool, "name": name, **self.scope.arguments()}
        chosen = {"model": tool, "name": name, **self.studies.arguments()}
        if self.source == "audit":
            return chosen | {"from_audit": self.audit.currentData() or None}
        return chosen | {"new_data": self.new_data.currentData()}

    def _match_tool(self) -> None:
        contents, name = self._contents, self.tool.currentData()
        if contents is None or name is None:
            return
        tool = next(at for at in contents.tools if at.name == name)
        self.scope.offer(tool.holdings)
        for source, box in self.sources.items():
            why_not = _obstacle(tool, source)
            box.setEnabled(not why_not)
            box.setText(f"{_TITLES[source]} ({why_not})" if why_not else _TITLES[source])
        if not self.sources[self.source].isEnabled():
            self.sources["audit" if tool.has_model else "results"].setChecked(True)
        current = {(at.name, at.version, at.sha256) for at in contents.models if at.name == name}
        audits = [
            (f"{VERDICT_SIGNS[at.verdict]} {local_time(at.created_at)}, on {at.data}", at.run)
            for at in contents.audits
            if (at.model, at.model_version, at.model_sha256) in current
        ]
        if refill(self.audit, [("Audit it first, on the old cases", ""), *audits]):
            self._match_audit()
        taken = {at.name for at in contents.tools} | {at.candidate for at in contents.repairs}
        if not self.name.isModified() or self.name.text().strip() in taken:
            self.name.setText(free_name(name, "repair", taken))
        self._match_source()

    def _match_audit(self) -> None:
        for audit in self._contents.audits if self._contents else ():
            if audit.run == self.audit.currentData():
                choose(self.studies.data, audit.data)

    def _match_source(self) -> None:
        source, old = self.source, self.studies.data.currentData()
        refill(self.new_data, ((at, at) for at in reversed(self.studies.datasets) if at != old))
        self._about.setText(_ABOUT[source])
        for box, shown in (
            (self.audit, source == "audit"),
            (self.new_data, source == "new_cases"),
            (self.studies.data, source != "results"),
            (self.studies.labels, source != "results"),
            *((box, source == "results") for box in self.scope.rows),
        ):
            self._form.setRowVisible(box, shown)
        self.changed.emit()


def free_name(stem: str, kind: str, taken: set[str]) -> str:
    names = (f"{stem[:_LONGEST_STEM]}-{kind}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _obstacle(tool: Tool, source: Source) -> str:
    if source != "results":
        return "" if tool.has_model else "needs its weights"
    if not tool.holdings.results:
        return "none are imported"
    return "" if tool.holdings.has_scores else "they hold no scores"
