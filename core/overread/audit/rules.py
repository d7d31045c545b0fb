"""The selection rules, read from the resources: what suits which deployment."""

from functools import cache

from pydantic import Field

from overread.domain.record import Record
from overread_resources import read_toml


class ModalityRule(Record):
    title: str
    colour: bool
    """Whether to assume colour images when no data set says."""
    words: tuple[str, ...]
    general: tuple[str, ...]


class Topic(Record):
    """Something that a description can say."""

    label: str = ""
    example: str = ""
    words: tuple[str, ...] = ()


class Circumstance(Topic):
    modalities: tuple[str, ...] = ()
    """Empty for all."""
    shifts: dict[str, str]
    """Each shift that it calls for, most important first, with the reason."""
    scenarios: tuple[str, ...] = ()


class MetricRule(Topic):
    tasks: tuple[str, ...] = ()
    """Empty for all."""
    metrics: dict[str, str]
    """Each metric that it calls for, with the reason."""
    optional: dict[str, str] = Field(default_factory=dict)


class SelectionRules(Record):
    usual_shifts: int
    most_shifts: int
    most_scenarios: int
    rare_below: float
    default_beta: float
    modalities: dict[str, ModalityRule]
    circumstances: dict[str, Circumstance]
    metric_rules: dict[str, MetricRule]

    def topics(self, modality: str, task: str) -> dict[str, Topic]:
        """What a description can say that bears on a plan for this modality and task."""
        circumstances = {
            name: rule
            for name, rule in self.circumstances.items()
            if not rule.modalities or modality in rule.modalities
        }
        needs = {
            name: rule
            for name, rule in self.metric_rules.items()
            if rule.words and (not rule.tasks or task in rule.tasks)
        }
        return {**circumstances, **needs}


@cache
def selection_rules() -> SelectionRules:
    return SelectionRules(**read_toml("catalogue/selection.toml"))
