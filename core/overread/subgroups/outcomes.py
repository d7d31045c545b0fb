"""What the model said of each study, and which errors it made."""

from dataclasses import dataclass
from functools import cached_property

from overread.domain.audit import Error
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.scores import finding_scores, flags
from overread_models.card import ModelCard, means_no_finding


@dataclass(frozen=True, eq=False)
class Risk:
    """One kind of error for one finding."""

    label: str
    error: Error
    exposed: Booleans
    """The studies that can suffer it."""
    wrong: Booleans


@dataclass(frozen=True, eq=False)
class Outcomes:
    card: ModelCard
    by_label: Floats
    truth: Integers | None
    patients: Integers

    @cached_property
    def scores(self) -> Floats:
        return finding_scores(self.card, self.by_label)

    @cached_property
    def flagged(self) -> Booleans:
        return flags(self.card, self.by_label)

    def risks(self) -> list[Risk]:
        """To miss "normal" is to raise a false flag. Of two classes, one says all there is."""
        assert self.truth is not None
        risks: dict[bytes, Risk] = {}
        for at, label in sorted(
            enumerate(self.card.findings), key=lambda x: means_no_finding(x[1])
        ):
            for has in (True, False):
                exposed = self.truth[:, at] == has
                wrong = exposed & (self.flagged[:, at] != has)
                error: Error = "missed" if has != means_no_finding(label) else "false"
                if exposed.any():
                    risk = Risk(label, error, exposed, wrong)
                    risks.setdefault(exposed.tobytes() + wrong.tobytes(), risk)
        return list(risks.values())
