"""The gallery's rows. Their pictures are fetched a page at a time, as they come into view."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QImage

from overread.domain import wording
from overread.domain.audit import Example
from overread.domain.cases import pseudonym
from overread.domain.changes import consequence
from overread.domain.plan import Condition
from overread.jobs.gallery_orders import PngPair
from overread.operations.viewing import AuditScores, ViewPairs, view_pairs
from overread_desktop.backend import Backend

Index = QModelIndex | QPersistentModelIndex
Thumbnails = tuple[QImage, QImage] | str
"""Or why there are none."""

PAIRS_PER_PAGE = 6
_PAGES_KEPT = 30
_SIDE = 256
_ROOT = QModelIndex()


@dataclass(frozen=True)
class Listed:
    scores: AuditScores
    condition: Condition
    label: str
    cases: tuple[int, ...]

    def example(self, row: int) -> Example:
        return self.scores.example(self.cases[row], self.condition, self.label)


class PairRows(QAbstractListModel):
    def __init__(self, backend: Backend, parent: QObject) -> None:
        super().__init__(parent)
        self._backend = backend
        self.listed: Listed | None = None
        self.pages: dict[int, list[Thumbnails]] = {}
        self._fetching = False

    def fill(self, listed: Listed) -> None:
        self._backend.forget(self)
        self.beginResetModel()
        self.listed, self.pages, self._fetching = listed, {}, False
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.listed.cases) if self.listed and not parent.isValid() else 0

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        roles = (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole)
        if role not in roles or self.listed is None:
            return None
        at, label = self.listed.example(index.row()), self.listed.label
        return (
            f"{pseudonym(at.image, at.slice)}: {consequence(at, label).text.lower()}\n"
            f"Unchanged: {wording.outcome(label, at.baseline_score, at.baseline_flagged)}\n"
            f"Shifted: {wording.outcome(label, at.shifted_score, at.shifted_flagged)}"
        )

    def thumbnails(self, row: int) -> Thumbnails:
        """Asks for one page at a time, so that pages which were scrolled past are never drawn."""
        page, place = divmod(row, PAIRS_PER_PAGE)
        if page in self.pages:
            return self.pages[page][place]
        if not self._fetching:
            self._fetch(page)
        return "Opening…"

    def _fetch(self, page: int) -> None:
        assert self.listed
        rows = range(self.rowCount())[page * PAIRS_PER_PAGE : (page + 1) * PAIRS_PER_PAGE]
        request = ViewPairs(
            scores=self.listed.scores,
            examples=tuple(map(self.listed.example, rows)),
            condition=self.listed.condition,
            side=_SIDE,
        )
        keep = partial(self._keep, page)
        self._fetching = True
        self._backend.fetch(
            self, view_pairs, request, keep, lambda fault: keep([fault] * len(rows)), "pictures"
        )

    def _keep(self, page: int, pairs: list[PngPair | str]) -> None:
        self._fetching = False
        self.pages[page] = [
            at
            if isinstance(at, str)
            else (QImage.fromData(at.original), QImage.fromData(at.shifted))
            for at in pairs
        ]
        if len(self.pages) > _PAGES_KEPT:
            del self.pages[max(self.pages, key=lambda other: abs(other - page))]
        # Painting the rows that are in view asks for the next page that they need.
        self.dataChanged.emit(self.index(0), self.index(self.rowCount() - 1))
