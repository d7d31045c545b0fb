"""Traits and headers of a data set's images, read without a model."""

from collections.abc import Sequence

from overread.domain.acquisition import Acquisition
from overread.domain.cases import Case
from overread.domain.errors import WorkerCrashed
from overread.domain.record import Floats
from overread.domain.traits import TRAITS_VERSION
from overread.jobs.drift_orders import ReadAcquisitions
from overread.jobs.image_orders import Unreadable
from overread.jobs.shortcut_orders import ReadTraits
from overread.operations.operation import Context
from overread.operations.score_recipes import recipe
from overread.operations.selection import Selection
from overread.operations.source_checks import undecodable_cases

_STORED_AT_ONCE = 256


def gather_traits(
    context: Context, selection: Selection
) -> tuple[dict[str, Floats], dict[str, str]]:
    """By the images' hashes: their traits, and why the others have none."""
    cache, folder, cases = context.workspace.score_cache, selection.dataset.folder, selection.cases
    key = recipe("traits", TRAITS_VERSION)
    images = {case.image.sha256: case for case in cases}
    traits = {at: values for at, (values, _) in cache.get(key).items() if at in images}
    faults: dict[str, str] = {}

    def waiting() -> list[Case]:
        return [case for at, case in images.items() if at not in traits and at not in faults]

    def read_the_rest() -> None:
        sources = tuple(case.source(folder) for case in waiting())
        fresh = []
        for answer in context.workers.stream(ReadTraits(sources), context.job) if sources else ():
            if isinstance(answer, Unreadable):
                faults[answer.image] = answer.reason
                continue
            traits[answer.image] = answer.values
            fresh.append((key, answer.image, "", answer.values))
            if len(fresh) == _STORED_AT_ONCE or answer.image == sources[-1].sha256:
                cache.put(fresh)
                fresh = []

    try:
        read_the_rest()
    except WorkerCrashed:
        if not (culprits := undecodable_cases(context, folder, waiting())):
            raise
        faults |= {at.image.sha256: culprits[at.file] for at in cases if at.file in culprits}
        read_the_rest()
    return traits, faults


def read_headers(
    context: Context, selection: Selection, cases: Sequence[Case]
) -> list[Acquisition]:
    if not any(case.image.is_dicom for case in cases):
        return []
    order = ReadAcquisitions(tuple(case.source(selection.dataset.folder) for case in cases))
    return list(context.workers.stream(order, context.job))
