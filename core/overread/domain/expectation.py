"""Performance estimated from calibrated scores, without labels for the studies themselves."""

import math
from collections.abc import Iterator
from datetime import date
from typing import Literal

from overread.domain.audit import Estimate
from overread.domain.record import Record
from overread.domain.wording import count, label_text

Basis = Literal["labels", "vouched"]
RATES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV"}
ASSUMPTIONS = (
    "These are estimates from the tool's scores, not measurements.",
    "They assume that the scores are still calibrated: a change of scanner, protocol or "
    "prevalence can end that, and the intervals do not allow for it.",
    "A tool that becomes confidently wrong still looks well here: on real radiographs an "
    "estimate has been 40 points too high, with no warning. Only labelled cases show that.",
)


class Expected(Record):
    """For a month or for the whole period. Each `n` is the studies whose scores were used."""

    start: date | None
    end: date | None
    studies: int
    flagged: int
    labelled: int
    """Only these can show that the estimate is wrong."""
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    missed: Estimate
    """A number of cases."""
    caution: str | None = None

    def rate_text(self, name: str) -> str:
        """Rounded and marked, so that it is not quoted as a measurement."""
        at: Estimate = getattr(self, name)
        if at.value is None or at.low is None or at.high is None:
            return f"not estimable: {at.not_estimable}"
        return f"≈{at.value:.0%} ({math.floor(100 * at.low)} to {math.ceil(100 * at.high)})"

    @property
    def missed_text(self) -> str:
        at = self.missed
        if at.value is None:
            return f"not estimable: {at.not_estimable}"
        return f"≈{at.value:,.0f} ({at.low:,.0f} to {at.high:,.0f})"

    @property
    def studies_text(self) -> str:
        labelled = f"{self.labelled:,}" if self.labelled else "none"
        return f"{count(self.studies, 'study')}, {labelled} labelled"

    @property
    def text(self) -> str:
        studies = self.studies_text
        if self.missed.value is None:
            return f"{studies}, {self.missed_text}"
        rates = ", ".join(f"{name.replace('ppv', 'PPV')} {self.rate_text(name)}" for name in RATES)
        return f"{studies}. Estimated: missed cases {self.missed_text}, {rates}"


class Calibrated(Record):
    """Why one version's scores are taken as probabilities."""

    version: str
    basis: Basis
    labelled: int
    text: str


class FindingEstimate(Record):
    finding: str
    not_estimable: str | None = None
    calibration: tuple[Calibrated, ...] = ()
    period: Expected | None = None
    months: tuple[Expected, ...] = ()
    notes: tuple[str, ...] = ()

    def doubted(self, first: date, until: date | None, why: str) -> "FindingEstimate":
        """With a caution on every figure that covers any of those days."""

        def marked(at: Expected) -> Expected:
            apart = (at.end and at.end < first) or (at.start and until and at.start >= until)
            return at if apart or at.caution else at.model_copy(update={"caution": why})

        period, months = self.period and marked(self.period), tuple(map(marked, self.months))
        return self.model_copy(update={"period": period, "months": months})


class Estimates(Record):
    tool: str
    findings: tuple[FindingEstimate, ...]
    measured: Literal[False] = False
    assumptions: tuple[str, ...] = ASSUMPTIONS

    def lines(self) -> Iterator[str]:
        yield f"Estimated performance of '{self.tool}', with 95% intervals if calibration holds"
        yield from self.assumptions
        for each in self.findings:
            yield f"\n{label_text(each.finding)}"
            if each.period is None:
                yield f"  Not estimable. {each.not_estimable}"
                continue
            months = [(f"{month.start:%Y-%m}", month) for month in each.months]
            for name, at in (*months, ("In all", each.period)):
                yield f"  {name}: {at.text}" + (f". {at.caution}" if at.caution else "")
            yield from (f"  {at.text}" for at in each.calibration)
            yield from (f"  Note: {note}" for note in each.notes)
