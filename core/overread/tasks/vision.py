from collections.abc import Iterator
from contextlib import closing

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from overread.domain.errors import InputError
from overread.imaging.read import Reader
from overread.jobs.job import Progress
from overread.jobs.vision_orders import DraftAnswer
from overread.language.errors import LanguageModelUnavailable
from overread.language.vision import VisionModel

_LONGEST_SIDE = 896
"""MedGemma's. A model that cuts a larger image into tiles would run out of room."""


def draft_answer(order: DraftAnswer) -> Iterator[str | Progress]:
    yield Progress("Loading the vision model")
    reply = ""
    try:
        with closing(VisionModel(order.gguf, order.projector)) as model:
            yield Progress("The vision model is looking")
            for so_far in model.look(_as_displayed(order), order.question):
                reply = so_far
                yield Progress("The vision model is writing")
    except LanguageModelUnavailable as cause:
        raise InputError(str(cause)) from cause
    yield reply


def _as_displayed(order: DraftAnswer) -> NDArray[np.uint8]:
    if order.source is None:
        return np.full((64, 64, 3), 128, np.uint8)
    with Reader() as reader:
        (frame,) = reader.frames(order.source, [order.slice or 0])
    shown = frame.displayed(order.source.span).displayed()
    image = Image.fromarray(np.rint(shown * 255).astype(np.uint8)).convert("RGB")
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return np.asarray(image)
