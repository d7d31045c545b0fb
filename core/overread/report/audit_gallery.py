"""The cases that flipped, as a report shows them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from reportlab.platypus import Flowable, KeepTogether

from overread.domain import wording
from overread.domain.audit import Example, Finding
from overread.domain.audit_run import Audit
from overread.domain.cases import pseudonym
from overread.domain.changes import consequence
from overread.report.layout import WIDTH, judged, picture, side_by_side, text

PAIRS_PER_FINDING = 2


@dataclass(frozen=True)
class Illustration:
    finding: Finding
    example: Example
    original_png: bytes
    shifted_png: bytes


def examples(audit: Audit, illustrations: Sequence[Illustration] | None) -> Iterator[Flowable]:
    if not any(finding.examples for finding in audit.findings if finding.kind == "shift"):
        return
    heading = text("Example images", "heading")
    if not illustrations:
        why = "were left out on request"
        if illustrations is not None:
            why = "are no longer available, or are marked as having text burned in"
        yield from (heading, text(f"The images {why}."))
        return
    of_volumes = " Each is the slice of its volume that varies most."
    opening: list[Flowable] = [
        heading,
        text(
            "Typical failures under the leading shifts, each unchanged and then shifted, as the "
            f"model was given them.{of_volumes if audit.model.card.input.depth else ''} For the "
            f"rest: overread gallery {audit.run} --shift NAME --out DIR",
            "small",
        ),
    ]
    for finding, pairs in groupby(illustrations, lambda each: each.finding):
        title = judged(finding.tone, f"{finding.rank}. {finding.title}", "subheading")
        cells = [cell for pair in pairs for cell in _pair(pair)]
        yield KeepTogether([*opening, title, side_by_side(cells, 2 * PAIRS_PER_FINDING)])
        opening = []


def _pair(illustration: Illustration) -> list[list[Flowable]]:
    label, example = illustration.finding.label or "", illustration.example
    side = WIDTH / (2 * PAIRS_PER_FINDING) - 8
    truth = wording.reference_text(example.has_finding, label)
    return [
        [
            picture(illustration.original_png, side),
            text(
                wording.outcome(label, example.baseline_score, example.baseline_flagged), "figure"
            ),
            text(f"{pseudonym(example.image, example.slice)}, {truth}", "change"),
        ],
        [
            picture(illustration.shifted_png, side),
            text(wording.outcome(label, example.shifted_score, example.shifted_flagged), "figure"),
            text(consequence(example, label).text, "change"),
        ],
    ]
