"""One image as a model is given it, with its anatomy."""

from dataclasses import dataclass

from torch import Tensor

from overread.domain.boxes import Framing
from overread.domain.segmenters import Segmenter
from overread.explain.anatomy import Anatomy, Outliner
from overread.imaging.read import Reader
from overread.inference.preprocess import to_input_size
from overread.jobs.explain_orders import Shown
from overread_models.card import InputSpec


@dataclass(frozen=True, eq=False)
class Seen:
    image: Tensor
    framing: Framing
    anatomy: Anatomy | None


class Looker:
    def __init__(self, reader: Reader, spec: InputSpec, segmenter: Segmenter | None) -> None:
        self._reader, self.spec, self.segmenter = reader, spec, segmenter
        self._outliner = Outliner(segmenter.file, segmenter.card) if segmenter else None

    def see(self, shown: Shown) -> Seen:
        """Raises ImageFault."""
        span = shown.source.span
        (frame,) = self._reader.frames(shown.source, [shown.slice or 0])
        rows, columns = frame.shown.values.shape[:2]
        return Seen(
            image=to_input_size(frame.for_model(self.spec, span), self.spec),
            framing=Framing(rows, columns, self.spec),
            anatomy=self._outliner.outline(frame, span, self.spec) if self._outliner else None,
        )

    def notes_on(self, seen: Seen) -> list[str]:
        if self.segmenter and not seen.anatomy:
            anatomy = self.segmenter.card.anatomy
            return [f"The segmenter did not find {anatomy}, so places are those of the image."]
        return []
