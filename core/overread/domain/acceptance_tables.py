"""An acceptance test as tables of words, the same in the terminal, the window and the report."""

from collections.abc import Sequence
from itertools import groupby

from overread.domain import acceptance_wording as words
from overread.domain import catalogue, wording
from overread.domain.acceptance import Acceptance, Check, Difference, Share, Subgroup
from overread.domain.audit import Verdict
from overread.domain.sections import Cell, Section


def criteria(test: Acceptance, label: str | None = None) -> Section:
    def row(check: Check) -> tuple[str | Cell, ...]:
        required = str(check.criterion.model_copy(update={"finding": check.label}))
        if check.at_prevalence is not None:
            required += f" at a prevalence of {words.percent(check.at_prevalence)}"
        verdict = Cell(check.verdict.capitalize(), words.SHOWN_AS[check.verdict])
        return required, words.with_n(check, check.metric), verdict, words.needs(check)

    checks = [check for check in test.criteria if label in (None, check.label)]
    worst_first = sorted(checks, key=lambda check: check.verdict)
    caption = "Pass: the whole 95% interval meets the bar. Fail: all of it misses."
    if any(check.studies_needed for check in test.criteria):
        caption += " The numbers needed give an 80% chance, if the measured value is true."
    needs = "Needed to settle it" if any(map(words.needs, checks)) else ""
    header = ("Required", "Measured (95% interval)", "Verdict", needs)
    title = f"Criteria for {words.named(label)}" if label else "Criteria"
    return Section(title, header, (3, 3.1, 1.6, 3.3), list(map(row, worst_first)), caption)


def overview(test: Acceptance) -> Section:
    metrics = ("sensitivity", "specificity", "auroc")
    rows = [
        (
            words.heading(label),
            *(words.with_n(test.result(label, at), at, brief=True) for at in metrics),
        )
        for label in test.findings
    ]
    header = ("Finding", "Sensitivity", "Specificity", "AUROC")
    return Section("Accuracy", header, (1.8, 3, 3, 3.2), rows, _reasons(test, metrics))


def figures(test: Acceptance, label: str) -> Section:
    rows = [
        (catalogue.metric(at.metric).title, wording.figure(at, at.metric), words.sample_size(at))
        for at in test.results
        if at.label == label
    ]
    caption = (
        "Only sensitivity, specificity, balanced accuracy and AUROC carry over to another "
        "prevalence. The rest, and the calibration chart, hold at that of the labelled studies."
    )
    return Section(
        "Figures", ("Metric", "Value (95% interval)", "Studies"), (3, 4, 3), rows, caption
    )


def daily(test: Acceptance, label: str) -> Section:
    local = next(at for at in test.local if at.label == label)
    rows = [
        ("Missed cases a day", words.amount(local.missed_per_day)),
        ("False flags a day", words.amount(local.false_flags_per_day)),
        ("Flags that are right (PPV)", words.with_n(local.ppv, "ppv")),
        ("Clear results that are right (NPV)", words.with_n(local.npv, "npv")),
    ]
    at = [f"{words.percent(local.prevalence)} prevalence"] if local.prevalence is not None else []
    if local.studies_per_day:
        at.append(f"{words.rounded(local.studies_per_day)} studies a day")
    title = f"At {wording.join(at)}" if at else "In daily use"
    return Section(title, ("", "Value (95% interval)"), (1, 1), rows, local.basis)


