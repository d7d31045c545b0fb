from overread.domain.subgroups import Subgroups
from overread.operations.audited import Audited
from overread.operations.operation import Context, Request
from overread.operations.selection import Selection


class SubgroupChoice(Request):
    def check_subgroups(self, selection: Selection) -> None:
        """Refuses a bad choice before the long work."""


def examine_subgroups(context: Context, request: SubgroupChoice, audited: Audited) -> Subgroups:
    return Subgroups()
