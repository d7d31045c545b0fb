"""The menus from which shifts, scenarios and metrics are added to a plan."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtWidgets import QMenu

from overread.domain import catalogue
from overread.domain.catalogue import MetricInfo, ShiftInfo

Add = Callable[[str], None]
_MODALITIES = {
    "radiograph": "Radiographs",
    "ct": "CT",
    "mr": "MR",
    "ultrasound": "Ultrasound",
    "histology": "Histology",
    "dermatology": "Skin photographs",
    "fundus": "Fundus photographs",
}


def fill_shift_menu(menu: QMenu, modality: str, colour: bool, add: Add) -> None:
    def add_all() -> None:
        for shift in shifts:
            if modality in shift.modalities and (colour or not shift.needs_colour):
                add(shift.name)

    shifts = list(catalogue.shifts().values())
    general = [at for at in shifts if set(at.modalities) >= set(_MODALITIES)]
    scenarios = sorted(catalogue.scenarios().values(), key=lambda at: modality not in at.modalities)
    menu.clear()
    for old in menu.findChildren(QMenu):
        old.deleteLater()
    menu.addAction("All shifts for this modality", add_all)
    menu.addSeparator()
    fill_menu(menu.addMenu("Scenarios"), scenarios, add)
    fill_menu(menu.addMenu("Any modality"), general, add)
    for name in sorted(_MODALITIES, key=lambda at: at != modality):
        if own := [at for at in shifts if name in at.modalities and at not in general]:
            fill_menu(menu.addMenu(_MODALITIES[name]), own, add)


def fill_menu(menu: QMenu, entries: Iterable[ShiftInfo | MetricInfo], add: Add) -> None:
    menu.setToolTipsVisible(True)
    for entry in entries:
        menu.addAction(entry.title, partial(add, entry.name)).setToolTip(entry.description)
