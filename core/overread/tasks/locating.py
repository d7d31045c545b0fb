"""Tasks that say where things are in an image, or score one that is not in a file."""

from collections.abc import Iterator
from functools import lru_cache

import torch
from scipy import ndimage

from overread.domain.boxes import Box
from overread.domain.errors import InputError
from overread.domain.picture import Picture
from overread.domain.settings import Device
from overread.domain.tools import ModelVersion
from overread.explain.anatomy import Outliner
from overread.explain.box_to_mask import box_to_mask
from overread.explain.filters import in_bytes
from overread.explain.grounding import grounded
from overread.explain.judge import Judge
from overread.explain.pixels import as_tensor
from overread.explain.places import box_around
from overread.explain.reading import Looker
from overread.imaging.faults import ImageFault
from overread.imaging.read import Reader
from overread.jobs.explain_orders import (
    Located,
    LocateFindings,
    Outlined,
    OutlineImage,
    ScorePixels,
    TrySegmenter,
)
from overread.jobs.image_orders import Unreadable
from overread.jobs.job import Progress
from overread.tasks.explaining import open_judge
from overread.tasks.printing import png_of


def locate_findings(order: LocateFindings) -> Iterator[Located | Unreadable | Progress]:
    judge = open_judge(order.model, order.device)
    with Reader() as reader:
        looker = Looker(reader, judge.card.input, order.segmenter)
        for done, shown in enumerate(order.cases):
            yield Progress("Locating findings", done / len(order.cases))
            try:
                seen = looker.see(shown)
            except ImageFault as fault:
                yield Unreadable(shown.source.sha256, str(fault))
            else:
                findings, _ = grounded(judge, in_bytes(seen.image), seen, order.labels)
                yield Located(findings, tuple(looker.notes_on(seen)))


def outline_image(order: OutlineImage) -> Iterator[Outlined]:
    source = order.image.source
    try:
        with Reader() as reader:
            (frame,) = reader.frames(source, [order.image.slice or 0])
        if isinstance(order.by, Box):
            shown = torch.tensor(frame.displayed(source.span).displayed())
            mask = box_to_mask(torch.atleast_3d(shown).movedim(-1, 0)[None], order.by)
            if mask is None:
                raise InputError("Nothing stands out in that box. Draw it closer round one thing.")
            parts = {"outline": mask}
        elif anatomy := Outliner(order.by.file, order.by.card).outline(frame, source.span):
            parts = anatomy.parts
        else:
            raise InputError(
                f"'{order.by.name}' did not find {order.by.card.anatomy} in this image. "
                "Give --box, or another segmenter."
            )
    except ImageFault as fault:
        raise InputError(f"{order.image.file} cannot be used: {fault}.") from fault
    masks = {name: mask[0, 0].numpy() for name, mask in parts.items() if mask.any()}
    regions = {
        name: (box_around(*ndimage.find_objects(mask.astype(int))[0]), float(mask.mean()))
        for name, mask in masks.items()
    }
    shades = torch.stack([parts[name][0, 0] * at for at, name in enumerate(masks, 1)]).amax(dim=0)
    yield Outlined(regions, png_of(Picture(shades.numpy() / len(masks))))


def try_segmenter(order: TrySegmenter) -> Iterator[None]:
    Outliner(order.file, order.card).chances(torch.rand(1, 1, *order.card.input.size))
    yield None


def score_pixels(order: ScorePixels) -> Iterator[tuple[float, bool]]:
    judge = _warm_judge(order.model.model_dump_json(), order.device)
    scores = judge.scores(torch.cat([as_tensor(each) for each in order.images]))
    own, flagged = judge.of(scores, order.label), judge.flagged(scores, order.label)
    yield from zip(own.tolist(), flagged.tolist(), strict=True)


@lru_cache(maxsize=1)
def _warm_judge(model: str, device: Device) -> Judge:
    """A slider asks many times a second."""
    return open_judge(ModelVersion.model_validate_json(model), device)
