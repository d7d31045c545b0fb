from collections.abc import Iterator
from itertools import islice

from overread.domain.audit import Finding
from overread.domain.audit_run import Audit
from overread.domain.plan import Condition
from overread.domain.sources import Source
from overread.jobs.gallery_orders import DrawPairs, PngPair
from overread.jobs.job import Progress
from overread.jobs.tasks import (
    SignedPdf,
    WriteAuditReport,
)
from overread.report.audit_gallery import PAIRS_PER_FINDING, Illustration
from overread.report.audit_report import audit_pdf
from overread.report.signing import sign_pdf
from overread.tasks.signing import load_key

_FINDINGS_ILLUSTRATED = 4


def write_audit_report(order: WriteAuditReport) -> Iterator[SignedPdf | Progress]:
    audit, key, files = order.audit, load_key(order.key), order.example_files
    illustrations: list[Illustration] | None = None
    if files is not None:
        illustrations = []
        shifts = [finding for finding in audit.findings if finding.kind == "shift"]
        for finding in shifts[:_FINDINGS_ILLUSTRATED]:
            yield Progress("Drawing the example images")
            shown = {each.example.image for each in illustrations}
            illustrations += islice(_illustrate(audit, finding, files, shown), PAIRS_PER_FINDING)
    yield Progress("Writing the report")
    pdf = audit_pdf(audit, illustrations, key.identity)
    yield SignedPdf(sign_pdf(pdf, key, f"Overread audit {audit.run}"), key.identity)


def _illustrate(
    audit: Audit, finding: Finding, files: dict[str, Source], shown: set[str]
) -> Iterator[Illustration]:
    # Imported here so that verifying a signature does not wait for torch.
    from overread.tasks.gallery import draw_pairs

    available = [example for example in finding.examples if example.image in files]
    examples = sorted(available, key=lambda each: each.image in shown)
    order = DrawPairs(
        tuple((files[each.image], each.slice or 0) for each in examples),
        audit.model.card.input,
        Condition(shift=finding.shift, level=finding.level),
        audit.provenance.seed,
    )
    for example, pair in zip(examples, draw_pairs(order), strict=True):
        if isinstance(pair, PngPair):
            yield Illustration(finding, example, pair.original, pair.shifted)
