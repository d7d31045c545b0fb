"""The sections of an audit's report that show its results."""

from collections.abc import Iterator
from functools import partial

from reportlab.lib.units import inch
from reportlab.platypus import CondPageBreak, Flowable, KeepTogether

from overread.charts.curve import curve
from overread.charts.heat_map import ROW_HEIGHT, heat_map
from overread.domain import audit_wording, wording
from overread.domain.audit import Cell, Finding
from overread.domain.audit_run import Audit
from overread.domain.breaking_tables import breaking_section
from overread.domain.sections import Section
from overread.domain.shortcut_tables import shortcut_sections
from overread.domain.subgroup_tables import subgroup_sections
from overread.report.layout import WIDTH, chart, judged, side_by_side, text
from overread.report.sections import set_section

_SHIFT_FINDINGS_IN_FULL = 12
_OTHER_FINDINGS_IN_FULL = 20
_MOST_CURVES = 8
_MOST_BREAKING_POINTS = 50
_ROWS_IN_FULL = 110
_FAILING_ROWS_PER_LABEL = 8
_ROWS_ON_ONE_PAGE = 10
_ROWS_PER_PIECE = 4


def finding_text(finding: Finding) -> list[Flowable]:
    return [
        judged(finding.tone, f"{finding.rank}. {finding.title}", "subheading"),
        text(finding.message),
        text(finding.evidence, "small"),
    ]


def findings(audit: Audit, after: int) -> Iterator[Flowable]:
    later = audit.findings[after:]
    shifts = [at for at in later if at.kind == "shift"][:_SHIFT_FINDINGS_IN_FULL]
    others = [at for at in later if at.kind != "shift"][:_OTHER_FINDINGS_IN_FULL]
    if printed := sorted([*shifts, *others], key=lambda finding: finding.rank):
        first, *rest = map(finding_text, printed)
        yield KeepTogether([text("Further findings", "heading"), *first])
        yield from map(KeepTogether, rest)
    if unprinted := len(later) - len(printed):
        lesser = wording.count(unprinted, "lesser finding")
        yield text(f"For {lesser}: overread show {audit.run} --json", "small")


def heat_maps(audit: Audit) -> Iterator[Flowable]:
    if not audit.cells:
        return
    opening = [text("Where it breaks", "heading"), text(audit_wording.verdict_rule(audit))]
    opening.append(text(" ".join(audit_wording.scoring_notes(audit))))
    grids = {label: audit.grid(label) for label in dict.fromkeys(at.label for at in audit.cells)}
    in_full = sum(map(len, grids.values())) <= _ROWS_IN_FULL
    for label, grid in grids.items():
        rows = grid if in_full else list(filter(_fails, grid))[:_FAILING_ROWS_PER_LABEL]
        caption = [audit_wording.heat_map_caption(audit, label)] if rows else []
        if undrawn := [cells for cells in grid if cells not in rows]:
            caption.append(_undrawn_text(undrawn))
        title = text(f"{wording.label_text(label)}: levels from mild to severe", "subheading")
        pieces = list(_pieces(rows))
        kept = len(pieces) if len(rows) <= _ROWS_ON_ONE_PAGE else 1
        yield KeepTogether([*opening, title, text(" ".join(caption), "small"), *pieces[:kept]])
        yield from pieces[kept:]
        opening = []


def _pieces(rows: list[list[Cell]]) -> Iterator[Flowable]:
    """A few rows each, so that a long map can go on to the next page."""
    for start in range(0, len(rows), _ROWS_PER_PIECE):
        some = rows[start : start + _ROWS_PER_PIECE]
        draw = partial(heat_map, some, columns=max(map(len, rows)))
        yield chart(draw, WIDTH, len(some) * ROW_HEIGHT * inch)


def _fails(cells: list[Cell]) -> bool:
    return any(cell.verdict in ("breaks", "worse") for cell in cells)


def _undrawn_text(rows: list[list[Cell]]) -> str:
    failed = sum(map(_fails, rows))
    held = sum(all(cell.verdict == "holds" for cell in cells) for cells in rows)
    tally = {
        "that broke it or made it worse": failed,
        "with too few cases to tell": len(rows) - failed - held,
        "that held at every level": held,
    }
    parts = [f"{wording.count(number, 'shift')} {kind}" for kind, number in tally.items() if number]
    return f"Not drawn: {wording.join(parts)}."


def breaking_points(audit: Audit) -> Iterator[Flowable]:
    if audit.breaking_points:
        too_many = len(audit.breaking_points) > _MOST_BREAKING_POINTS
        section = breaking_section(audit, most=_MOST_BREAKING_POINTS if too_many else None)
        yield from set_section(section)


def curves(audit: Audit) -> Iterator[Flowable]:
    labels = audit.model.card.findings
    if len(labels) == 1:
        subjects = [(row[0].shift, labels[0]) for row in audit.grid(labels[0])]
    else:
        ranked = ((at.shift, at.label or "") for at in audit.findings if at.kind == "shift")
        subjects = list(dict.fromkeys(ranked))
    cells: list[list[Flowable]] = [
        [
            *([text(wording.label_text(label), "head")] if len(labels) > 1 else []),
            chart(partial(curve, audit, shift, label, audit.main_metrics), WIDTH / 2 - 8, 2 * inch),
        ]
        for shift, label in subjects[:_MOST_CURVES]
    ]
    if cells:
        which = f"The first {len(cells)} of {len(subjects)}. " if subjects[len(cells) :] else ""
        caption = text(which + audit_wording.curve_caption(audit), "small")
        heading = [text("Level by level", "heading"), caption]
        yield KeepTogether([*heading, side_by_side(cells[:2], 2)])
    if cells[2:]:
        yield side_by_side(cells[2:], 2)


def subgroups_and_shortcuts(audit: Audit) -> Iterator[Flowable]:
    yield from _chapter("Subgroups", subgroup_sections(audit.subgroups))
    yield from _chapter("Shortcuts and faults in the data", shortcut_sections(audit.shortcuts))


def _chapter(title: str, sections: list[Section]) -> Iterator[Flowable]:
    if sections:
        yield CondPageBreak(2.5 * inch)
        yield text(title, "heading")
    for section in sections:
        yield from set_section(section)
