"""The approver's signature, and a personal key for one who has none."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field, SecretStr

from overread.domain.errors import InputError
from overread.domain.record import Record
from overread.domain.signature import Signer, Verification
from overread.jobs.tasks import ApprovePdf, MakeKey
from overread.operations.fields import Argument, NewName, UserPath
from overread.operations.operation import Context, Request, operation
from overread.operations.reports import PASSWORD_VARIABLE, ReportOptions, Verify, keep_report
from overread.store.files import check_destination, replacing, write_whole

SHORTEST_PASSWORD = 10
_LONGEST_COMMON_NAME = 64


class Countersign(ReportOptions, Verify):
    out: Annotated[UserPath, Argument("Y.pdf")] = Field(description="may be the same file")
    note: str = Field("", max_length=200, description="printed in the approver's block")
    no_images: Annotated[bool, Argument(hidden=True)] = False
    workstation_key: Annotated[bool, Argument(hidden=True)] = False

    def needs_approval(self) -> str:
        return "signing the report as its approver"


class Countersigned(Verification):
    run: str
    title: str
    report: Path

    def lines(self) -> Iterator[str]:
        yield f"Approved by {self.signers[-1].name}: {self.title}\nReport: {self.report}"


class CreateKey(Request):
    name: NewName = Field(description="the person, as signatures should name them")
    out: Annotated[UserPath, Argument("KEY.p12")] = Field(
        description=f"locked with the password in {PASSWORD_VARIABLE}"
    )
    key_password: Annotated[SecretStr | None, Argument(hidden=True)] = Field(None, exclude=True)


class KeyCreated(Record):
    key: Path
    root: Path
    signer: Signer

    def lines(self) -> Iterator[str]:
        yield f"The key of {self.signer.name} is in {self.key}, locked with its password."
        yield (
            "No authority vouches for the name. The key is trusted only where "
            f"{self.root.name} has been added as a root, so hand that file over in person."
        )


@operation("countersign", recorded=True, asking_approves=True)
def countersign(context: Context, request: Countersign) -> Countersigned:
    """Approve a committee report, by signing after its author."""
    workspace = context.workspace
    check_destination(request.out, ".pdf")
    order = ApprovePdf(request.order(workspace), request.key_choice(workspace), request.note)
    context.job.report("Checking and signing the report")
    signed, title, found = context.workers.ask(order, context.job)
    result = Countersigned(**dict(found), run=context.run_id, title=title, report=request.out)
    context.record(result)
    # Signing in place replaces what may be the only copy, so it is never taken away again.
    is_only_copy = request.out.exists() and request.out.samefile(request.file)
    title = f"{title} (approved)"
    keep_report(workspace, result.run, title, signed, request.out, is_only_copy=is_only_copy)
    return result


@operation("key create", in_history=True)
def create_key(context: Context, request: CreateKey) -> KeyCreated:
    """Make a personal signing key with a password, for someone whose hospital issues none."""
    given = request.key_password.get_secret_value() if request.key_password else None
    password = given or os.environ.get(PASSWORD_VARIABLE, "")
    if len(password) < SHORTEST_PASSWORD:
        raise InputError(
            f"A key needs a password of at least {SHORTEST_PASSWORD} characters. On the command "
            f"line, put it in {PASSWORD_VARIABLE}."
        )
    if len(request.name.encode()) > _LONGEST_COMMON_NAME:
        raise InputError(f"A certificate's name holds {_LONGEST_COMMON_NAME} bytes. Shorten it.")
    check_destination(request.out, ".p12")
    root = request.out.with_suffix(".root.pem")
    if taken := next((path for path in (request.out, root) if path.exists()), None):
        raise InputError(f"{taken} exists, and a key is never replaced. Choose another name.")
    context.job.report("Making the key")
    bundle, certificate, signer = context.workers.ask(MakeKey(request.name, password), context.job)
    write_whole(root, certificate)
    with replacing(request.out, private=True) as stream:
        stream.write(bundle)
    return KeyCreated(key=request.out, root=root, signer=signer)
