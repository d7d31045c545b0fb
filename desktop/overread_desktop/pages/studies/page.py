from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QSplitter, QTabWidget

from overread.domain import wording
from overread.domain.cases import Case, Dataset
from overread.domain.conversation import Focus
from overread.domain.exclusions import excluded_by
from overread.operations.data import RemoveData, remove_data
from overread.operations.listing import Contents
from overread.operations.viewing import ListCases, list_cases
from overread_desktop.backend import Backend
from overread_desktop.dialogs.inclusion_rules import InclusionRulesDialog
from overread_desktop.pages.page import Page
from overread_desktop.pages.studies.case_viewer import CaseViewer
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    card,
    chooser,
    column,
    confirm,
    empty_page,
    holder,
    label,
    refill,
    scrolling,
)
from overread_desktop.widgets.table import Column, Table

_IDENTITY: tuple[Column, ...] = (
    ("Patient", lambda case: case.patient if case.patient_known else ""),
    ("Accession", lambda case: case.image.accession),
)
_DETAILS: tuple[Column, ...] = (
    ("Split", lambda case: case.split),
    ("Date", lambda case: case.image.study_date),
    ("Age", lambda case: case.image.age_years),
    ("Sex", lambda case: case.image.sex),
    ("Modality", lambda case: case.image.modality),
    ("Slices", lambda case: case.image.slices if case.image.slices > 1 else None),
    ("View", lambda case: case.image.view),
    ("Scanner", lambda case: case.image.scanner),
    ("File", lambda case: case.file),
)
_LEFT_OUT: tuple[Column, ...] = (
    ("Outcome", lambda entry: entry[0]),
    ("File", lambda entry: entry[1].file),
    ("Why", lambda entry: entry[1].reason),
)


class StudiesPage(Page):
    studies_wanted = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, "Studies")
        self._dataset: Dataset | None = None
        self._cases: list[Case] = []
        self._open_file: str | None = None
        self._columns: list[Column] = []
        self.datasets = chooser("Data set", letters=28)
        self.summary = label(role="muted")
        self.search = QLineEdit(placeholderText="Find a patient, accession, scanner or file")
        self.search.setAccessibleName("Find a study")
        self.table, self.left_out = Table("Images", sortable=True), Table("Files left out")
        self.case_viewer = CaseViewer(backend)
        self.rules, self.notes = label(role="muted"), label()
        self._change = button("Inclusion rules…", self.change_rules)
        self._remove = button("Remove", self._confirm_removal)

        self._tabs = QTabWidget()
        self._tabs.addTab(holder(column(self.search, self.table)), "Images")
        self._tabs.addTab(self.left_out, "Left out")
        self._tabs.addTab(scrolling(holder(column(self.notes, STRETCH, margin=8))), "Notes")
        split = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=12)
        split.addWidget(card(self._tabs, margin=10))
        split.addWidget(card(self.case_viewer, margin=10))
        split.setSizes([600, 540])
        empty = empty_page(
            "No studies yet",
            "Add a folder exported from the PACS, with a table of labels if you have one. You can "
            "also drop them on this window.",
            button("Add studies", self.studies_wanted.emit, "primary"),
        )
        self._add = button("Add studies", self.studies_wanted.emit, "primary")
        controls = (self.datasets, STRETCH, self._change, self._remove, self._add)
        self.arrange(controls, holder(column(self.summary, self.rules, (split, 1))), empty)

        self.datasets.currentIndexChanged.connect(self._open_dataset)
        self.search.textChanged.connect(self._filter)
        self.table.chosen.connect(self._open_case)
        self.case_viewer.stepped.connect(self.table.step)

    def show_contents(self, contents: Contents) -> None:
        self.set_empty(not contents.datasets)
        for control in (self.datasets, self._change, self._remove, self._add):
            control.setVisible(bool(contents.datasets))
        refill(self.datasets, ((each.name, each.name) for each in contents.datasets))
        self._open_dataset()

    def _open_dataset(self) -> None:
        known = self.backend.contents.datasets if self.backend.contents else ()
        dataset = next((each for each in known if each.name == self.datasets.currentData()), None)
        if dataset == self._dataset:
            return
        self._dataset = dataset
        self.backend.forget(self.table)
        self._show_cases([])
        if dataset is None:
            return
        notes = dataset.warnings
        pointer = f" Read the {wording.count(len(notes), 'note')} on this import." if notes else ""
        self.summary.setText(wording.dataset_summary(dataset) + pointer)
        self.notes.setText("\n\n".join(notes))
        self._tabs.setTabText(2, f"Notes ({len(notes):,})")
        self._tabs.setTabVisible(2, bool(notes))
        self.rules.setText(f"Included: {dataset.inclusion.text}.")
        self.backend.fetch(self.table, list_cases, ListCases(data=dataset.name), self._show_cases)

    def _show_cases(self, cases: list[Case]) -> None:
        names = self._dataset.label_columns if self._dataset else ()
        columns = (*_IDENTITY, *map(_label_column, names), *_DETAILS)
        self._cases = cases
        self._change.setEnabled(bool(cases))
        self._columns = [
            at for at in columns if any(at[1](case) not in ("", None) for case in cases)
        ]
        entries = []
        if dataset := self._dataset:
            excluded = excluded_by(dataset.inclusion, cases)
            kinds = {
                "Refused": dataset.refused,
                "Not included": excluded,
                "Skipped": dataset.skipped,
            }
            entries = [(kind, each) for kind, files in kinds.items() for each in files]
            if outside := {each.file for each in excluded}:
                self._columns.insert(
                    0, ("Included", lambda at: "no" if at.file in outside else "yes")
                )
        self.left_out.fill(_LEFT_OUT, entries)
        self._tabs.setTabText(1, f"Left out ({len(entries):,})")
        self._filter()

    def _filter(self) -> None:
        wanted = self.search.text().strip().casefold()
        found = [case for case in self._cases if not wanted or wanted in _searchable(case)]
        self.table.fill(self._columns, found)

    def in_view(self) -> Focus:
        return Focus(data=self.datasets.currentData(), case=self._open_file)

    def _open_case(self, case: Case | None) -> None:
        self._open_file = case.file if case else None
        self.case_viewer.show_case(self._dataset.folder if self._dataset else Path(), case)

    def change_rules(self) -> InclusionRulesDialog:
        assert self._dataset
        dialog = InclusionRulesDialog(self, self.backend, self._dataset, self._cases)
        dialog.open()
        return dialog

    def _confirm_removal(self) -> None:
        name = self.datasets.currentData()
        confirm(
            self,
            f"Remove '{name}' from Overread? The image files, audits and reports are kept, as are "
            "explanations with their images.",
            "Remove",
            lambda: self.backend.start("Removing studies", remove_data, RemoveData(name=name)),
        )


def _label_column(name: str) -> Column:
    return wording.label_text(name), lambda case: case.cells.get(name, "")


def _searchable(case: Case) -> str:
    image = case.image
    texts = (case.file, case.pseudonym, image.patient_name, image.accession, image.scanner)
    return " ".join((*texts, case.patient if case.patient_known else "")).casefold()
