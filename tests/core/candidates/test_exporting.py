import hashlib
import json
from contextlib import closing

import onnx
import pytest
import safetensors.torch
import timm

from overread import Session
from overread.domain.errors import InputError
from overread.domain.exports import MARK_KEY, ChangeRecord
from overread.domain.repair import REGULATORY_WARNING
from overread.operations.candidates.origins import origin_of
from overread.operations.candidates.recording import repeating
from overread.store.workspace import Workspace
from overread_models.card_file import read_card
from support.builders import card
from support.candidates import stock_model, stock_repair
from support.networks import settled
from support.pdf import pdf_text

LEAD = "Lead radiologist"


def test_a_candidate_is_exported_marked_with_its_record_and_then_approved(tmp_path):
    folder, out = tmp_path / "workspace", tmp_path / "out"
    network = settled(timm.create_model("test_resnet", num_classes=2))
    original = stock_model(folder, "chest")
    content = safetensors.torch.save(network.state_dict())
    mended = stock_model(folder, "mended/2", content, card(architecture="timm/test_resnet"))
    repair = stock_repair(folder, "chest", "mended/2")
    with Session(folder) as session:
        result = session.run("model export", name="mended/2", out=out)
        hashes = {at.name: hashlib.sha256(at.read_bytes()).hexdigest() for at in out.iterdir()}
        assert hashes == {at["name"]: at["sha256"] for at in result["files"]}
        assert len(hashes) == 6
        assert all("NOT-FOR-CLINICAL-USE" in name for name in hashes)
        assert mended.sha256 in hashes.values()
        assert result["mark"].startswith("NOT APPROVED")
        marks = [read_card(at).model_extra[MARK_KEY] for at in out.glob("*.toml")]
        graph = onnx.load(next(out.glob("*.onnx")))
        marks += [at.value for at in graph.metadata_props if at.key == MARK_KEY]
        assert marks == [result["mark"]] * 3

        (pdf,), (data,) = out.glob("*.pdf"), out.glob("*.json")
        printed = " ".join(pdf_text(pdf))
        assert all(sha256 in printed for name, sha256 in hashes.items() if name != pdf.name)
        assert "Nobody has approved it" in pdf_text(pdf)[0]
        assert session.run("verify", file=pdf)["intact"]
        assert ChangeRecord.model_validate_json(data.read_text()).candidate.repair == repair
        assert len(json.loads(data.read_text())["files"]) == 4

        data.write_text("The user's own.")
        with pytest.raises(InputError, match="overwrites nothing"):
            session.run("model export", name=repair.run, out=out)
        assert data.read_text() == "The user's own."

        signed = tmp_path / "approved.pdf"
        session.run("candidate approve", yes=True, name="mended/2", by=LEAD, report=signed)
    first, *rest = pdf_text(signed)
    for wanted in (repair.gate.headline, f"Approved by {LEAD}", original.sha256, mended.sha256):
        assert wanted in first
    assert REGULATORY_WARNING in first
    assert "What got worse" in first
    assert "overread repair --model chest@1 --data chest-films" in " ".join(rest)


def test_the_mark_follows_the_decisions(tmp_path):
    def marks(*names):
        with closing(Workspace(tmp_path)) as workspace:
            origins = [origin_of(workspace, workspace.tools.get(name)) for name in names]
        return [(bool(at.candidate), at.mark and at.mark.partition(":")[0]) for at in origins]

    stock_model(tmp_path, "chest")
    for name, verdict in (("mended", "accepted"), ("worse", "rejected")):
        stock_model(tmp_path, name, name.encode())
        stock_repair(tmp_path, "chest", name, verdict)
    with Session(tmp_path) as session:
        session.run("candidate approve", yes=True, name="mended", by=LEAD)
        assert marks("chest", "mended", "chest@1") == [(True, None), (True, None), (False, None)]
        assert marks("worse") == [(True, "NOT APPROVED")]
        session.run("model rollback", yes=True, name="chest", by=LEAD)
        assert marks("chest", "chest@2", "mended") == [(False, None), *[(True, "ROLLED BACK")] * 2]
        session.run("model rollback", yes=True, name="chest", by=LEAD, to=2)
        assert marks("chest", "chest@1") == [(True, None), (False, "ROLLED BACK")]


def test_the_command_that_repeats_a_run_holds_no_path(tmp_path):
    asked = {"tool": "Chest AI", "labels": "/scans/ID-0042.csv", "lasting_change": True}
    asked |= {"remedy": ["threshold"], "seed": 0, "steps": None, "report": "/out/a.pdf"}
    repair = stock_repair(tmp_path, "Chest AI", "higher", request=asked)
    with closing(Workspace(tmp_path)) as workspace:
        assert repeating(workspace, "repair", repair.run) == (
            "overread repair --tool 'Chest AI' --labels FILE --lasting-change --remedy threshold "
            "--seed 0 --name NEW_NAME"
        )
