"""One request and its reply, which grows as the assistant works."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QFontDatabase, QIcon, QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QPlainTextEdit, QPushButton, QWidget

from overread.domain.conversation import Sentence, Step, Turn, Waiting
from overread.domain.wording import capitalised
from overread_desktop.widgets.basics import STRETCH, button, column, holder, label, row

WIDTH = 296
_SIGNS = {
    "planned": "○",
    "waiting": "?",
    "running": "…",
    "done": "✓",
    "failed": "✕",
    "stopped": "■",
}
_CHOSEN_BY = {
    "language_model": "chosen with the language model",
    "retrieval": "matched to example requests",
    "playbook": "a step of the master's plan",
    "user": "as you asked",
}
_MOST_OPTIONS, _LARGEST = 8, QSize(1100, 680)


class StepView(QWidget):
    def __init__(self, step: Step) -> None:
        super().__init__()
        self.title = label(role="muted")
        self.detail = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.detail.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.detail.setAccessibleName("The step's detail")
        self.detail.setFixedHeight(190)
        self.detail.hide()
        self.toggle = button(
            "Detail", lambda: self.detail.setHidden(self.detail.isVisible()), "tool"
        )
        self._pictures = row(gap=4)
        self.setLayout(
            column(row((self.title, 1), self.toggle), self.detail, self._pictures, gap=4)
        )
        self.show_step(step)

    def show_step(self, step: Step) -> None:
        self.step = step
        self.title.setText(f"{_SIGNS[step.outcome]} {capitalised(step.specialist)}: {step.thought}")
        given = [f"  {name}: {at}" for name, at in step.arguments.items() if name != "plan"]
        opening = f"{step.operation}: {step.outcome}; {_CHOSEN_BY[step.chosen_by]}"
        self.detail.setPlainText(
            "\n".join([opening, *given, "", *(step.detail or [step.observation])])
        )
        # Older ones are cleared away.
        pictures = [path for path in step.pictures if path.is_file()]
        for path in pictures:
            self._pictures.addWidget(self._thumbnail(path, WIDTH // len(pictures) - 4))

    def _thumbnail(self, path: Path, width: int) -> QPushButton:
        picture, name = QPixmap(str(path)), path.stem.rpartition("-")[2]
        thumbnail = button("", partial(self._enlarge, picture, name), tip=f"Enlarge the {name}")
        thumbnail.setAccessibleName(name)
        thumbnail.setStyleSheet("padding: 0; border: none")
        shown = picture.scaledToWidth(2 * width, Qt.TransformationMode.SmoothTransformation)
        thumbnail.setIcon(QIcon(shown))
        thumbnail.setIconSize(shown.size() / 2)
        return thumbnail

    def _enlarge(self, picture: QPixmap, name: str) -> None:
        dialog, view = QDialog(self), QLabel()
        dialog.setWindowTitle(capitalised(name))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        mode = (Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
        view.setPixmap(picture.scaled(_LARGEST, *mode))
        dialog.setLayout(column(view))
        dialog.open()


class TurnView(QWidget):
    replied = Signal(str, str)
    """The words, and the id of what they answer."""

    def __init__(self, text: str, open_run: Callable[[Step], bool]) -> None:
        super().__init__()
        self._open_run = open_run
        self.steps: list[StepView] = []
        self.sentences: list[QLabel] = []
        self.card: QWidget | None = None
        self._linked: str | None = None
        self._layout = column(holder(column(_selectable(text), margin=8), "hover"), gap=7)
        self.setLayout(self._layout)

    def add(self, piece: Step | Sentence) -> None:
        if isinstance(piece, Sentence):
            self._add_sentence(piece)
        elif self.steps and self.steps[-1].step.outcome == "running":
            self.steps[-1].show_step(piece)
        else:
            self.steps.append(StepView(piece))
            self._layout.addWidget(self.steps[-1])

    def add_stored(self, turn: Turn) -> None:
        steps = list(turn.steps)
        for sentence in turn.sentences:
            while len(self.steps) < min(sentence.after_steps, len(turn.steps)):
                self.add(steps.pop(0))
            self.add(sentence)
        for step in steps:
            self.add(step)

    def finish(self, turn: Turn, said_before: Collection[str] = ()) -> None:
        for note in (at for at in turn.remarks() if at not in said_before):
            self._layout.addWidget(label(note, "small"))
        if turn.waiting:
            self.card = self._card(turn.waiting)
            self._layout.addWidget(self.card)

    def break_off(self, fault: str = "") -> None:
        if self.steps and (last := self.steps[-1]).step.outcome == "running":
            last.show_step(last.step.model_copy(update={"outcome": "stopped"}))
        if fault:
            self._add_sentence(Sentence(text=fault))

    def withdraw_card(self) -> None:
        if self.card:
            for each in self.card.findChildren(QPushButton):
                each.hide()

    def _add_sentence(self, sentence: Sentence) -> None:
        if sentence.run and sentence.run != self._linked:
            link = button(f"From run {sentence.run}", partial(self._open, sentence.run), "chip")
            self._layout.addLayout(row(link, STRETCH))
        self._linked = sentence.run
        self.sentences.append(_selectable(sentence.text))
        self._layout.addWidget(self.sentences[-1])
        if sentence.by == "language_model":
            self._layout.addWidget(label("The language model's words, checked by code.", "small"))

    def _open(self, run: str) -> None:
        for view in self.steps:
            if view.step.run == run and not self._open_run(view.step):
                view.detail.show()

    def _card(self, waiting: Waiting) -> QWidget:
        def reply(words: str) -> Callable[[], None]:
            return lambda: self.replied.emit(words, waiting.id)

        # Its words are the last that were said, and move into the card.
        words = self.sentences[-1]
        if waiting.kind == "approval":
            choices = row(
                STRETCH, button("Decline", reply("no")), button("Approve", reply("yes"), "primary")
            )
            return holder(
                column(label("Approval needed", "heading"), words, choices, margin=10), "card"
            )
        options = (
            row(button(at, reply(at), "chip"), STRETCH) for at in waiting.options[:_MOST_OPTIONS]
        )
        return holder(column(words, *options, gap=5, margin=10), "card")


def _selectable(text: str) -> QLabel:
    widget = label(text)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    # A long path must not widen the dock.
    widget.setMinimumWidth(1)
    return widget
