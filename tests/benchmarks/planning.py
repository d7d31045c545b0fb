"""Measure planning with any GGUF beside the rules: python tests/benchmarks/planning.py [FILE.gguf]

The descriptions in planning_cases.toml are model-labelled.
"""

import argparse
import statistics
import sys
import time
import tomllib
from contextlib import closing
from pathlib import Path

from overread.audit.llm_planner import plan_with_model
from overread.audit.plan_checks import settle
from overread.audit.rule_planner import plan_by_rules
from overread.domain import catalogue
from overread.domain.plan import Brief
from overread.language.errors import LanguageModelUnavailable
from overread.language.runtime import LlamaModel

# The cases name general shifts. A clinical form of one meets the same expectation.
GENERAL_FORM = {
    "low_dose": "gaussian_noise",
    "rician_noise": "gaussian_noise",
    "kspace_motion": "motion_blur",
    "defocus": "gaussian_blur",
    "edge_enhancement": "sharpness",
    "reconstruction_kernel": "sharpness",
    "local_contrast": "contrast",
    "color_temperature": "hue",
    "stain": "hue",
    "lines_and_leads": "erasing",
}


def holds(plan, wanted):
    return any(GENERAL_FORM.get(choice.name, choice.name) in wanted for choice in plan.shifts)


def plan_or_fall_back(brief, model):
    try:
        *_, plan = plan_with_model(brief, model)
    except LanguageModelUnavailable as error:
        return plan_by_rules(brief, str(error))
    return plan


def is_valid(plan, modality):
    return (
        settle(plan, labelled=True) == plan
        and {"sensitivity", "specificity", "auroc"} <= {choice.name for choice in plan.metrics}
        and 6 <= len(plan.shifts) <= 12
        and sum(len(choice.levels) for choice in plan.shifts) >= 24
        and all(modality in catalogue.shift(choice.name).modalities for choice in plan.shifts)
    )


def share(outcomes):
    outcomes = list(outcomes)
    return f"{sum(outcomes)} of {len(outcomes)}"


def measure(cases, planner):
    plans, seconds = [], []
    for case in cases:
        start = time.perf_counter()
        plans.append(planner(Brief(context=case["context"], modality=case["modality"])))
        seconds.append(time.perf_counter() - start)
        print(plans[-1].model_dump_json(), file=sys.stderr, flush=True)
    pairs = list(zip(cases, plans, strict=True))
    held = [[holds(plan, wanted) for wanted in case["shifts"]] for case, plan in pairs]
    shifts = [choice for plan in plans for choice in plan.shifts]
    metrics = [choice for plan in plans for choice in plan.metrics]
    return {
        "Valid plans": share(is_valid(plan, case["modality"]) for case, plan in pairs),
        "Planned by the rules": share(plan.planner == "rules" for plan in plans),
        "Expected shifts held": share(outcome for row in held for outcome in row),
        "Plans with every expected shift": share(map(all, held)),
        "Worse error read correctly": share(p.worse_error == c["worse_error"] for c, p in pairs),
        "Shifts chosen by the model": share(choice.chosen_by == "llm" for choice in shifts),
        "Metrics chosen by the model": share(choice.chosen_by == "llm" for choice in metrics),
        "Shift reasons worded by the model": share(choice.reason_by == "llm" for choice in shifts),
        "Seconds, median (longest)": f"{statistics.median(seconds):.1f} ({max(seconds):.1f})",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gguf", type=Path, nargs="?")
    path = parser.parse_args().gguf
    cases_file = Path(__file__).with_name("planning_cases.toml")
    cases = tomllib.loads(cases_file.read_text(encoding="utf-8"))["cases"]
    columns = {
        "No description": measure(
            cases, lambda brief: plan_by_rules(Brief(modality=brief.modality), "")
        ),
        "Rules": measure(cases, lambda brief: plan_by_rules(brief, "")),
    }
    if path:
        with closing(LlamaModel(path)) as model:
            columns[model.name] = measure(cases, lambda brief: plan_or_fall_back(brief, model))
    print(f"| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for row in columns["Rules"]:
        print(f"| {row} | {' | '.join(column[row] for column in columns.values())} |")


if __name__ == "__main__":
    main()
