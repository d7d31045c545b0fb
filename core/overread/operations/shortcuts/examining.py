from overread.domain.shortcuts import Shortcuts
from overread.operations.audited import Audited
from overread.operations.operation import Context

TRAITS_VERSION = 1


def examine_shortcuts(context: Context, audited: Audited) -> Shortcuts:
    return Shortcuts()
