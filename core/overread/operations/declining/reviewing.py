"""Drawing a review queue, and showing how it stands."""

import secrets
from collections.abc import Iterator
from datetime import date
from typing import Annotated

from pydantic import Field

from overread.domain.decline import Span
from overread.domain.decline_wording import queue_text, review_figures, span_text
from overread.domain.errors import InputError
from overread.domain.record import Record
from overread.domain.results import UNDATED
from overread.domain.review import Queue, QueueSummary, Review
from overread.domain.wording import join
from overread.monitor.denominator import once_each
from overread.operations.declining.labelling import ListLabels
from overread.operations.declining.requests import read_span
from overread.operations.fields import Argument, Period, ToolName
from overread.operations.operation import Context, Request, operation
from overread.operations.tool_results import tool_results
from overread.store.tool_files import ToolFile

USUAL_DAYS = 90
MOST_DRAWN = 5000
Size = Annotated[int, Argument("N"), Field(ge=0, le=MOST_DRAWN)]


class DrawReview(Request):
    tool: ToolName
    finding: str | None = Field(None, description="needed if the tool has several")
    flagged: Size = Field(50, description="how many flagged studies (default: 50)")
    unflagged: Size = Field(150, description="how many unflagged studies (default: 150)")
    period: Period = Field(None, description=f"default: the last {USUAL_DAYS} days of results")
    seed: int | None = Field(None, ge=0, lt=2**53, description="default: a new one, which is kept")


class ShowReview(Request):
    tool: ToolName
    queue: Annotated[str | None, Argument("QUEUE", positional=True)] = Field(
        None, description="such as R1 (default: the newest)"
    )


class Queues(Record):
    tool: str
    queues: tuple[QueueSummary, ...]
    """Newest first."""

    def lines(self) -> Iterator[str]:
        yield from map(queue_text, self.queues)
        if not self.queues:
            yield "No review yet. Draw one with `overread review draw`."


class ReviewShown(Review):
    def lines(self) -> Iterator[str]:
        for item in self.items:
            said = "" if item.flagged is None else "flagged" if item.flagged else "not flagged"
            cells = (item.item, item.accession, item.study_date, item.answer, item.by, said)
            yield "  ".join(str(cell) for cell in cells if cell)
        yield f"\n{queue_text(self)}"
        if self.answered:
            yield from (f"  {name}: {at}" for name, at in review_figures(self.estimates).items())
        yield from (f"Note: {note}" for note in self.notes)


@operation("review draw", in_history=True)
def draw_review(context: Context, request: DrawReview) -> ReviewShown:
    """Draw flagged and unflagged studies at random, to be read without the tool's answer."""
    from overread.decline.review import draw, review_of
    from overread.decline.sets import inside

    context.workspace.require_writable()
    held = tool_results(context.workspace, request.tool)
    if len(findings := held.findings(request.finding)) > 1:
        raise InputError(f"A review is of one finding. Choose from {join(findings)} (--finding).")
    results = once_each(held.results.of_finding(findings[0]))
    results = results[results.decided]
    if not len(results):
        raise InputError(
            f"No study is flagged or unflagged for {findings[0]}. If the tool gives only scores, "
            "put the threshold in its record."
        )
    span, last = read_span(request.period), int(results.day.max())
    if span is None:
        span = Span() if last == UNDATED else Span(first=date.fromordinal(last - USUAL_DAYS + 1))
    if not len(results := results[inside(results, span)]):
        raise InputError(f"There are no results from {span_text(span)}. Choose another period.")
    seed = secrets.randbelow(10**9) if request.seed is None else request.seed
    with context.workspace.tool_files.changing(request.tool) as file:
        name = f"R{len(file.records('review', Queue)) + 1}"
        queue = draw(name, results, request.flagged, request.unflagged, seed)
        if not queue.items:
            raise InputError("That would draw no study. Ask for more flagged or unflagged ones.")
        file.put("review", queue, key=name)
    review = review_of(queue, held.tool.name)
    short = [
        f"The period has only {there:,} {kind} studies, so all of them were drawn."
        for kind, there, wanted in (
            ("flagged", queue.flagged_studies, request.flagged),
            ("unflagged", queue.unflagged_studies, request.unflagged),
        )
        if there < wanted
    ]
    return ReviewShown(**dict(review) | {"notes": (*short, *review.notes)})


@operation("review list")
def list_reviews(context: Context, request: ListLabels) -> Queues:
    """List a tool's review queues."""
    with context.workspace.tool_files.reading(request.tool) as file:
        queues = file.records("review", Queue)
    return Queues(tool=request.tool, queues=tuple(at.summary() for at in reversed(queues)))


@operation("review show")
def show_review(context: Context, request: ShowReview) -> ReviewShown:
    """Show a queue's studies, and its answers weighted back to all the studies of its period."""
    from overread.decline.review import review_of

    with context.workspace.tool_files.reading(request.tool) as file:
        queue = find_queue(file, request.queue)
    return ReviewShown(**dict(review_of(queue, request.tool)))


def find_queue(file: ToolFile, name: str | None) -> Queue:
    queues = file.records("review", Queue)
    if found := [queue for queue in queues if name is None or queue.id == name.upper()]:
        return found[-1]
    if not queues:
        raise InputError(f"'{file.name}' has no review yet. Draw one with `overread review draw`.")
    raise InputError(
        f"'{file.name}' has no queue '{name}'. It has {join([at.id for at in queues])}."
    )
