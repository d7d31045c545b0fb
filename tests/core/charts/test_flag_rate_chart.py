import io
from datetime import date, timedelta

import numpy as np
import pytest
from PIL import Image

from overread.charts.canvas import render
from overread.charts.flag_rate import flag_rate
from overread.charts.flag_rate_png import flag_rate_png
from overread.domain.inventory import Event
from overread.domain.monitoring import Period
from overread.domain.palette import LIGHT
from overread.domain.rate_series import latest, series_of
from overread.domain.rate_wording import days_text, percent
from support.monitorings import FINDING, MONDAY, alert, monitoring_of, week

WIDTH, HEIGHT = 8.2, 4.4


class Drawn:
    """A chart read back as a reader would: by its axis labels, words and marks."""

    def __init__(self, monitoring, inches=(WIDTH, HEIGHT), **options):
        def draw(figure, palette):
            spots = flag_rate(monitoring, FINDING, figure, palette, **options)
            self.axes = figure.axes[0]
            self.boxes = [text.get_window_extent() for text in self.axes.texts]
            self.page = figure.bbox
            return spots

        self.spots = render(draw, inches, 72, LIGHT).hotspots
        self.words = [text.get_text() for text in self.axes.texts]
        self.ticks = {
            float(text.get_text()[:-1]) / 100: text.get_position()[1]
            for text in self.axes.texts
            if text.get_text().endswith("%")
        }

    def parts(self, name):
        return [artist for artist in self.axes.get_children() if artist.get_gid() == name]

    def rates(self, name):
        (line,) = self.parts(name)
        top = max(self.ticks)
        return (line.get_ydata() - self.ticks[0]) / (self.ticks[top] - self.ticks[0]) * top


def test_both_years_read_true_against_the_axis_and_an_outage_is_a_gap():
    flagged = [50, 60, 0, 0, 0, 40, 45]
    studies = [500, 400, 0, 0, 300, 500, 500]
    weeks = [week(at, flagged[at], studies[at], before=(30 + at, 1000)) for at in range(7)]
    chart = Drawn(monitoring_of(weeks))
    expected = [0.1, 0.15, np.nan, np.nan, 0, 0.08, 0.09]
    assert chart.rates("rate") == pytest.approx(expected, nan_ok=True, abs=1e-9)
    assert chart.rates("last year") == pytest.approx([0.03 + at / 1000 for at in range(7)])
    assert "No data" in chart.words
    assert [spot.key for spot in chart.spots] == weeks
    assert [spot.level is None for spot in chart.spots] == [not number for number in studies]


def test_a_tiny_part_week_neither_sets_the_axis_nor_passes_for_a_whole_one():
    weeks = [week(at, 15, 5000) for at in range(9)] + [week(9, 2, 3, partial="1 of 7 days")]
    chart = Drawn(monitoring_of(weeks))
    assert 0.003 <= max(chart.ticks) <= 0.006
    assert np.isnan(chart.rates("rate")[-1])
    assert {"2 of 3", "Off the scale", "Part week"} <= set(chart.words)


def test_year_one_is_drawn_against_the_baseline():
    chart = Drawn(monitoring_of([week(at, 300, 500, baseline_rate=0.55) for at in range(3)]))
    assert chart.rates("baseline") == pytest.approx([0.55, 0.55])
    assert "Go-live baseline" in chart.words
    assert "Last year" not in chart.words


def test_an_alert_is_drawn_only_on_the_studies_that_it_is_about():
    weeks = [week(at, 10, 100, stratum=name) for name in "AB" for at in range(20)]
    alerts = (
        alert(10, stratum="scanner=B", since=MONDAY + timedelta(weeks=8)),
        alert(12, finding="Effusion"),
        alert(14, finding=None, kind="volume", title="Missing data"),
    )
    split = monitoring_of(weeks, split="scanner", alerts=alerts)
    assert [[at.id for at in one.alerts] for one in series_of(split, FINDING)] == [
        ["a14"],
        ["a10", "a14"],
    ]
    chart = Drawn(split)
    (mark,) = (spot for spot in chart.spots if spot.key == (alerts[0],))
    (under,) = (
        spot.key
        for spot in chart.spots
        if isinstance(spot.key, Period)
        and 0 <= mark.left + mark.width / 2 - spot.left < spot.width
        and 0 <= mark.top - spot.top < spot.height
    )
    assert (under.stratum, under.start) == ("B", alerts[0].date)
    assert "Other alerts: 14 Apr 2025, Missing data" in chart.words


@pytest.mark.parametrize("strata", [0, 30])
def test_crowded_charts_keep_their_words_apart_and_on_the_page(strata):
    long = "胸部X線 $x^2$ a name that goes on and on, far beyond any room for it"
    names = [f"{long} {number}" for number in range(strata)] or [None]
    weeks = [week(at, 9, 90, (8, 99), stratum=name) for name in names for at in range(0, 60)]
    events = [
        Event(id=str(day), date=MONDAY + timedelta(day), kind="other", text=long)
        for day in (0, 1, 2, 30, 45, 200, 410, 419)
    ]
    alerts = (alert(3, title=long), alert(59, title=long, stratum=f"scanner={names[-1]}"))
    shown = monitoring_of(weeks, events=events, alerts=alerts, split="scanner" if strata else None)
    chart = Drawn(shown, span=latest(shown, None))
    for position, box in enumerate(chart.boxes):
        assert all(chart.page.contains(*corner) for corner in (box.min, box.max))
        assert not box.padded(-1).count_overlaps(chart.boxes[position + 1 :])
    if strata:
        drawn = {spot.key.stratum for spot in chart.spots if isinstance(spot.key, Period)}
        assert names[-1] in drawn
        assert any(f"{strata - len(drawn)} more" in words for words in chart.words)


def test_the_default_span_is_a_year_of_whole_periods():
    weekly = monitoring_of([week(at, 1, 10) for at in range(60)])
    assert latest(weekly) == (date(2025, 3, 3), date(2026, 3, 1))
    months = [week(0, 1, 10, start=date(at, 2, 1), end=date(at, 2, 28)) for at in (2023, 2025)]
    assert latest(monitoring_of(months, by="month")) == (date(2024, 3, 1), date(2025, 2, 28))


def test_small_rates_and_dates_are_written_without_loss():
    written = [percent(share) for share in (0, 0.0004, 0.003, 0.1, 0.9999)]
    assert written == ["0.0%", "0.040%", "0.30%", "10.0%", "99.99%"]
    assert days_text(date(2025, 12, 29), date(2026, 1, 4)) == "29 Dec 2025 to 4 Jan 2026"
    assert days_text(date(2025, 3, 3), date(2025, 3, 9)) == "3 to 9 Mar 2025"


def test_the_picture_is_a_light_slide_even_with_nothing_to_chart():
    picture = Image.open(io.BytesIO(flag_rate_png(monitoring_of([]), FINDING)))
    assert picture.size == (2400, 1350)
    assert picture.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
