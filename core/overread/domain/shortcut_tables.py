from collections import defaultdict
from collections.abc import Sequence

from overread.domain import shortcut_wording as words
from overread.domain.sections import Cell, Section
from overread.domain.shortcuts import Overlap, Probe, Shortcuts, TraitCheck
from overread.domain.wording import capitalised, count

_TOO_FEW = Cell("Too few cases to tell", "inconclusive")
_PROBE_VERDICTS = {
    "follows": Cell("Follows it", "breaks"),
    "disturbed": Cell("Disturbed; no shortcut shown", "inconclusive"),
    "clear": Cell("Little or no effect", "holds"),
    "too_few": _TOO_FEW,
    "not_run": Cell("Not run"),
}


def shortcut_sections(shortcuts: Shortcuts, label: str | None = None) -> list[Section]:
    """For one finding of the card, or for all."""
    by_trait = defaultdict(list)
    for check in shortcuts.traits:
        by_trait[check.trait].append(check)
    # A class such as "normal" has no checks of its own: its opposite is any finding.
    chosen = [[at for at in own if label and at.label == label] or own for own in by_trait.values()]
    rows = [(words.leading(checks), checks) for checks in chosen]
    rows.sort(key=lambda at: (at[0].verdict != "predicts", -(at[0].auroc.value or 0)))
    told = {(at.subject, at.label) for at in shortcuts.findings if at.kind == "shortcut"}
    leads = [check for check, _ in rows]
    followed = [at for at in shortcuts.traits if (at.trait, at.label) in told and at not in leads]
    sections = [
        _probes(shortcuts.probes),
        _traits(rows, shortcuts.notes),
        _following([*followed, *leads]),
        *([_overlap(shortcuts.overlap)] if shortcuts.overlap else []),
    ]
    return [section for section in sections if section.rows]


def _traits(rows: list[tuple[TraitCheck, list[TraitCheck]]], notes: Sequence[str]) -> Section:
    title = "Can the label be told without reading the image?"
    if not rows:
        return Section(title, ("Not checked",), (1,), [[note] for note in notes])
    return Section(
        title,
        ("From this alone", "AUROC", "n", "Answer"),
        (1.5, 1.7, 0.6, 3.6),
        [
            [
                check.title + " *" * check.fitted,
                words.auroc_text(check.auroc),
                f"{check.auroc.n:,}",
                _answer(check, among),
            ]
            for check, among in rows
        ],
        " ".join(
            [
                "Chance is 0.50. Intervals are 95%, by patient; the answers also allow for the "
                "number of checks. * Fitted, and cross-validated by patient. What is unknown, or "
                "the same in every study, is not listed.",
                *notes,
            ]
        ),
    )


def _answer(check: TraitCheck, among: list[TraitCheck]) -> Cell:
    subject = f" for {words.disease(check.label)}" if len(among) > 1 else ""
    if check.verdict == "too_few":
        return Cell(_TOO_FEW.text + subject, "inconclusive")
    if check.verdict == "clear":
        return Cell(f"Little or nothing{subject}", "holds")
    if check.verdict == "weak":
        return Cell(f"Slightly: {check.pointing} more often have {words.disease(check.label)}")
    others = sum(at.verdict == "predicts" and at is not check for at in among)
    text = words.tendency(check) + (f" (also tells {count(others, 'label')})" if others else "")
    return Cell(text, None if check.story == "patient" else "worse")


def _following(checks: list[TraitCheck]) -> Section:
    verdicts = {
        "follows": Cell("Goes with it", "worse"),
        "not_shown": Cell("Not shown"),
        "too_few": _TOO_FEW,
    }
    return Section(
        "Does the model's score go with those traits?",
        ("Among", "Extra false flags", "Extra cases found", "Score"),
        (2.4, 1.9, 1.9, 1.3),
        [
            [
                f"{capitalised(check.pointing)}, for {words.disease(check.label)}",
                *(
                    f"{words.per_thousand_text(extra)}, n = {extra.n:,}"
                    for extra in (following.extra_flags_without, following.extra_flags_with)
                ),
                verdicts[following.verdict],
            ]
            for check in checks
            if check.verdict in ("predicts", "weak") and (following := check.following)
        ],
        "Per 1,000 such studies, against the other studies of the same class. This is an "
        "association, and does not show the cause.",
    )


def _probes(probes: Sequence[Probe]) -> Section:
    rows: list[list[str | Cell]] = [
        [
            words.PROBE_TITLES[probe.name],
            f"{probe.turned_by_change} of {probe.turned.n}; control {probe.turned_by_control}"
            if probe.turned
            else "",
            words.per_thousand_text(probe.turned) if probe.turned else "",
            _probe_answer(probe),
        ]
        for probe in probes
    ]
    return Section(
        "Does the model follow a marker, or what lies outside the anatomy?",
        ("Probe", "Decisions turned", "Per 1,000, less control", "Answer"),
        (1.7, 1.8, 1.9, 2.2),
        rows,
        " ".join(dict.fromkeys(map(_method, probes))),
    )


def _probe_answer(probe: Probe) -> Cell:
    if probe.verdict == "follows" and probe.name == "pasted_marker":
        return Cell("Turns its decisions", "breaks")
    if probe.verdict == "follows" and probe.may_take_anatomy:
        return Cell("Follows it; may be anatomy", "worse")
    return _PROBE_VERDICTS[probe.verdict]


def _method(probe: Probe) -> str:
    if probe.verdict == "not_run":
        return f"{probe.change}."
    if probe.turned is None:
        return "A probe needs enough patients on each side of the threshold."
    chosen = ", the most potent tried" if probe.name == "pasted_marker" else ""
    return f"{probe.change}{chosen}, for {words.disease(probe.label)} (control: {probe.control})."


def _overlap(overlap: Overlap) -> Section:
    copies = Cell(words.copies_text(overlap), "holds")
    if overlap.exact_groups + overlap.near_groups:
        copies = Cell(copies.text, "worse")
    elif not overlap.compared:
        copies = Cell("No exact copies. Near copies could not be sought.", "inconclusive")
    shared = Cell(words.shared_text(overlap))
    if overlap.shared_patients is not None:
        shared = Cell(shared.text, "worse" if overlap.shared_patients else "holds")
    return Section(
        "Duplicates and shared patients",
        ("Check", "Result"),
        (1, 2.6),
        [
            ["Duplicate images", copies],
            ["Patients in two splits", shared],
        ],
        f"Exact copies were sought among {count(overlap.images, 'image')}, and near copies among "
        f"{overlap.compared:,}."
        + (
            " The rest were not read, or have too little detail."
            if overlap.compared < overlap.images
            else ""
        ),
    )
