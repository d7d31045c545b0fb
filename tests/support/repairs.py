"""Made-up repairs. Their figures are the real gate's, on simulated scores."""

import hashlib
from functools import cache

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.audit_run import AuditedModel
from overread.domain.gate import Gate, GateVerdict
from overread.domain.plan import Condition
from overread.domain.policy import LeftOutShift, Policy, PolicyShift
from overread.domain.repair import Repair, Trial
from overread.domain.training import Curve, CurvePoint, Part, Training, TrainingSettings
from overread.domain.version import __version__
from support.builders import card
from support.gates import draw, gate_of, scored

_BROKEN = {
    Condition(shift="zoom_in", level=0.8): (0.995, 0.2),
    Condition(shift="gaussian_noise", level=0.05): (0.6, 0.95),
}
_HELD = {Condition(shift="rotation", level=10): (0.95, 0.9)}
_POLICY = Policy(
    audit="20260302-5be01c",
    shifts=(
        PolicyShift(
            shift="zoom_in",
            probability=0.5,
            low=0.7,
            high=1,
            broke_at=(0.8,),
            reason="False flags rose.",
        ),
        PolicyShift(
            shift="gaussian_noise",
            probability=0.3,
            low=0,
            high=0.08,
            broke_at=(0.05,),
            reason="Missed cases rose.",
        ),
    ),
    untouched=0.25,
    left_out=(LeftOutShift(shift="horizontal_flip", reason="It changes clinical meaning."),),
)


def made_up_repair(
    verdict: GateVerdict = "accepted", *, weights=True, new_data=False, **fields
) -> Repair:
    """With weights, a fine-tuning from an audit, or from new data; without, a new threshold."""
    goal = "new" if new_data or not weights else "shifted"
    gate = _gate(verdict, goal, weights)
    assert gate.verdict == verdict
    made = Repair(
        run="20260302-a41f7e",
        created_at="2026-03-02T09:30:00+00:00",
        tool="pneumonia",
        original=_model("pneumonia") if weights else None,
        candidate="pneumonia-repaired",
        candidate_model=_model("pneumonia-repaired") if weights else None,
        accepted=verdict == "accepted",
        before=[at.figure("before") for at in gate.changes],
        after=[at.figure("after") for at in gate.changes],
        remedy="fine_tuning" if weights else "threshold",
        why_chosen="No cheaper remedy came close." if weights else "Recalibration did no better.",
        trials=_trials(goal, weights),
        policy=_POLICY if goal == "shifted" else None,
        training=_training(goal) if weights else None,
        parts=_parts(gate, goal),
        gate=gate,
        seed=0,
        versions={"overread": __version__},
        notes=(),
    )
    return made.model_copy(update=fields)


@cache
def _gate(verdict, goal, weights) -> Gate:
    generator = np.random.default_rng(3)
    size = 40 if verdict == "inconclusive" else 480
    truth = (np.arange(size) % 5 < 3).astype(int)
    kept = (0.84, 0.93) if verdict == "rejected" else (0.96, 0.93)
    before, after = draw(generator, truth, (0.96, 0.92), kept)
    if verdict == "inconclusive":
        after = before
    sex, view = (generator.choice(at, size).tolist() for at in (["F", "M"], ["AP", "PA"]))
    cohorts = [scored("old", truth, before, after, split="test", sex=sex, view=view)]
    if goal == "new":
        mended = draw(generator, truth[:200], (0.995, 0.35), (0.94, 0.9))
        cohorts.append(scored("new", truth[:200], *mended))
    if not weights:
        return gate_of(*cohorts)
    rates = _BROKEN | _HELD
    scores = draw(generator, truth[:140], list(rates.values()), [(0.94, 0.9)] * len(rates))
    shifted = scored("shifted", truth[:140], *scores, split="test", conditions=rates)
    return gate_of(*cohorts, shifted=shifted, targets=_BROKEN if goal == "shifted" else ())


def _model(name):
    sha256 = hashlib.sha256(name.encode()).hexdigest()
    return AuditedModel(name=name, version=1, sha256=sha256, library="torchvision", card=card())


def _trials(goal, weights):
    def trial(remedy, old, mended, **fields):
        selection = {
            at: Estimate(value=value, low=value - 0.05, high=value + 0.04, n=160, patients=148)
            for at, value in (("old", old), (goal, mended))
        }
        return Trial(remedy=remedy, selection=selection, **fields)

    line = {"pneumonia": {"slope": 0.62, "intercept": -1.4}}
    cheap = (
        trial(None, 0.94, 0.68),
        trial(
            "threshold",
            0.93,
            0.74 if weights else 0.91,
            change="The threshold moves from 0.5 to 0.91.",
            thresholds={"pneumonia": 0.91},
        ),
        trial("recalibration", 0.93, 0.73, change="The scores are rescaled.", calibration=line),
    )
    if not weights:
        why = "it needs the model's weights."
        return (*cheap, *(Trial(remedy=at, not_tried=why) for at in ("batch_norm", "fine_tuning")))
    return (
        *cheap,
        trial("batch_norm", 0.92, 0.79, change="The running statistics change.", seconds=21),
        trial("fine_tuning", 0.945, 0.92, change="All the weights change.", seconds=250),
    )


def _training(goal):
    points = [
        CurvePoint(
            step=step,
            loss=0.12 + 0.7 * 0.96**step,
            selection={} if step % 30 else {"old": 0.945, goal: 0.93 - 0.25 * 0.97**step},
        )
        for step in range(5, 121, 5)
    ]
    return Training(
        settings=TrainingSettings(
            steps=120, batch_size=16, learning_rate=1e-4, anchor="l2sp", anchor_strength=0.01
        ),
        curve=Curve(steps=120, points=points, start={"old": 0.94, goal: 0.68}),
        best_step=120,
        stopped_early=False,
        resumed_from=None,
        device="cpu",
        precision="float32",
        trained_parameters=11_177_538,
        seconds=250,
    )


def _parts(gate, goal):
    tested = {at.population: at.before.n for at in gate.changes if at.metric == "auroc"}
    rows = [("fit", "old", "train", 800), ("select", "old", "val", 160)]
    rows.append(("test", "old", "test", tested["old"]))
    if goal == "new":
        rows += [("fit", "new", None, 150), ("select", "new", None, 50)]
        rows.append(("test", "new", None, tested["new"]))
    return [
        Part(
            role=role,
            population=population,
            data="new-scanner" if population == "new" else "chest-films",
            split=split,
            studies=size,
            images=size,
            patients=size,
            present={"pneumonia": size * 3 // 5},
            sha256=hashlib.sha256(f"{role} {population}".encode()).hexdigest(),
        )
        for role, population, split, size in rows
    ]
