"""Which of two results for a study stands, where their stages and their clocks disagree."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from overread.domain.wording import count, join
from overread.feeds.messages.tabulating import STAGES, Row

Held = Mapping[tuple[str, str, str], tuple[int, float]]
"""By accession, finding and version: the stage's place in STAGES, and the time in seconds."""


def by_stage(rows: Sequence[Row], held: Held) -> list[Row]:
    """Results are merged by time, and by stage without one, so a misleading time is left out.

    An interface engine that sends an old result again stamps it anew.
    """
    known = {key: [stands] for key, stands in held.items()}
    own = [_standing(row) for row in rows]
    for row, stands in zip(rows, own, strict=True):
        if stands:
            # Only the first and the last of each stage matter, however often a study recurs.
            others = known.get(row.key, [])
            alike = [stands, *(at for at in others if at[0] == stands[0])]
            known[row.key] = [min(alike), max(alike), *(at for at in others if at[0] != stands[0])]
    return [
        replace(row, report=replace(row.report, issued=None))
        if stands and any((stands[0] - rank) * (stands[1] - at) < 0 for rank, at in known[row.key])
        else row
        for row, stands in zip(rows, own, strict=True)
    ]


def left_standing(rows: Sequence[Row], held: Held) -> Iterator[str]:
    """A study may have several reports, so what a correction omits cannot be taken as gone."""
    corrected = {row.key[0] for row in rows if row.report.stage == "corrected"}
    restated = {row.key[:2] for row in rows}
    omitted = [key[1] for key in held if key[0] in corrected and key[:2] not in restated]
    if omitted:
        yield (
            f"Corrections are silent on {count(len(omitted), 'stored result')} of their studies "
            f"({join(sorted(set(omitted)))}), which still count. If they were meant to be "
            "withdrawn, import a table that marks them as cancelled."
        )


def _standing(row: Row) -> tuple[int, float] | None:
    if row.report.issued is None or row.said.outcome in ("failed", "cancelled"):
        return None
    return STAGES.index(row.said.stage), row.report.issued.timestamp()
