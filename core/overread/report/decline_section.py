"""What labelled studies show, as a section of a report. It names no study."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from reportlab.platypus import Flowable, KeepTogether

from overread.charts.decline_pairs import decline_pairs
from overread.domain import decline_wording as words
from overread.domain.decline import Compared, Decline
from overread.domain.review import Review
from overread.domain.wording import local_time
from overread.report import layout
from overread.report.layout import text

_CHART_HEIGHT = 130
_UNTESTED = (
    "No test for decline covers this report. Nothing else in it shows how many cases the tool "
    "misses."
)


def decline_section(result: Decline | None, reviews: Sequence[Review]) -> Iterator[Flowable]:
    heading = text("Performance on labelled studies", "heading")
    if result:
        yield from _test(heading, result)
    else:
        yield from (heading, text(_UNTESTED))
    for review in reviews:
        yield KeepTogether(list(_review(review)))


def _test(heading: Flowable, result: Decline) -> Iterator[Flowable]:
    tone = words.VERDICT_TONES[result.verdict]
    yield heading
    yield layout.banner(
        tone, [layout.judged(tone, result.headline, "verdict"), text(result.summary)]
    )
    if result.caution:
        yield layout.banner("worse", [text(f"Caution: {result.caution}")])
    yield layout.facts(
        [
            ("Reference", words.span_text(result.reference)),
            ("Current", words.span_text(result.current)),
            ("Tested", f"{local_time(result.at)}, as run {result.run}"),
        ]
    )
    charted = words.foremost_finding(result)
    for finding, group in groupby(result.results, lambda row: row.finding):
        rows = list(group)
        parts: list[Flowable] = [text(words.finding_title(finding), "subheading")]
        if finding == charted:
            parts.append(layout.chart(partial(decline_pairs, rows), layout.WIDTH, _CHART_HEIGHT))
        parts.append(layout.table(words.TABLE_HEADER, list(map(_row, rows)), (1, 2, 2, 1.6, 2.4)))
        yield KeepTogether(parts)
    yield from (text(note, "small") for note in (*result.notes, words.method_text(result)))


def _row(row: Compared) -> list[layout.Content]:
    cells = [cell.partition("\n") for cell in words.table_cells(row)]
    shown = [[text(main, "cell"), text(detail, "change")] for main, _, detail in cells]
    if row.verdict == "declined":
        shown[-1][0] = layout.judged("breaks", cells[-1][0], "cell")
    return [list(cell) for cell in shown]


def _review(review: Review) -> Iterator[Flowable]:
    yield text(f"Review {words.queue_text(review)}", "subheading")
    yield layout.table(None, list(words.review_figures(review.estimates).items()), (1, 2))
    yield from (text(note, "small") for note in review.notes)
