"""What makes old cases look like the new, so that all of them can teach the new look."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from overread.domain import catalogue
from overread.inference.slices import Prepared
from overread.jobs.job import Progress
from overread.jobs.training_orders import Examples, Lesson
from overread.real_shift.explaining import explain
from overread.shifts.surroundings import Rescan, Surroundings
from overread.training.examples import Images
from overread.training.imitating import ColourCurves, Imitation

_MOST_PATIENTS = 120


def imitation_of_new_cases(lesson: Lesson, images: Images) -> Generator[Progress, None, Imitation]:
    """From the fitting cases alone. It has no shifts if none is shown to help."""
    card, seed = lesson.card, lesson.settings.seed
    if "new" not in lesson.fit or not lesson.settings.replay or card.input.depth:
        return Imitation()
    yield Progress("Comparing the new cases with the old")
    old, new = (_one_for_each_patient(lesson.fit[at], images, seed) for at in ("old", "new"))
    if colours := ColourCurves.between([at.pixels for at in old], [at.pixels for at in new]):
        old = [replace(at, pixels=colours(at.pixels)) for at in old]
    shifts = [
        info
        for info in catalogue.shifts().values()
        if card.modality in info.modalities
        and not (info.changes_meaning or info.name in Rescan._fields)
    ]
    found = yield from explain(old, new, shifts, card.input, card.modality, seed)
    onward = found if found.applied_to == "data" else found.other_direction
    return Imitation(colours, onward.steps if onward else ())


def _one_for_each_patient(examples: Examples, images: Images, seed: int) -> list[Prepared]:
    first = np.unique(examples.patients, return_index=True)[1]
    chosen = np.random.default_rng([seed, 5]).permutation(first)[:_MOST_PATIENTS]
    read = ((examples.sources[at], images.of(examples.sources[at])) for at in chosen)
    return [
        Prepared(at.sha256, pixels, Surroundings()) for at, pixels in read if pixels is not None
    ]
