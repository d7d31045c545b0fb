"""What became of each labelled study. One without a decision is never a negative."""

import numpy as np

from overread.acceptance.figures import SHARES, Figures
from overread.domain.acceptance import Flow, Share
from overread.domain.audit import Estimate
from overread.domain.record import Booleans
from overread.domain.results import FAILED, INDETERMINATE, NO_RESULT
from overread.domain.scores import UNKNOWN
from overread.metrics.proportions import proportion


def case_flow(figures: Figures) -> Flow:
    cases = figures.cases
    positive, flagged, decided = cases.positive, cases.flagged, cases.decided
    used = decided if decided.any() else cases.analysed

    def share(rows: Booleans) -> Share:
        rows = rows & (cases.truth != UNKNOWN)
        return Share(studies=int(rows.sum()), positives=int((rows & positive).sum()))

    def counted(rows: Booleans) -> int | None:
        return int((decided & rows).sum()) if decided.any() else None

    worst = proportion(
        (decided & flagged)[positive], cases.patients[positive], SHARES["sensitivity"]
    )
    if why := figures.obstacle("sensitivity"):
        worst = Estimate(n=worst.n, patients=worst.patients, not_estimable=why)
    return Flow(
        label=cases.finding,
        labelled=len(cases.truth),
        uncertain=int(np.count_nonzero(cases.truth == UNKNOWN)),
        analysed=share(used),
        failed=share(cases.said.status == FAILED),
        indeterminate=share(cases.said.status == INDETERMINATE),
        no_result=share(cases.said.status == NO_RESULT),
        without_flag=share(cases.analysed & ~used),
        true_flags=counted(positive & flagged),
        missed=counted(positive & ~flagged),
        false_flags=counted(~positive & flagged),
        true_clear=counted(~positive & ~flagged),
        worst_case_sensitivity=worst,
    )
