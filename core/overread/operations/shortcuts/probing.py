"""Probing a model with edited images, whose scores are cached like any others."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import get_args

import numpy as np

from overread.domain.cases import Case, Dataset
from overread.domain.edits import EDITS_VERSION, Edit, Graft
from overread.domain.plan import CLEAN
from overread.domain.record import Floats
from overread.domain.scores import flags
from overread.domain.shortcuts import Probe, ProbeName, TraitCheck
from overread.domain.sources import Part, Source
from overread.domain.traits import MARKS
from overread.imaging.faults import ImageFault
from overread.imaging.files import Files
from overread.jobs.image_orders import ModelOrder, Unreadable
from overread.jobs.shortcut_orders import ScoreEdits
from overread.operations.audited import Audited
from overread.operations.operation import Context
from overread.operations.score_recipes import recipe, score_recipe
from overread.shortcuts.probe_plan import draw_studies, lead_finding, run_probes
from overread.shortcuts.probes import PER_SIDE, Bench
from overread.shortcuts.targets import margins
from overread.tables.paths import FileFinder
from overread_models.card import name_key

# A column that is only called "mask" may well outline the lesion.
_ANATOMY_MASK = re.compile(
    r"(lung|chest|thorax|body|brain|breast|organ|anatomy)s?(mask|segmentation)(path|file)?"
)


class _UnreadableFile(Exception):
    pass


def unprobed(reason: str) -> tuple[Probe, ...]:
    return tuple(Probe(name=name, verdict="not_run", change=reason) for name in get_args(ProbeName))


def probe_model(
    context: Context, audited: Audited, checks: Sequence[TraitCheck]
) -> tuple[Probe, ...]:
    card, dataset, cases = audited.model.card, audited.selection.dataset, audited.first_images
    if card.input.depth:
        return unprobed("The probes edit single images, and this model takes whole volumes")
    decisions = flags(card, audited.baseline)
    lead = lead_finding(card.findings, decisions, checks)

    def drawn(offered: list[bool]) -> list[Case]:
        chosen = draw_studies(decisions[:, lead], audited.patients, np.array(offered), audited.seed)
        return list({cases[at].image.sha256: cases[at] for at in chosen}.values())

    sample = drawn([True] * len(cases))
    column, files = _mask_files(dataset, cases)
    masked = drawn([case.file in files for case in cases])
    try:
        masks = {}
        if files and len(masked) > len(sample) - PER_SIDE / 2 and 2 * len(masked) > len(sample):
            sample, masks = masked, _mask_sources(dataset, masked, files)
        scorer = _EditScorer(context, audited, sample, masks)
        images = [case.image.sha256 for case in sample]
        before = scorer.margins([Edit(image) for image in images])
        unknown = np.zeros(MARKS.stop)
        marks = np.array([audited.traits.get(image, unknown)[MARKS] for image in images])
        return run_probes(
            Bench(scorer.margins, card.findings, images, before, marks),
            lead,
            checks,
            modality=card.modality,
            colour=dataset.colour and card.input.channels == 3,
            mask_column=column if masks else None,
        )
    except (_UnreadableFile, ImageFault) as fault:
        return unprobed(f"An image or its mask could not be used, as {fault}")


def _mask_files(dataset: Dataset, cases: Sequence[Case]) -> tuple[str | None, dict[str, str]]:
    """The column of the anatomy's masks, and by file the mask of each 2-D image that has one."""
    column = next((at for at in dataset.columns if _ANATOMY_MASK.fullmatch(name_key(at))), None)
    if column is None:
        return None, {}
    finder = FileFinder([each.file for each in dataset.skipped])
    return column, {
        case.file: found[0]
        for case in cases
        if case.image.slices == 1
        and case.cells.get(column)
        and len(found := finder.find(case.cells[column])) == 1
    }


def _mask_sources(
    dataset: Dataset, cases: Sequence[Case], masks: Mapping[str, str]
) -> dict[str, Source]:
    sources = {}
    with Files() as files:
        for case in cases:
            part = Part(
                file=masks[case.file], sha256=files.sha256(dataset.folder / masks[case.file])
            )
            sources[case.image.sha256] = Source(
                folder=dataset.folder, sha256=part.sha256, parts=(part,)
            )
    return sources


class _EditScorer:
    def __init__(
        self, context: Context, audited: Audited, cases: Sequence[Case], masks: Mapping[str, Source]
    ) -> None:
        self._context, self._model, self._masks = context, audited.model, masks
        self._device = audited.device or context.workspace.settings().device
        folder = audited.selection.dataset.folder
        self._sources = {case.image.sha256: case.source(folder) for case in cases}
        self._recipe = recipe(
            "edits", EDITS_VERSION, score_recipe(self._model, CLEAN, 0, self._device)
        )
        cached = context.workspace.score_cache.get(self._recipe)
        self._known = {key: values for key, (values, _) in cached.items()}

    def margins(self, edits: Sequence[Edit]) -> Floats:
        context = self._context
        if wanted := tuple(at for at in edits if self._key(at) not in self._known):
            model = ModelOrder(self._model, self._device, context.run_id)
            order = ScoreEdits(model, wanted, self._sources, self._masks)
            for answer in context.workers.stream(order, context.job):
                if isinstance(answer, Unreadable):
                    raise _UnreadableFile(answer.reason)
                scored = dict(zip(map(self._key, answer.edits), answer.values, strict=True))
                self._known |= scored
                context.workspace.score_cache.put(
                    [(self._recipe, key, answer.device, row) for key, row in scored.items()]
                )
        return margins(self._model.card, np.array([self._known[self._key(at)] for at in edits]))

    def _key(self, edit: Edit) -> str:
        by_mask = isinstance(edit.change, Graft) and not edit.change.boxes
        masks = [self._masks[image].sha256 for image in edit.images] if by_mask else []
        return hashlib.sha256(repr((edit, masks)).encode()).hexdigest()
