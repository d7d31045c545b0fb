"""The latest weeks in three figures."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from overread.domain.rate_wording import day_text, days_text, interval, percent
from overread.domain.recent import Recent, Stretch
from overread.domain.wording import count
from overread_desktop.widgets.basics import STRETCH, column, label, plain_tip, row

_WIDTH = 178


class Figure(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.size_text = label(role="muted", wrap=False), label(role="small", wrap=False)
        self.value, self.beside = label(role="figure", wrap=False), label(role="muted", wrap=False)
        self.beside.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self.beside.setContentsMargins(0, 0, 0, 3)
        figure = row(self.value, self.beside, STRETCH, gap=6)
        self.setLayout(column(STRETCH, self.name, figure, self.size_text, STRETCH, gap=0))
        self.setMinimumWidth(_WIDTH)

    def say(self, name: str, value: str, beside: str = "", size: str = "", tip: str = "") -> None:
        labels = (self.name, self.value, self.beside, self.size_text)
        for each, text in zip(labels, (name, value, beside, size), strict=True):
            each.setText(text)
        self.setToolTip(plain_tip(tip))

    def say_rate(self, name: str, stretch: Stretch) -> None:
        days = days_text(stretch.first, stretch.last)
        if stretch.rate is None or stretch.low is None or stretch.high is None:
            why = "the Notes say why" if stretch.analysed else "no study analysed"
            self.say(name, "–", "not estimable", why, days)
            return
        size = f"{stretch.flagged:,} of {stretch.studies:,} flagged"
        limits = f"({interval(stretch.low, stretch.high)})"
        self.say(name, percent(stretch.rate), limits, size, f"{days}, with its 95% interval.")


class Headlines(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.now, self.before, self.unread = Figure(), Figure(), Figure()
        layout = row(self.now, self.before, self.unread, gap=10)
        layout.setContentsMargins(16, 6, 10, 6)
        self.setLayout(layout)

    def clear(self) -> None:
        for figure in (self.now, self.before, self.unread):
            figure.say(figure.name.text(), " ")

    def show_recent(self, recent: Recent | None) -> None:
        if recent is None:
            for figure, name in zip(
                (self.now, self.before, self.unread),
                ("Latest weeks", "Last year", "Not analysed"),
                strict=True,
            ):
                figure.say(name, "–", "not estimable", "no whole week yet")
            return
        now = recent.now
        self.now.say_rate(f"{count(now.weeks, 'week')} to {day_text(now.last)}", now)
        if recent.last_year:
            self.before.say_rate("Same days last year", recent.last_year)
        elif recent.baseline:
            overlaps = recent.baseline.last >= now.first
            name = "Baseline, with these weeks" if overlaps else "Go-live baseline"
            self.before.say_rate(name, recent.baseline)
        else:
            self.before.say("Last year", "–", "not estimable", "no study analysed")
        lost = {
            "failed": now.failed,
            "indeterminate": now.indeterminate,
            "with no result": now.no_result,
        }
        self.unread.say(
            f"Not analysed in {count(now.weeks, 'week')}",
            f"{sum(lost.values()):,}" if now.eligible else "–",
            f"of {now.eligible:,} eligible" if now.eligible else "no data",
            ", ".join(f"{number:,} {name}" for name, number in lost.items() if number)
            or "as far as the results show",
            "Failed, indeterminate or without a result. None of them counts as not flagged.",
        )
