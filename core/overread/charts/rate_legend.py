"""The key to the flag rate chart, with an entry only for what is drawn."""

from overread.charts.rate_lines import BAND_ALPHA, DASHES, GAP_ALPHA, LONG_DASHES
from overread.charts.rate_marks import alert_sign
from overread.charts.sheet import Box, Sheet
from overread.charts.volume_bars import outcome_styles

ROW = 0.22
VOLUME_ENTRIES = {
    "analysed": "Analysed",
    "indeterminate": "Indeterminate",
    "failed": "Failed",
    "no_result": "No result",
    "volume last year": "Last year",
}
_LINES = ("rate", "last year", "baseline", "volume last year")
_BETWEEN = 0.17


def rate_entries(step: str, *, one_year: bool) -> dict[str, str]:
    return {
        "rate": f"{'This year' if one_year else 'Flag rate'}, with 95% interval",
        "last year": "Last year" if one_year else "A year earlier",
        "baseline": "Go-live baseline",
        "part": f"Part {step}",
        "over": "Off the scale",
        "gap": "No rate",
        "event": "Event",
        "open": "Alert",
        "acknowledged": "Acknowledged",
        "closed": "Closed",
    }


def legend_height(sheet: Sheet, entries: dict[str, str], width: float) -> float:
    return ROW * (1 + max((row for _, row in _places(sheet, entries, width)), default=0))


def legend_width(sheet: Sheet, entries: dict[str, str]) -> float:
    """On one row."""
    return sum(_width(sheet, *entry) + _BETWEEN for entry in entries.items()) - _BETWEEN


def legend(sheet: Sheet, entries: dict[str, str], box: Box) -> None:
    places = _places(sheet, entries, box.width)
    for (name, text), (x, row) in zip(entries.items(), places, strict=True):
        left, y, width = box.left + x, box.top + (row + 0.5) * ROW, _sample_width(name)
        _sample(sheet, name, Box(left, y - 0.055, left + width, y + 0.055))
        strong = name in ("rate", "last year", "baseline")
        sheet.text(left + width + 0.06, y, text, sheet.palette.text if strong else "")


def _sample_width(name: str) -> float:
    return 0.26 if name in _LINES else 0.12


def _width(sheet: Sheet, name: str, text: str) -> float:
    return _sample_width(name) + 0.06 + sheet.width_of(text)


def _places(sheet: Sheet, entries: dict[str, str], room: float) -> list[tuple[float, int]]:
    places, x, row = [], 0.0, 0
    for name, text in entries.items():
        width = _width(sheet, name, text)
        if x and x + width > room:
            x, row = 0.0, row + 1
        places.append((x, row))
        x += width + _BETWEEN
    return places


def _sample(sheet: Sheet, name: str, box: Box) -> None:
    palette = sheet.palette
    x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
    level = ((box.left, box.right), (y, y))
    match name:
        case "rate":
            sheet.fill(box, palette.accent, alpha=BAND_ALPHA)
            sheet.line(*level, palette.accent, lw=2, solid_capstyle="butt")
        case "last year":
            sheet.line(*level, palette.muted, lw=1.25, ls=DASHES)
        case "baseline":
            sheet.line(*level, palette.second_series, lw=1.1, ls=LONG_DASHES)
        case "volume last year":
            sheet.line(*level, palette.muted, lw=0.7)
        case "part":
            sheet.marks([x], [y], palette.accent, "o", ms=5.4, mfc=palette.surface, mew=1.2)
        case "over":
            sheet.marks([x], [y], palette.accent, "^", ms=5.5, mew=0)
        case "gap":
            sheet.fill(box, palette.muted, alpha=2 * GAP_ALPHA)
        case "event":
            sheet.marks([x], [y], palette.text, "D", ms=4.6, mew=0)
        case "open" | "acknowledged" | "closed":
            alert_sign(sheet, x, y, name)
        case _:
            colour, style = outcome_styles(palette)[name]
            sheet.fill(box, colour, **style)
