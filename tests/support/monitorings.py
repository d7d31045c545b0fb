"""Monitoring values made by hand, for charts."""

from datetime import date, timedelta

from statsmodels.stats.proportion import proportion_confint

from overread.domain.alerts import Alert
from overread.domain.inventory import Holdings, Profile, Tool
from overread.domain.monitoring import Monitoring, Period, Status, Triggers

FINDING = "Pneumothorax"
MONDAY = date(2025, 1, 6)


def week(number, flagged, studies, before=(0, 0), **others):
    """`before` is last year's flagged and studies."""
    start = MONDAY + timedelta(weeks=number)
    lost = {name: others.pop(name, 0) for name in ("failed", "indeterminate", "no_result")}
    return Period(
        **{"finding": FINDING, "start": start, "end": start + timedelta(6), **others},
        **lost,
        eligible=studies + sum(lost.values()),
        analysed=studies,
        **_rate("", flagged, studies),
        **_rate("last_year_", *before),
    )


def _rate(prefix, flagged, studies):
    low, high = proportion_confint(flagged, studies, method="wilson") if studies else (None, None)
    rate = flagged / studies if studies else None
    figures = {"studies": studies, "flagged": flagged, "rate": rate, "low": low, "high": high}
    return {prefix + name: value for name, value in figures.items()}


def alert(number, **others):
    day = MONDAY + timedelta(weeks=number)
    usual = {"id": f"a{number}", "finding": FINDING, "kind": "rate", "title": "Flag rate up"}
    return Alert(**{**usual, "date": day, "message": "It rose.", **others})


def monitoring_of(periods, name="ChestCheck", events=(), **others):
    tool = Tool(
        name=name,
        revision=1,
        has_model=False,
        profile=Profile(),
        holdings=Holdings(),
        events=events,
    )
    usual = {
        "by": "week",
        "where": {},
        "split": None,
        "findings": (FINDING,),
        "strata": {},
        "baselines": (),
        "alerts": (),
        "triggers": (Triggers(),),
        "triggers_text": "",
        "status": Status(standing="no_alert", headline="No alert", detail=""),
        "notes": (),
    }
    return Monitoring(tool=tool, periods=periods, **{**usual, **others})
