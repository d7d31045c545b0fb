"""Overread's Python API. The names listed here are public; everything else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING

from overread.domain.errors import ApprovalRequired, Cancelled, InputError, OverreadError
from overread.domain.version import __version__
from overread.jobs.job import Job, Progress

if TYPE_CHECKING:
    from overread.operations.session import Session

__all__ = [
    "ApprovalRequired",
    "Cancelled",
    "InputError",
    "Job",
    "OverreadError",
    "Progress",
    "Session",
    "__version__",
]


def __getattr__(name: str) -> object:
    # Workers import this package too, and have no use for the operations.
    if name == "Session":
        return import_module("overread.operations.session").Session
    raise AttributeError(f"module 'overread' has no attribute '{name}'")
