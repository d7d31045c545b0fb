"""A tool's review queues, and what the answers to one of them show."""

from PySide6.QtWidgets import QWidget

from overread.domain.decline import Span
from overread.domain.decline_wording import finding_title, review_figures, span_text
from overread.domain.inventory import Tool
from overread.domain.review import Review
from overread.operations.declining import reviewing
from overread.operations.declining.answering import Answered, WorksheetWritten
from overread.operations.declining.labelling import ListLabels, refusal_lines
from overread_desktop.backend import Backend
from overread_desktop.pages.monitor.performance.dialogs import DrawDialog, WorksheetDialog
from overread_desktop.pages.monitor.performance.reading import ReadingDialog
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    card,
    chooser,
    column,
    holder,
    label,
    refill,
    row,
    scrolling,
    set_content,
)

REFUSALS_SHOWN = 3
_ADVICE = (
    "No review yet. A review draws flagged and unflagged studies at random, for you to read "
    "without the tool’s answer. It shows how many cases the tool misses, which its flag rate "
    "cannot. The answers also count as labels."
)


class ReviewCard(QWidget):
    def __init__(self, backend: Backend, notice: Banner) -> None:
        super().__init__()
        self._backend, self._notice = backend, notice
        self._tool: Tool | None = None
        self.review: Review | None = None
        self.queues, self.body = chooser("Review"), scrolling()
        self._draw = button("Draw a review…", self._draw_review)
        self._read = button("Read studies", self._read_studies)
        self._sheets = holder(
            row(
                label("Worksheet", "muted", wrap=False),
                STRETCH,
                button("Export…", self._export, "tool"),
                button("Import…", self._import, "tool"),
            )
        )
        title = row(label("Review", "heading", wrap=False), STRETCH, self._draw)
        chosen = row((self.queues, 1), self._read)
        self.setLayout(column(card(title, chosen, (self.body, 1), self._sheets, margin=12)))
        self.queues.currentIndexChanged.connect(self._fetch)

    def show_tool(self, tool: Tool) -> None:
        if self._tool is None or tool.name != self._tool.name:
            refill(self.queues, [])
            self._clear()
        self._tool = tool
        self._draw.setEnabled(bool(tool.holdings.results))
        request = ListLabels(tool=tool.name)
        self._backend.fetch(
            self, reviewing.list_reviews, request, self._offer, self._notice.complain
        )

    def _offer(self, held: reviewing.Queues) -> None:
        has_new = len(held.queues) != self.queues.count()
        refill(self.queues, [(f"{at.queue}: {at.finding}", at.queue) for at in held.queues])
        if has_new:
            self.queues.setCurrentIndex(0)
        self._fetch()

    def _clear(self) -> None:
        self.review = None
        self._backend.forget(self.queues)
        set_content(self.body, QWidget())
        self._read.setEnabled(False)
        for control in (self.queues, self._read, self._sheets):
            control.setVisible(self.queues.count() > 0)

    def _fetch(self) -> None:
        self._clear()
        if self._tool and (queue := self.queues.currentData()):
            request = reviewing.ShowReview(tool=self._tool.name, queue=queue)
            self._backend.fetch(
                self.queues, reviewing.show_review, request, self._show, self._notice.complain
            )
        else:
            set_content(self.body, holder(column(label(_ADVICE, "muted"), STRETCH)))

    def _show(self, review: Review) -> None:
        self.review = review
        period = span_text(Span(first=review.first, last=review.last))
        progress = label(f"{review.answered:,} of {review.drawn:,} answered", "strong")
        about = label(f"{finding_title(review.finding)}, {period}", "muted")
        figures = review_figures(review.estimates) if review.answered else {}
        pairs = (column(label(name, "small"), label(at), gap=0) for name, at in figures.items())
        notes = (label(note, "small") for note in review.notes if review.answered)
        content = column(column(progress, about, gap=0), *pairs, *notes, STRETCH, gap=6)
        set_content(self.body, holder(content))
        self._read.setEnabled(True)

    def _draw_review(self) -> None:
        if self._tool:
            DrawDialog(self, self._backend, self._tool).open()

    def _read_studies(self) -> None:
        if self.review:
            ReadingDialog(self, self._backend, self.review).open()

    def _export(self) -> None:
        def announce(written: WorksheetWritten) -> None:
            self._notice.say("holds", next(written.lines()))

        if self._tool:
            queue = self.queues.currentData()
            WorksheetDialog(self, self._backend, self._tool.name, queue, announce).open()

    def _import(self) -> None:
        def announce(read: Answered) -> None:
            detail = [*refusal_lines(read.refused, REFUSALS_SHOWN), *read.warnings]
            self._notice.say("worse" if detail else "holds", read.text, "\n".join(detail))

        if self._tool:
            WorksheetDialog(self, self._backend, self._tool.name, None, announce).open()
