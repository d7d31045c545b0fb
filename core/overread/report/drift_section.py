"""A comparison of inputs, as a section of a report. It names no file, and shows no image."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from reportlab.platypus import Flowable

from overread.charts.drift_bars import drift_bars
from overread.domain.drift import DRIFT_SIGNS, RULE_TEXT, Difference, Drift, share_text
from overread.domain.wording import local_time
from overread.report import layout
from overread.report.layout import text

_CHARTS, _CHART_HEIGHT = 4, 150
_UNUSUAL_NAMED = 6


def drift_section(result: Drift | None, as_of: date | None = None) -> Iterator[Flowable]:
    yield text("Inputs", "heading")
    if result is None:
        yield text("The tool’s images have not been compared with a reference.")
    elif as_of and result.day > as_of:
        yield text("The latest comparison of the tool’s images is of a later day, and is left out.")
    else:
        yield from _comparison(result)


def _comparison(result: Drift) -> Iterator[Flowable]:
    sign = DRIFT_SIGNS[result.verdict]
    yield layout.banner(
        sign, [layout.judged(sign, result.headline, "verdict"), text(result.summary)]
    )
    yield layout.facts(
        [
            ("Reference", result.reference.text),
            ("Current", result.current.text),
            ("Method", result.method),
            ("Compared", f"{local_time(result.created_at)}, as run {result.run}"),
        ]
    )
    if tested := [at for at in result.differences if not at.not_estimable]:
        header = ("Measure", "Verdict", "Differs most in", "Reference", "Current")
        yield layout.table(header, [_row(at) for at in tested], (2, 1.6, 2, 2.45, 2.45))
        yield text(RULE_TEXT, "small")
    untested: dict[str, list[str]] = {}
    for each in result.differences:
        if each.not_estimable:
            untested.setdefault(each.not_estimable, []).append(each.title)
    if untested:
        reasons = (f"{', '.join(titles)}: {why}." for why, titles in untested.items())
        yield text(f"Not estimable. {' '.join(reasons)}", "small")
    if charts := [_chart(at) for at in result.changed[:_CHARTS]]:
        yield layout.side_by_side(charts, 2)
    unusual = ", ".join(
        f"{at.pseudonym} ({at.distance:.1f})" for at in result.unusual[:_UNUSUAL_NAMED]
    )
    yield text(
        "The current images furthest from the reference, where a typical reference image is at "
        f"1.0: {unusual}. The Inputs tab shows them."
    )
    yield from (text(note, "small") for note in result.notes)


def _row(difference: Difference) -> list[str]:
    shares = (at for at in (difference.reference, difference.current) if at)
    figures = (f"{share_text(at)} of {at.n:,}" for at in shares)
    return [difference.title, difference.outcome_text, difference.what, *figures]


def _chart(difference: Difference) -> list[Flowable]:
    drawing = partial(drift_bars, difference)
    return [
        text(difference.title, "subheading"),
        layout.chart(drawing, layout.WIDTH / 2 - 10, _CHART_HEIGHT),
    ]
