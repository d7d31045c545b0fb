from collections import Counter
from collections.abc import Iterable, Sequence

from pydantic import ValidationError
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QGridLayout, QWidget

from overread.domain import wording
from overread.domain.cases import Case, Dataset
from overread.domain.errors import InputError
from overread.domain.exclusions import excluded_by
from overread.domain.inclusion import Inclusion
from overread.operations.inclusion import change_rules
from overread_desktop.backend import Backend
from overread_desktop.dialogs.form import FormDialog
from overread_desktop.widgets.basics import STRETCH, choose, chooser, label, row

_CODES_IN_A_ROW = 4
_MOST_CODES = 24


class InclusionRulesDialog(FormDialog):
    def __init__(
        self, parent: QWidget, backend: Backend, dataset: Dataset, cases: Sequence[Case]
    ) -> None:
        intro = (
            "Give a tool only the images that it is meant for. The rules apply to every later "
            "score and audit of these studies, and are printed on the report."
        )
        super().__init__(parent, backend, "Inclusion rules", intro, "Apply")
        self._name, self._cases, rules = dataset.name, cases, dataset.inclusion
        self.modalities = self._codes(
            "Modality", (at.image.modality for at in cases), rules.modalities
        )
        self.views = self._codes("View", (at.image.view for at in cases), rules.views)
        self.min_age, self.below_age = _age("From", rules.min_age), _age("Under", rules.below_age)
        self.secondary = chooser(
            "Secondary captures",
            (
                ("Only where a study has nothing else", "if_alone"),
                ("Leave them out", "exclude"),
                ("Include them", "include"),
            ),
        )
        self.unstated = chooser("Not stated", (("Leave out", "exclude"), ("Include", "include")))
        choose(self.secondary, rules.secondary_captures)
        choose(self.unstated, rules.unstated)
        self.outcome = label(role="strong")
        ages = (label("from"), self.min_age, label("to under", wrap=False), self.below_age)
        self.form.addRow("Age in years", row(*ages, STRETCH))
        self.form.addRow("Secondary captures", self.secondary)
        self.form.addRow("Images that do not say", self.unstated)
        self.form.addRow("", self.outcome)
        for age in (self.min_age, self.below_age):
            age.valueChanged.connect(self._count)
        for box in (self.secondary, self.unstated):
            box.currentIndexChanged.connect(self._count)
        self._count()

    def send(self) -> None:
        rules = self._rules()
        arguments = rules.model_dump(exclude={"modalities", "views"})
        arguments |= {"modality": rules.modalities, "view": rules.views}
        arguments |= {"name": self._name, "reset": True}
        self.run("Changing the inclusion rules", change_rules, arguments, lambda rules: None)

    def _rules(self) -> Inclusion:
        try:
            return Inclusion(
                modalities=_ticked(self.modalities),
                views=_ticked(self.views),
                min_age=self.min_age.value() or None,
                below_age=self.below_age.value() or None,
                secondary_captures=self.secondary.currentData(),
                unstated=self.unstated.currentData(),
            )
        except ValidationError as error:
            raise InputError("The second age must be above the first.") from error

    def _count(self) -> None:
        try:
            kept = len(self._cases) - len(excluded_by(self._rules(), self._cases))
        except InputError as error:
            self.outcome.setText(str(error))
        else:
            self.outcome.setText(
                f"Includes {kept:,} of {wording.count(len(self._cases), 'image')}."
            )

    def _codes(
        self, title: str, stated: Iterable[str], chosen: Sequence[str]
    ) -> dict[str, QCheckBox]:
        counts = Counter(code.upper() for code in stated if code)
        codes = dict.fromkeys([*(code for code, _ in counts.most_common(_MOST_CODES)), *chosen])
        boxes, grid = {}, QGridLayout()
        for number, code in enumerate(codes):
            box = boxes[code] = QCheckBox(f"{code.replace('&', '&&')} ({counts[code]:,})")
            box.setChecked(code in chosen)
            box.toggled.connect(self._count)
            grid.addWidget(box, *divmod(number, _CODES_IN_A_ROW))
        hint = (
            "With none ticked, all are included." if codes else "None of these images states one."
        )
        grid.addWidget(label(hint, "small"), grid.rowCount(), 0, 1, _CODES_IN_A_ROW)
        self.form.addRow(title, grid)
        return boxes


def _ticked(boxes: dict[str, QCheckBox]) -> tuple[str, ...]:
    return tuple(code for code, box in boxes.items() if box.isChecked())


def _age(name: str, years: float | None) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=2, maximum=130, value=years or 0)
    box.setSpecialValueText("any")
    box.setAccessibleName(f"{name} this age")
    return box
