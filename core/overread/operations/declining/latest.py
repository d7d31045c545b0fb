"""The stored tests for decline, and the reviews, as the window and the report ask for them."""

from datetime import date

from overread.domain.decline import Decline
from overread.domain.review import Queue, Review
from overread.operations.declining.labelling import ListLabels
from overread.operations.operation import Context, operation
from overread.store.tool_files import ToolFile

_RUNS_OFFERED = 30


def latest_decline(file: ToolFile, as_of: date | None) -> Decline | None:
    """The newest that rests on no study after that day."""
    tests = reversed(file.records("decline", Decline))
    return next((at for at in tests if _by(as_of, at.reference.last, at.current.last)), None)


def latest_reviews(file: ToolFile, as_of: date | None) -> tuple[Review, ...]:
    """For each finding, the newest with answers. Their studies are left out."""
    from overread.decline.review import review_of

    newest = {
        queue.finding: queue
        for queue in file.records("review", Queue)
        if queue.summary().answered and _by(as_of, queue.last)
    }
    reviews = (review_of(queue, file.name) for queue in newest.values())
    return tuple(review.model_copy(update={"items": ()}) for review in reviews)


@operation("earlier declines")
def earlier_declines(context: Context, request: ListLabels) -> list[Decline]:
    """A tool's tests for decline, newest first."""
    with context.workspace.tool_files.reading(request.tool) as file:
        return file.records("decline", Decline)[::-1][:_RUNS_OFFERED]


def _by(as_of: date | None, *ends: date | None) -> bool:
    return as_of is None or all(end is not None and end <= as_of for end in ends)
