"""The record that ends a report: what it was made from, and who signed it."""

from collections.abc import Sequence

from reportlab.platypus import Flowable, KeepTogether

from overread.domain.signature import Signer
from overread.domain.wording import WORKSTATION_KEY_CAVEAT
from overread.report.layout import facts, text

_CHECKING = (
    "Hashes are SHA-256. A printed copy has no signature; check the PDF file with overread verify, "
    "or in a PDF reader."
)


def signed_record(
    rows: Sequence[tuple[str, str | Flowable]],
    signer: Signer,
    title: str = "Record",
    remark: str = "",
) -> Flowable:
    signed = [
        ("Signer", text(f"{signer.name}, issued by {signer.issuer}", "cell")),
        ("Certificate", text(signer.fingerprint, "mono")),
    ]
    remarks = (_CHECKING, WORKSTATION_KEY_CAVEAT * signer.workstation_key, remark)
    small_print = text(" ".join(filter(None, remarks)), "small")
    return KeepTogether([text(title, "heading"), facts([*rows, *signed]), small_print])
