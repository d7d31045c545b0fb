"""The PDF of two models compared: the answer on page one, and each finding's evidence after it."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from reportlab.lib.units import inch
from reportlab.platypus import Flowable, PageBreak

from overread.charts.difference_map import ROW_HEIGHT, difference_map
from overread.domain import comparison_tables as tables
from overread.domain import comparison_wording, wording
from overread.domain.comparison import Comparison
from overread.domain.signature import Signer
from overread.report import layout
from overread.report.closing import signed_record
from overread.report.document import build_pdf
from overread.report.layout import WIDTH, facts, judged, text
from overread.report.sections import section_parts, set_section

_NOTES_ON_PAGE_ONE = 4
_ROWS_IN_A_MAP = 8
_LIMITS = (
    "Each model is judged at its own threshold. One that is better here may only be set "
    "differently; compare their AUROC.",
    "The labels are taken as true, and the studies as typical. A model that was trained on any of "
    "these patients has an advantage that it will not have in use.",
    "Shifts are simulated. A model that is better than another need not be good enough: read its "
    "own audit.",
)


def comparison_pdf(comparison: Comparison, signer: Signer) -> bytes:
    first = layout.first_page(_page_one(comparison, signer))
    story: list[Flowable] = [first, PageBreak()]
    for label in comparison.labels:
        story += _finding(comparison, label)
    story.append(text("Method and limits", "heading"))
    story += [text(each, "bullet") for each in (*_method(comparison), *comparison.notes, *_LIMITS)]
    story.append(_record(comparison, signer))
    return build_pdf(story, f"Comparison of {comparison}", f"Comparison {comparison.run}")


def _page_one(comparison: Comparison, signer: Signer) -> Iterator[Flowable]:
    tone, context = comparison_wording.SHOWN_AS[comparison.verdict], comparison.plan.context
    yield text("OVERREAD  ·  TWO MODELS COMPARED", "kicker")
    yield text(f"{comparison.a.title} against {comparison.b.title}", "title")
    yield layout.banner(
        tone, [judged(tone, comparison.headline, "verdict"), text(comparison.summary)]
    )
    made = datetime.fromisoformat(comparison.created_at).astimezone()
    about = [
        ("Studies", comparison_wording.studies_text(comparison)),
        ("Labels", comparison.data.label_source),
        ("For use in", layout.shortened(context)),
        ("Plan", wording.planner_text(comparison.plan)),
        ("Date", f"{made:%Y-%m-%d %H:%M %Z}"),
        ("Signed by", signer.name),
    ]
    yield facts([(name, value) for name, value in about if value])
    yield from section_parts(tables.contenders(comparison), "heading")
    label, *others = comparison.labels
    baseline = tables.overview(comparison) if others else tables.unchanged(comparison, label)
    yield from section_parts(baseline, "heading")
    if comparison.verdict != "unlabelled":
        yield text(comparison_wording.verdict_rule(comparison), "small")
    if comparison.notes:
        yield text("Read with care", "heading")
        yield from (text(note, "bullet") for note in comparison.notes[:_NOTES_ON_PAGE_ONE])
        if comparison.notes[_NOTES_ON_PAGE_ONE:]:
            yield text("More are listed under Method and limits.", "small")


def _finding(comparison: Comparison, label: str) -> Iterator[Flowable]:
    if comparison.labels[1:]:
        yield from set_section(tables.unchanged(comparison, label), "heading")
    if not (rows := comparison.grid(label)):
        return
    yield text(f"Where they differ: {wording.label_text(label)}", "heading")
    columns = max(map(len, rows))
    for start in range(0, len(rows), _ROWS_IN_A_MAP):
        part = rows[start : start + _ROWS_IN_A_MAP]
        draw = partial(difference_map, part, columns)
        yield layout.chart(draw, WIDTH, len(part) * ROW_HEIGHT * inch)
    yield text(comparison_wording.map_caption(comparison, label), "small")
    several = len(comparison.labels) > 1
    for section in (
        tables.breaking_points(comparison, label),
        tables.under_shift(comparison, label, only_differences=several),
    ):
        if section.rows:
            yield from set_section(section)


def _method(comparison: Comparison) -> Iterator[str]:
    yield (
        "Both models scored every study under every shift of one plan, with one seed. No test "
        "was stopped early."
    )
    yield (
        f"Intervals are 95%, from {comparison.resamples:,} draws of a Bayesian bootstrap of "
        "patients, with the same weights for both models."
    )
    if comparison.verdict != "unlabelled":
        yield (
            "Each difference in sensitivity or specificity has a two-sided exact sign-flip test on "
            "patients. Holm's adjustment holds the chance of any false difference to 5%, which "
            "unchanged images and shifts share equally."
        )


def _record(comparison: Comparison, signer: Signer) -> Flowable:
    rows: list[tuple[str, str | Flowable]] = [
        (f"{letter}'s {name}", text(sha256, "mono"))
        for letter, side in (("A", comparison.a), ("B", comparison.b))
        for name, sha256 in (("weights", side.model.sha256), ("scores", side.scores_sha256))
    ]
    rows += [
        ("Studies", text(comparison.data.sha256, "mono")),
        ("Seed", str(comparison.seed)),
        ("Overread", comparison.overread_version),
    ]
    return signed_record(rows, signer)
