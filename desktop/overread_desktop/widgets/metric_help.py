"""What a metric means, wherever the pointer rests on its name."""

import re
from functools import cache

from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QLabel, QToolTip, QWidget

from overread.domain import catalogue
from overread_desktop.widgets.basics import plain_tip

# They run the other way from the metrics that they mirror.
_PLAIN_TERMS = {
    "Missed cases": "Cases with the finding that are not flagged. Fewer is better.",
    "False flags": "Cases without the finding that are flagged. Fewer is better.",
}
# In a paragraph, a word such as "accuracy" may not be the metric.
_LONGEST_NAMING = 90
_BETTER = {"higher": " Higher is better.", "lower": " Lower is better.", "neither": ""}


def glossary() -> dict[str, str]:
    metrics = catalogue.metrics().values()
    return _PLAIN_TERMS | {at.title: at.description + _BETTER[at.better] for at in metrics}


def metric_help(text: str) -> str:
    """A line for each metric that a heading or a cell names."""
    if len(text) > _LONGEST_NAMING:
        return ""
    pattern, lines = _names()
    return "\n".join(dict.fromkeys(lines[name] for name in pattern.findall(text.lower())))


def explain_label(window: QWidget, event: QHelpEvent) -> bool:
    """Shows the help for the label under the pointer, if it has any."""
    under = window.childAt(event.pos())
    if isinstance(under, QLabel) and (text := metric_help(under.text())):
        QToolTip.showText(event.globalPos(), plain_tip(text), under)
        return True
    return False


@cache
def _names() -> tuple[re.Pattern[str], dict[str, str]]:
    lines = {term.lower(): f"{term}: {text}" for term, text in glossary().items()}
    longest_first = "|".join(map(re.escape, sorted(lines, key=len, reverse=True)))
    return re.compile(rf"(?<!\w)({longest_first})(?!\w)"), lines
