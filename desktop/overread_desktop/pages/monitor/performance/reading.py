"""Reading a review queue by keyboard, beside the images or beside PACS."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QWidget

from overread.domain.decline_wording import finding_title
from overread.domain.review import Answer, Review
from overread.operations.declining.answering import AnswerItem, answer_item
from overread_desktop.backend import Backend
from overread_desktop.dialogs.study_viewer import StudyViewer
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import STRETCH, button, column, label, row

_KEYS = "Left and Right move without answering, and Up and Down go through slices or images."


class ReadingDialog(StudyViewer):
    """It never shows what the tool said. It moves on only once an answer is stored."""

    def __init__(self, parent: QWidget, backend: Backend, review: Review) -> None:
        super().__init__(parent, backend, f"Is there {finding_title(review.finding)}?")
        self.setWindowTitle(f"Review {review.queue}")
        self._review, self._answers = review, [item.answer for item in review.items]
        self._saving = self._closed = False
        self.place = self._next_open(0) or 0
        self.study, self.progress = label(role="title"), label(role="muted", wrap=False)
        self.study.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.outcome = Banner()
        self.reader = QLineEdit(placeholderText="Reader (default: login)")
        self.reader.setAccessibleName("Reader")
        self.reader.setMinimumWidth(190)
        self.reader.returnPressed.connect(self.setFocus)
        self._buttons = {
            at: button(f"{at.capitalize()} ({at[0].upper()})", partial(self._answer, at))
            for at in get_args(Answer)
        }
        back, on = (
            button(text, partial(self._move, by), "tool") for text, by in (("‹", -1), ("›", 1))
        )
        self.body.insertLayout(
            1, row((self.study, 1), self.progress, back, on, button("Copy (C)", self._copy, "tool"))
        )
        answers = row(*self._buttons.values(), STRETCH, self.reader)
        self.body.insertLayout(
            self.body.count() - 1, column(self.outcome, answers, label(_KEYS, "small"))
        )
        self._bind_keys()
        # So that a click on the image takes the keys back from the reader's name.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocus()
        self._show_item()

    def done(self, result: int) -> None:
        self._closed = True
        self._backend.refresh()
        super().done(result)

    def _bind_keys(self) -> None:
        stepped = self.case_viewer.viewer.stepped
        actions: dict[str, Callable[[], object]] = {
            **{at[0]: partial(self._answer, at) for at in get_args(Answer)},
            "C": self._copy,
            "Left": partial(self._move, -1),
            "Right": partial(self._move, 1),
            "Up": partial(stepped.emit, -1),
            "Down": partial(stepped.emit, 1),
        }
        for key, action in actions.items():
            shortcut = QShortcut(QKeySequence(key), self)
            # A held key must not answer a run of studies unseen.
            shortcut.setAutoRepeat(len(key) > 1)
            shortcut.activated.connect(action)

    def _next_open(self, start: int) -> int | None:
        order = [*range(start, len(self._answers)), *range(start)]
        return next((at for at in order if self._answers[at] is None), None)

    def _show_item(self) -> None:
        item = self._review.items[self.place]
        self.study.setText("  ·  ".join(map(str, filter(None, (item.accession, item.study_date)))))
        self._show_progress()
        self.look_for(item.accession)

    def _show_progress(self) -> None:
        given, total = self._answers[self.place], len(self._answers)
        answered = total - self._answers.count(None)
        own = f"This one: {given}.  " if given else ""
        self.progress.setText(f"{own}Study {self.place + 1:,} of {total:,}; {answered:,} answered")
        self.outcome.hide()
        if answered == total:
            self.outcome.say("holds", "Every study is answered. Close this to see the estimates.")

    def _move(self, by: int) -> None:
        if not self._saving and 0 <= self.place + by < len(self._answers):
            self.place += by
            self._show_item()

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._review.items[self.place].accession)

    def _answer(self, answer: Answer) -> None:
        if self._saving:
            return
        self._saving = True
        item, by = self._review.items[self.place].item, self.reader.text().strip() or None
        request = AnswerItem(item=item, answer=answer, tool=self._review.tool, by=by)
        # Under a key of its own, so that closing the dialog does not cancel it.
        self._backend.fetch(item, answer_item, request, lambda _: self._stored(answer), self._fail)

    def _stored(self, answer: Answer) -> None:
        self._saving, self._answers[self.place] = False, answer
        if self._closed:
            return
        if (following := self._next_open(self.place)) is None:
            self._show_progress()
        else:
            self.place = following
            self._show_item()

    def _fail(self, message: str) -> None:
        self._saving = False
        tell = self._backend.failed.emit if self._closed else self.outcome.complain
        tell(f"The answer was not stored. {message}")
