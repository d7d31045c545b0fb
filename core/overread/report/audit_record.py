"""The sections of an audit's report that say what was done, and what follows from it."""

import shlex
from collections.abc import Iterator
from itertools import groupby

from reportlab.lib.units import inch
from reportlab.platypus import CondPageBreak, Flowable, KeepTogether

from overread.domain import audit_wording, wording
from overread.domain.audit import FALSE_FINDING_SHARES
from overread.domain.audit_run import Audit
from overread.domain.debate_table import debate_section
from overread.domain.signature import Signer
from overread.report.closing import signed_record
from overread.report.layout import Content, table, text
from overread.report.sections import set_section

_SHARES = {family: f"{share * 100:g}%" for family, share in FALSE_FINDING_SHARES.items()}
_LIMITS = (
    "The shifts are simulations on finished images at the model's input size, applied one at a "
    "time except in a scenario. They are no substitute for testing on images from the real "
    "equipment.",
    "Only the shifts and levels in the plan were tested. Holding means no worse than the "
    "baseline by the limit; it does not mean that the baseline is good enough.",
    "Which levels are met in practice is the catalogue's judgement, not a local measurement, "
    "except for levels that were measured against another site's studies.",
    "The labels are taken as true. PPV, NPV and flag rates hold only at this data set's "
    "prevalence. Each study counts as one case.",
    "Intervals are 95%, from a Bayesian bootstrap of patients, and are not adjusted for their "
    "number. With labels, a fall under a shift is tested by an exact paired test on patients, "
    f"one-sided at {_SHARES['shifts']} after Holm's adjustment over all the shifts' tests; or, "
    "without that adjustment, by its whole interval lying beyond the limit.",
    f"The audit allows a 5% chance of any false finding, shared out as {_SHARES['shifts']} for the "
    f"shifts, {_SHARES['early_looks']} for stopping early, {_SHARES['subgroups']} for subgroups "
    f"and {_SHARES['shortcuts']} for shortcuts.",
    "A subgroup that does worse may differ in other ways too. Only the shortcuts that are listed "
    "were looked for.",
)
_SEEDED = (
    "The command gives the same figures, but does not know which levels were measured at the "
    "other site, and so may rank the findings differently."
)


def plan(audit: Audit) -> Iterator[Flowable]:
    chosen = audit.plan
    worse = {
        "miss": "A missed case counts as the worse error, and is ranked higher.",
        "false_flag": "A false flag counts as the worse error, and is ranked higher.",
        "equal": "Missed cases and false flags are ranked equally.",
    }
    yield text("The plan and its reasons", "heading")
    if chosen.context:
        yield text(f"Place of use: {chosen.context}")
    yield text(f"{wording.planner_text(chosen)} {worse[chosen.worse_error]}")
    yield text("Metrics", "subheading")
    rows = [
        (wording.metric_title(at), at.reason, wording.chooser_text(at)) for at in chosen.metrics
    ]
    yield table(("Metric", "Why", "Chosen by"), rows, (2.6, 6, 2.2))
    if chosen.shifts:
        alike = groupby(chosen.shifts, lambda at: (at.reason, wording.chooser_text(at)))
        shifts: list[list[Content]] = [
            [[text(wording.shift_levels_text(at), "cell") for at in group], reason, chooser]
            for (reason, chooser), group in alike
        ]
        # Keeping the title with the whole table would leave the page before it empty.
        yield CondPageBreak(1.5 * inch)
        yield text("Shifts", "above_long_table")
        yield table(("Shift and levels", "Why", "Chosen by"), shifts, (5.2, 4.2, 1.4))
    if chosen.debate:
        yield from set_section(debate_section(chosen))


def recommendations(audit: Audit) -> Iterator[Flowable]:
    yield text("Recommendations", "heading")
    if not audit.advice:
        yield text("There is no finding that has a remedy.")
        return
    yield text("For the department", "subheading")
    for advice in audit.advice:
        yield text(f"{advice.title}: {advice.text}", "bullet")
    if audit.augmentations:
        rows = [(at.text, at.transform or "In the exported code") for at in audit.augmentations]
        yield KeepTogether(
            [
                text("For the model's author: augmentations to train with", "subheading"),
                table(("Augmentation", "torchvision transform"), rows, (3, 2)),
                text(audit_wording.augmentation_caveat(audit), "small"),
            ]
        )


