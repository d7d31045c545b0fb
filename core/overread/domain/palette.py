"""The colours of the window, its charts and the report."""

from dataclasses import dataclass

from overread.domain.audit import Verdict


@dataclass(frozen=True, eq=False)
class Palette:
    background: str
    surface: str
    raised: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    second_series: str
    alert: str
    verdicts: dict[Verdict, str]

    def tint(self, colour: str, strength: float) -> str:
        """The surface, moved toward a colour."""
        pairs = zip(bytes.fromhex(self.surface[1:]), bytes.fromhex(colour[1:]), strict=True)
        return "#" + bytes(round(old + (new - old) * strength) for old, new in pairs).hex()


DARK = Palette(
    background="#111418",
    surface="#1a1f25",
    raised="#252c34",
    line="#353e49",
    text="#e8ecf1",
    muted="#9ba7b4",
    accent="#5aa9f0",
    on_accent="#08131d",
    second_series="#d5a6f5",
    alert="#f0b13e",
    verdicts={
        "breaks": "#ff6b61",
        "worse": "#f0b13e",
        "inconclusive": "#9ba7b4",
        "holds": "#4cc39a",
    },
)
LIGHT = Palette(
    background="#f1f3f6",
    surface="#ffffff",
    raised="#e9edf2",
    line="#ccd3dc",
    text="#17202a",
    muted="#566270",
    accent="#1565b8",
    on_accent="#ffffff",
    second_series="#9340b8",
    alert="#c26a00",
    verdicts={
        "breaks": "#c4302a",
        "worse": "#a86a00",
        "inconclusive": "#566270",
        "holds": "#147a58",
    },
)
VERDICT_SIGNS: dict[Verdict, str] = {"breaks": "✖", "worse": "▼", "inconclusive": "?", "holds": "✔"}
