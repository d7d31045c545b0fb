"""Reading and checking the record of who did what."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.history import Chain, Deed
from overread.domain.record import Record
from overread.domain.wording import local_time
from overread.operations.fields import Argument, UserPath
from overread.operations.operation import Context, Request, operation
from overread.store.files import check_destination, write_whole
from overread.tables.writing import records_csv


class ShowHistory(Request):
    limit: Annotated[int, Argument("N")] = Field(50, ge=0, description="the newest N; 0 for all")
    seal: Annotated[str | None, Argument("NUMBER:SHA256")] = Field(
        None, description="also check this seal, from an earlier report or self-test"
    )
    csv: Annotated[UserPath | None, Argument("X.csv")] = Field(
        None, description="write every entry"
    )


class HistoryShown(Record):
    intact: bool
    chain: Chain
    seal_found: bool | None
    entries: tuple[Deed, ...]
    """Newest first."""
    csv: Path | None

    def lines(self) -> Iterator[str]:
        for deed in reversed(self.entries):
            run = f"  [{deed.run}]" if deed.run else ""
            yield f"{deed.number:>5}  {local_time(deed.at)}  {deed.who}  {deed.what}{run}"
        yield f"History: {self.chain}"
        yield from (f"  {fault}" for fault in self.chain.faults)
        if self.seal_found:
            yield "The seal is there, so nothing up to it has been changed."


@operation("history")
def show_history(context: Context, request: ShowHistory) -> HistoryShown:
    """Show who did what in this workspace, and check that the record has not been altered."""
    history = context.workspace.history
    chain, deeds, found = history.check(), history.deeds(), None
    if request.seal:
        number, sha256 = _read_seal(request.seal)
        if not (found := history.hash_at(number) == sha256):
            lost = (
                "the seal is not there: this is another workspace, or it was rewritten or restored"
            )
            chain = chain.model_copy(update={"faults": (*chain.faults, lost)})
    if request.csv:
        check_destination(request.csv, ".csv")
        write_whole(request.csv, records_csv(Deed, deeds[::-1]))
    return HistoryShown(
        intact=not chain.faults,
        chain=chain,
        seal_found=found and not chain.faults,
        entries=tuple(deeds[: request.limit or None]),
        csv=request.csv,
    )


def _read_seal(text: str) -> tuple[int, str]:
    # Copying from a PDF can add a line break.
    number, _, sha256 = "".join(text.split()).lower().partition(":")
    if not (number.isdecimal() and len(number) < 18 and len(sha256) == 64):
        raise InputError("A seal is a number, a colon and 64 letters and digits. Copy all of it.")
    return int(number), sha256
