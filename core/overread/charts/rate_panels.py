"""The flag rate laid out as one large panel, or as a small one for each stratum."""

from dataclasses import dataclass, field, replace
from math import ceil

from overread.charts import rate_lines, rate_marks, time_axis, volume_bars
from overread.charts.rate_legend import ROW, VOLUME_ENTRIES, legend
from overread.charts.rate_marks import LANE
from overread.charts.sheet import Box, Scale, Sheet
from overread.domain.inventory import Event
from overread.domain.monitoring import Step
from overread.domain.rate_series import MOST_PANELS, Series, foremost, periods_of
from overread.domain.rate_wording import alert_title, day_text, event_text
from overread.domain.wording import count

# In inches.
_GAP = 0.18
_HEADING = 0.3
_SMALLEST = (1.7, 0.95)
_TALLEST = 3.6
_WIDE = 2.6


@dataclass
class Panels:
    sheet: Sheet
    by: Step
    days: Scale
    events: list[Event]
    marked: str | None
    used: set[str] = field(default_factory=set)
    """The legend's entries for what has been drawn."""

    def single(self, series: Series, box: Box) -> None:
        sheet = self.sheet
        has_alerts = bool(rate_marks.within(self.days, series.alerts))
        events = box.down(box.top, box.top + LANE * bool(self.events))
        alerts = box.down(events.bottom, events.bottom + LANE * has_alerts)
        foot = box.bottom - time_axis.HEIGHT
        bars = box.down(foot - min(0.8, max(0.3, 0.14 * box.height)), foot)
        key = box.down(bars.top - ROW - 0.02, bars.top)
        plot = box.down(alerts.bottom + 0.05, key.top - 0.1)
        rates = replace(self.days, box=plot, ceiling=rate_lines.rate_ceiling(series.periods))
        volume = replace(self.days, box=bars, ceiling=volume_bars.volume_ceiling(series.periods))
        rate_lines.rate_axis(sheet, rates, labelled=True)
        rate_marks.event_marks(sheet, rates, self.events, events, labelled=True)
        self.used |= rate_marks.alert_marks(
            sheet, rates, series, alerts, self.marked, labelled=True
        )
        self._plot(series, rates, volume)
        volume_bars.volume_axis(sheet, volume)
        time_axis.time_axis(sheet, volume, self.by)
        self._volume_key(f"Studies a {self.by}", key)

    def small_multiples(self, series: list[Series], box: Box) -> None:
        """On shared scales, so that panels can be compared by eye."""
        sheet, notes = self.sheet, self._footnotes(series)
        grid = box.inset(bottom=time_axis.HEIGHT + ROW * (len(notes) + 1))
        if len(series) > _capacity(grid):
            grid = grid.inset(bottom=ROW)
            left_out = len(series) - _capacity(grid)
            notes.append(f"Not drawn, for lack of room: {left_out:,} more with fewer studies.")
            series = foremost(series, _capacity(grid))
        columns = _columns(len(series), grid)
        rows = ceil(len(series) / columns)
        width, height = (grid.width + _GAP) / columns, min(grid.height / rows, _TALLEST)
        periods = periods_of(series)
        ceiling, most = rate_lines.rate_ceiling(periods), volume_bars.volume_ceiling(periods)
        for position, one in enumerate(series):
            row, column = divmod(position, columns)
            left, top = grid.left + column * width, grid.top + row * height
            cell = Box(left, top, left + width - _GAP, top + height)
            bars = cell.down(cell.bottom - 0.11 * height, cell.bottom)
            plot = cell.down(top + _HEADING, bars.top - 0.05)
            rates = replace(self.days, box=plot, ceiling=ceiling)
            volume = replace(self.days, box=bars, ceiling=most)
            self._heading(one, cell)
            rate_lines.rate_axis(sheet, rates, labelled=column == 0)
            self._marks_inside(one, rates)
            self._plot(one, rates, volume)
            if position + columns >= len(series):
                time_axis.time_axis(sheet, volume, self.by)
        key = box.down(grid.top + rows * height + time_axis.HEIGHT, box.bottom)
        largest = max(period.eligible for period in periods)
        self._volume_key(f"Studies a {self.by}, up to {largest:,}", key)
        for number, note in enumerate(notes, 1):
            sheet.text(key.left, key.top + (number + 0.5) * ROW, sheet.fitted(note, key.width))

    def _footnotes(self, series: list[Series]) -> list[str]:
        """Small panels have no room to name events, or alerts that are not their own."""
        alerts = {at.id: at for one in series for at in one.alerts if not one.is_named_by(at)}
        others = rate_marks.within(self.days, list(alerts.values()))
        lists = {
            "Events": [f"{day_text(at.date)}, {event_text(at)}" for at in self.events],
            "Other alerts": [f"{day_text(at.date)}, {alert_title(at)}" for at in others],
        }
        return [f"{title}: {'; '.join(items)}" for title, items in lists.items() if items]

    def _marks_inside(self, series: Series, rates: Scale) -> None:
        lane = rates.box.down(rates.box.top + 0.02, rates.box.top + LANE)
        own = replace(series, alerts=tuple(filter(series.is_named_by, series.alerts)))
        self.used |= rate_marks.alert_marks(
            self.sheet, rates, own, lane, self.marked, labelled=False
        )
        foot = lane.down(rates.box.bottom - 0.06, rates.box.bottom + 0.06)
        rate_marks.event_marks(self.sheet, rates, self.events, foot, labelled=False)

    def _heading(self, series: Series, cell: Box) -> None:
        sheet, y = self.sheet, cell.top + _HEADING - 0.12
        studies = sum(period.studies for period in series.periods)
        size = count(studies, "study") if cell.width > _WIDE else f"n {studies:,}"
        points = 9 if cell.width > _WIDE else 8
        room = cell.width - sheet.width_of(size) - 0.08
        name = sheet.fitted(series.stratum or "", room, points, bold=True)
        sheet.text(cell.left, y, name, sheet.palette.text, weight="bold", size=points)
        sheet.text(cell.right, y, size, ha="right")

    def _plot(self, series: Series, rates: Scale, volume: Scale) -> None:
        sheet = self.sheet
        self.used |= rate_lines.rate_lines(sheet, rates, series)
        self.used |= volume_bars.volume_bars(sheet, volume, series.periods)
        whole = rates.box.down(rates.box.top, volume.box.bottom)
        sides = rate_lines.edges(rates, series.periods)
        levels = rates.y(rate_lines.column(series.periods, "rate")).tolist()
        for period, left, right, level in zip(series.periods, *sides, levels, strict=True):
            sheet.offer(period, whole.across(left, right), None if period.rate is None else level)

    def _volume_key(self, title: str, box: Box) -> None:
        sheet = self.sheet
        sheet.text(box.left, box.top + ROW / 2, title, sheet.palette.text)
        entries = {name: text for name, text in VOLUME_ENTRIES.items() if name in self.used}
        legend(sheet, entries, box.inset(left=sheet.width_of(title) + 0.2))


def _capacity(grid: Box) -> int:
    across, down = int(grid.width / _SMALLEST[0]), int(grid.height / _SMALLEST[1])
    return min(MOST_PANELS, max(1, across) * max(1, down))


def _columns(panels: int, grid: Box) -> int:
    """The number that gives the largest plots about two and a half times as wide as tall."""

    def size(columns: int) -> float:
        return min(grid.width / columns / 2.5, grid.height / ceil(panels / columns) - _HEADING)

    return max(range(1, max(1, int(grid.width / _SMALLEST[0])) + 1), key=size)
