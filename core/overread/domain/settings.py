from pathlib import Path
from typing import Literal

from overread.domain.record import Record

Device = Literal["auto", "cpu", "cuda", "mps"]
Paper = Literal["a4", "letter"]


class Settings(Record):
    theme: Literal["dark", "light"] = "dark"
    device: Device = "auto"
    signing_key: Path | None = None
    """A PKCS#12 file or a PKCS#11 library. The password or PIN is never stored."""
    trusted_roots: tuple[Path, ...] = ()
