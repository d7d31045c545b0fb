"""Who did what, and repeating a run from there."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from overread.domain.history import Deed
from overread.domain.wording import capitalised, local_time
from overread.operations.history import HistoryShown, ShowHistory, show_history
from overread.operations.repeating.recipes import RECIPES
from overread.operations.repeating.repeating import Repeat, Repeated, repeat
from overread_desktop.backend import Backend
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import button, card, column, label, row
from overread_desktop.widgets.table import Column, Table

_ENTRIES_SHOWN, _LINES_SHOWN = 2000, 6
_COLUMNS: tuple[Column, ...] = (
    ("Entry", lambda deed: deed.number),
    ("When", lambda deed: local_time(deed.at)),
    ("Who", lambda deed: deed.who),
    ("What", lambda deed: capitalised(deed.what)),
    ("Run", lambda deed: deed.run),
)


class HistoryTab(QWidget):
    def __init__(self, backend: Backend, outcome: Banner) -> None:
        super().__init__()
        self._backend, self._outcome = backend, outcome
        self.table, self.state = Table("History"), label(role="muted")
        tip = "Do the chosen audit, test or repair again, and compare its figures"
        self._repeat = button("Repeat this run", self._repeat_run, tip=tip)
        self._repeat.setEnabled(False)
        self.setLayout(column(card(self.table, row((self.state, 1), self._repeat))))
        self.table.chosen.connect(self._offer_repeat)
        backend.contents_changed.connect(self._load_if_shown)

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def _load_if_shown(self) -> None:
        if self.isVisible():
            self._load()

    def _load(self) -> None:
        self._backend.fetch("history", show_history, ShowHistory(limit=_ENTRIES_SHOWN), self._show)

    def _show(self, history: HistoryShown) -> None:
        if list(history.entries) != self.table.rows:
            self.table.fill(_COLUMNS, history.entries)
        newest = f" The newest {_ENTRIES_SHOWN:,} are shown." * (
            history.chain.entries > _ENTRIES_SHOWN
        )
        state = "unbroken" if history.intact else "BROKEN"
        self.state.setText(f"Each entry seals the one before it. The chain is {state}.{newest}")
        if not history.intact:
            advice = "Keep this workspace as it is, and compare it with a backup."
            detail = f"Found: {'; '.join(history.chain.faults)}. {advice}"
            self._outcome.say("breaks", "The history has been altered", detail)

    def _offer_repeat(self, deed: Deed | None) -> None:
        self._repeat.setEnabled(deed is not None and deed.action in RECIPES)

    def _repeat_run(self) -> None:
        def show(result: Repeated) -> None:
            headline, *rest = result.lines()
            detail = "\n".join(line.strip() for line in rest[:_LINES_SHOWN])
            self._outcome.say("holds" if result.agrees else "breaks", headline, detail)
            self._load()

        self._outcome.hide()
        request = Repeat(run=self.table.current().run)
        self._backend.start("Repeating a run", repeat, request, show, self._outcome.complain)
