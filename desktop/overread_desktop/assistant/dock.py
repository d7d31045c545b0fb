import re
from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit

from overread.domain.conversation import Focus, Step, Turn
from overread.operations.assisting.history import History, ShowHistory, show_history
from overread.operations.assisting.loop import ask
from overread.operations.assisting.requests import WINDOW, Ask
from overread_desktop.assistant.turn_view import WIDTH, TurnView
from overread_desktop.backend import Backend, RunningJob
from overread_desktop.widgets.basics import STRETCH, button, column, holder, label, row, scrolling

_REDRAW_MILLISECONDS, _TURNS_RECALLED = 80, 10
_ADVICE = (
    "Ask in your own words, such as “has the flag rate changed since last year?”, “audit this "
    "model for the mobile unit” or, with an image open, “what is going on here?”. Nothing is "
    "trained, signed, changed or deleted without your approval."
)


class AssistantDock(QFrame):
    def __init__(
        self, backend: Backend, in_view: Callable[[], Focus], open_run: Callable[[Step], bool]
    ) -> None:
        super().__init__()
        self.setObjectName("assistant")
        self.setFixedWidth(WIDTH + 44)
        self._backend, self._in_view, self._open_run = backend, in_view, open_run
        self._running: RunningJob | None = None
        self._shown, self._is_new = 0, False
        self._last_in_view = Focus()
        self._notes: tuple[str, ...] = ()
        self.turns: list[TurnView] = []
        self._advice = label(_ADVICE, "muted")
        self._list = column(self._advice, gap=14)
        self._area = scrolling(holder(column(self._list, STRETCH)))
        self.field = QLineEdit(placeholderText="Ask the assistant", maxLength=4000)
        self.field.setAccessibleName("Ask the assistant")
        self.send, self.stop = button("Send", self._send, "primary"), button("Stop", self._stop)
        self.debate = QCheckBox("Debate plans")
        self.debate.setChecked(True)
        self.subject = label(role="small")
        self._new = button("New", self._begin_anew, "tool", "Start a new conversation")
        self.setLayout(
            column(
                row(label("Assistant", "heading"), STRETCH, self.debate, self._new),
                (self._area, 1),
                self.subject,
                row((self.field, 1), self.send, self.stop),
                margin=12,
            )
        )
        backend.contents_changed.connect(self._ask_for_history)
        self.field.returnPressed.connect(self._send)
        bar = self._area.verticalScrollBar()
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end))
        self._timer = QTimer(self, interval=_REDRAW_MILLISECONDS)
        self._timer.timeout.connect(self._redraw)
        self._set_running(None)

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()
        self.field.setFocus()
        self._ask_for_history()

    def _ask_for_history(self) -> None:
        """Until there is some: the demo's conversation may arrive while the dock is open."""
        if self.isVisible() and not (self.turns or self._is_new):
            request = ShowHistory(conversation=WINDOW, limit=_TURNS_RECALLED)
            self._backend.fetch(self, show_history, request, self._recall)

    def _recall(self, history: History) -> None:
        for turn in history.turns:
            view = self._add_turn(turn.text)
            view.add_stored(turn)
            if turn is history.turns[-1]:
                view.finish(turn)

    def _send(self) -> None:
        if (text := self.field.text().strip()) and not self._running:
            self.field.clear()
            self._ask(text)

    def _ask(self, text: str, answers: str | None = None) -> None:
        def done(turn: Turn) -> None:
            self._redraw()
            view.finish(turn, self._notes)
            self._notes = turn.notes

        def end() -> None:
            self._redraw()
            view.break_off()
            self._set_running(None)

        self._backend.forget(self)
        focus = self._in_view()
        # What was last spoken of stays "it", until the user opens or points at another.
        points = focus.case and re.search(r"\b(here|this)\b", text, re.IGNORECASE)
        is_newly_open = (points or focus not in (Focus(), self._last_in_view)) and answers is None
        request = Ask(
            text=text,
            conversation=WINDOW,
            new=self._is_new,
            single_agent=not self.debate.isChecked(),
            focus=focus if is_newly_open else None,
            answers=answers,
        )
        view, self._shown, self._is_new = self._add_turn(text), 0, False
        self._last_in_view = focus if is_newly_open else self._last_in_view
        self._set_running(
            self._backend.start(
                "Assistant", ask, request, done, view.break_off, end, approved=False
            )
        )

    def _add_turn(self, text: str) -> TurnView:
        if self.turns:
            self.turns[-1].withdraw_card()
        self._advice.hide()
        self.turns.append(view := TurnView(text, self._open_run))
        view.replied.connect(self._ask)
        self._list.addWidget(view)
        return view

    def _redraw(self) -> None:
        if self._running:
            pieces = self._running.replies[self._shown :]
            self._shown += len(pieces)
            for piece in pieces:
                self.turns[-1].add(piece)
        elif not self.isVisible():
            self._timer.stop()
        focus = self._in_view()
        names = [at for at in (focus.model, focus.tool, focus.data, focus.case, focus.run) if at]
        self.subject.setText(f"Open: {' · '.join(dict.fromkeys(names))}" if names else "")

    def _stop(self) -> None:
        if self._running:
            self._running.job.cancel()

    def _begin_anew(self) -> None:
        self._backend.forget(self)
        while self.turns:
            self.turns.pop().deleteLater()
        self._advice.show()
        self._is_new, self._last_in_view = True, Focus()

    def _set_running(self, running: RunningJob | None) -> None:
        self._running = running
        self.send.setVisible(running is None)
        self.stop.setVisible(running is not None)
        self._new.setEnabled(running is None)
