"""Counterfactuals: what would have to change in an image for a model to change its call."""

from pathlib import Path
from typing import Literal

from overread.domain.audit import Estimate
from overread.domain.cases import Excluded
from overread.domain.grounding import GroundedFinding, Place, SimilarCase
from overread.domain.record import Record
from overread.domain.segmenters import Segmenter
from overread.domain.wording import label_text
from overread_models.card import ModelCard

Direction = Literal["remove", "add"]
GeneratorName = Literal["prior", "transplant", "text"]
RegionKind = Literal["anatomy", "salient", "drawn", "whole"]
Objection = Literal[
    "no_flip", "fragile", "invisible", "grainy", "too_large", "strays", "any_change", "side_effects"
]


class Edit(Record):
    """One candidate, measured on the 8-bit image that is shown."""

    generator: GeneratorName
    strength: int
    """1 is a generator's mildest."""
    score: float
    cpg: float
    """How far the score moved toward the other call."""
    flips: bool
    called: str | None
    """The class that a multi-class model now gives."""
    ssim: float
    sip: float
    outside_region: float
    outside_anatomy: float | None
    """Both are shares of the absolute change."""
    other_findings: float | None
    """The largest change in the score of another finding. None if there is no other."""
    survives: dict[str, bool]
    """By disturbance, whether the call is still the other one."""
    lead: float
    """In logits past the threshold, at its worst under the disturbances."""
    objections: tuple[Objection, ...]
    flips_second: bool | None = None
    """None without a second model, or where that did not share the first one's call."""

    @property
    def credible(self) -> bool:
        return not self.objections


class ExplainedCase(Record):
    file: str
    case: str
    """Its pseudonym."""
    slice: int | None
    rows: int
    columns: int
    printable: bool
    """False if its header says that text is burned in."""
    has_finding: bool | None
    direction: Direction
    score: float
    shaded_score: float | None
    """With the region merely shaded like the other class's, and no search for a flip."""
    shading_flips: bool
    region: RegionKind
    region_text: str
    candidates: tuple[Edit, ...]
    best: int
    """The position of the chosen candidate or, if none is credible, of the nearest miss."""
    changed: tuple[Place, ...]
    """Where that one changed the image."""
    tone: float
    """Its change in brightness, as a share of all its change: -1 if it only darkens."""
    findings: tuple[GroundedFinding, ...]
    similar: tuple[SimilarCase, ...]
    similar_by: Literal["features", "appearance"]
    notes: tuple[str, ...]
    seconds: float
    pictures_sha256: str = ""
    original: Path | None = None
    counterfactual: Path | None = None
    difference: Path | None = None

    @property
    def chosen(self) -> Edit | None:
        return edit if (edit := self.candidates[self.best]).credible else None


class Summary(Record):
    """A case without a credible edit has no gain and no flip, and its nearest miss's likeness."""

    cpg: float
    cfr: float
    ssim: float
    sip: float
    estimates: dict[str, Estimate]
    """Those four, and `outside_anatomy` and `second_model` where they were measured."""


class MeanEdit(Record):
    """Over the credible edits of one direction."""

    cases: int
    anatomy_area: float | None
    """The share of an image that the anatomy takes up."""
    pictures_sha256: str
    out: Path | None = None


class Examples(Record):
    """The site's images that the generators drew on."""

    data: str
    split: str | None
    images: int
    labelled: int
    prior_steps: int | None = None
    prior_error: float | None = None
    """The mean absolute error with which it redraws the selection images, at half their size."""
    prior_seconds: float | None = None


class ExplanationListed(Record):
    run: str
    created_at: str
    model: str
    data: str
    label: str
    direction: Direction

    def __str__(self) -> str:
        aim = "Removing" if self.direction == "remove" else "Adding"
        return f"{aim} {label_text(self.label)}: {self.model} on {self.data}"


class Explanation(ExplanationListed):
    version: int
    model_sha256: str
    card: ModelCard
    split: str | None
    region: RegionKind | None
    """As it was asked for."""
    eligible: int
    """The images that had the call to be changed, of those that were scored."""
    scored: int
    summary: Summary
    cases: tuple[ExplainedCase, ...]
    mean_edit: MeanEdit | None
    examples: Examples
    segmenter: Segmenter | None
    second_model: str | None
    device: str
    unreadable: tuple[Excluded, ...]
    notes: tuple[str, ...]


class Pin(Record):
    """A case that a person has added to a model's report."""

    run: str
    file: str
