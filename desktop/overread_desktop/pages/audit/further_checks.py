from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from overread_desktop.widgets.basics import STRETCH, column, holder, label, scrolling, set_content

_COLUMNS_ACROSS = 3


class FurtherChecks(QWidget):
    """What an audit looks for besides shifts."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.probes = QCheckBox("Probe the model for shortcuts")
        self.columns: dict[str, QCheckBox] = {}
        self._area = scrolling()
        self.setLayout(
            column(
                label("Shortcuts", "strong"),
                label(
                    "The studies are always checked for what gives the label away. The probes also "
                    "ask whether the model's score follows a burned-in marker, or what lies "
                    "outside the anatomy, which takes further scores.",
                    "muted",
                ),
                self.probes,
                label(),
                label("Subgroups", "strong"),
                label(
                    "Sex, age band, view, scanner and site are always examined where they are "
                    "known. Tick any further columns of the label table. Their values are printed "
                    "on the report, so leave out any that could identify a patient.",
                    "muted",
                ),
                (self._area, 1),
                margin=4,
            )
        )
        self.probes.toggled.connect(self.changed)

    @property
    def ticked(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.columns.items() if box.isChecked())

    def offer(self, names: tuple[str, ...]) -> None:
        ticked, grid = self.ticked, QGridLayout()
        self.columns = {name: QCheckBox(name.replace("&", "&&")) for name in names}
        for position, (name, box) in enumerate(self.columns.items()):
            box.setChecked(name in ticked)
            box.toggled.connect(self.changed)
            grid.addWidget(box, *divmod(position, _COLUMNS_ACROSS))
        content = grid if names else label("These studies have no table of columns.")
        set_content(self._area, holder(column(content, STRETCH)))
