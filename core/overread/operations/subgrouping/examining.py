from typing import Annotated

from pydantic import Field

from overread.domain.subgroups import Subgroups
from overread.jobs.subgroup_orders import ExamineSubgroups
from overread.operations.audited import Audited
from overread.operations.fields import Argument
from overread.operations.operation import Context, Request
from overread.operations.selection import Selection
from overread.subgroups.factors import Described, check_asked, factors_of

_NOTHING_DIVIDES = (
    "Neither the headers nor the table divide these studies by sex, age, view, scanner, site or "
    "anything else. Add such columns to the label table, and add the studies again."
)


class SubgroupChoice(Request):
    subgroup: Annotated[tuple[str, ...], Argument("COLUMN")] = Field(
        (), description="also divide the results by this column of the label table"
    )

    def check_subgroups(self, selection: Selection) -> None:
        """Refuses a bad choice before the long work."""
        if self.subgroup:
            check_asked(self.subgroup, selection.cases)


def examine_subgroups(context: Context, request: SubgroupChoice, audited: Audited) -> Subgroups:
    card, cases = audited.model.card, audited.selection.cases
    described = Described([[cases[at] for at in each] for each in audited.studies])
    label_names = (*card.labels, *filter(None, [audited.label_column]))
    factors, passed_over = factors_of(described, request.subgroup, label_names, audited.truth)
    found = Subgroups(not_searched=_NOTHING_DIVIDES)
    if factors:
        order = ExamineSubgroups(
            card,
            audited.baseline,
            audited.truth,
            audited.patients,
            factors,
            audited.plan,
            audited.seed,
            audited.resamples,
        )
        found = context.workers.ask(order, context.job)
    return found.model_copy(update={"columns_asked": request.subgroup, "passed_over": passed_over})
