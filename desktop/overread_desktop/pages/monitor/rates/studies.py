"""The studies behind one point on the chart."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from math import isfinite

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from overread.domain.columns import Coded
from overread.domain.monitoring import Monitoring, Period
from overread.domain.rate_wording import period_text, stratum_text, subject_text
from overread.domain.results import ANALYSED, STATUS_WORDS, Results
from overread.domain.wording import count
from overread.operations.monitoring.studies import PeriodStudies, period_studies
from overread_desktop.backend import Backend
from overread_desktop.dialogs.study_viewer import open_study
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import STRETCH, button, column, label, row
from overread_desktop.widgets.table import Column, Table

_FLAG_WORDS = {1: "Flagged", 0: "Not flagged"}


class PeriodStudiesDialog(QDialog):
    def __init__(
        self, parent: QWidget, backend: Backend, monitoring: Monitoring, period: Period
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Studies")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(940, 600)
        self._backend, self._results = backend, Results.build()
        where = dict(monitoring.where)
        if monitoring.split and period.stratum is not None:
            where[monitoring.split] = period.stratum
        filters = (stratum_text(*each) for each in where.items())
        scope = " · ".join((monitoring.tool.name, subject_text(period.finding), *filters))
        self.summary, self.problem = label("Finding its studies…"), Banner(role="")
        self.flagged_only, self.table = QCheckBox("Flagged only"), Table("Studies", sortable=True)
        self.images = button("Open images", self._open_images)
        self.images.setEnabled(False)
        self._has_images = bool(backend.contents and backend.contents.datasets)
        why = "The workspace holds no images. Add a folder of them on the Studies page."
        reason = label("" if self._has_images else why, "small", wrap=False)
        self.setLayout(
            column(
                column(
                    label(period_text(period, monitoring.by), "title"), label(scope, "muted"), gap=0
                ),
                row((self.summary, 1), self.flagged_only),
                self.problem,
                (self.table, 1),
                row(self.images, reason, STRETCH, button("Close", self.reject)),
                gap=10,
                margin=18,
            )
        )
        self.flagged_only.toggled.connect(self._fill)
        self.table.activated.connect(self._open_images)
        request = PeriodStudies(
            tool=monitoring.tool.name,
            finding=period.finding,
            where=tuple(f"{factor}={value}" for factor, value in where.items()),
            split_by=monitoring.split,
            start=period.start,
            end=period.end,
        )
        backend.fetch(self, period_studies, request, self._found, self.problem.complain)

    def done(self, result: int) -> None:
        # No answer may arrive once the dialog is deleted.
        self._backend.forget(self)
        super().done(result)

    def _found(self, results: Results) -> None:
        self._results, decided = results, results.decided
        flagged, rest = int((results.flag[decided] == 1).sum()), int((~decided).sum())
        others = f", and {rest:,} more that the rate leaves out" if rest else ""
        self.summary.setText(
            f"{flagged:,} of {count(int(decided.sum()), 'study')} flagged{others}."
        )
        self._fill()

    def _fill(self) -> None:
        results = self._results
        wanted = (results.decided & (results.flag == 1)) | (not self.flagged_only.isChecked())
        self.table.fill(_columns(results), np.flatnonzero(wanted).tolist())
        self.images.setEnabled(self._has_images and bool(self.table.rows))

    def _open_images(self) -> None:
        if self._has_images and (position := self.table.current()) is not None:
            open_study(self, self._backend, self._results.accession.at(position))


def _columns(results: Results) -> list[Column]:
    """A row is a position in the results, so only those on screen are ever formatted."""

    def outcome(at: int) -> str:
        if results.status[at] != ANALYSED:
            return str(STATUS_WORDS[results.status[at]]).capitalize()
        return _FLAG_WORDS.get(int(results.flag[at]), "Left out of the rate")

    def text(title: str, values: Coded) -> list[Column]:
        return [(title, values.at)] if any(values.used()) else []

    def number(title: str, name: str, kind: Callable[[float], object]) -> list[Column]:
        values = getattr(results, name)
        shown = (title, lambda at: kind(values[at]) if isfinite(values[at]) else None)
        return [shown] if np.isfinite(values).any() else []

    return [
        ("Accession", results.accession.at),
        ("Date", lambda at: date.fromordinal(int(results.day[at]))),
        ("Outcome", outcome),
        *number("Score", "score", _as_given),
        *text("Scanner", results.scanner),
        *text("Site", results.site),
        *text("Version", results.version),
        *text("Patient class", results.patient_class),
        *text("Sex", results.sex),
        *number("Age", "age", int),
    ]


def _as_given(score: float) -> Decimal:
    """The table would round a float, and 0.4996 would seem to reach a threshold of 0.5."""
    return Decimal(f"{score:.6g}")
