"""One tool at a glance."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from overread.domain import wording
from overread.domain.inventory import Tool
from overread.domain.monitoring import Monitoring, Status
from overread.domain.rate_wording import day_text
from overread.domain.results import ONLY_FINDING
from overread.domain.tools import ModelVersion
from overread.operations.listing import AuditSummary, Contents
from overread.operations.monitoring.summary import Summarise, summarise
from overread_desktop.backend import Backend
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import STRETCH, button, column, label, mark, plain_tip, row
from overread_desktop.widgets.chart_view import ChartView
from overread_desktop.widgets.status_line import StatusLine

if TYPE_CHECKING:
    from overread.charts.canvas import Drawing

_FINDINGS_NAMED = 3
_NO_WEIGHTS = "An audit runs the model on changed images, so it needs the tool's checkpoint."


@dataclass(frozen=True)
class CardActions:
    """Each takes the tool's name, but for those that open a run."""

    monitor: Callable[[str], object]
    import_results: Callable[[str], object]
    audit: Callable[[str], object]
    open_audit: Callable[[str], object]
    open_repair: Callable[[str], object]
    remove: Callable[[str], object]


class ToolCard(QFrame):
    counted = Signal()

    def __init__(self, backend: Backend, name: str, actions: CardActions) -> None:
        super().__init__()
        self.setObjectName("card")
        self._backend, self._run, self._repair = backend, "", ""
        self._tool: Tool | None = None
        self._summarised: Tool | None = None
        self.open_alerts = 0
        self.about, self.use = label(role="muted"), label()
        self.review, self._why = label(role="muted", wrap=False), label(role="small")
        self.status, self.audit = StatusLine(), Banner()
        self.candidate = Banner()
        self.candidate.offer(button("Review", lambda: actions.open_repair(self._repair), "tool"))
        self.chart = ChartView(backend, "Weekly flag rate against last year")
        self.chart.setMinimumHeight(120)
        self.monitor = button("Open monitor", partial(actions.monitor, name), "primary")
        self.results = button("Import results", partial(actions.import_results, name))
        self.new_audit = button("New audit", partial(actions.audit, name))
        self._last = button("Open last audit", lambda: actions.open_audit(self._run))
        remove = button("Remove", partial(actions.remove, name))
        heading = row((label(name, "heading"), 1), self.review)
        buttons = (self.monitor, self.new_audit, self._last, self.results)
        self.setLayout(
            column(
                column(heading, self.about, gap=1),
                self.use,
                self.candidate,
                self.status,
                (self.chart, 100),
                self.audit,
                STRETCH,
                row(*buttons, (self._why, 100), STRETCH, remove),
                margin=14,
            )
        )

    @property
    def is_counting(self) -> bool:
        return bool(self._tool and self._tool.holdings.results and self._tool != self._summarised)

    def show_tool(self, tool: Tool, model: ModelVersion | None, audit: AuditSummary | None) -> None:
        self._tool, has_results = tool, bool(tool.holdings.results)
        self.about.setText(_about(tool, model))
        use = tool.profile.intended_use or (model.card.intended_use if model else "")
        self.use.setText(use or "No intended use is stated.")
        self.use.setVisible(not has_results)
        self._show_review(tool.profile.review_date)
        self.chart.setVisible(
            has_results and (self.chart.isVisibleTo(self) or not self._summarised)
        )
        self.monitor.setVisible(has_results)
        self.results.setVisible(not has_results)
        self.new_audit.setEnabled(model is not None)
        self.new_audit.setToolTip("" if model else plain_tip(_NO_WEIGHTS))
        self._why.setText("" if model else "Audits need its checkpoint.")
        self._last.setVisible(audit is not None)
        self._show_audit(model, audit)
        if not has_results:
            self.pause()
            self._summarised, self.open_alerts = None, 0
            detail = "Import its results to chart its flag rate and raise alerts."
            self.status.show_status(
                Status(standing="not_watched", headline="Not being watched", detail=detail)
            )

    def show_repairs(self, name: str, contents: Contents) -> None:
        waiting = [at for at in contents.repairs if at.tool == name and at.is_open]
        passed = [at for at in waiting if at.standing == "waiting"]
        if shown := contents.candidate(name):
            self.candidate.say("worse", "A candidate, not a tool in use", shown.standing_text)
        elif shown := next(iter(passed or waiting), None):
            headline = "A candidate waits for approval" if passed else "A candidate is inconclusive"
            more = f" And {len(waiting) - 1} more." if waiting[1:] else ""
            detail = f"{shown.candidate} is not in use.{more}"
            self.candidate.say("inconclusive", headline, detail)
        self._repair = shown.run if shown else ""
        self.candidate.setVisible(shown is not None)

    def summarise(self) -> None:
        """Counting a large tool takes a second, so it is done only while the card is in view."""
        if (tool := self._tool) and self.is_counting:
            self.status.show_status(
                Status(standing="not_watched", headline="Counting…", detail=" ")
            )
            self.chart.draw(None)
            self._summarised = None
            done, failed = partial(self._show_summary, tool), partial(self._show_failure, tool)
            # Not with the records, which every page waits for.
            self._backend.fetch(
                self, summarise, Summarise(tool=tool.name), done, failed, "pictures"
            )

    def pause(self) -> None:
        self._backend.forget(self)

    def _show_summary(self, tool: Tool, monitoring: Monitoring) -> None:
        self._summarised = tool
        self.open_alerts = sum(at.status == "open" for at in monitoring.alerts)
        self.counted.emit()
        self.status.show_status(monitoring.status)
        self.chart.show()
        self.chart.draw(partial(_glance, monitoring))

    def _show_failure(self, tool: Tool, message: str) -> None:
        self._summarised, self.open_alerts = tool, 0
        self.counted.emit()
        self.status.show_status(
            Status(standing="not_watched", headline="Not being watched", detail=message)
        )
        self.chart.hide()

    def _show_review(self, due: date | None) -> None:
        overdue = due is not None and due < date.today()
        text = "No review date" if due is None else f"Next review {day_text(due)}"
        self.review.setText(f"Review overdue since {day_text(due)}" if due and overdue else text)
        mark(self.review, "worse" if overdue else "inconclusive")

    def _show_audit(self, model: ModelVersion | None, audit: AuditSummary | None) -> None:
        if audit:
            self._run = audit.run
            when = f"Audited {wording.local_time(audit.created_at)} on {audit.data}."
            self.audit.say(audit.verdict, audit.headline, f"{when} {audit.summary}")
        elif model:
            self.audit.say(
                "inconclusive", "Not audited yet", "Nothing is known of where it breaks."
            )
        else:
            self.audit.hide()


def _about(tool: Tool, model: ModelVersion | None) -> str:
    versions = tool.profile.versions or tool.holdings.versions or ([model.version] if model else [])
    known = model.card.findings if model else tool.holdings.findings or tool.profile.findings
    names = [wording.label_text(name) for name in known if name != ONLY_FINDING]
    findings = wording.count(len(names), "finding") if len(names) > _FINDINGS_NAMED else ""
    parts = (
        tool.profile.vendor,
        _version_text(str(versions[-1])) if versions else "Version not stated",
        model.card.architecture if model else "",
        findings or wording.join(names),
    )
    return "  ·  ".join(filter(None, parts))


def _version_text(version: str) -> str:
    """A checkpoint that states no version is known by its weights."""
    return wording.capitalised(version) if version.startswith("weights ") else f"Version {version}"


def _glance(monitoring: Monitoring) -> "Drawing":
    from overread.charts.rate_glance import rate_glance

    return partial(rate_glance, monitoring)
