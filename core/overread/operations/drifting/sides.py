"""The reference and current images that a request names."""

import hashlib
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Annotated

from pydantic import Field

from overread.domain.cases import Case
from overread.domain.date_range import DateRange
from overread.domain.drift import Sample
from overread.domain.errors import InputError
from overread.domain.wording import count
from overread.operations.fields import Argument, DataName, Period, Split
from overread.operations.operation import Request
from overread.operations.selection import Selection, select
from overread.store.workspace import Workspace

_RECENT_DAYS = 28


class SidesWanted(Request):
    data: DataName = Field(description="the data set that holds the current images")
    split: Split = None
    current: Period = Field(None, description="the current period, such as 2025-06..2025-08")
    reference_data: Annotated[str | None, Argument("DATA")] = Field(
        None, description="the data set that holds the reference images (default: the same)"
    )
    reference_split: Split = Field(None, description="use only this split as the reference")
    reference: Period = Field(None, description="the reference period")
    limit: Annotated[int, Argument("N")] = Field(
        1000, ge=50, le=3000, description="the most images to draw from each side (default: 1000)"
    )
    seed: int = Field(0, ge=0, lt=2**32, description="for the draw and the tests")


@dataclass(frozen=True)
class Side:
    selection: Selection
    split: str | None
    available: list[Case]
    drawn: list[Case]

    def sample(self) -> Sample:
        days = [day for case in self.available if (day := case.image.study_date)]
        return Sample(
            data=self.selection.dataset.name,
            split=self.split,
            first=min(days, default=None),
            last=max(days, default=None),
            available=len(self.available),
            images=len(self.drawn),
            patients=len({case.patient for case in self.drawn}),
        )

    def readable(self, images: set[str]) -> "Side":
        return replace(self, drawn=[case for case in self.drawn if case.image.sha256 in images])


def choose_sides(workspace: Workspace, wanted: SidesWanted) -> tuple[Side, Side, list[str]]:
    """The reference, the current side, and notes on what was left out of them."""
    one_data_set = wanted.reference_data in (None, wanted.data)
    split = wanted.reference_split or (None if wanted.reference_data else wanted.split)
    new = select(workspace, wanted.data, wanted.split)
    one_source = one_data_set and split == wanted.split
    old = new if one_source else select(workspace, wanted.reference_data or wanted.data, split)
    before, after = (
        DateRange.read(at) if at else None for at in (wanted.reference, wanted.current)
    )
    notes: list[str] = []
    if one_source:
        before, after = _two_periods(new, before, after)
    reference = _within(old, before, "reference", notes)
    current = _within(new, after, "current", notes)
    for image in (shared := reference.keys() & current.keys()):
        # A growing export holds the reference again; the whole of a data set holds its splits.
        del (reference if one_data_set and wanted.split and not split else current)[image]
    if not (current and reference):
        raise InputError(
            "The current images are all in the reference too, so there is nothing to compare. "
            "Choose another data set, split or period."
        )
    if shared:
        notes.append(f"{count(len(shared), 'image')} on both sides count on only one of them.")
    if max(len(reference), len(current)) > wanted.limit:
        notes.append(
            f"Up to {wanted.limit:,} images a side were drawn at random (seed {wanted.seed}). "
            "An odd image that was not drawn is not shown."
        )
    return _drawn(old, split, reference, wanted), _drawn(new, wanted.split, current, wanted), notes


def _two_periods(
    selection: Selection, before: DateRange | None, after: DateRange | None
) -> tuple[DateRange, DateRange]:
    days = [day for case in selection.cases if (day := case.image.study_date)]
    if not days:
        raise InputError(
            f"The images of '{selection.dataset.name}' have no dates, so it cannot be divided into "
            "periods. Name another data set or split as the reference (--reference-data, "
            "--reference-split), or add it again with a study_date column in its label table."
        )
    if after is None and before:
        after = DateRange(first=min(before.last, max(days)) + timedelta(1))
    after = after or DateRange(first=max(days) - timedelta(_RECENT_DAYS - 1))
    before = before or DateRange(last=max(after.first, min(days)) - timedelta(1))
    if before.first <= after.last and after.first <= before.last:
        raise InputError("The two periods overlap. End the one before the other begins.")
    return before, after


def _within(
    selection: Selection, period: DateRange | None, side: str, notes: list[str]
) -> dict[str, Case]:
    """By hash, so that a copy of an image counts once."""
    name, cases = selection.dataset.name, selection.cases
    if selection.excluded:
        notes.append(
            f"The inclusion rules of '{name}' leave out {count(len(selection.excluded), 'image')}, "
            "which a deployed tool may still have been sent."
        )
    if period is None:
        return {case.image.sha256: case for case in cases}
    days = [day for case in cases if (day := case.image.study_date)]
    chosen = {case.image.sha256: case for case in cases if period.holds(case.image.study_date)}
    if not chosen:
        held = f"run from {min(days)} to {max(days)}" if days else "have no dates"
        raise InputError(
            f"No image of '{name}' falls in the {side} period: its images {held}. "
            "Choose other periods (--reference, --current), or another reference data set."
        )
    if undated := len(cases) - len(days):
        notes.append(f"Left out for want of a date: {count(undated, 'image')} of '{name}'.")
    return chosen


def _drawn(
    selection: Selection, split: str | None, cases: dict[str, Case], wanted: SidesWanted
) -> Side:
    """Those whose hash, hashed again with the seed, comes first: names and order play no part."""
    order = sorted(cases, key=lambda at: hashlib.sha256(f"{wanted.seed}{at}".encode()).digest())
    return Side(selection, split, list(cases.values()), [cases[at] for at in order[: wanted.limit]])
