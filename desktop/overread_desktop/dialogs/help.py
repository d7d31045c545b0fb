"""What the figures mean, the keyboard, and what this program is."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import QDialog, QGridLayout, QPlainTextEdit, QTabWidget, QWidget

from overread.domain.version import __version__
from overread.domain.wording import DISCLAIMER
from overread_desktop.keys import Key, native
from overread_desktop.widgets.basics import STRETCH, button, column, holder, label, row, scrolling
from overread_desktop.widgets.metric_help import glossary
from overread_resources import resource_path

_TERMS = (
    (
        "The range beside a figure",
        "Its confidence interval. With other patients of the same kind, the figure could well lie "
        "anywhere in it. Fewer cases make it wider.",
    ),
    ("Threshold", "The score from which the tool flags a study."),
    ("Too few cases to tell", "A verdict of its own. It is never a pass."),
    ("Shift", "A change to the images that another site, unit or protocol might bring."),
    ("Counterfactual", "An image that was edited until the model changed its call. Not a patient."),
)
_VIEWER = (
    ("Drag", "In the viewer: window (across) and level (down is darker)"),
    ("Right-drag", "Pan"),
    ("Wheel, Up, Down", "Next slice or image"),
    ("Ctrl+wheel, +, −", "Zoom"),
    ("Double-click, 0", "Reset the view"),
)
_LICENCES = (
    "Overread is under the MIT licence. Its window uses Qt {qt} and PySide6 under the GNU Lesser "
    "General Public License, version 3. Each other library keeps its own licence: a packaged "
    "copy lists them in THIRD-PARTY.txt, beside the program. The fonts' licences follow."
)


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget, keys: Sequence[Key]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Help")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(780, 600)
        shortcuts = ((native(at.keys), at.meaning) for at in keys)
        self.tabs = QTabWidget()
        self.tabs.addTab(
            _definitions("Terms", (*_TERMS, *glossary().items())), "What the figures mean"
        )
        self.tabs.addTab(_definitions("Shortcuts", (*shortcuts, *_VIEWER)), "Keyboard and mouse")
        self.tabs.addTab(_about(), "About")
        close = row(STRETCH, button("Close", self.reject))
        self.setLayout(column(label("Help", "title"), (self.tabs, 1), close, gap=10, margin=22))


def _definitions(name: str, entries: Iterable[tuple[str, str]]) -> QWidget:
    grid = QGridLayout()
    grid.setHorizontalSpacing(18)
    grid.setColumnStretch(1, 1)
    for line, (term, text) in enumerate(entries):
        for position, part in enumerate((label(term, "strong", wrap=False), label(text))):
            part.setAlignment(Qt.AlignmentFlag.AlignTop)
            grid.addWidget(part, line, position)
    area = scrolling(holder(column(grid, STRETCH, margin=4)))
    area.setAccessibleName(name)
    return area


def _about() -> QWidget:
    fonts = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    fonts.setPlainText(resource_path("fonts/LICENSES.txt").read_text(encoding="utf-8"))
    fonts.setAccessibleName("The fonts' licences")
    return holder(
        column(
            label(f"Overread {__version__}", "heading"),
            label(DISCLAIMER, "strong"),
            label("Nothing leaves this computer. It uses the network only to download a model."),
            label(_LICENCES.format(qt=qVersion()), "muted"),
            (fonts, 1),
            margin=4,
        )
    )
