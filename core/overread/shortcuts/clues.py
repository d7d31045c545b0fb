"""The traits of studies that might give a label away, as columns of numbers."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from overread.domain import traits as layout
from overread.domain.acquisition import ACQUISITION_FACTS, Acquisition
from overread.domain.cases import Case
from overread.domain.record import Floats
from overread.domain.shortcuts import Story
from overread.shortcuts.association import FEWEST_PATIENTS
from overread.tables.column_kinds import names_people
from overread.tables.vocabulary import is_missing
from overread_models.card import name_key

_MOST_LEVELS = 20
_SIDES = ("top", "bottom", "left", "right")
# Only columns known to say how an image came about: any other may be the label under a new name.
_COLUMNS = {
    "site": "site sitename siteid hospital hospitalid institution institutionname centre center "
    "clinic facility source dataset",
    "scanner": "scanner scannerid scannermodel device machine station stationname "
    "manufacturermodelname",
    "manufacturer": "manufacturer vendor",
    "setting": "department ward patientclass setting location",
    "portable": "portable mobile",
}
SOURCE_COLUMNS = {key: trait for trait, keys in _COLUMNS.items() for key in keys.split()}


@dataclass(frozen=True, eq=False)
class Clue:
    name: str
    title: str
    story: Story
    columns: Floats
    """Studies x values. NaN where unknown."""
    words: tuple[tuple[str, str], ...]
    """For each column: the studies that are high in it, and those that are low."""
    categorical: bool = False


def picture_clues(traits: Floats, *, has_border: bool) -> Iterator[Clue]:
    """From a row of traits for each study."""
    tones = (
        ("brightness", layout.BRIGHTNESS, "lighter images", "darker images"),
        ("contrast", layout.CONTRAST, "images of higher contrast", "images of lower contrast"),
        ("colour", layout.COLOUR, "redder images", "bluer images"),
    )
    for name, at, *words in tones:
        yield _measured(name, name.capitalize(), "exposure", traits[:, at], *words)
    marks = tuple(
        (f"images with {mark}", f"images without {mark}")
        for zone in layout.ZONES
        for mark in [f"a mark or line at the {layout.zone_name(*zone)}"]
    )
    yield Clue("marks", "Marks near the edge", "marks", traits[:, layout.MARKS], marks)
    if has_border:
        borders = tuple(
            (f"images with a {more} {side} {part}", f"images with a {less} {side} {part}")
            for more, less, part in (("wider", "narrower", "margin"), ("lighter", "darker", "edge"))
            for side in _SIDES
        )
        columns = np.hstack([traits[:, layout.BLANK_MARGINS], traits[:, layout.EDGE_TONES]])
        yield Clue("borders", "Borders", "framing", columns, borders)


def record_clues(cases: Sequence[Case], headers: Sequence[Acquisition] = ()) -> Iterator[Clue]:
    """From the index, the label table and, if they were read, the DICOM headers."""
    images = [case.image for case in cases]
    shapes = [at.columns / at.rows for at in images]
    yield _measured("aspect_ratio", "Aspect ratio", "framing", shapes, *_kinds("wider", "taller"))
    sizes = [at.columns * at.rows for at in images]
    # Images that were resized to one longest side differ in size only by their shape.
    if len({max(at.rows, at.columns) for at in images}) > 1:
        yield _measured("size", "Image size", "framing", sizes, *_kinds("larger", "smaller"))
    slices = [at.slices for at in images]
    yield _measured("slices", "Slices", "framing", slices, "longer series", "shorter series")
    levels = partial(_levels, [case.patient for case in cases])
    yield levels("view", "View", "view", [at.view for at in images], "{} views")
    stated = _stated(cases, headers)
    for name, texts in stated.items():
        title = ACQUISITION_FACTS[name].title if name in ACQUISITION_FACTS else name.capitalize()
        title = title.replace("_", " ")
        yield levels(name, title, "source", texts, f"studies with {title.lower()} “{{}}”")
    for name, fact in ACQUISITION_FACTS.items():
        if fact.unit is not None and headers:
            values = [float(f"{float(at.get(name, math.nan)):.4g}") for at in headers]
            words = (f"studies of {way} {fact.title.lower()}" for way in ("higher", "lower"))
            yield _measured(name, fact.title, "source", values, *words)
    days = [at.study_date.toordinal() if at.study_date else None for at in images]
    yield _measured("study_date", "Study date", "source", days, "later studies", "earlier studies")
    ages = [at.age_years for at in images]
    yield _measured("age", "Age", "patient", ages, "older patients", "younger patients")
    sexes = [{"M": "male", "F": "female"}.get(at.sex, at.sex) for at in images]
    yield levels("sex", "Sex", "patient", sexes, "{} patients")


def _stated(cases: Sequence[Case], headers: Sequence[Acquisition]) -> Mapping[str, list[str]]:
    stated = {
        "site": [""] * len(cases),
        "scanner": [case.image.scanner for case in cases],
        "modality": [case.image.modality for case in cases],
        "file_format": ["DICOM" if case.image.is_dicom else "not DICOM" for case in cases],
    }
    for name, fact in ACQUISITION_FACTS.items():
        if fact.unit is None and headers:
            stated[name] = [str(at.get(name, "")) for at in headers]
    for column in sorted({column for case in cases for column in case.cells}):
        if trait := SOURCE_COLUMNS.get(name_key(column)):
            texts = [case.cells.get(column, "") for case in cases]
            missing = set(filter(is_missing, set(texts)))
            if names_people(set(texts) - missing):
                continue
            stated[trait] = [
                earlier if text in missing else text
                for text, earlier in zip(texts, stated.get(trait, [""] * len(cases)), strict=True)
            ]
    return stated


def _kinds(*adjectives: str) -> list[str]:
    return [f"{adjective} images" for adjective in adjectives]


def _measured(
    name: str, title: str, story: Story, values: Floats | Sequence[float | None], *words: str
) -> Clue:
    return Clue(name, title, story, np.array(values, float)[:, None], ((words[0], words[1]),))


def _levels(
    patients: Sequence[str], name: str, title: str, story: Story, texts: Sequence[str], phrase: str
) -> Clue:
    """A column for each value that several patients share, so that none identifies one. That a
    value is missing can tell as much as any."""
    counts = Counter(texts)
    holders = Counter(text for text, _ in set(zip(texts, patients, strict=True)))
    common = [text for text, _ in counts.most_common() if holders[text] >= FEWEST_PATIENTS]
    del common[_MOST_LEVELS:]
    names = {
        text: phrase.format(text) if text else f"studies with no {title.lower()} stated"
        for text in common
    }
    words = [(names[text], f"all but {names[text]}") for text in common]
    if len(common) == 2:
        rest = len(texts) - sum(counts[text] for text in common)
        common, words = common[:1], [words[0] if rest else (names[common[0]], names[common[1]])]
    columns = np.array(texts)[:, None] == np.array(common, str)
    return Clue(name, title, story, columns.astype(float), tuple(words), categorical=True)
