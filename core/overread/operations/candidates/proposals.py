"""What is left to do once a proposal for a tool without weights is approved."""

import shlex
from collections.abc import Iterator

import numpy as np

from overread.domain.change_wording import proposal_text
from overread.domain.errors import InputError
from overread.domain.register import threshold_number
from overread.domain.repair import Repair
from overread.domain.scores import UNKNOWN
from overread.domain.wording import count
from overread.store.workspace import Workspace


def vendor_advice(workspace: Workspace, repair: Repair) -> Iterator[str]:
    thresholds, tool = repair.chosen.thresholds, shlex.quote(repair.tool)
    if not thresholds:
        raise InputError(
            f"'{repair.candidate}' proposes no change, so there is nothing to approve."
        )
    yield (
        f"Overread cannot change '{repair.tool}'. Its recorded threshold and its past flags stay "
        "as they are."
    )
    yield f"Ask the vendor to {proposal_text(repair)}, and to tell you from which day."
    yield (
        f"Then log that day: `overread event add --tool {tool} --date YYYY-MM-DD --kind upgrade "
        '--text "New threshold in effect"`'
    )
    with workspace.tool_files.reading(repair.tool) as file:
        results = file.results().standing()
    own = [results.of_finding(name) for name in thresholds]
    if unflagged := sum(int(((at.flag == UNKNOWN) & np.isfinite(at.score)).sum()) for at in own):
        yield (
            "Leave the threshold in the tool's record as it is: it decides the flags of "
            f"{count(unflagged, 'past result')} that came with only a score, and a new one would "
            "rewrite them. Ask the vendor to send its flags from that day on."
        )
        return
    settings = (shlex.quote(f"{name}={threshold_number(at)}") for name, at in thresholds.items())
    yield (
        "Once it holds for all the tool's studies, record it: `overread tool set "
        f"{tool} --finding {' --finding '.join(settings)}`"
    )
