from typing import Annotated

from overread.domain.errors import ApprovalRequired
from overread.operations.fields import Argument, UserPath
from overread.operations.operation import Context, Request
from overread.store.files import check_destination


class WriteZip(Request):
    out: Annotated[UserPath, Argument("X.zip")]

    def check(self, context: Context) -> None:
        check_destination(self.out, ".zip")
        # It may be the only backup, or a zipped export of studies.
        if self.out.exists() and not context.approved:
            raise ApprovalRequired(
                f"{self.out} exists. Give another name, or add --yes to replace it."
            )
