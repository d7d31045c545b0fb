from typing import Any

from pydantic import ValidationError
from PySide6.QtWidgets import QSpinBox, QWidget

from overread.domain.errors import InputError
from overread.domain.preparations import CT_WINDOWS, SCALING_NAMES, scaling_fields, scaling_of
from overread_desktop.backend import Backend
from overread_desktop.dialogs.add_model.draft import SCALING_KEYS, Draft, Values
from overread_desktop.dialogs.add_model.preview import Preview
from overread_desktop.dialogs.add_model.step import (
    CardStep,
    new_form,
    number_field,
    numbers_in,
    numbers_text,
)
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    choose,
    chooser,
    column,
    holder,
    label,
    refill,
    row,
    scrolling,
)
from overread_models.card import InputSpec, Pooling
from overread_models.card_file import describe_faults
from overread_models.card_keys import nested

_OTHER = "other"
_BRIGHTNESS = {
    "As a viewer shows it": "display",
    "Darkest to brightest pixel": "min_max",
    "Stored values, no window": "stored",
    **{f"CT, {name} (W {at[1]:g} L {at[0]:g})": name for name, at in CT_WINDOWS.items()},
    "CT, another window": _OTHER,
}
_RESIZES = {"Stretch to fit": "stretch", "Crop the centre": "center_crop", "Pad with black": "pad"}
_SCALINGS = SCALING_NAMES | {"imagenet": "ImageNet (the most common)", _OTHER: "Other numbers"}
_OUTPUTS = {"Raw (logits)": "logits", "Probabilities already": "probabilities"}
_SLICE_COUNTS = (3, 5, 9, 15, 31)