def flow(test: Acceptance, label: str) -> Section:
    flow = next(at for at in test.flow if at.label == label)

    def row(title: str, share: Share) -> tuple[str, ...]:
        counts = (share.studies, share.positives, share.studies - share.positives)
        return title, *(f"{each:,}" for each in counts)

    rows = [row("Analysed", flow.analysed)]
    if flow.true_flags is not None:
        flagged = flow.true_flags + (flow.false_flags or 0)
        rows = [
            (
                "Flagged",
                f"{flagged:,}",
                f"{flow.true_flags:,}",
                wording.count(flow.false_flags or 0, "false flag"),
            ),
            (
                "Not flagged",
                f"{flow.analysed.studies - flagged:,}",
                f"{flow.missed:,} missed",
                f"{flow.true_clear:,}",
            ),
        ]
    if flow.without_flag.studies:
        rows.append(row("Analysed, without a flag", flow.without_flag))
    rows += [
        row("Failed", flow.failed),
        row("Indeterminate", flow.indeterminate),
        row("No result", flow.no_result),
        ("Label uncertain", f"{flow.uncertain:,}", "", ""),
    ]
    worst = words.with_n(flow.worst_case_sensitivity, "sensitivity")
    caption = (
        "A study without a decision is never counted as a negative. Worst-case sensitivity, with "
        f"all of them counted as missed: {worst}."
    )
    title = f"What became of {wording.count(flow.labelled, 'labelled study')}"
    return Section(
        title, ("", "Studies", "With the finding", "Without"), (3, 2, 2.5, 2.5), rows, caption
    )


def subgroups(test: Acceptance, label: str) -> Section:
    def cell(figure: Subgroup) -> Cell:
        mark: Verdict | None = "breaks" if figure.fails else "worse" if figure.lags else None
        return Cell(words.with_n(figure, figure.metric), mark)

    own = [at for at in test.subgroups if at.label == label]
    titles = list(dict.fromkeys(catalogue.metric(at.metric).title for at in own))
    rows: list[tuple[str | Cell, ...]] = [
        (f"{words.heading(factor)}: {group}", *map(cell, members))
        for (factor, group), members in groupby(own, lambda at: (at.factor, at.group))
    ]
    caption = "Subgroups do not decide the verdict, and among many a few stand out by chance."
    if any(at.lags and not at.fails for at in own):
        caption = f"▼ The whole interval is below that of the other studies. {caption}"
    if any(at.fails for at in own):
        caption = f"✖ The whole interval misses a criterion. {caption}"
    if not rows:
        caption = "None: the analysed studies do not differ in scanner, site, class, sex or age."
        found, counted = (test.result(label, metric) for metric in ("sensitivity", "flag_rate"))
        is_weighted = found.value is not None and counted.value is None
        if is_weighted or (counted.value is None and test.result(label, "auroc").value is None):
            caption = f"None, as {counted.not_estimable}."
    return Section("Subgroups", ("Group", *titles), (2.4, *[3] * len(titles)), rows, caption)


def comparison(test: Acceptance, label: str) -> Section | None:
    if test.comparison is None:
        return None

    def row(at: Difference) -> tuple[str | Cell, ...]:
        signs: dict[str, Verdict] = {"better": "holds", "worse": "breaks"}
        title = catalogue.metric(at.metric).title
        if at.p_adjusted is None:
            return title, "", "", "", wording.change(at.change, at.metric), "", ""
        p_value = "p < 0.001" if at.p_adjusted < 0.001 else f"p = {at.p_adjusted:.3f}"
        return (
            title,
            f"{at.change.n:,}",
            wording.figure(at.tested, at.metric),
            wording.figure(at.other, at.metric),
            wording.change(at.change, at.metric),
            ""
            if at.only_other_right is None
            else f"{at.only_tested_right:,} / {at.only_other_right:,}",
            Cell(f"{at.outcome.capitalize()}, {p_value}", signs.get(at.outcome)),
        )

    header = ("Metric", "n", "Tested", "Other", "Difference", "Gained / lost", "Outcome")
    rows = [row(at) for at in test.comparison.differences if at.label == label]
    caption = (
        "On the studies that both answered. Gained: only the tested one was right; lost: only "
        "the other. p is corrected for all the comparisons (Holm); the 95% intervals are not."
    )
    title = f"Against {test.comparison.other}"
    return Section(title, header, (1.35, 0.9, 2.6, 2.6, 3, 1.55, 2.4), rows, caption)


def _reasons(test: Acceptance, metrics: Sequence[str]) -> str:
    reasons = (at.not_estimable for at in test.results if at.metric in metrics)
    return " ".join(f"Not estimable: {why}." for why in dict.fromkeys(filter(None, reasons)))
