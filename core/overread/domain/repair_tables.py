"""A finished repair, as tables of words and as lines for the terminal."""

import shlex
from collections.abc import Iterator

from overread.domain import catalogue, gate_tables, wording
from overread.domain.gate_wording import POPULATION_WORDS
from overread.domain.policy import Policy, PolicyShift
from overread.domain.repair import Remedy, Repair, Trial
from overread.domain.sections import Cell, Section, section_lines
from overread.domain.training import Anchor, Part, Role, Training, Unfreezing
from overread.domain.wording import capitalised, count, join, label_text

REMEDY_WORDS: dict[Remedy | None, str] = {
    None: "As it was",
    "threshold": "New threshold",
    "recalibration": "Recalibration",
    "batch_norm": "Batch-norm adaptation",
    "fine_tuning": "Fine-tuning",
}
_ROLE_WORDS: dict[Role, str] = {"fit": "Fitting", "select": "Selecting", "test": "Testing"}
_LAYER_WORDS: dict[Unfreezing, str] = {
    "full": "All",
    "partial": "The later ones",
    "head": "The last one",
    "gradual": "More and more, from the last",
}
_ANCHOR_WORDS: dict[Anchor, str] = {"none": "None", "l2sp": "L2-SP", "fisher": "Fisher-weighted"}


def remedies(repair: Repair) -> Section:
    populations = [at for at in POPULATION_WORDS if any(at in of.selection for of in repair.trials)]

    def row(trial: Trial) -> list[str | Cell]:
        name = REMEDY_WORDS[trial.remedy]
        figures = (trial.selection.get(at) for at in populations)
        return [
            f"{name} (chosen)" if trial.remedy == repair.remedy else name,
            *(wording.figure(at, "balanced_accuracy") if at else "" for at in figures),
            _duration(trial.seconds) if trial.remedy and not trial.not_tried else "",
            f"Not tried: {trial.not_tried}" if trial.not_tried else trial.change,
        ]

    sizes = {at: found.n for trial in repair.trials for at, found in trial.selection.items()}
    columns = (f"{capitalised(POPULATION_WORDS[at])}, n = {sizes[at]:,}" for at in populations)
    return Section(
        "Remedies, cheapest first",
        ("Remedy", *columns, "Time", "What it changes"),
        (2.2, *[2.5] * len(populations), 1.2, 4),
        [row(trial) for trial in repair.trials],
        f"{repair.why_chosen} The figures are balanced accuracy on the cases that chose the "
        "remedy, so they flatter it.",
    )


def policy_shifts(policy: Policy) -> Section:
    rows = [
        [catalogue.shift(at.shift).title, _levels(at), f"{at.probability:.0%}", at.reason]
        for at in policy.shifts
    ]
    caption = f"{policy.untouched:.0%} of the images are left as they are."
    if policy.audit:
        caption += f" Made from audit {policy.audit}."
    header = ("Shift", "Levels", "Chance", "Why")
    return Section("Augmentation policy", header, (2.2, 3, 1, 5), rows, caption)


def left_out(policy: Policy) -> Section:
    rows = [[catalogue.shift(at.shift).title, at.reason] for at in policy.left_out]
    return Section("Left out of the policy", ("Shift", "Why"), (2.2, 9), rows)


def data_used(parts: tuple[Part, ...]) -> Section:
    rows = [
        [
            _ROLE_WORDS[part.role],
            capitalised(POPULATION_WORDS[part.population]),
            f"{part.data}, split {part.split}" if part.split else f"{part.data}, Overread's split",
            f"{part.studies:,}",
            f"{part.patients:,}",
            ", ".join(f"{label_text(name)} {n:,}" for name, n in part.present.items()),
            part.sha256[:12],
        ]
        for part in parts
    ]
    return Section(
        "Data used",
        ("For", "Kind", "Data", "Studies", "Patients", "With the finding", "SHA-256"),
        (1.2, 1.3, 3.2, 1, 1.1, 3, 1.8),
        rows,
        "No patient served two purposes.",
    )


