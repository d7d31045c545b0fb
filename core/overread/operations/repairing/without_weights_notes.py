"""What a radiologist must know of a proposal, beyond the gate's verdict."""

from collections.abc import Iterator

import numpy as np

from overread.decline.sentences import caution
from overread.domain.audit import Estimate
from overread.domain.gate import Gate
from overread.domain.gate_wording import harm_text
from overread.domain.register import threshold_number
from overread.domain.repair import Trial
from overread.domain.results import Results
from overread.domain.scores import UNKNOWN
from overread.domain.wording import count, figure, join, label_text, per_thousand
from overread.metrics.proportions import proportion
from overread.operations.repairing.without_weights_cases import Parted
from overread.operations.repairing.without_weights_scope import Scope
from overread.repair.tool_changes import Weighing

_BEYOND_CHANCE = 3.5


def workload(scope: Scope, trial: Trial) -> Iterator[str]:
    """Counted on all the new studies, since it needs no labels."""
    for name, threshold in trial.thresholds.items():
        own = scope.new.of_finding(name)
        flags = own.flag == 1, np.where(np.isnan(own.score), own.flag == 1, own.score >= threshold)
        before, after = (_in_a_thousand(proportion(at, own.patients(), "")) for at in flags)
        yield (
            f"Flagged from a score of {threshold_number(threshold)}, {label_text(name)} would "
            f"raise {after} flags per 1,000 studies in place of {before}, n = {len(own):,}."
        )


def errors(parts: Parted, trial: Trial, seed: int) -> Iterator[str]:
    weighing = Weighing(parts.test, trial.thresholds, seed)
    for name in trial.thresholds:
        if not parts.assessment.samples[name][1].by_truth:
            missed, false = (
                " to ".join(map(_in_a_thousand, weighing.errors(name, truth))) for truth in (1, 0)
            )
            yield (
                f"Per 1,000 new studies, missed cases of {label_text(name)} would go from "
                f"{missed}, and false flags from {false}, "
                f"n = {len(parts.test.of_finding(name)):,}."
            )
    yield (
        "Balanced accuracy weighs a point of sensitivity like a point of specificity, which for a "
        "rare finding means many false flags for each case found. Judge whether that suits you."
    )


def limits(parts: Parted, gate: Gate) -> Iterator[str]:
    """What declined, and is not mended."""
    moved = {
        (at.label, at.metric): at.change.value for at in gate.changes if at.population == "new"
    }
    for row in parts.assessment.results:
        worsened = (moved.get((row.finding, row.metric)) or 0) < 0
        if row.finding and row.verdict == "declined" and worsened:
            yield (
                f"The decline was {harm_text(row.metric, row.finding)} for "
                f"{label_text(row.finding)}, and this proposal adds to them."
            )
        if row.finding and (row.metric, row.verdict) == ("auroc", "declined"):
            before, after = (figure(at, "auroc") for at in (row.reference, row.current))
            yield (
                f"The tool tells {label_text(row.finding)} from its absence less well than it did: "
                f"AUROC fell from {before} to {after}. No one threshold or recalibration for all "
                "these studies can mend that: it only trades missed cases for false flags."
            )


def way_forward(scope: Scope, parts: Parted, gate: Gate) -> Iterator[str]:
    if scanner := _changed_scanner(scope.old, scope.new, parts.findings):
        yield (
            f"The flag rate changed most on {scanner}, unlike the other scanners. Have it checked. "
            f'To propose a setting for it alone, add --scanner "{scanner}".'
        )
    outcomes = {at.kind: at.outcome for at in gate.checks}
    if (outcomes["gain"], outcomes["forgetting"]) == ("passed", "failed"):
        yield (
            "The setting that suits the new studies does not suit the old. If the cause is a "
            "fault, mend that instead. If studies like the old ones will not come again, repeat "
            "this with --lasting-change."
        )


def grounds(scope: Scope, parts: Parted) -> Iterator[str]:
    """How the labels were used, and what the proposal was compared with."""
    if doubt := caution(parts.assessment):
        yield doubt
    samples = [at for pair in parts.assessment.samples.values() for at in pair if len(at.studies)]
    if any(at.weighted for at in samples):
        yield (
            "Only some studies are labelled, so fitting and every figure weigh them back to all "
            "the studies of their period, by flag. This assumes that among flagged studies, and "
            "among unflagged ones, having the finding made a label no more likely."
        )
    if any(at.by_truth for at in samples):
        yield (
            "Labels chosen by the truth are counted as they are. This assumes that the tool's "
            "answer played no part in choosing them."
        )
    unused = sum(
        at.left_out
        + at.known_misses
        + int(((at.studies.truth == UNKNOWN) | np.isnan(at.studies.score)).sum())
        for at in samples
    )
    if unused:
        yield (
            f"Left out: {count(unused, 'label')} uncertain, without a score, or chosen in a way "
            "that cannot be weighted with the rest."
        )
    yield from parts.omissions
    if scope.new.patient_id.equals("").any():
        yield (
            "A study with no patient id in the results or the labels counts as a patient of its "
            "own. If some patients have several, they may be on both sides of the test, and the "
            "intervals are too narrow."
        )
    if irregular := [at for at in parts.findings if not _follows(scope.new.of_finding(at))]:
        yield (
            f"The flags for {join(list(map(label_text, irregular)))} follow no single threshold on "
            "the score: the threshold was changed, or the tool has further rules. 'Before' is the "
            "flags as they were raised, and 'after' is the threshold alone."
        )


def _follows(results: Results) -> bool:
    cleared, flagged = (results.score[results.flag == at] for at in (0, 1))
    # Rounded scores may tie across the threshold.
    return bool(np.nanmax(cleared, initial=-np.inf) <= np.nanmin(flagged, initial=np.inf))


def _changed_scanner(old: Results, new: Results, findings: list[str]) -> str | None:
    """The one whose odds of a flag moved most, if it moved otherwise than the rest."""
    if len(scanners := list(filter(None, new.scanner.used()))) < 2:
        return None
    for finding in findings:
        sides, moves = (old.of_finding(finding), new.of_finding(finding)), {}
        for name in scanners:
            cells = [
                np.bincount(2 * at.scanner.equals(name) + at.flag, minlength=4) for at in sides
            ]
            counts = np.reshape(cells, (2, 2, 2)) + 0.5
            rest, own = np.diff(np.log(counts[..., 1] / counts[..., 0]), axis=0)[0]
            if abs(own) > abs(rest):
                moves[name] = abs(own - rest) / np.sqrt((1 / counts).sum())
        if max(moves.values(), default=0) > _BEYOND_CHANCE:
            return max(moves, key=moves.__getitem__)
    return None


def _in_a_thousand(share: Estimate) -> str:
    value, low, high = (per_thousand(at or 0.0) for at in (share.value, share.low, share.high))
    return f"{value} ({low} to {high})"
