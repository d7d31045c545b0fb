"""The comparison of two sets, and how far it rests on what had to be assumed."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

import numpy as np

from overread.decline.comparison import Sets, compare, verdict_of
from overread.domain.decline import Compared, Counted, Reading, Side
from overread.domain.scores import UNKNOWN
from overread.metrics.weighted_measures import fits_truth, measure
from overread.metrics.weighted_sample import BY_TRUTH, NOT_STATED, Sample, Studies, sample_of
from overread.metrics.weighted_shares import Share

_BEYOND_CHANCE = 3.0
_MATTERS = 0.05
_LOPSIDED = 2


@dataclass(frozen=True, eq=False)
class Assessment:
    studies: Mapping[str, tuple[Studies, Studies]]
    """For each finding, the reference and the current studies."""

    @cached_property
    def samples(self) -> Sets:
        return {name: (sample_of(old), sample_of(new)) for name, (old, new) in self.studies.items()}

    @cached_property
    def results(self) -> list[Compared]:
        return compare(self.samples)

    def each(self) -> Iterator[tuple[str, Side, Studies, Sample]]:
        for name, pair in self.studies.items():
            for side, studies, sample in zip(get_args(Side), pair, self.samples[name], strict=True):
                yield name, side, studies, sample

    def counts(self) -> Iterator[Counted]:
        for name, side, studies, sample in self.each():
            flag, truth = sample.studies.flag, sample.studies.truth
            yield Counted(
                finding=name,
                set=side,
                flagged=int(studies.flag.sum()),
                unflagged=int((studies.flag == 0).sum()),
                flagged_labelled=int(flag.sum()),
                unflagged_labelled=int((flag == 0).sum()),
                present=int((truth == 1).sum()),
                absent=int((truth == 0).sum()),
                uncertain=int((truth == UNKNOWN).sum()),
                left_out=sample.left_out,
                known_misses=sample.known_misses,
                taken_as_unread=sample.taken_as_unread,
                weighting="truth" if sample.by_truth else "flag" if sample.weighted else "none",
            )

    @cached_property
    def readings(self) -> tuple[Reading, ...]:
        others = {}
        if any((sample.studies.truth == UNKNOWN).any() for *_, sample in self.each()):
            for name, truth in (("uncertain_present", 1), ("uncertain_absent", 0)):
                others[name] = {
                    finding: (old.with_uncertain(truth), new.with_uncertain(truth))
                    for finding, (old, new) in self.samples.items()
                }
        # A table is chosen in one way throughout, so doubt about one set is doubt about both.
        if doubtful := {
            name for name, _, at, sample in self.each() if _may_be_enriched(at, sample)
        }:
            others["chosen_by_truth"] = dict(self.samples) | {
                name: (_as_enriched(old), _as_enriched(new))
                for name, (old, new) in self.studies.items()
                if name in doubtful
            }
        compared = {name: tuple(compare(sets)) for name, sets in others.items()}
        return tuple(
            Reading.model_validate(
                {"assumption": name, "verdict": verdict_of(rows), "results": rows}
            )
            for name, rows in compared.items()
        )

    @property
    def if_enriched(self) -> Reading | None:
        return next((at for at in self.readings if at.assumption == "chosen_by_truth"), None)

    @property
    def wrongly_called_enriched(self) -> bool:
        return any(
            sample.by_truth and not fits_truth(float(at.flag.mean()), sample)
            for *_, at, sample in self.each()
        )

    @property
    def mostly_flagged(self) -> bool:
        """Sensitivity rests on a few unflagged studies, chosen nobody has said how."""
        for *_, sample in self.each():
            own = sample.studies
            unexplained = (own.flag == 0) & (own.chosen_by == NOT_STATED) & ~own.drawn
            lopsided = own.flag.any() and sample.heaviest(0) > _LOPSIDED * sample.heaviest(1)
            if lopsided and unexplained.any():
                return True
        return False

    @property
    def confirmed(self) -> list[Compared]:
        """The declines that stand however the studies were chosen."""
        other = self.if_enriched.results if self.if_enriched else self.results
        also = {row.finding for row in other if row.verdict == "declined"}
        return [row for row in self.results if row.verdict == "declined" and row.finding in also]


def _as_enriched(studies: Studies) -> Sample:
    unstated = (studies.chosen_by == NOT_STATED) & ~studies.drawn
    return sample_of(replace(studies, chosen_by=np.where(unstated, BY_TRUTH, studies.chosen_by)))


def _may_be_enriched(studies: Studies, sample: Sample) -> bool:
    """Nobody has said how they were chosen, it may have been by the truth, and it would matter."""
    if not sample.weighted or not (other := _as_enriched(studies)).by_truth:
        return False
    rate = sample.sizes[1::2].sum() / sample.sizes.sum()
    error = math.sqrt(rate * (1 - rate) / len(other.studies))
    if abs(other.studies.flag.mean() - rate) <= _BEYOND_CHANCE * error:
        return False
    pairs = [(measure(sample, at), measure(other, at)) for at in ("sensitivity", "specificity")]
    return fits_truth(float(studies.flag.mean()), other) and any(
        not isinstance(one, Share) or abs(one.value - two.value) > _MATTERS
        for one, two in pairs
        if isinstance(two, Share)
    )
