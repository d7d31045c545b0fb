"""What a change to a profile does, and does not do, to the results already stored."""

from collections.abc import Iterator

import numpy as np

from overread.domain.inventory import Profile, Tool
from overread.domain.register import threshold_number
from overread.domain.results import ANALYSED, Results
from overread.domain.scores import UNKNOWN
from overread.domain.wording import count, join
from overread.store.tool_files import ToolFile


def consequences(file: ToolFile, before: Tool, new: Profile) -> Iterator[str]:
    old, held = before.profile, before.holdings
    moved = [at for at in held.findings if old.thresholds.get(at) != new.thresholds.get(at)]
    if moved:
        results = file.results().standing()
        for name in moved:
            yield from _of_threshold(name, new.thresholds.get(name), results.of_finding(name))
    unheard = [at for at in new.findings if at not in old.findings and at not in held.findings]
    if unheard and held.results:
        named = join(list(held.findings))
        yield f"No stored result is for {join(unheard)}. The results name {named}."
    if new.positives_only and not old.positives_only and not len(file.exams()):
        yield (
            "Its flag rate now needs a list of all eligible exams. Add one with "
            "`overread results exams`."
        )
    moved_dates = (old.go_live, old.review_date) != (new.go_live, new.review_date)
    if moved_dates and new.go_live and new.review_date and new.review_date < new.go_live:
        yield f"The review date, {new.review_date}, is before the go-live date, {new.go_live}."


def _of_threshold(finding: str, threshold: float | None, results: Results) -> Iterator[str]:
    scored = np.isfinite(results.score)
    unflagged = int((scored & (results.status == ANALYSED) & (results.flag == UNKNOWN)).sum())
    if flagged := int(results.decided.sum()):
        yield (
            f"{finding}: a new threshold does not rewrite stored flags, so nothing changes for "
            f"{count(flagged, 'result')}."
        )
    if unflagged:
        effect = (
            "without a threshold they are left out of the flag rate"
            if threshold is None
            else "the new threshold decides these, past ones included"
        )
        yield f"{finding}: only a score was stored for {count(unflagged, 'result')}; {effect}."
    if threshold is not None and scored.any():
        low, high = results.score[scored].min(), results.score[scored].max()
        if not low < threshold <= high:
            yield (
                f"{finding}: stored scores run from {low:g} to {high:g}, so a threshold of "
                f"{threshold_number(threshold)} would flag {'none' if threshold > high else 'all'} "
                "of them. Check its scale."
            )
