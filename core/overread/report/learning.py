"""What the reports of a training and of a repair share."""

from collections.abc import Iterable, Iterator
from functools import partial

from reportlab.lib.units import inch
from reportlab.platypus import Flowable, KeepTogether

from overread.charts.training_curves import training_curves
from overread.domain.training import Part, Training
from overread.report.layout import WIDTH, chart, text

_CURVE_HEIGHT = 2.3 * inch


def curve_part(training: Training) -> Flowable:
    draw = partial(training_curves, training.curve, training.best_step)
    caption = "The selection cases chose the weights that were kept, so their figures flatter them."
    return KeepTogether(
        [
            text("Training curve", "subheading"),
            chart(draw, WIDTH, _CURVE_HEIGHT),
            text(caption, "small"),
        ]
    )


def repetition(command: str) -> Iterator[Flowable]:
    yield text("To repeat it", "heading")
    yield text(command, "mono")
    yield text(
        "In a workspace that holds the same data. Another device or release rounds differently, "
        "so trained weights need not come out the same to the last digit.",
        "small",
    )


def part_rows(parts: Iterable[Part]) -> Iterator[tuple[str, Flowable]]:
    """The hash of each group of cases."""
    for part in parts:
        name = f"{part.role.capitalize()}, {part.population}"
        yield f"{name} ({part.split})" if part.split else name, text(part.sha256, "mono")
