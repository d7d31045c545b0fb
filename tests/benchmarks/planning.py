"""Plans by the rules, with retrieval, by any GGUF alone, and debated.

    python tests/benchmarks/planning.py [FILE.gguf] [--cases FILE.toml]

The descriptions are model-labelled. The embedder is that beside the GGUF, or the installed one.
"""

import argparse
import statistics
import sys
import time
import tomllib
from contextlib import closing
from pathlib import Path

from overread.audit.debate import debated
from overread.audit.llm_planner import plan_with_model
from overread.audit.plan_checks import settle
from overread.audit.rule_planner import plan_by_rules
from overread.domain import catalogue
from overread.domain.plan import Brief
from overread.language.embedder import Embedder
from overread.language.errors import LanguageModelUnavailable
from overread.language.runtime import LlamaModel
from overread.operations.assistant import assistant_status


def holds(plan, wanted):
    return any(choice.name in wanted for choice in plan.shifts)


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


def measure(cases, planner, earlier=lambda brief: 0):
    plans, seconds = [], []
    for case in cases:
        start = time.perf_counter()
        plans.append(planner(brief := Brief(context=case["context"], modality=case["modality"])))
        seconds.append(time.perf_counter() - start + earlier(brief))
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
    parser.add_argument("gguf", nargs="?")
    parser.add_argument(
        "--cases", type=Path, default=Path(__file__).with_name("planning_cases.toml")
    )
    arguments = parser.parse_args()
    cases = tomllib.loads(arguments.cases.read_text(encoding="utf-8"))["cases"]
    folder = assistant_status(arguments.gguf).embedder
    embed = Embedder(folder) if folder else None
    print(f"Embedder: {folder}")
    columns = {
        "No description": measure(cases, lambda at: plan_by_rules(Brief(modality=at.modality), "")),
        "Rules": measure(cases, lambda at: plan_by_rules(at, "")),
        "Retrieval": measure(cases, lambda at: debated(plan_by_rules(at, ""), at, None, embed)),
    }
    if arguments.gguf:
        with closing(LlamaModel(Path(arguments.gguf))) as model:
            proposed = {}

            def alone(brief):
                began = time.perf_counter()
                plan = plan_or_fall_back(brief, model)
                proposed[brief] = plan, time.perf_counter() - began
                return plan

            columns["Single agent"] = measure(cases, alone)
            columns["Debate"] = measure(
                cases,
                lambda at: debated(proposed[at][0], at, model, embed),
                earlier=lambda at: proposed[at][1],
            )
    print(f"| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for row in columns["Rules"]:
        print(f"| {row} | {' | '.join(column[row] for column in columns.values())} |")


if __name__ == "__main__":
    main()
