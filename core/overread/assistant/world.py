"""The things of a workspace that a request can mean. Only these are ever offered or chosen."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from overread.assistant.skills import phrases
from overread.domain.conversation import Focus
from overread.language.retrieval import words_of

Kind = Literal["model", "tool", "data", "candidate"]


@dataclass(frozen=True)
class Thing:
    name: str
    kind: Kind
    """A tool is one that is known only by its results."""
    findings: tuple[str, ...] = ()
    """Of a data set, its label columns."""
    about: str = ""
    modality: str | None = None
    has_results: bool = False
    has_weights: bool = False
    splits: tuple[str, ...] = ()

    @property
    def own_terms(self) -> set[str]:
        parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", self.name)
        return terms_of(" ".join((parted, *(self.findings * (self.kind != "data")))))

    @property
    def wider_terms(self) -> set[str]:
        return terms_of(" ".join((self.about, self.modality or "", *self.findings)))

    def suits(self, other: "Thing") -> bool:
        """Whether a model and a data set have a finding in common."""
        return bool(terms_of(" ".join(self.findings)) & terms_of(" ".join(other.findings)))


@dataclass(frozen=True)
class PastRun:
    id: str
    operation: str
    subject: str | None
    data: str | None
    candidate: str | None = None

    def __str__(self) -> str:
        of, on = f" of {self.subject}" * bool(self.subject), f" on {self.data}" * bool(self.data)
        return f"the “{self.operation}” run{of}{on}"


@dataclass(frozen=True)
class World:
    things: tuple[Thing, ...]
    """Each kind from the oldest."""
    runs: tuple[PastRun, ...]
    """From the newest."""
    focus: Focus
    holders_of: Callable[[str], list[str]]
    """The data sets that have an image of this name."""
    documents: Path
    """Where a file goes when no place is given."""

    def named(self, name: str | None) -> Thing | None:
        return next((at for at in self.things if at.name == name and at.kind != "data"), None)

    def run(self, run: str | None) -> PastRun | None:
        return next((at for at in self.runs if at.id == run), None)

    def of_kind(self, *kinds: Kind) -> list[Thing]:
        return [thing for thing in self.things if thing.kind in kinds]

    def free_name(self, stem: str) -> str:
        taken = {thing.name.casefold() for thing in self.things}
        return next(name for name in _numbered(stem) if name.casefold() not in taken)

    def free_path(self, stem: str, suffix: str) -> Path:
        paths = (self.documents / f"{name}{suffix}" for name in _numbered(stem))
        return next(path for path in paths if not path.exists())


def terms_of(text: str) -> set[str]:
    """Its telling words, with one spelling for those that mean the same."""
    known = {word: group[0] for group in phrases().alike for word in group}
    words = (at if at in known else at.removesuffix("s") for at in words_of(text))
    return {known.get(at, at) for at in words if at[1:] and not at.isdigit()} - phrases().plain


def _numbered(stem: str) -> Iterable[str]:
    yield stem
    yield from (f"{stem}-{number}" for number in range(2, 100_000))
