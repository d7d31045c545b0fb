"""The PDF of a comparison of two data sets."""

from collections.abc import Sequence

from reportlab.platypus import Flowable, KeepTogether

from overread.domain import catalogue, wording
from overread.domain import real_shift_wording as words
from overread.domain.real_shift import DataComparison
from overread.domain.signature import Signer
from overread.report import layout
from overread.report.closing import signed_record
from overread.report.document import build_pdf
from overread.report.layout import WIDTH, facts, judged, text
from overread.report.sections import set_section

_EXAMPLES = 2
Pictures = Sequence[Sequence[bytes]]


def data_comparison_pdf(
    comparison: DataComparison, pictures: Pictures | None, signer: Signer
) -> bytes:
    """`pictures` has a row of PNGs for each example, or is None if they are to be left out."""
    tone = words.tone(comparison)
    story: list[Flowable] = [
        text("OVERREAD  ·  COMPARISON OF TWO DATA SETS", "kicker"),
        text(str(comparison), "title"),
        layout.banner(
            tone, [judged(tone, comparison.headline, "verdict"), text(comparison.summary)]
        ),
        facts(
            [
                ("Data", words.sample_text(comparison.data)),
                ("Target", words.sample_text(comparison.target)),
                ("Date", wording.local_time(comparison.created_at)),
                ("Signed by", signer.name),
            ]
        ),
    ]
    tables = [set_section(section, "heading") for section in words.sections(comparison)]
    leading = 1 if comparison.shifts else 0
    for part in (*tables[:leading], _examples(comparison, pictures), *tables[leading:]):
        story += part
    if comparison.shifts:
        story.append(text("What to look into", "heading"))
        for info in (catalogue.shift(at.name) for at in comparison.shifts):
            story.append(text(f"{info.title}. {info.cause} {info.remedy}", "bullet"))
    story.append(text("Limits", "heading"))
    story += [text(limit, "bullet") for limit in (*comparison.notes, *words.LIMITS)]
    story.append(_record(comparison, signer))
    return build_pdf(story, f"Comparison of {comparison}", f"Comparison {comparison.run}")


def _examples(comparison: DataComparison, pictures: Pictures | None) -> list[Flowable]:
    if not comparison.data_examples:
        return []
    heading = text("Typical images", "heading")
    if not pictures:
        why = "were left out on request"
        if pictures is not None:
            why = "are no longer available, or are marked as having text burned in"
        return [heading, text(f"The images {why}.")]
    titles = words.picture_titles(comparison)
    cells: list[Flowable] = [text(title, "head") for title in titles]
    cells += [layout.picture(png, WIDTH / 3 - 24) for row in pictures[:_EXAMPLES] for png in row]
    caption = text(words.PICTURES_CAPTION, "small")
    return [KeepTogether([heading, layout.side_by_side(cells, len(titles)), caption])]


def _record(comparison: DataComparison, signer: Signer) -> Flowable:
    height, width = comparison.input.size
    rows: list[tuple[str, str | Flowable]] = [
        ("Images", f"{height} × {width} px. {wording.intensity_text(comparison.input)}"),
        ("Modality", comparison.modality),
        ("Shifts on offer", ", ".join(comparison.shifts_tried)),
        ("Seed", str(comparison.seed)),
        ("Images and settings", text(comparison.fingerprint, "mono")),
        ("Overread", comparison.overread_version),
    ]
    return signed_record(rows, signer)
