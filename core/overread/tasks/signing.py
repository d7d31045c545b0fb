from collections.abc import Iterator
from pathlib import Path

from overread.domain.errors import InputError
from overread.domain.signature import Signer, Verification, is_token_library
from overread.jobs.tasks import (
    ApprovePdf,
    CheckKey,
    KeyChoice,
    MakeKey,
    SignedPdf,
    VerifyPdf,
)
from overread.report.keys import load_pkcs12, personal_key, workstation_key, workstation_roots
from overread.report.signature_blocks import check_approvable, sign_block, title_of
from overread.report.signing import Key
from overread.report.token import load_token_key
from overread.report.verification import read_file, verify_content, verify_pdf


def check_key(order: CheckKey) -> Iterator[Signer]:
    yield load_key(order.key).identity


def verify(order: VerifyPdf) -> Iterator[Verification]:
    yield verify_pdf(order.path, _roots(order))


def approve(order: ApprovePdf) -> Iterator[tuple[SignedPdf, str, Verification]]:
    # Read once, so that what is signed is what was checked.
    pdf, roots = read_file(order.pdf.path, "The file"), _roots(order.pdf)
    key = load_key(order.key)
    check_approvable(verify_content(pdf, roots), key.identity)
    signed = sign_block(pdf, key, "approver", order.note)
    if not (found := verify_content(signed, roots)).intact:
        raise InputError("The signature does not verify. The key may not match its certificate.")
    yield SignedPdf(signed, found.signers[-1]), title_of(pdf), found


def make_key(order: MakeKey) -> Iterator[tuple[bytes, bytes, Signer]]:
    yield personal_key(order.name, order.password)


def load_key(key: KeyChoice) -> Key:
    if key.file is None:
        return workstation_key(key.workstation_folder)
    if is_token_library(key.file):
        return load_token_key(key.file, key.label, key.password)
    return load_pkcs12(key.file, key.password)


def _roots(order: VerifyPdf) -> list[Path]:
    return [*order.roots, *workstation_roots(order.workstation_folder)]
