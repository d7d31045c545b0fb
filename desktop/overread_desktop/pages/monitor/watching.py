"""The folder from which a tool's results are imported unasked."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QSizePolicy, QWidget

from overread.domain.inventory import Tool
from overread.domain.watching import CONFIRM, Check, Problem, Synced, Watch
from overread.domain.wording import count, join, local_time
from overread.operations.operation import Request
from overread.operations.watching.folders import WatchFolder, list_watches, watch_folder
from overread.operations.watching.syncing import SyncFolders, sync_folders
from overread_desktop.backend import Backend
from overread_desktop.pages.monitor.feed.wording import for_window
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import STRETCH, button, card, column, label, plain_tip, row

_JOB = "Checking for new results"
_PROBLEMS_SHOWN = 4
_REMARKS_SHOWN = 4
_ADVICE = (
    "If the tool's results arrive in a folder, Overread can import them each time it opens. It "
    "never moves or changes them."
)


class WatchedFolder(QWidget):
    review_wanted = Signal(str, Path)
    """The tool, and the file or folder to open in the import dialog."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.backend = backend
        self.watch: Watch | None = None
        self._tool = ""
        self.place, self.state, self.remarks = label(), label(role="muted"), label(role="small")
        self.trouble = Banner()
        for text in (self.place, self.remarks, self.trouble.detail):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            # One long path must not push the card out of the window.
            policy = text.sizePolicy()
            policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
            text.setSizePolicy(policy)
        self._choose = button("Choose a folder", self._browse)
        self._check = button("Check now", self._sync)
        self._stop = button("Stop watching", self._stop_watching)
        self._confirm = button("Confirm and import", partial(self._sync, confirm=True), "primary")
        self._review = button("Review", self._ask_for_review, tip="Choose how it is read.")
        tip = "They are not tried again until they change."
        self._set_aside = button("Set aside", partial(self._sync, set_aside=True), tip=tip)
        heading = row(
            label("Watched folder", "heading", wrap=False), STRETCH, self._stop, self._choose
        )
        actions = row(self._confirm, self._review, self._set_aside, self._check, STRETCH)
        parts = (self.place, self.state, self.trouble, self.remarks)
        self.setLayout(column(card(heading, *parts, actions)))
        self._show(None)

    def show_tool(self, tool: Tool) -> None:
        if tool.name != self._tool:
            self._tool = tool.name
            self._show(None)

        def show(watches: list[Watch]) -> None:
            self._show(next((at for at in watches if at.tool == tool.name), None))

        # Not `watch_folder`, which would enter each look in the history.
        self.backend.fetch(self, list_watches, Request(), show)

    def watch_at(self, folder: Path) -> None:
        request = WatchFolder(tool=self._tool, folder=folder)
        self.backend.start(
            "Watching a folder", watch_folder, request, lambda at: self._sync(at.tool)
        )

    def check_again(self, tool: str) -> None:
        """An import by hand may have answered what the folder's files were waiting for."""
        if tool == self._tool and self._to_review():
            self._sync()

    def _to_review(self) -> Problem | None:
        problems = self.watch.last_check.problems if self.watch and self.watch.last_check else ()
        return next((at for at in problems if at.kind in ("unconfirmed", "unusable")), None)

    def _ask_for_review(self) -> None:
        if self.watch and self.watch.folder and (problem := self._to_review()):
            self.review_wanted.emit(self._tool, self.watch.folder / problem.file)

    def _browse(self) -> None:
        start = str(self.watch.folder or "") if self.watch else ""
        if chosen := QFileDialog.getExistingDirectory(self, "Watched folder", start):
            self.watch_at(Path(chosen))

    def _stop_watching(self) -> None:
        self.backend.start("Stopping", watch_folder, WatchFolder(tool=self._tool, stop=True))

    def _sync(self, tool: str = "", *, confirm: bool = False, set_aside: bool = False) -> None:
        request = SyncFolders(tool=tool or self._tool, confirm=confirm, set_aside=set_aside)
        self.backend.start(_JOB, sync_folders, request)

    def _show(self, watch: Watch | None) -> None:
        self.watch = watch
        folder, check = (watch.folder, watch.last_check) if watch else (None, None)
        troubles = check.troubles if check else ()
        self.place.setText(str(folder or ""))
        self.place.setToolTip(plain_tip(self.place.text()))
        self.state.setText(_state(watch, check) if watch and folder else _ADVICE)
        remarks = list(check.remarks())[:_REMARKS_SHOWN] if check else []
        self.remarks.setText("\n".join(map(for_window, remarks)))
        self._choose.setText("Change" if folder else "Choose a folder")
        shown = {
            self.place: folder,
            self.remarks: remarks,
            self.trouble: troubles,
            self._check: folder,
            self._stop: folder,
            self._confirm: any(at.kind == "unconfirmed" for at in troubles),
            self._review: self._to_review(),
            self._set_aside: any(at.file or at.kind == "emptied" for at in troubles),
        }
        for widget, reason in shown.items():
            widget.setVisible(bool(reason))
        if troubles:
            self._show_troubles(troubles)

    def _show_troubles(self, troubles: tuple[Problem, ...]) -> None:
        # Whatever the button would confirm is spelt out, however many files share it.
        guesses = list({at.reason: at for at in troubles if at.kind == "unconfirmed"}.values())
        others = [at for at in troubles if at.kind != "unconfirmed"][:_PROBLEMS_SHOWN]
        texts = [for_window(at.text.removesuffix(CONFIRM)).strip() for at in (*guesses, *others)]
        if rest := len(troubles) - len(texts):
            texts.append(f"And {count(rest, 'more file')}.")
        self.trouble.say("breaks", "Results are missing", "\n\n".join(texts))


def _state(watch: Watch, check: Check | None) -> str:
    if check is None:
        return "Not checked yet."
    text = f"Checked {local_time(check.at)}. {check.headline()}"
    if watch.last_results_at and not check.changed_rows:
        text += f" The last new results came {local_time(watch.last_results_at)}."
    return text


def import_watched(backend: Backend) -> None:
    """Call once, as the window opens."""

    def tell(synced: Synced) -> None:
        tools = [at.tool for at in synced.tools if at.last_check and at.last_check.troubles]
        if tools:
            backend.failed.emit(
                f"Results are missing from the watched folder of {join(tools)}. See why under "
                "Monitor > Results."
            )

    def check(watches: list[Watch]) -> None:
        if watches:
            backend.start(_JOB, sync_folders, SyncFolders(), tell)

    backend.fetch(import_watched, list_watches, Request(), check)