def limits(audit: Audit) -> Iterator[Flowable]:
    yield text("Limits", "heading")
    yield from (text(limit, "bullet") for limit in (*audit.notes, *_LIMITS))


def repetition(audit: Audit, signer: Signer) -> Iterator[Flowable]:
    model, data, origin, spec = audit.model, audit.data, audit.provenance, audit.model.card.input
    precision = "its own precision" if "onnx" in model.library.lower() else "float32"
    rows: list[tuple[str, str | Flowable]] = [
        ("Model", f"{model.card.architecture} from {model.library}, run in {precision}"),
        ("Decision", f"It {wording.decision_rule(model.card)}"),
        ("Weights", text(model.sha256, "mono")),
        (
            "Input",
            f"{wording.intensity_text(spec)}; {spec.resize} to {' × '.join(map(str, spec.shape))}; "
            f"{spec.channels} channel(s); range {list(spec.range)}; mean {list(spec.mean)}; "
            f"std {list(spec.std)}; outputs are {model.card.output}",
        ),
        (
            "Images",
            f"{wording.images_and_volumes(data.images, data.volumes)} used; "
            f"{data.outside_split:,} outside the split; {data.excluded:,} outside the inclusion "
            f"rules; {len(data.unreadable):,} unreadable; at import, "
            f"{wording.count(data.files_refused, 'file')} refused and "
            f"{data.files_skipped:,} skipped",
        ),
        ("Included", wording.capitalised(data.inclusion.text)),
        ("Labels", data.label_source),
        ("Cases", text(data.sha256, "mono")),
        ("Label table", text(data.label_table_sha256 or "none", "mono")),
        ("Scores", text(origin.scores_sha256, "mono")),
        ("Seed", f"{origin.seed}, with {origin.resamples:,} resamples"),
        (
            "Device",
            f"{'; '.join(origin.devices)}. {origin.scores_computed:,} scores computed and "
            f"{origin.scores_from_cache:,} reused from earlier runs",
        ),
        ("Scoring", audit_wording.scoring_text(audit)),
        ("Versions", ", ".join(f"{name} {at}" for name, at in origin.versions.items())),
        ("Command", text(_command(audit), "mono")),
    ]
    remark = _SEEDED * bool(audit.plan.observed)
    yield signed_record(rows, signer, "To repeat this audit", remark)


def _command(audit: Audit) -> str:
    if audit.data.repair_part:
        return "None: a repair chose these cases, and running it again repeats this audit."
    # The bare name would come to mean a later version.
    model = f"{audit.model.name}@{audit.model.version}"
    words = ["overread", "audit", "--model", model, "--data", audit.data.name]
    if audit.data.split:
        words += ["--split", audit.data.split]
    if audit.data.label_column:
        words += ["--label-column", audit.data.label_column]
    if audit.data.per_image:
        words.append("--per-image")
    if not audit.labelled:
        words.append("--no-labels")
    shifts = [
        (at.name, [each for each in at.levels if each is not None]) for at in audit.plan.shifts
    ]
    metrics = [(at.name, list(at.parameters.values())) for at in audit.plan.metrics]
    for flag, choices in (("--shift", shifts or [("none", [])]), ("--metric", metrics)):
        for name, values in choices:
            numbers = ",".join(f"{value:.12g}" for value in values)
            words += [flag, f"{name}={numbers}" if numbers else name]
    words += ["--seed", str(audit.provenance.seed), "--tolerance", f"{audit.plan.tolerance:g}"]
    words += ["--worse-error", audit.plan.worse_error]
    for at in audit.plan.floors:
        finding = f"{at.label}:" if at.label else ""
        words += ["--require", f"{finding}{at.measure}>={at.bar:.12g}"]
    words.append("--probes" if audit.plan.probes else "--no-probes")
    if audit.provenance.exhaustive:
        words.append("--exhaustive")
    for name in audit.subgroups.columns_asked:
        words += ["--subgroup", name]
    return shlex.join(words)
