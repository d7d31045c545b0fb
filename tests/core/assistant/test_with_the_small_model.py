from dataclasses import replace

import pytest

from overread.jobs.language_orders import CallModel
from overread.jobs.workers import Workers
from support.language import small_gguf

UNCLEAR = "what about the disc model and those van films"


@pytest.fixture(autouse=True)
def _with_the_model(desk, monkeypatch):
    monkeypatch.setattr(desk, "_engine", replace(desk._engine, assistant=str(small_gguf())))


def test_it_has_a_say_and_a_crash_loses_nothing(desk, ask, monkeypatch):
    first = ask(UNCLEAR, dry_run=True)
    assert first["steps"][0]["chosen_by"] == "language_model"
    take, killed = Workers._take, []

    def take_and_kill(workers, order):
        worker = take(workers, order)
        if isinstance(order, CallModel) and not killed:
            killed.append(worker._process.kill())
        return worker

    monkeypatch.setattr(Workers, "_take", take_and_kill)
    again = ask(UNCLEAR, dry_run=True)
    assert again["steps"] == first["steps"]
    assert "started again" in again["notes"][0]


def test_a_debated_plan_meets_the_description(desk):
    context = "Teledermatology with phone photographs. Misses are costly and positives are rare."
    plan = desk.run("plan", context=context)
    metrics = {each["name"]: each["parameters"] for each in plan["metrics"]}
    assert {"brightness", "zoom_in"} <= {each["name"] for each in plan["shifts"]}
    assert metrics["f_beta"]["beta"] > 1
    assert "sensitivity" in metrics
    assert "accuracy" not in metrics
    assert (plan["planner"], plan["debate"][0]["speaker"]) == ("llm", "proposer")