def training_settings(training: Training) -> Section:
    settings, points = training.settings, training.curve.points
    taken = points[-1].step if points else settings.steps
    steps = f"{taken:,} of {settings.steps:,}, stopped early" if training.stopped_early else taken
    anchor = _ANCHOR_WORDS[settings.anchor]
    if settings.anchor != "none":
        anchor += f", strength {settings.anchor_strength:g}"
    drawn = "classes drawn equally often" if settings.resample else "images drawn as they come"
    rows = [
        ["Steps", f"{steps}, in batches of {settings.batch_size:,}"],
        ["Weights kept", f"From step {training.best_step:,}"],
        ["Learning rate", f"{settings.learning_rate:g}, weight decay {settings.weight_decay:g}"],
        [
            "Layers trained",
            f"{_LAYER_WORDS[settings.unfreeze]}: {count(training.trained_parameters, 'weight')}",
        ],
        ["Anchor to the original", anchor],
        ["Loss", f"{capitalised(settings.loss)}; {drawn}"],
        ["Ran on", f"{training.device}, {training.precision}, for {_duration(training.seconds)}"],
        ["Seed", str(settings.seed)],
    ]
    if "new" in training.curve.start:
        rows.insert(5, ["Replay", f"{settings.replay:.0%} of each batch is old cases"])
    if training.resumed_from is not None:
        rows.append(["Resumed", f"At step {training.resumed_from:,}"])
    return Section("Training", ("Setting", "Value"), (2.6, 8), rows)


def method_sections(repair: Repair) -> list[Section]:
    """How the candidate was made."""
    every = [remedies(repair)]
    if repair.policy:
        every += [policy_shifts(repair.policy), left_out(repair.policy)]
    every.append(data_used(repair.parts))
    if repair.training:
        every.append(training_settings(repair.training))
    return [section for section in every if section.rows]


def repair_lines(repair: Repair, *, with_next_step: bool = True) -> Iterator[str]:
    gate = repair.gate
    yield f"{gate.headline}."
    yield f"{repair.candidate}, made from {repair.tool}: {REMEDY_WORDS[repair.remedy].lower()}."
    yield gate.summary
    # Sentences make a table too wide for a terminal.
    yield "\nChecks"
    for name, outcome, found, criterion in gate_tables.checks(gate).rows:
        yield f"  {name}: {outcome}\n    {found}"
        if criterion:
            yield f"    Criterion: {criterion}"
    for section in gate_tables.before_and_after(gate):
        yield from section_lines(section)
    yield from section_lines(gate_tables.what_got_worse(gate))
    if not gate.worse:
        yield f"\n{gate_tables.NOTHING_WORSE}"
    for section in (gate_tables.under_shift(gate), *method_sections(repair)):
        yield from section_lines(section)
    yield ""
    yield from (f"Note: {note}" for note in dict.fromkeys((*gate.notes, *repair.notes)))
    if gate.comparison:
        yield f"Both models' audits: overread show-comparison {gate.comparison}"
    yield f"Run: {repair.run}"
    yield f"\n{repair.warning}"
    if with_next_step:
        yield next_step(repair)


def next_step(repair: Repair) -> str:
    if not repair.accepted:
        return f"{repair.tool} stays as it is: {repair.candidate} did not pass the gate."
    return (
        f"{repair.tool} stays as it is until a named person approves the candidate: "
        f"overread candidate approve {shlex.quote(repair.candidate)} --by PERSON"
    )


def _levels(shift: PolicyShift) -> str:
    text = catalogue.shift(shift.shift).range_text(shift.low, shift.high)
    broke = join([f"{at:g}" for at in shift.broke_at if at is not None])
    return f"{text}; worse at {broke}" if broke else text


def _duration(seconds: float) -> str:
    if seconds < 1:
        return "under 1 s"
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
