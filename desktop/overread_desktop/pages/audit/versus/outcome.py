"""A finished comparison, for one finding."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from overread.domain import comparison_tables as tables
from overread.domain.comparison import ComparedCell, Comparison
from overread.domain.comparison_wording import SHOWN_AS, map_caption, studies_text, verdict_rule
from overread_desktop.backend import Backend
from overread_desktop.widgets.banner import under_verdict
from overread_desktop.widgets.basics import Part, card, label
from overread_desktop.widgets.chart_view import ChartView
from overread_desktop.widgets.section_card import section_card

if TYPE_CHECKING:
    from overread.charts.canvas import Drawing

_ROW_PIXELS = 54


def outcome_view(backend: Backend, comparison: Comparison, finding: str) -> QWidget:
    parts, tone = _parts(backend, comparison, finding), SHOWN_AS[comparison.verdict]
    return under_verdict(tone, comparison.headline, comparison.summary, parts)


def _parts(backend: Backend, comparison: Comparison, finding: str) -> Iterator[Part]:
    who = f"A is {comparison.a.title}, and B is {comparison.b.title}."
    yield label(f"{who} {studies_text(comparison)}.", "small")
    yield section_card(tables.unchanged(comparison, finding))
    if rows := comparison.grid(finding):
        view = ChartView(backend, "The better model for each shift and level")
        view.setFixedHeight(max(2, len(rows)) * _ROW_PIXELS + 2)
        view.draw(partial(_drawing, rows))
        key = label(map_caption(comparison, finding), "small")
        yield card(label("Where they differ", "heading"), key, view, gap=4)
    if comparison.verdict != "unlabelled":
        yield label(verdict_rule(comparison), "small")
    if comparison.notes:
        notes = (label(f"• {each}") for each in comparison.notes)
        yield card(label("Read with care", "heading"), *notes, gap=4)
    sections = [
        tables.contenders(comparison),
        tables.breaking_points(comparison, finding),
        tables.under_shift(comparison, finding),
    ]
    if comparison.labels[1:]:
        sections.insert(0, tables.overview(comparison))
    yield from (section_card(section) for section in sections if section.rows)


def _drawing(rows: list[list[ComparedCell]]) -> "Drawing":
    # Imported here so that matplotlib loads off the window's thread.
    from overread.charts.difference_map import difference_map

    return partial(difference_map, rows, max(map(len, rows)))
