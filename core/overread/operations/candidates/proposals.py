"""What is left to do once a proposal for a tool without weights is approved."""

from overread.domain.register import threshold_number
from overread.domain.repair import Repair
from overread.domain.wording import join


def vendor_advice(repair: Repair) -> tuple[str, ...]:
    asked = [
        f"{finding} from a score of {threshold_number(threshold)}"
        for finding, threshold in repair.chosen.thresholds.items()
    ]
    only = f", for {repair.only_for} only" if repair.only_for else ""
    return (
        f"Overread cannot change '{repair.tool}'. Its recorded threshold and its past flags stay "
        "as they are.",
        f"Ask the vendor to flag {join(asked)}{only}.",
        "On the day that this takes effect, log it with `overread event add`.",
    )
