"""What stands between a tool's results and its chart, and the way round."""

from collections.abc import Callable

from PySide6.QtWidgets import QLabel, QWidget

from overread.domain.inventory import Tool
from overread.domain.monitoring import Monitoring
from overread.domain.wording import count
from overread_desktop.widgets.basics import button, column, empty_page, label, mark, row

Action = Callable[[], object]
_TOO_MANY_FOR_CHANCE = 20


class Obstacle(QWidget):
    """In place of the whole tab."""

    def __init__(self, import_results: Action, open_feed: Action) -> None:
        super().__init__()
        self._import = button("Import results", import_results, "primary")
        self._feed = button("Add an exam list", open_feed)
        page = empty_page("", "", self._import, self._feed)
        self.heading, self.advice = page.findChildren(QLabel)
        self.setLayout(column(page))

    def wait(self) -> None:
        self._say("", "Counting the results…")

    def no_results(self, tool: Tool) -> None:
        scored = " Or score dated studies with its checkpoint, on the Results tab." * tool.has_model
        advice = (
            "Import what the tool has reported, as a table, HL7 messages or DICOM structured "
            f"reports, and its flag rate is charted here.{scored}"
        )
        self._say("No results yet", advice, self._import)

    def explain(self, message: str) -> None:
        self._say("Nothing to chart", message, self._import, self._feed)

    def _say(self, heading: str, advice: str, *buttons: QWidget) -> None:
        self.heading.setText(heading)
        self.advice.setText(advice)
        for each in (self._import, self._feed):
            each.setVisible(each in buttons)


class Caution(QWidget):
    """Above a chart that would mislead without it."""

    def __init__(self, open_record: Action, open_feed: Action) -> None:
        super().__init__()
        self.text = label()
        mark(self.text, "worse")
        self._threshold = button("Set a threshold", open_record, "tool")
        self._exams = button("Add an exam list", open_feed, "tool")
        self.setLayout(row((self.text, 1), self._threshold, self._exams))
        self.hide()

    def consider(self, monitoring: Monitoring) -> None:
        studies, flagged, analysed = (
            sum(getattr(period, name) for period in monitoring.periods)
            for name in ("studies", "flagged", "analysed")
        )
        left_out, text, remedy = count(analysed - studies, "result"), "", self._exams
        if analysed > studies and monitoring.tool.profile.positives_only:
            text = f"The rates leave out {left_out}. The Notes say why."
        elif analysed > studies:
            text = f"The rates leave out {left_out} with a score but no threshold to judge it by."
            remedy = self._threshold
        elif flagged == studies >= _TOO_MANY_FOR_CHANCE:
            text = "Every result is a flag. If the tool sends only positives, add an exam list."
        self.text.setText(text)
        for each in (self._threshold, self._exams):
            each.setVisible(each is remedy)
        self.setVisible(bool(text))
