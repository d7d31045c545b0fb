"""Which of two results for a study stands, where their stages and their clocks disagree."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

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
            known.setdefault(row.key, []).append(stands)
    return [
        replace(row, report=replace(row.report, issued=None))
        if stands and any((stands[0] - rank) * (stands[1] - at) < 0 for rank, at in known[row.key])
        else row
        for row, stands in zip(rows, own, strict=True)
    ]


def _standing(row: Row) -> tuple[int, float] | None:
    if row.report.issued is None or row.said.outcome in ("failed", "cancelled"):
        return None
    return STAGES.index(row.said.stage), row.report.issued.timestamp()
