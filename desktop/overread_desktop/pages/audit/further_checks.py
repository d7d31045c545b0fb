from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QGridLayout, QWidget

from overread.domain.plan import Floor
from overread_desktop.widgets.basics import (
    STRETCH,
    column,
    holder,
    label,
    row,
    scrolling,
    set_content,
)

_COLUMNS_ACROSS = 3


class FurtherChecks(QWidget):
    """What an audit looks for besides a fall under a shift."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.probes = QCheckBox("Probe the model for shortcuts")
        self.columns: dict[str, QCheckBox] = {}
        self._area = scrolling()
        self.sensitivity, self.specificity = _floor_box("sensitivity"), _floor_box("specificity")
        self.required = holder(
            column(
                label("Required figures", "strong"),
                row(
                    label("It also breaks below a sensitivity of", wrap=False),
                    self.sensitivity,
                    label("or a specificity of", wrap=False),
                    self.specificity,
                    STRETCH,
                ),
                label(),
            )
        )
        self.setLayout(
            column(
                self.required,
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
                    "Sex, age band, view, scanner and site are always examined, and so are the "
                    "columns of the label table that look like groups. Tick a column to make sure "
                    "of it. The groups' names are printed on the report.",
                    "muted",
                ),
                (self._area, 1),
                margin=4,
            )
        )
        for change in (
            self.probes.toggled,
            self.sensitivity.valueChanged,
            self.specificity.valueChanged,
        ):
            change.connect(self.changed)

    @property
    def floors(self) -> tuple[Floor, ...]:
        boxes = (self.sensitivity, self.specificity) if self.required.isEnabled() else ()
        return tuple(
            Floor(measure=measure, bar=round(box.value() / 100, 4))
            for measure, box in zip(("sensitivity", "specificity"), boxes, strict=False)
            if box.value()
        )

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


def _floor_box(measure: str) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=1, maximum=100, suffix="%")
    box.setSpecialValueText("none")
    box.setAccessibleName(f"Required {measure}")
    return box
