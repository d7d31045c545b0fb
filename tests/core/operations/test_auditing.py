import json
import shutil

import numpy as np
import pytest
import timm
import torch
from PIL import Image
from sklearn.metrics import recall_score, roc_auc_score

from overread import Cancelled, InputError, Job
from support.pdf import pdf_text
from support.site import CARD

SUBJECT = {"model": "disc", "data": "site"}


def values(audit, shift):
    return {row["metric"]: row["value"] for row in audit["results"] if row["shift"] == shift}


def test_figures_agree_with_plain_torch_and_scikit_learn(session, site):
    audit = session.run(
        "audit", **SUBJECT, shift=["brightness=0.5"], metric=["auroc"], exhaustive=True
    )
    truth, clean = list(site.truth.values()), np.array(list(site.plain_scores().values()))
    dimmed = np.array(list(site.plain_scores(lambda images: images * 0.5).values()))
    for shift, scores in (("none", clean), ("brightness", dimmed)):
        expected = {
            "sensitivity": recall_score(truth, scores >= 0.5),
            "specificity": recall_score(truth, scores >= 0.5, pos_label=0),
            "auroc": roc_auc_score(truth, scores),
        }
        if shift != "none":
            expected["flip_rate"] = np.mean((scores >= 0.5) != (clean >= 0.5))
        assert values(audit, shift) == pytest.approx(expected, abs=0.002)
    assert (audit["results"][0]["n"], audit["results"][0]["patients"]) == (60, 30)
    assert session.run("show", run=audit["run"])["results"] == audit["results"]


def test_by_default_it_scores_fewer_and_the_cache_does_not_change_the_result(session):
    request = {**SUBJECT, "shift": ["gaussian_noise=0.3,0.4"], "seed": 5151}
    expected = session.run("audit-time", **request)
    quick = session.run("audit", **request)
    full = session.run("audit", exhaustive=True, **request)
    again = session.run("audit", **request)
    assert expected["scores_at_most"] == full["provenance"]["scores_possible"] == 360
    assert expected["scores_per_second"] < 1000
    assert quick["provenance"]["scores_computed"] < 300
    assert [cell["verdict"] for cell in quick["cells"]] == ["breaks"] * 2
    assert [cell["verdict"] for cell in full["cells"]] == ["breaks"] * 2
    assert again["results"] == quick["results"] != full["results"]
    assert session.run("audit-time", **request)["scores_likely"] == 0


