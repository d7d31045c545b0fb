"""Drawing a review queue, and weighting its answers back to the studies that it came from."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.results import UNDATED, Results
from overread.domain.review import ANSWER_VALUES, Item, Queue, Review, ReviewEstimates
from overread.domain.runs import now
from overread.domain.wording import count
from overread.metrics.weighted_measures import estimate_of, measure
from overread.metrics.weighted_sample import Sample, Studies


def draw(name: str, results: Results, flagged: int, unflagged: int, seed: int) -> Queue:
    """From one finding's decided results. Labelled studies are drawn like any other.

    Passing over them would bias the sample wherever their labels came from known misses.
    """
    chance = np.random.default_rng(seed)
    # By name, so that the order of import does not change what a seed draws.
    by_name = np.argsort(results.accession.texts())
    parts = [
        chance.permutation(by_name[results.flag[by_name] == flag])[:wanted]
        for flag, wanted in ((1, flagged), (0, unflagged))
    ]
    rows = chance.permutation(np.concatenate(parts))
    days = results.day[results.day != UNDATED]
    return Queue(
        id=name,
        finding=results.finding.at(0),
        first=_day(days.min()) if len(days) else None,
        last=_day(days.max()) if len(days) else None,
        seed=seed,
        drawn_at=now(),
        flagged_studies=int((results.flag == 1).sum()),
        unflagged_studies=int((results.flag == 0).sum()),
        items=tuple(
            Item(
                item=f"{name}-{place:03}",
                accession=results.accession.at(row),
                study_date=_day(results.day[row]),
                flagged=bool(results.flag[row]),
            )
            for place, row in enumerate(rows.tolist(), 1)
        ),
        patients=tuple(np.unique(results.patients()[rows], return_inverse=True)[1].tolist()),
    )


def review_of(queue: Queue, tool: str) -> Review:
    sample = _sample(queue)
    found = {
        name: estimate_of(measure(sample, name))
        for name in ("sensitivity", "specificity", "ppv", "prevalence", "missed")
    }
    finished = len(sample.studies) == len(queue.items)
    blind = tuple(item.model_copy(update={"flagged": None}) for item in queue.items)
    return Review(
        **dict(queue.summary()),
        tool=tool,
        seed=queue.seed,
        flagged_studies=queue.flagged_studies,
        unflagged_studies=queue.unflagged_studies,
        estimates=ReviewEstimates(missed_per_1000=_per_thousand(found.pop("missed")), **found),
        items=queue.items if finished else blind,
        notes=tuple(_notes(queue, sample)),
    )


def _sample(queue: Queue) -> Sample:
    rows = [
        (item.flagged, ANSWER_VALUES[item.answer], patient)
        for item, patient in zip(queue.items, queue.patients, strict=True)
        if item.answer
    ]
    flag, truth, patient = np.array(rows, np.int64).reshape(-1, 3).T
    sizes = np.array([queue.unflagged_studies, queue.flagged_studies], float)
    studies = Studies.build(flag=flag, truth=truth, patient=patient)
    return Sample(studies, flag, sizes, sizes - np.bincount(flag, minlength=2))


def _notes(queue: Queue, sample: Sample) -> Iterator[str]:
    truth, flag = sample.studies.truth, sample.studies.flag
    yield (
        f"Weighted back to the period's {queue.flagged_studies:,} flagged and "
        f"{queue.unflagged_studies:,} unflagged studies. Intervals are 95%, by patient."
    )
    answered = [item.answer is not None for item in queue.items]
    if skipped := answered[: len(truth)].count(False):
        yield (
            f"Passed over: {count(skipped, 'study')}. If those are the hard ones, the figures "
            "flatter the tool."
        )
    if 0 < len(truth) < len(answered):
        yield "Part answered. Finish the queue whatever the figures show, or they will be biased."
    if (read := int(((flag == 0) & (truth == 0)).sum())) and not (truth > flag).any():
        yield (
            f"No missed case was found in {count(read, 'unflagged study')}. That does not mean "
            "that there are none: read the intervals."
        )
    if uncertain := int((truth < 0).sum()):
        ends = [estimate_of(measure(sample.with_uncertain(at), "sensitivity")) for at in (1, 0)]
        present, absent = (
            "not estimable" if at.value is None else f"{at.value:.1%}" for at in ends
        )
        yield (
            f"Left out: {count(uncertain, 'uncertain answer')}. Sensitivity would be {present} "
            f"were all present, and {absent} were all absent."
        )


def _per_thousand(share: Estimate) -> Estimate:
    ends = {name: getattr(share, name) for name in ("value", "low", "high")}
    return share.model_copy(update={name: 1000 * at for name, at in ends.items() if at is not None})


def _day(day: int) -> date | None:
    return None if day == UNDATED else date.fromordinal(day)
