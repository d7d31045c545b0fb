"""What a repair changed on a card, and who decided on it, in words."""

from collections.abc import Mapping

from overread.domain.candidates import RepairSummary
from overread.domain.register import threshold_number
from overread.domain.repair import Repair
from overread.domain.wording import join, label_text, local_time
from overread_models.card import Calibration, ModelCard


def _calibration_text(line: Calibration) -> str:
    return f"slope {line.slope:.6g} and intercept {line.intercept:.6g} on the logit"


def flagging_text(thresholds: Mapping[str, float]) -> str:
    rules = [
        f"{label_text(finding)} from a score of {threshold_number(threshold)}"
        for finding, threshold in thresholds.items()
    ]
    return join(rules)


def proposal_text(repair: Repair) -> str:
    """What a vendor is asked to do. A recalibration, too, ends in a threshold on its scores."""
    only = f" (only for {repair.only_for})" * bool(repair.only_for)
    return f"flag {flagging_text(repair.chosen.thresholds)}{only}"


def rule_changes(before: ModelCard, after: ModelCard) -> list[str]:
    changes = []
    for finding in after.findings:
        name, (old, new) = label_text(finding), (at.threshold(finding) for at in (before, after))
        if old != new:
            changes.append(
                f"Threshold for {name}: from {threshold_number(old)} to {threshold_number(new)}."
            )
        if (line := after.calibration.get(finding)) != before.calibration.get(finding):
            changes.append(
                f"Calibration for {name}: {_calibration_text(line) if line else 'none'}."
            )
    return changes


def approver_text(summary: RepairSummary) -> str:
    if (approval := summary.approval) is None:
        return "Nobody has approved it."
    said = f"Approved by {approval.by}, {local_time(approval.decided_at)}."
    if summary.standing == "rolled_back":
        last = summary.decisions[-1]
        said += f" Withdrawn by {last.by}, {local_time(last.decided_at)}."
    return said
