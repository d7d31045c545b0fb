"""Telling messages from other files by their content, as senders name them anyhow."""

import re
from typing import Literal

Kind = Literal["hl7", "dicom"]

START_BYTES = 4096
_HL7_HEADER = re.compile(rb"(?:^|[\r\n\x0b\xbf\xfe\xff]) *(?:MSH|[BF]HS)([^\w\s])[^\w\s]{3,5}\1")
_BARE_DICOM_GROUPS = (b"\x08\0", b"\x02\0")


def kind_of(start: bytes) -> Kind | None:
    if start[128:132] == b"DICM" or (start.startswith(_BARE_DICOM_GROUPS) and b"1.2.840." in start):
        return "dicom"
    # Without its zero bytes, a header in UTF-16 reads as ASCII.
    return "hl7" if _HL7_HEADER.search(start.replace(b"\0", b"")) else None
