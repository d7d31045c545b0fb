"""A tool's flag rate over time, and what its triggers made of it."""

from datetime import date
from typing import Literal

from pydantic import Field

from overread.domain.alerts import Alert
from overread.domain.audit import Estimate
from overread.domain.inventory import Tool
from overread.domain.record import Record
from overread.domain.strata import Factor

Step = Literal["week", "month"]
Standing = Literal["alert", "acknowledged", "no_alert", "not_watched"]


class Period(Record):
    finding: str
    stratum: str | None = None
    """The value of the factor that the chart is split by."""
    start: date
    end: date
    """Its last day."""
    eligible: int
    """The sum of `analysed`, `failed`, `indeterminate` and `no_result`."""
    analysed: int
    failed: int
    indeterminate: int
    no_result: int
    studies: int
    """The rate's denominator: those analysed that have a flag or no flag."""
    flagged: int
    rate: float | None
    low: float | None
    high: float | None
    last_year_studies: int
    last_year_flagged: int
    last_year_rate: float | None
    """Over the same days 52 weeks earlier, so that weekdays match."""
    last_year_low: float | None
    last_year_high: float | None
    baseline_rate: float | None = None
    """The go-live baseline's, for a period in the first year."""
    partial: str | None = None
    """Why it is only part of a period, such as "3 of 7 days"."""


class Baseline(Record):
    finding: str
    stratum: str | None = None
    start: date
    end: date
    rate: Estimate


class Triggers(Record):
    """The rules that raise alerts. A version judges only the weeks after it was fixed."""

    version: int = 1
    fixed_at: str | None = None
    """None for those that Overread ships with."""
    applies_from: date | None = None
    by: str = ""
    reason: str = ""
    false_alerts_per_year: float = Field(0.4, ge=0.05, le=6)
    """For the tool: all findings, kinds and strata together."""
    change: float = Field(0.3, ge=0.1, le=1)
    """The relative change in flag rate that they are tuned to catch."""
    baseline_weeks: int = Field(12, ge=6, le=40)


class Status(Record):
    """One line for the top of a page. No standing means that the tool performs well."""

    standing: Standing
    headline: str
    detail: str


class Monitoring(Record):
    tool: Tool
    by: Step
    where: dict[Factor, str]
    split: Factor | None
    findings: tuple[str, ...]
    """Those that `periods` covers."""
    strata: dict[Factor, tuple[str, ...]]
    """What can be filtered on, commonest first. A factor with one value is left out."""
    periods: tuple[Period, ...]
    """By finding, stratum and date, without gaps from the first study to the last."""
    baselines: tuple[Baseline, ...]
    alerts: tuple[Alert, ...]
    """Oldest first. Filters never change them, as triggers are fixed beforehand."""
    withdrawn: tuple[Alert, ...] = ()
    """Alerts with notes that the data, since corrected, no longer raise."""
    triggers: tuple[Triggers, ...]
    """Every version, the current one last."""
    triggers_text: str
    status: Status
    notes: tuple[str, ...]
