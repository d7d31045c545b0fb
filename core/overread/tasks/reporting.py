from collections.abc import Iterator

from overread.domain.audit import Finding
from overread.domain.audit_run import Audit
from overread.domain.errors import InputError
from overread.domain.plan import CLEAN, Condition
from overread.domain.signature import Signer, Verification
from overread.domain.sources import Source
from overread.imaging.photo import png_bytes
from overread.jobs.image_orders import PreviewShift
from overread.jobs.job import Progress
from overread.jobs.tasks import (
    CheckKey,
    KeyChoice,
    SignedPdf,
    VerifyPdf,
    WriteAuditReport,
)
from overread.report.audit_evidence import Illustration
from overread.report.audit_report import audit_pdf
from overread.report.keys import SigningKey, load_pkcs12, workstation_key, workstation_roots
from overread.report.signing import sign_pdf
from overread.report.verification import verify_pdf

_FINDINGS_ILLUSTRATED = 6


def check_key(order: CheckKey) -> Iterator[Signer]:
    yield load_key(order.key).identity


def write_audit_report(order: WriteAuditReport) -> Iterator[SignedPdf | Progress]:
    audit, key, files = order.audit, load_key(order.key), order.example_files
    illustrations: list[Illustration] | None = None
    if files is not None:
        illustrations = []
        for finding in audit.findings[:_FINDINGS_ILLUSTRATED]:
            shown = {each.example.image for each in illustrations}
            if illustration := _illustrate(audit, finding, files, shown):
                illustrations.append(illustration)
    yield Progress("Writing the report")
    pdf = audit_pdf(audit, illustrations, key.identity)
    yield SignedPdf(sign_pdf(pdf, key, f"Overread audit {audit.run}"), key.identity)


def verify(order: VerifyPdf) -> Iterator[Verification]:
    yield verify_pdf(order.path, [*order.roots, *workstation_roots(order.workstation_folder)])


def load_key(key: KeyChoice) -> SigningKey:
    if key.pkcs12:
        return load_pkcs12(key.pkcs12, key.password)
    return workstation_key(key.workstation_folder)


def _illustrate(
    audit: Audit, finding: Finding, files: dict[str, Source], shown: set[str]
) -> Illustration | None:
    # Imported here so that verifying a signature does not wait for torch.
    from overread.tasks.scoring import preview_shift

    conditions = (CLEAN, Condition(shift=finding.shift, level=finding.level))
    available = [example for example in finding.examples if example.image in files]
    for example in sorted(available, key=lambda each: each.image in shown):
        spec, seed = audit.model.card.input, audit.provenance.seed
        order = PreviewShift(files[example.image], example.slice or 0, spec, conditions, seed)
        try:
            original, shifted = map(png_bytes, preview_shift(order))
        except InputError:
            continue
        return Illustration(finding, example, original, shifted)
    return None
