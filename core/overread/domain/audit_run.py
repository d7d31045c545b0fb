"""A finished audit as it is stored: its analysis, and what it was run on."""

from typing import Any, Literal, Self

from pydantic import model_validator

from overread.domain import catalogue
from overread.domain.audit import Analysis, Augmentation
from overread.domain.cases import Excluded
from overread.domain.inclusion import Inclusion
from overread.domain.plan import BASELINE, CLEAN, AuditPlan, Condition
from overread.domain.record import Record
from overread.domain.shortcuts import Shortcuts
from overread.domain.subgroups import Subgroups
from overread.domain.tools import ModelVersion
from overread_models.card import ModelCard

_EARLIER = (
    "This audit was made before Overread looked for breaking points, subgroups and shortcuts, and "
    "its tests had the whole 5% chance of a false finding. Run it again to have those checks."
)


class AuditedModel(Record):
    name: str
    version: int
    sha256: str
    library: str
    card: ModelCard

    @classmethod
    def of(cls, model: ModelVersion) -> Self:
        return cls(**{name: getattr(model, name) for name in cls.model_fields})


class AuditedData(Record):
    name: str
    split: str | None
    repair_part: Literal["selection", "test"] | None = None
    """Where a repair chose the cases: the part of its data that they are from."""
    sha256: str
    """Of the sorted hashes, patient groups and labels of the cases used."""
    label_table_sha256: str | None
    label_source: str
    label_column: str | None
    files_skipped: int
    files_refused: int
    outside_split: int
    inclusion: Inclusion
    excluded: int
    unreadable: tuple[Excluded, ...]
    images: int
    """Those scored, volumes included."""
    volumes: int
    per_image: bool
    cases: int
    """Studies, or with `per_image` images."""
    labelled: int
    patients: int
    without_patient_id: int


class Provenance(Record):
    seed: int
    resamples: int
    devices: tuple[str, ...]
    exhaustive: bool
    scores_possible: int
    """Every image under every condition: what an exhaustive audit needs."""
    scores_computed: int
    scores_from_cache: int
    scores_sha256: str
    versions: dict[str, str]


class Audit(Analysis):
    run: str
    created_at: str
    model: AuditedModel
    data: AuditedData
    plan: AuditPlan
    subgroups: Subgroups
    shortcuts: Shortcuts
    notes: tuple[str, ...]
    provenance: Provenance
    augmentations: tuple[Augmentation, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _fill_in_an_earlier_audit(cls, stored: Any) -> Any:
        """Runs are never rewritten. These scored every study, and had no further checks."""
        if not isinstance(stored, dict) or "breaking_points" in stored:
            return stored
        origin = stored["provenance"]
        scores = origin["scores_computed"] + origin["scores_from_cache"]
        return stored | {
            "findings": [
                {"kind": "baseline" if at["shift"] == BASELINE else "shift"} | at
                for at in stored["findings"]
            ],
            "advice": [
                {"title": catalogue.shift(at["shift"]).title} | at for at in stored["advice"]
            ],
            "breaking_points": (),
            "subgroups": Subgroups(),
            "shortcuts": Shortcuts(),
            "plan": stored["plan"] | {"probes": False},
            "provenance": origin | {"exhaustive": True, "scores_possible": scores},
            "notes": (_EARLIER, *stored["notes"]),
        }

    @property
    def labelled(self) -> bool:
        return self.data.labelled > 0

    @property
    def untested(self) -> frozenset[Condition]:
        """The levels that change no image. Their figures are the baseline's over again."""
        return frozenset(self.plan.conditions) - {CLEAN, *(cell.condition for cell in self.cells)}

    @property
    def main_metrics(self) -> tuple[str, str]:
        return ("sensitivity", "specificity") if self.labelled else ("flag_rate", "flip_rate")
