"""The gate in a workspace, on the disc model and a copy of it that flags everything."""

import shutil
from dataclasses import replace

import pytest
from sklearn.metrics import balanced_accuracy_score

from overread import Session
from overread.domain.policy import Policy, PolicyShift
from overread.operations.learning.cohort import Cohort
from overread.operations.operation import Context, operation
from overread.operations.repairing.gating import run_gate
from overread.operations.repairing.requests import RunRepair
from overread.operations.selection import select
from overread.repair import gate_plan

POLICY = Policy(shifts=[PolicyShift(shift="gaussian_noise", probability=1, broke_at=(0.2,))])


@operation("gate")
def gate_alone(context: Context, request: RunRepair):
    tools, workspace = context.workspace.tools, context.workspace
    original = tools.get(request.model)
    card = original.card
    selection = select(workspace, request.data, "val")
    tests = [
        Cohort.of("test", "old", name, cases, cases.reference(card, None), card)
        for name, cases in (
            ("val", replace(selection, positions=selection.positions[:60])),
            ("test", select(workspace, request.data, "test")),
        )
    ]
    guide = workspace.runs.audit(request.from_audit)
    return run_gate(context, request, original, tools.get(request.name), tests, POLICY, guide)


@pytest.fixture(scope="module")
def own(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    shutil.copytree(site.folder, folder / "DICOM")
    eager = site.weights.with_suffix(".toml").read_text().replace("= 0.5", "= 1e-30")
    (folder / "eager.toml").write_text(eager)
    with Session(folder / "workspace", assistant="none") as opened:
        opened.run("model add", file=site.weights, name="disc")
        opened.run("model add", file=site.weights, name="eager", card=folder / "eager.toml")
        opened.run("data add", folder=folder / "DICOM", name="site", labels=site.table)
        shifts = ["gaussian_noise=0.01,0.2", "rotation=2,5", "horizontal_flip"]
        guide = opened.run("audit", model="disc", data="site", split="val", shift=shifts)
        (folder / "DICOM" / next(iter(site.truth))).unlink()
        yield opened, guide["run"]


def gate_for(own, **fields):
    opened, guide = own
    request = RunRepair(model="disc", data="site", from_audit=guide, **fields)
    return opened.execute(gate_alone, request, approved=True)


def test_a_worse_candidate_is_rejected_and_both_audits_are_kept(own, site, monkeypatch):
    monkeypatch.setattr(gate_plan, "PASSES", 100)
    monkeypatch.setattr(gate_plan, "_USUAL_STUDIES", 20)
    opened, guide = own
    gate = gate_for(own, name="eager")
    assert gate.verdict == "rejected"
    files, scores = list(site.truth)[1:40], site.plain_scores()
    expected = balanced_accuracy_score(
        [site.truth[at] for at in files], [scores[at] >= 0.5 for at in files]
    )
    tested = next(at for at in gate.changes if at.split == "test")
    assert (tested.before.value, tested.after.value) == pytest.approx((expected, 0.5))
    points = opened.run("show", run=guide)["breaking_points"]
    assert ("rotation", "breaks", 2) in [(at["shift"], at["verdict"], at["level"]) for at in points]
    assert [(at.condition.level, at.target) for at in gate.shifts] == [(0.2, True), (2, False)]
    assert "1 study that cannot be read" in gate.notes[0]
    assert "at 2 of its 5 levels" in gate.notes[1]
    assert "a random 60 of the 99" in gate.notes[1]
    comparison = opened.run("show-comparison", run=gate.comparison)
    again = opened.run("show", run=comparison["b"]["audit"])
    assert (again["data"]["cases"], again["provenance"]["scores_computed"]) == (60, 0)
    noisy = next(
        at for at in again["results"] if (at["level"], at["metric"]) == (0.2, "balanced_accuracy")
    )
    assert noisy["value"] == pytest.approx(gate.changes[0].before.value)
    assert [at["run"] for at in opened.run("list")["audits"]] == [guide]


def test_a_full_audit_takes_every_level_and_study(own):
    gate = gate_for(own, name="eager", full_audit=True)
    assert [at.change.n for at in gate.shifts] == [99] * 5
    assert not any("To save time" in note for note in gate.notes)
