"""The gate's judgement of a candidate, as tables of words."""

from overread.domain import wording
from overread.domain.gate import Change, Gate, Setback, ShiftChange
from overread.domain.gate_wording import (
    CHECK_WORDS,
    OUTCOME_WORDS,
    SHOWN_AS,
    harm_text,
    measure_text,
    metric_name,
    place_of,
)
from overread.domain.sections import Cell, Section
from overread.domain.wording import capitalised, count, label_text

NOTHING_WORSE = "Nothing that was measured got worse to a degree that matters."
_MOST_UNSHOWN = 10
_FIGURES = ("Before", "After", "Change", "n")
_FIGURE_SHARES = (2.5, 2.5, 3, 1.2)


def checks(gate: Gate) -> Section:
    rows: list[list[str | Cell]] = [
        [
            CHECK_WORDS[check.kind],
            Cell(OUTCOME_WORDS[check.outcome], SHOWN_AS.get(check.outcome)),
            f"{check.text} {check.to_settle}".strip(),
            check.criterion,
        ]
        for check in gate.checks
    ]
    return Section(
        "Checks",
        ("Check", "Outcome", "What was found", "Criterion"),
        (1.4, 1.6, 5, 3.6),
        rows,
        "A failed check rejects the candidate. Acceptance needs a pass on gain and forgetting.",
    )


def before_and_after(gate: Gate) -> list[Section]:
    """A table for each population and split, beginning with that on which the gain is judged."""
    places: dict[str, list[Change]] = {}
    for found in gate.changes:
        places.setdefault(place_of(found), []).append(found)
    return [_population(place, found) for place, found in places.items()]


def what_got_worse(gate: Gate) -> Section:
    """It has no rows if nothing did: say `NOTHING_WORSE` in its place."""
    listed = [at for at in gate.worse if at.shown]
    listed += [at for at in gate.worse if not at.shown][:_MOST_UNSHOWN]
    several = any(found.label is None for found in gate.changes)
    rows: list[list[str | Cell]] = [
        [
            capitalised(at.subject) + (f": {label_text(at.label)}" if several and at.label else ""),
            _harm(at),
            *_figures(at, at.metric),
            weight(at),
        ]
        for at in listed
    ]
    caption = "Shown: beyond chance, allowing for the number of comparisons, as intervals do not."
    if rest := len(gate.worse) - len(listed):
        caption += f" The stored result lists {rest:,} more that may be chance."
    header = ("Where", "What", *_FIGURES, "Weight")
    return Section("What got worse", header, (3, 2.4, *_FIGURE_SHARES, 2.2), rows, caption)


def under_shift(gate: Gate) -> Section:
    rows = [
        [
            wording.condition_text(at.condition) + ("" if at.plausible else " *"),
            "Yes" if at.target else "",
            *_figures(at, "balanced_accuracy"),
        ]
        for at in gate.shifts
    ]
    caption = "Balanced accuracy on old test cases under simulated shifts."
    if not all(at.plausible for at in gate.shifts):
        caption += " * Beyond everyday variation, so it cannot fail this check."
    header = ("Shift", "To mend", *_FIGURES)
    return Section("The audit run again", header, (3.6, 1, *_FIGURE_SHARES), rows, caption)


def gate_sections(gate: Gate) -> list[Section]:
    every = [checks(gate), *before_and_after(gate), what_got_worse(gate), under_shift(gate)]
    return [section for section in every if section.rows]


def _population(place: str, changes: list[Change]) -> Section:
    several = any(found.label is None for found in changes)
    if several:
        by_finding = ("sensitivity", "specificity")
        changes = [at for at in changes if at.label is None or at.metric in by_finding]
    rows = [
        [
            (f"{capitalised(label_text(at.label or 'all'))}: " if several else "")
            + measure_text(at.metric, at.label),
            *_figures(at, at.metric),
        ]
        for at in changes
    ]
    whole = changes[0].before
    caption = (
        f"{count(whole.n, 'study')} of {count(whole.patients, 'patient')}, each model at its own "
        "threshold, with 95% intervals."
    )
    if changes[0].population == "shifted":
        caption += " The mean over the simulated shifts at which the model broke."
    if any(at.metric in ("brier", "ece") for at in changes):
        caption += " For Brier score and calibration error, lower is better."
    title = f"Before and after: {place}"
    return Section(title, ("Figure", *_FIGURES), (3.4, *_FIGURE_SHARES), rows, caption)


def _figures(found: Change | Setback | ShiftChange, metric: str) -> list[str]:
    if found.change.not_estimable:
        return ["", "", wording.change(found.change, metric), f"{found.change.n:,}"]
    return [
        wording.figure(found.before, metric),
        wording.figure(found.after, metric),
        wording.change(found.change, metric),
        f"{found.change.n:,}",
    ]


def _harm(setback: Setback) -> str:
    words, name = harm_text(setback.metric, setback.label), metric_name(setback.metric)
    return capitalised(words if name in words else f"{words} ({name})")


def weight(setback: Setback) -> Cell:
    if setback.fails:
        return Cell("Fails the check", "breaks")
    if setback.shown:
        return Cell(f"Shown, but {setback.excuse}" if setback.excuse else "Shown", "worse")
    return Cell("May be chance", "inconclusive")
