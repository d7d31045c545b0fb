"""What an import did, or would do: its counts, its notes and the rows that it refused."""

from collections.abc import Sequence
from operator import attrgetter, itemgetter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from overread.domain.imports import FIELD_TITLES, Counts, Imported, Refusal
from overread.domain.wording import count
from overread_desktop.pages.monitor.feed.wording import for_window
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import STRETCH, column, holder, label, scrolling, set_content
from overread_desktop.widgets.table import Table

_MOST_NOTES = 40
_TWO_LINES = 44


class Outcome(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.banner = Banner()
        self.understood = Table("Some rows, as understood")
        self.refused, self.skipped = Table("Refused"), Table("Skipped")
        self._notes = scrolling()
        self.tabs = QTabWidget()
        for part in (self.understood, self.refused, self._notes, self.skipped):
            self.tabs.addTab(part, part.accessibleName())
        layout = column(self.banner, (self.tabs, 1))
        layout.addStretch(0)
        self.setLayout(layout)
        self.clear()

    def clear(self) -> None:
        self.banner.hide()
        self.tabs.hide()

    def complain(self, headline: str, problem: str) -> None:
        self.banner.say("inconclusive", headline, for_window(problem))
        self.tabs.hide()

    def show_imports(self, imports: Sequence[Imported]) -> None:
        first, several = imports[0], len(imports) > 1
        totals = Counts(**{at: sum(map(attrgetter(at), imports)) for at in Counts.model_fields})
        refused = sum(each.refused_rows for each in imports)
        notes = list(dict.fromkeys(note for each in imports for note in each.warnings))
        source = count(len(imports), "file") if several else first.file
        detail = f"From {source}."
        if first.kind == "results" and not several:
            detail = f"In {source}: {first.statuses.summary()}."
        self.banner.say(
            "worse" if refused or notes else "holds",
            f"{'Would give' if first.dry_run else 'Imported'}: {totals.summary(first.kind)}; "
            f"{count(refused, 'row')} refused",
            detail,
        )
        fields = first.preview[0] if first.preview else {}
        self.understood.fill([(FIELD_TITLES[at], itemgetter(at)) for at in fields], first.preview)
        _fill(self.refused, [at for each in imports for at in each.refused], several=several)
        _fill(self.skipped, [at for each in imports for at in each.skipped], several=several)
        texts = [label(for_window(note)) for note in notes[:_MOST_NOTES]]
        for text in texts:
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        set_content(self._notes, holder(column(*texts, STRETCH, margin=4)))
        tabs = (
            ("Some rows, as understood", len(first.preview)),
            (f"Refused ({refused:,})", refused),
            (f"Notes ({len(notes):,})", len(notes)),
            (f"Skipped ({len(self.skipped.rows):,})", len(self.skipped.rows)),
        )
        for position, (title, amount) in enumerate(tabs):
            self.tabs.setTabText(position, title)
            self.tabs.setTabVisible(position, bool(amount))
        filled = [position for position, (_, amount) in enumerate(tabs) if amount]
        self.tabs.setCurrentIndex(min(filled, default=0))
        self.tabs.setVisible(bool(filled))


def _fill(table: Table, entries: list[Refusal], *, several: bool) -> None:
    def place(entry: Refusal) -> str:
        return f"{entry.file}, {entry.place}" if several and entry.row else entry.place

    table.fill([("Where", place), ("Why", lambda entry: for_window(entry.reason))], entries)
    table.clearSelection()
    # A reason ends with its remedy, which must not be cut off.
    table.setWordWrap(True)
    table.setColumnWidth(1, 0)
    table.verticalHeader().setDefaultSectionSize(_TWO_LINES)
