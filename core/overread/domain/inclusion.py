"""Which of a data set's images a model is given."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from overread.domain.record import Record

SecondaryCaptures = Literal["if_alone", "exclude", "include"]
Unstated = Literal["exclude", "include"]

SECONDARY_CAPTURE_WORDS: dict[SecondaryCaptures, str] = {
    "if_alone": "secondary captures only where a study has nothing else",
    "exclude": "no secondary captures",
    "include": "secondary captures included",
}


class Inclusion(Record):
    """An empty list or a missing age admits everything."""

    modalities: tuple[str, ...] = ()
    views: tuple[str, ...] = ()
    min_age: float | None = Field(None, ge=0)
    below_age: float | None = Field(None, gt=0)
    secondary_captures: SecondaryCaptures = "if_alone"
    unstated: Unstated = "exclude"
    """Images that do not state a value that a rule asks about."""

    @field_validator("modalities", "views")
    @classmethod
    def _as_in_headers(cls, values: tuple[str, ...]) -> tuple[str, ...]:
        codes = (code.strip().upper() for value in values for code in value.split(","))
        return tuple(dict.fromkeys(code for code in codes if code not in ("", "ANY")))

    @model_validator(mode="after")
    def _admits_some_age(self) -> Self:
        if self.below_age is not None and (self.min_age or 0) >= self.below_age:
            raise ValueError(f"no age is at least {self.min_age:g} and under {self.below_age:g}")
        return self

    @property
    def limits_age(self) -> bool:
        return bool(self.min_age or self.below_age)

    def admits_age(self, years: float) -> bool:
        return (self.min_age or 0) <= years < (self.below_age or float("inf"))

    @property
    def text(self) -> str:
        ages = [f"from {self.min_age:g}"] if self.min_age else []
        ages += [f"under {self.below_age:g}"] if self.below_age else []
        rules = [
            f"modality {' or '.join(self.modalities)}" if self.modalities else "any modality",
            f"view {' or '.join(self.views)}" if self.views else "any view",
            f"age {' and '.join(ages)}" if ages else "any age",
            SECONDARY_CAPTURE_WORDS[self.secondary_captures],
        ]
        if self.modalities or self.views or ages:
            rules.append(f"images that do not say are {self.unstated}d")
        return "; ".join(rules)
