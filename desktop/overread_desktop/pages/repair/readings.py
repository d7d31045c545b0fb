"""The tabs of a finished repair."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from overread.domain import gate_tables, repair_tables
from overread.domain.candidates import Candidate, decisions_section
from overread.domain.gate import Change, Gate
from overread.domain.repair import Repair
from overread.domain.sections import Section
from overread.domain.training import Training
from overread_desktop.backend import Backend
from overread_desktop.pages.repair.live_view import CURVE_NAME, FLATTERING, curve_drawing
from overread_desktop.pages.repair.wording import for_window
from overread_desktop.widgets.basics import STRETCH, card, column, holder, label
from overread_desktop.widgets.chart_view import ChartView
from overread_desktop.widgets.section_card import section_card

if TYPE_CHECKING:
    from overread.charts.canvas import Drawing

_CURVE_HEIGHT = 260


def before_and_after(backend: Backend, gate: Gate) -> QWidget:
    chart = ChartView(backend, "Before against after, with 95% intervals")
    chart.setFixedHeight(_CURVE_HEIGHT)
    chart.draw_at_height(partial(_drawing, gate.changes), partial(_inches, gate.changes))
    return stack(card(chart, margin=10), *cards(gate_tables.before_and_after(gate)))


def what_got_worse(gate: Gate) -> QWidget:
    worse = cards([gate_tables.what_got_worse(gate)])
    return stack(*worse or [card(label(gate_tables.NOTHING_WORSE))])


def checks(gate: Gate) -> QWidget:
    return stack(*cards([gate_tables.checks(gate), gate_tables.under_shift(gate)]))


def remedies(backend: Backend, repair: Repair) -> QWidget:
    trained = training_cards(backend, repair.training) if repair.training else []
    return stack(section_card(repair_tables.remedies(repair)), *trained)


def policy(repair: Repair) -> QWidget:
    sections = (repair_tables.policy_shifts, repair_tables.left_out)
    tables = cards(section(repair.policy) for section in sections) if repair.policy else []
    return stack(*tables or [card(label("No shifts were applied in this repair."))])


def data_and_notes(candidate: Candidate) -> QWidget:
    repair = candidate.repair
    tables = cards([decisions_section(candidate), repair_tables.data_used(repair.parts)])
    notes = (*repair.gate.notes, *repair.notes, repair.warning)
    return stack(*tables, notes_card(notes), label(f"Run {repair.run}", "small"))


def training_cards(backend: Backend, training: Training) -> list[QWidget]:
    chart = ChartView(backend, CURVE_NAME)
    chart.setFixedHeight(_CURVE_HEIGHT)
    chart.draw(partial(curve_drawing, training.curve, training.best_step))
    settings = section_card(repair_tables.training_settings(training))
    return [card(chart, label(FLATTERING, "small")), settings]


def notes_card(notes: Iterable[str]) -> QWidget:
    bullets = (label(f"• {for_window(at)}") for at in dict.fromkeys(notes))
    return card(label("Notes", "heading"), *bullets)


def cards(sections: Iterable[Section]) -> list[QWidget]:
    return [section_card(section) for section in sections if section.rows]


def stack(*parts: QWidget) -> QWidget:
    layout = column(*parts, STRETCH, gap=10)
    layout.setContentsMargins(0, 0, 4, 0)
    return holder(layout)


def _inches(changes: Sequence[Change]) -> float:
    from overread.charts.before_after import before_after_height

    return before_after_height(changes)


def _drawing(changes: Sequence[Change]) -> "Drawing":
    from overread.charts.before_after import before_after

    return partial(before_after, changes)
