class OverreadError(Exception):
    """A fault whose message is fit to show to the user."""

    worker_trail: tuple[str, ...] = ()
    """What the log may know of the fault, when it arose in a worker."""


class InputError(OverreadError):
    """The request or its files cannot be used. The message names the cause and the remedy."""


class ApprovalRequired(InputError):
    """The operation needs a person's approval, and has none."""


class Damaged(InputError):
    """One of the workspace's own files no longer holds what was written to it."""


class Cancelled(OverreadError):
    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)


class WorkerCrashed(OverreadError):
    """A worker process died without answering."""


class InternalError(OverreadError):
    """A fault in Overread itself."""
