"""The whole command, on a model that noise breaks."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from overread import InputError, Session
from overread.store.files import sha256_of
from support.site import disc_image

QUICK = {"model": "disc", "data": "old", "steps": 80, "learning_rate": 2e-3}


def add_discs(session, folder, splits, *, noise=0.0, wrong_in=()):
    folder.mkdir()
    chance, rows = np.random.default_rng(list(folder.name.encode())), ["file,nodule,split"]
    for split, count in splits.items():
        for number in range(count):
            image = disc_image(chance, number % 2) + chance.normal(0, noise + 0.002, (32, 32))
            file = f"{folder.name}-{split}-{number}.png"
            Image.fromarray((image.clip(0, 1) * 255).round().astype(np.uint8)).save(folder / file)
            rows.append(f"{file},{number % 2 ^ (split in wrong_in)},{split}")
    (folder / "labels.csv").write_text("\n".join(rows))
    session.run("data add", folder=folder, name=folder.name, labels=folder / "labels.csv")


@pytest.fixture(scope="module")
def session(site, tmp_path_factory):
    root = tmp_path_factory.mktemp("repairs")
    with Session(root / "workspace", assistant="none") as opened:
        opened.run("model add", file=site.weights, name="disc")
        add_discs(opened, root / "old", {"train": 100, "val": 40, "test": 160})
        splits = {"train": 60, "val": 20, "test": 60}
        add_discs(opened, root / "noisy", splits, noise=0.05)
        add_discs(opened, root / "mislabelled", splits, wrong_in=("train", "val"))
        yield opened


def audit_of(session, split):
    shifts = ["gaussian_noise=0.02,0.05", "vertical_flip"]
    return session.run("audit", model="disc", data="old", split=split, shift=shifts)["run"]


def accuracy(rows, population):
    wanted = (population, "balanced_accuracy")
    return next(at["value"] for at in rows if (at["population"], at["metric"]) == wanted)


def test_a_repair_from_an_audit_mends_what_broke(session):
    made = session.run("repair", **QUICK, name="steadier", from_audit=audit_of(session, "val"))
    assert [at["shift"] for at in made["policy"]["shifts"]] == ["gaussian_noise"]
    assert [at["remedy"] for at in made["trials"] if not at["not_tried"]] == [
        *(None, "threshold", "recalibration", "batch_norm", "fine_tuning")
    ]
    assert accuracy(made["before"], "shifted") < 0.8 < accuracy(made["after"], "shifted")
    assert (made["candidate"], made["accepted"]) == ("steadier", True)
    assert {at["role"]: at["split"] for at in made["parts"]} == {
        "fit": "train",
        "select": "val",
        "test": "test",
    }
    before, after = (
        session.run("audit", model=name, data="noisy", shift=["none"], metric=["balanced_accuracy"])
        for name in ("disc", "steadier")
    )
    values = [
        next(at["value"] for at in run["results"] if at["metric"] == "balanced_accuracy")
        for run in (before, after)
    ]
    assert values[1] > values[0] + 0.2
    assert [at["version"] for at in session.run("list")["models"] if at["name"] == "disc"] == [1]


def test_a_candidate_that_learnt_wrong_labels_is_rejected_for_good(session):
    asked = {"new_data": "mislabelled", "replay": 0, "anchor": "none", "remedy": ["fine_tuning"]}
    made = session.run("repair", **QUICK, **asked, name="worse")
    assert (made["accepted"], made["gate"]["verdict"]) == (False, "rejected")
    with pytest.raises(InputError, match="failed the gate"):
        session.run("candidate approve", name="worse", by="Lead radiologist", yes=True)


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"name": "disc"}, "already a model"),
        ({"data": None}, "Give --data"),
        ({"new_data": "old"}, "both the old and the new"),
        ({"replay": 0.2}, "goes with --new-data"),
        ({"scanner": "A"}, "goes with --tool"),
        ({"tool": "disc"}, "either --model"),
        ({"from_audit": "nothing"}, "no audit"),
    ],
)
def test_a_slip_is_refused_before_any_work(session, asked, cause):
    with pytest.raises(InputError, match=cause):
        session.run("repair", **QUICK | {"name": "slip"} | asked)


def test_a_killed_repair_harms_nothing_and_goes_on_where_it_was(session):
    """It is killed in the gate, where a candidate exists that nothing has yet judged."""
    asked = QUICK | {"name": "killed", "new_data": "noisy"}
    script = (
        "import json, os, sys, overread, overread.operations.repairing.repairing as own\n"
        "own.run_gate = lambda *arguments: os._exit(9)\n"
        "overread.Session(sys.argv[1]).run('repair', **json.loads(sys.argv[2]))"
    )
    before = session.run("list")["models"]
    ended = subprocess.run([sys.executable, "-c", script, session.workspace, json.dumps(asked)])
    assert ended.returncode == 9
    with Session(session.workspace, assistant="none") as reopened:
        assert reopened.run("list")["models"] == before
        assert all(sha256_of(Path(at["weights"])) == at["sha256"] for at in before)
        assert [at["name"] for at in reopened.run("unfinished list")["jobs"]] == ["killed"]
        made = reopened.run("repair", **asked)
        assert reopened.run("unfinished list")["jobs"] == []
    assert made["training"]["resumed_from"] == QUICK["steps"]
    assert accuracy(made["before"], "new") < 0.7 < 0.9 < accuracy(made["after"], "new")
    assert accuracy(made["after"], "old") > 0.97