def test_a_shift_that_changes_no_image_gets_no_verdict(session):
    audit = session.run("audit", **SUBJECT, shift=["hue=0.1", "brightness=1"])
    assert (audit["verdict"], audit["cells"]) == ("inconclusive", [])
    assert values(audit, "hue")["flip_rate"] == values(audit, "brightness")["flip_rate"] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"require": ["auroc>=0.9"]}, "cannot require"),
        ({"require": ["sensitivity>=0.9"], "no_labels": True}, "needs labels"),
        ({"scenario": ["icu"]}, "no shift named"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(session, arguments, cause):
    with pytest.raises(InputError, match=cause):
        session.run("audit", **SUBJECT, **arguments)


def test_a_cancelled_audit_is_not_recorded_and_resumes(session):
    request = {**SUBJECT, "shift": ["elastic"], "seed": 77, "exhaustive": True}
    before = session.run("list")["audits"]
    job = Job(
        lambda step: step.message == "Scoring images" and step.fraction > 0.6 and job.cancel()
    )
    with pytest.raises(Cancelled):
        session.run("audit", job=job, **request)
    assert session.run("list")["audits"] == before
    resumed = session.run("audit", **request)["provenance"]
    assert 0 < resumed["scores_from_cache"] == 120 * 6 - resumed["scores_computed"] < 120 * 6
    assert session.run("audit", metric=["mcc"], **request)["provenance"]["scores_computed"] == 0


def test_another_threshold_reuses_scores_and_other_preprocessing_does_not(session, site, tmp_path):
    session.run("audit", **SUBJECT, shift=["none"])
    cards = {"strict": CARD.replace("0.5", "0.999999"), "rescaled": CARD.replace("0.4", "0.2")}
    audits = {}
    for name, text in cards.items():
        (tmp_path / "card.toml").write_text(text)
        session.run("model add", file=site.weights, name=name, card=tmp_path / "card.toml")
        audits[name] = session.run("audit", model=name, data="site", shift=["none"])
    assert [audit["provenance"]["scores_computed"] for audit in audits.values()] == [0, 120]
    assert values(audits["strict"], "none")["sensitivity"] < 0.5


def test_without_labels_it_reports_flip_rates(session, tmp_path):
    request = {"shift": ["gaussian_noise=0.2"], "no_labels": True, "report": tmp_path / "r.pdf"}
    audit = session.run("audit", **SUBJECT, **request)
    assert set(values(audit, "gaussian_noise")) == {"flag_rate", "flip_rate"}
    assert values(audit, "gaussian_noise")["flip_rate"] > 0.3
    assert "Changes its decisions" in pdf_text(tmp_path / "r.pdf")[0]


def test_a_saved_plan_can_be_edited_and_run(session, tmp_path):
    plan = session.run("plan", **SUBJECT, context="mobile units, a miss is worse than a false flag")
    assert (plan["planner"], plan["planner_note"]) == ("rules", "No language model is installed.")
    plan["shifts"] = [plan["shifts"][0] | {"levels": plan["shifts"][0]["levels"][:1]}]
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    assert session.run("audit", **SUBJECT, plan=tmp_path / "plan.json")["plan"] == plan


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_colour_and_grey_photographs_in_a_folder_per_class(session, tmp_path, task):
    labels, generator = ["normal", "benign", "malignant"], np.random.default_rng(0)
    for number in range(12):
        (folder := tmp_path / "in" / labels[number % 3].upper()).mkdir(parents=True, exist_ok=True)
        shape = (40, 50, 3) if number % 2 else (40, 50)
        Image.fromarray(generator.integers(0, 256, shape, np.uint8)).save(folder / f"{number}.png")
    torch.save(timm.create_model("test_resnet", num_classes=3).state_dict(), tmp_path / "m.pt")
    card = f'architecture="test_resnet"\ntask="{task}"\nlabels={labels}\n[input]\nsize=32'
    (tmp_path / "m.toml").write_text(card)
    session.run("model add", file=tmp_path / "m.pt", name=task)
    assert session.run("data add", folder=tmp_path / "in", name=task)["labelled"] == 12
    metrics = [metric["name"] for metric in session.run("catalogue")["metrics"]]
    request = {"shift": ["hue=0.1", "jpeg=50"], "metric": metrics, "report": tmp_path / "r.pdf"}
    audit = session.run("audit", model=task, data=task, device="cpu", **request)
    assert set(values(audit, "hue")) == set(metrics)
    assert audit["provenance"]["devices"] == ["cpu (float32, compiled by ONNX Runtime)"]
    sizes = {row["label"]: row["n"] for row in audit["results"] if row["metric"] == "sensitivity"}
    assert sizes == dict.fromkeys(labels, 4)
    assert all(label in " ".join(pdf_text(tmp_path / "r.pdf")) for label in labels)


def test_an_audit_outlives_its_studies(session, site, tmp_path):
    shutil.copytree(site.folder, tmp_path / "in")
    session.run("data add", folder=tmp_path / "in", name="fleeting", labels=site.table)
    audit = session.run("audit", model="disc", data="fleeting", shift=["gaussian_noise=0.2"])
    shutil.rmtree(tmp_path / "in")
    session.run("report", run=audit["run"], out=tmp_path / "r.pdf")
    assert "The images are no longer available" in " ".join(pdf_text(tmp_path / "r.pdf"))
