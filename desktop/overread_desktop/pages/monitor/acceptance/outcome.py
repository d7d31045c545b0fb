"""A finished acceptance test, for one finding."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from overread.domain import acceptance_tables as tables
from overread.domain.acceptance import Acceptance
from overread.domain.acceptance_wording import SHOWN_AS, labels_text, named
from overread.domain.sections import Section
from overread.domain.wording import count
from overread_desktop.backend import Backend
from overread_desktop.widgets.banner import under_verdict
from overread_desktop.widgets.basics import Part, card, label, row
from overread_desktop.widgets.chart_view import ChartView
from overread_desktop.widgets.section_card import section_card

if TYPE_CHECKING:
    from overread.charts.canvas import Drawing

_CHART_HEIGHT = 250
_REFUSALS_SHOWN = 20
_CRITERIA_SHOWN = 6


def outcome_view(backend: Backend, test: Acceptance, finding: str) -> QWidget:
    parts = _parts(backend, test, finding)
    return under_verdict(SHOWN_AS[test.verdict], test.headline, test.summary, parts)


def _parts(backend: Backend, test: Acceptance, finding: str) -> Iterator[Part]:
    about = (
        f"{test}. Labels: {labels_text(test)}. Flagged by: {test.decision_rule}. "
        f"{test.criteria_origin.text}"
    )
    yield label(about, "small")
    many_criteria = len(test.criteria) > _CRITERIA_SHOWN and len(test.findings) > 1
    if (criteria := tables.criteria(test, finding if many_criteria else None)).rows:
        yield section_card(criteria)
    name = f": {named(finding)}" if test.findings[1:] else ""
    yield row(
        (_chart(backend, f"ROC curve{name}", partial(_drawing, "roc", test, finding)), 3),
        (_chart(backend, f"Calibration{name}", partial(_drawing, "calibration", test, finding)), 3),
        gap=10,
    )
    yield row(
        (section_card(tables.daily(test, finding)), 1),
        (section_card(tables.flow(test, finding)), 1),
        gap=10,
    )
    if notes := [*test.notes, *test.warnings]:
        yield card(
            label("Read with care", "heading"), *(label(f"• {each}") for each in notes), gap=4
        )
    if section := tables.comparison(test, finding):
        yield section_card(section)
    yield section_card(tables.subgroups(test, finding))
    yield section_card(tables.figures(test, finding))
    if test.findings[1:]:
        yield section_card(tables.overview(test))
    if many_criteria:
        yield section_card(tables.criteria(test))
    if test.refused:
        rows = [(f"{each.line:,}", each.reason) for each in test.refused[:_REFUSALS_SHOWN]]
        caption = f"The first {_REFUSALS_SHOWN} are shown." if test.refused[len(rows) :] else ""
        title = f"{count(len(test.refused), 'row')} refused"
        yield section_card(Section(title, ("Line", "Why"), (1, 12), rows, caption))


def _drawing(name: str, test: Acceptance, finding: str) -> "Drawing":
    # Imported here so that matplotlib loads off the window's thread.
    from overread.charts import accuracy

    return partial(getattr(accuracy, name), test, finding)


def _chart(backend: Backend, title: str, make: "partial[Drawing]") -> QWidget:
    view = ChartView(backend, title)
    view.setFixedHeight(_CHART_HEIGHT)
    view.draw(make)
    return card(label(title, "heading"), view, gap=2)
