"""A finished test for decline, with the figures of one finding."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QGridLayout, QWidget

from overread.domain import decline_wording as words
from overread.domain.decline import Compared, Decline
from overread_desktop.backend import Backend
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import STRETCH, button, card, column, holder, label, mark
from overread_desktop.widgets.chart_view import ChartView

if TYPE_CHECKING:
    from overread.charts.canvas import Drawing

_CHART_HEIGHT = 170
_SHARES = (6, 12, 12, 10, 14)


def outcome_view(
    backend: Backend, test: Decline, finding: str | None, on_repair: Callable[[], object]
) -> QWidget:
    rows = [row for row in test.results if row.finding == finding]
    verdict, caution = Banner(), Banner()
    chart = ChartView(backend, "Reference against current, with 95% intervals")
    chart.setFixedHeight(_CHART_HEIGHT)
    chart.draw(partial(_drawing, rows))
    title = label(words.finding_title(finding), "heading")
    figures = card(title, label(words.sets_text(test), "muted"), chart, _table(rows), gap=4)
    notes = (label(note, "small") for note in (*test.notes, words.method_text(test)))
    layout = column(verdict, caution, figures, *notes, STRETCH)
    layout.setContentsMargins(0, 0, 4, 0)
    view = holder(layout)
    verdict.say(words.VERDICT_TONES[test.verdict], test.headline, test.summary)
    # A decline that depends on how the labels were chosen raises no alert, and is not confirmed.
    if test.alerts:
        verdict.offer(button("Repair…", on_repair))
    if test.caution:
        caution.say("worse", "Read before the figures", test.caution)
    return view


def _table(rows: Sequence[Compared]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(10)
    grid.setVerticalSpacing(0)
    for place, (title, share) in enumerate(zip(words.TABLE_HEADER, _SHARES, strict=True)):
        grid.addWidget(label(title, "small"), 0, place)
        grid.setColumnStretch(place, share)
    for number, row in enumerate(rows):
        line = 3 * number + 2
        grid.setRowMinimumHeight(line - 1, 5)
        for place, cell in enumerate(words.table_cells(row)):
            main, _, detail = cell.partition("\n")
            grid.addWidget(shown := label(main), line, place)
            grid.addWidget(label(detail, "small"), line + 1, place)
        if row.verdict == "declined":
            mark(shown, "breaks")
    return grid


def _drawing(rows: Sequence[Compared]) -> "Drawing":
    from overread.charts.decline_pairs import decline_pairs

    return partial(decline_pairs, rows)
