from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from overread.domain.card_check import CardCheck
from overread.domain.card_suggestion import (
    changed_keys,
    guesses_text,
    unconfirmed_keys,
    with_guesses,
)
from overread.domain.errors import InputError
from overread.domain.preparations import input_text
from overread.domain.tools import ModelVersion
from overread.domain.wording import decision_rule, label_text
from overread.operations.card_check.proof import not_ruled_out
from overread_desktop.dialogs.add_model.check_step import VERDICTS
from overread_desktop.dialogs.add_model.step import new_form
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import STRETCH, column, label
from overread_models.card import ModelCard


class NameStep(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name = QLineEdit()
        self._outputs, self._rule, self._input = label(), label(), label()
        self.verdict, self.guesses = Banner(), Banner()
        self.anyway = QCheckBox("Add it although the check warns")
        self.confirmed = QCheckBox("The model's author has confirmed these")
        self.new_version = QCheckBox()
        self._warned = False
        self._newest: dict[str, int] = {}
        self._form = form = new_form()
        form.addRow("Name", self.name)
        form.addRow("", self.new_version)
        form.addRow("Its outputs", self._outputs)
        form.addRow("Its call", self._rule)
        form.addRow("Its images", self._input)
        self.setLayout(
            column(form, self.verdict, self.anyway, self.guesses, self.confirmed, STRETCH, gap=12)
        )
        self.setFocusProxy(self.name)
        self.name.textChanged.connect(self._match_name)

    def know(self, models: Sequence[ModelVersion]) -> None:
        self._newest = {model.name: model.version for model in models}
        self._match_name()

    def summarise(self, card: ModelCard, check: CardCheck | None) -> None:
        self._match_name()
        self._outputs.setText(", ".join(map(label_text, card.labels)))
        self._rule.setText(f"It {decision_rule(card)}.")
        self._input.setText(f"It gets them {input_text(card.input)}.")
        if check is None:
            detail = "A wrong scaling or a wrong order of outputs would go unnoticed."
            self.verdict.say("inconclusive", "These settings have not been checked.", detail)
        else:
            first, second = sorted(check.steps, key=lambda step: step.outcome != check.outcome)
            self.verdict.say(VERDICTS[check.outcome], first.headline, second.headline)
        self._warned = bool(check and check.warnings)
        guesses = _guesses(card, check)
        self.guesses.say(
            "worse",
            f"Not yet confirmed: {guesses_text(guesses)}.",
            "Each audit of this tool will say so, unless its author has confirmed them.",
        )
        self.guesses.setVisible(bool(guesses))
        for box, wanted in ((self.anyway, self._warned), (self.confirmed, bool(guesses))):
            box.setChecked(False)
            box.setVisible(wanted)

    def final(self, card: ModelCard, check: CardCheck | None) -> tuple[str, ModelCard]:
        if self._warned and not self.anyway.isChecked():
            raise InputError(
                "The check warns about these settings. Go back and put them right, or tick "
                "'Add it although the check warns'."
            )
        guesses = [] if self.confirmed.isChecked() else _guesses(card, check)
        return self._name(), with_guesses(card, guesses)

    def _name(self) -> str:
        return (self.name.text() or self.name.placeholderText()).strip()

    def _match_name(self) -> None:
        newest = self._newest.get(self._name(), 0)
        self.new_version.setText(
            f"A tool has this name. Add this as its version {newest + 1}, which new audits will use"
        )
        self.new_version.setChecked(False)
        self._form.setRowVisible(self.new_version, bool(newest))


def _guesses(card: ModelCard, check: CardCheck | None) -> list[str]:
    """Less what the author's scores have proved, which is never the threshold."""
    keys = unconfirmed_keys(card)
    if check and check.suggested_card:
        # Kept against the check's advice, which each audit should then recall.
        return list(dict.fromkeys((*keys, *changed_keys(card, check.suggested_card))))
    if check and check.reference_scores.outcome == "passed":
        unnamed = not check.reference_scores.by_name
        kept = {"thresholds", *["labels"] * unnamed}
        kept = kept.union(*not_ruled_out(card, check.reference_scores).values())
        return [key for key in keys if key in kept]
    return keys