class ImagesStep(CardStep):
    """The numbers under Advanced are what counts. A named choice only fills them in."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.preview = Preview(backend)
        self.brightness = chooser("Brightness", _BRIGHTNESS.items())
        self.fitting = chooser("Fitting", _RESIZES.items())
        self.rows, self.columns = (_side(name) for name in ("Rows", "Columns"))
        self.slab = QSpinBox(minimum=1, maximum=1024)
        self.slab.setSpecialValueText("One (a 2-D model)")
        self.slab.setAccessibleName("Slices at once")
        self.scaling = chooser("Scaling", ((text, name) for name, text in _SCALINGS.items()))
        self.slices = chooser("Slices used")
        self.volume = chooser("A volume's score", _pools("slice"))
        self.study = chooser("A study's score", _pools("image"))
        self.channels = chooser("Channels", [("Three (colour)", 3), ("One (grey)", 1)])
        self.output = chooser("Its outputs are", _OUTPUTS.items())
        self.ct_window = number_field("CT window", "Level, width; or three such pairs")
        self.range, self.mean, self.std = map(number_field, ("Range", "Mean", "SD"))
        self._advanced = QWidget(visible=False)
        self.more = button("Advanced", self._toggle_advanced, "tool")
        self.more.setCheckable(True)
        self._area = scrolling(self._fields())
        self.setLayout(row((self._area, 3), (self.preview, 4), gap=16))
        self.setFocusProxy(self.brightness)
        self.brightness.currentIndexChanged.connect(self._use_brightness)
        self.scaling.activated.connect(self._use_scaling)
        self.channels.activated.connect(self._use_scaling)
        self.ct_window.textEdited.connect(lambda: choose(self.brightness, _OTHER))
        for field in (self.range, self.mean, self.std):
            field.textEdited.connect(self._name_scaling)
        self.follow(self.brightness, self.fitting, self.rows, self.columns, self.slices)
        self.follow(self.volume, self.study, self.channels, self.output, self.ct_window)
        self.follow(self.range, self.mean, self.std, self.slab)
        self.slab.valueChanged.connect(self._offer_pooling)
        self.edited.connect(self._update_preview)

    def fill(self, draft: Draft) -> None:
        fields, facts = nested(draft.values), draft.facts
        spec = InputSpec.model_validate(fields["input"])
        pooling = Pooling.model_validate(fields.get("pooling", {}))
        preset = next((name for name, at in CT_WINDOWS.items() if (at,) == spec.window), _OTHER)
        choose(self.brightness, preset if spec.window else spec.intensity)
        self.ct_window.setText("; ".join(map(numbers_text, spec.window)))
        choose(self.fitting, spec.resize)
        self.rows.setValue(spec.size[0])
        self.columns.setValue(spec.size[1])
        self.slab.setValue(spec.depth or 1)
        choose(self.channels, spec.channels)
        self._show_numbers(spec.model_dump())
        choose(self.scaling, scaling_of(spec) or _OTHER)
        counts = sorted({*_SLICE_COUNTS, *[at for at in [pooling.slices] if isinstance(at, int)]})
        spaced = ((f"{at} evenly spaced", at) for at in counts)
        refill(self.slices, [("All", "all"), ("The middle one", "middle"), *spaced])
        choose(self.slices, pooling.slices)
        choose(self.volume, pooling.volume)
        choose(self.study, pooling.study)
        choose(self.output, fields["output"])
        for side in (self.rows, self.columns):
            side.setEnabled(not facts.size_is_fixed or spec.size != facts.size)

    def read(self) -> Values:
        is_ct = self.brightness.currentData() in (*CT_WINDOWS, _OTHER)
        window = numbers_in(self.ct_window) if is_ct else ()
        if is_ct and len(window) not in (2, 6):
            raise InputError("Under Advanced, give the CT window as a level and a width.")
        return {
            "input.intensity": "hu" if is_ct else self.brightness.currentData(),
            "input.window": tuple(zip(window[::2], window[1::2], strict=True)),
            "input.resize": self.fitting.currentData(),
            "input.size": (self.rows.value(), self.columns.value()),
            "input.depth": self.slab.value() if self.slab.value() > 1 else None,
            "input.channels": self.channels.currentData(),
            "input.range": numbers_in(self.range),
            "input.mean": numbers_in(self.mean),
            "input.std": numbers_in(self.std),
            "output": self.output.currentData(),
            "pooling.slices": self.slices.currentData(),
            "pooling.volume": self.volume.currentData(),
            "pooling.study": self.study.currentData(),
        }

    def _fields(self) -> QWidget:
        form, advanced = new_form(), new_form()
        size = row((self.rows, 1), label("×", wrap=False), (self.columns, 1))
        self.add_row(form, "Brightness", self.brightness, "input.intensity", "input.window")
        self.add_row(form, "Size in pixels", size, "input.size")
        self.add_row(form, "Fitting", self.fitting, "input.resize")
        self.add_row(form, "Scaling", self.scaling, *SCALING_KEYS)
        about = "Scaling turns grey levels into the numbers that the model was trained on. It "
        form.addRow(label(about + "cannot be seen, so the next step checks it.", "muted"))
        form.addRow(label("Volumes, and studies of several images", "strong"))
        self.add_row(form, "Slices at once", self.slab, "input.depth")
        self.add_row(form, "Slices used", self.slices, "pooling.slices")
        self.add_row(form, "A volume takes", self.volume, "pooling.volume")
        self.add_row(form, "A study takes", self.study, "pooling.study")
        self.add_row(advanced, "CT window", self.ct_window, "input.window")
        self.add_row(advanced, "Black, white", self.range, "input.range")
        self.add_row(advanced, "Mean", self.mean, "input.mean")
        self.add_row(advanced, "SD", self.std, "input.std")
        self.add_row(advanced, "Channels", self.channels, "input.channels")
        self.add_row(advanced, "Its outputs are", self.output, "output")
        self._advanced.setLayout(advanced)
        return holder(column(form, row(self.more, STRETCH), self._advanced, STRETCH))

    def _spec(self) -> InputSpec:
        try:
            return InputSpec.model_validate(nested(self.read())["input"])
        except ValidationError as error:
            raise InputError(f"Under Advanced, {describe_faults(error)}.") from error

    def _update_preview(self) -> None:
        try:
            self.preview.prepare_as(self._spec(), Pooling(slices=self.slices.currentData()))
        except InputError as error:
            self.preview.suspend(str(error))

    def _offer_pooling(self, depth: int) -> None:
        for field in (self.slices, self.volume):
            field.setEnabled(depth == 1)

    def _use_brightness(self) -> None:
        chosen = self.brightness.currentData()
        if chosen == _OTHER:
            self._open_advanced()
        else:
            self.ct_window.setText(numbers_text(CT_WINDOWS.get(chosen, ())))

    def _use_scaling(self) -> None:
        if (name := self.scaling.currentData()) == _OTHER:
            self._open_advanced()
        else:
            self._show_numbers(scaling_fields(name, self.channels.currentData()))

    def _name_scaling(self) -> None:
        try:
            choose(self.scaling, scaling_of(self._spec()) or _OTHER)
        except InputError:
            choose(self.scaling, _OTHER)

    def _show_numbers(self, fields: dict[str, Any]) -> None:
        for name, field in (("range", self.range), ("mean", self.mean), ("std", self.std)):
            field.setText(numbers_text(fields[name]))

    def _open_advanced(self) -> None:
        if not self.more.isChecked():
            self.more.click()

    def _toggle_advanced(self) -> None:
        self._advanced.setVisible(self.more.isChecked())
        if content := self._area.widget():
            content.adjustSize()
        self._area.ensureWidgetVisible(self._advanced if self.more.isChecked() else self.brightness)


def _side(name: str) -> QSpinBox:
    box = QSpinBox(minimum=8, maximum=4096)
    box.setAccessibleName(name)
    return box


def _pools(noun: str) -> list[tuple[str, str]]:
    return [(f"Its most suspicious {noun}", "max"), (f"The mean of its {noun}s", "mean")]
