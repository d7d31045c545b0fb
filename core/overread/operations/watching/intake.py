"""Importing the files that have arrived, as far as that needs no guess."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from overread.domain.cases import Excluded
from overread.domain.errors import Damaged, InputError
from overread.domain.imports import Imported, Layout, Refusal
from overread.domain.watching import CONFIRM, Problem
from overread.domain.wording import count, join
from overread.feeds.messages.tabulating import NO_RESULT
from overread.operations.file_list import FileList
from overread.operations.message_tables import is_messages, read_messages
from overread.operations.operation import Context
from overread.operations.results.importing import run_import
from overread.operations.results.requests import ImportResults
from overread.operations.results.sources import recall
from overread.operations.watching.arrivals import Arrivals
from overread_models.card import name_key

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
_MESSAGE_NUMBER = re.compile(r", message \d+$")


@dataclass
class Intake:
    context: Context
    tool: str
    arrivals: Arrivals
    confirm: bool
    imports: list[Imported] = field(default_factory=list)
    used: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def take_all(self) -> None:
        others = []
        for name in self.arrivals.fresh:
            path = self.arrivals.folder / name
            if path.suffix.lower() not in _TABLES or is_messages(path):
                others.append(name)
                continue
            with self._reporting(name):
                if not path.is_file():
                    raise InputError("it is not a file of its own; if it is zipped, unpack it")
                self._take_table(name)
        with self._reporting(""):
            self._take_messages(others)

    @contextmanager
    def _reporting(self, name: str) -> Iterator[None]:
        """One bad file does not hold up the rest."""
        try:
            yield
        except Damaged:
            raise
        except InputError as error:
            self.problems.append(Problem(kind="unusable", file=name, reason=str(error)))

    def _take_table(self, name: str) -> None:
        request = ImportResults(file=self.arrivals.folder / name, tool=self.tool)
        trial = run_import(self.context, request.model_copy(update={"dry_run": True}))
        if self.arrivals.has_changed(name):
            return
        doubts = _doubts(trial.mapping, recall(self.context, request).layouts)
        if doubts and not self.confirm:
            reason = f"its columns are not confirmed. It would be read with {doubts}. {CONFIRM}"
            self.problems.append(Problem(kind="unconfirmed", file=name, reason=reason))
            return
        self.imports.append(done := run_import(self.context, request))
        self.used.append(name)
        if done.refused:
            first = f"{done.refused[0].place}: {done.refused[0].reason}"
            reason = f"{count(done.refused_rows, 'row')} refused. The first is {first}."
            self.problems.append(Problem(kind="partly", file=name, reason=reason))

    def _take_messages(self, names: list[str]) -> None:
        """All at once, as one import, since a sender may write a file for each study."""
        if not names:
            return
        request = ImportResults(file=self.arrivals.folder, tool=self.tool)
        read = read_messages(self.context, request, FileList(self.arrivals.folder, names))
        if len(still := [at for at in names if not self.arrivals.has_changed(at)]) < len(names):
            self._take_messages(still)
            return
        if read.new_findings and not self.confirm:
            # All wait: without the messages that name it, the other findings' rates would shift.
            codes = {at.partition(":")[2]: code for at, code in read.legend.mapping.items()}
            guesses = join([f"'{at}' from {codes.get(at, 'its name')}" for at in read.new_findings])
            reason = (
                f"The messages in {count(len(names), 'file')} are not imported, as they have a "
                f"finding that is not confirmed: {guesses}. {CONFIRM}"
            )
            self.problems.append(Problem(kind="unconfirmed", reason=reason))
            return
        faults: list[Excluded | Refusal] = [*read.refused]
        if read.origins:
            self.imports.append(done := run_import(self.context, request, messages=read))
            faults += done.refused[len(faults) :]
        faults += [each for each in read.skipped if each.reason.startswith(NO_RESULT)]
        self._account_for(names, read.origins, faults)

    def _account_for(
        self, names: list[str], origins: Sequence[str], faults: list[Excluded | Refusal]
    ) -> None:
        by_file: dict[str, list[Excluded | Refusal]] = defaultdict(list)
        for fault in faults:
            by_file[_MESSAGE_NUMBER.sub("", fault.file)].append(fault)
        fruitful = {_MESSAGE_NUMBER.sub("", origin) for origin in origins}
        for name in names:
            if name in fruitful or name not in by_file:
                (self.used if name in fruitful else self.skipped).append(name)
            if own := by_file.get(name):
                where = own[0].file.removeprefix(name).removeprefix(", ")
                reason = f"{where}: " * bool(where) + own[0].reason
                reason += f" (and {len(own) - 1:,} more)" * bool(own[1:])
                kind = "partly" if name in fruitful else "unusable"
                self.problems.append(Problem(kind=kind, file=name, reason=reason))


def _doubts(mapping: dict[str, str], layouts: Sequence[Layout]) -> str:
    """A column is no guess if it was confirmed before, or bears its field's very name."""
    confirmed = {(name, name_key(column)) for at in layouts for name, column in at.mapping.items()}
    doubts = [
        f"'{column}' as {name}"
        for name, column in mapping.items()
        if name_key(column) != name_key(name) and (name, name_key(column)) not in confirmed
    ]
    # Undated results would be missing from the chart, which would look like an outage.
    if "study_date" not in mapping and not any("study_date" not in at.mapping for at in layouts):
        doubts.append("no study date")
    return join(doubts)
