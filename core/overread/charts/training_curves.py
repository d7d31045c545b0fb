"""How a training went: its loss, and balanced accuracy on the cases that select its weights."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from overread.charts.canvas import Hotspot
from overread.domain.gate_wording import POPULATION_WORDS
from overread.domain.palette import Palette
from overread.domain.training import Curve
from overread.domain.wording import capitalised

_NAMES = {at: capitalised(words) for at, words in POPULATION_WORDS.items()}
_MOST_MARKED = 30


def training_curves(
    curve: Curve, kept: int | None, figure: Figure, palette: Palette
) -> list[Hotspot]:
    """`kept` is the step whose weights were kept, or None while the network still trains."""
    figure.set_layout_engine("constrained")
    loss, selection = figure.subplots(1, 2)
    _loss(loss, curve, palette)
    _selection(selection, curve, palette)
    for axes in (loss, selection):
        axes.set_xlim(-0.02 * curve.steps, 1.02 * curve.steps)
        axes.set_xlabel("Training step", size=7.5)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.tick_params(length=0, labelsize=7.5)
        axes.grid(axis="y")
        if kept is not None:
            name = f"Kept: step {kept:,}" if axes is selection else None
            axes.axvline(kept, color=palette.text, lw=0.8, ls=(0, (4, 3)), label=name)
    keys, names = selection.get_legend_handles_labels()
    if keys:
        figure.legend(keys, names, loc="outside lower right", ncols=len(keys), fontsize=8)
    return []


def _loss(axes: Axes, curve: Curve, palette: Palette) -> None:
    axes.set_title("Training loss (lower is a closer fit)", loc="left", size=8.5)
    steps, losses = [at.step for at in curve.points], [at.loss for at in curve.points]
    marker = "." if len(steps) <= _MOST_MARKED else ""
    axes.plot(steps, losses, color=palette.muted, lw=1.2, marker=marker, gid="loss")
    axes.set_ylim(0, 1.05 * axes.get_ylim()[1] if steps else 1)


def _selection(axes: Axes, curve: Curve, palette: Palette) -> None:
    axes.set_title("Balanced accuracy on the selection cases", loc="left", size=8.5)
    checks = [(0, curve.start), *((at.step, at.selection) for at in curve.points)]
    measured = [name for name in _NAMES if any(name in found for _, found in checks)]
    colours = (palette.accent, palette.second_series, palette.alert)
    for population, colour, marker in zip(_NAMES, colours, "os^", strict=True):
        if population in measured:
            points = [(step, found[population]) for step, found in checks if population in found]
            axes.plot(
                *zip(*points, strict=True),
                color=colour,
                marker=marker,
                ms=4,
                clip_on=False,
                label="Selection cases" if measured == ["old"] else _NAMES[population],
                gid=population,
            )
    if not measured:
        middle = {"ha": "center", "va": "center", "transform": axes.transAxes}
        axes.text(0.5, 0.5, "Not checked yet", middle, color=palette.muted)
    # From chance at least, so that a small change never looks large.
    lowest = min((value for _, found in checks for value in found.values()), default=1)
    axes.set_ylim(max(0, min(0.5, lowest - 0.05)), 1)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
