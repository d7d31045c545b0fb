import json
from contextlib import closing

from overread.domain.runs import Run
from overread.domain.trained import HeldOutResult, TrainedModel
from overread.operations.reports import ExportReport, _report_of
from overread.store.workspace import Workspace
from overread.tasks.learning_reports import write_training_report
from support.builders import card
from support.pdf import pdf_text
from support.repairs import made_up_repair


def test_a_training_has_a_report_that_names_no_file(tmp_path):
    like = made_up_repair()
    found = HeldOutResult(
        split="test",
        label="pneumonia",
        metric="sensitivity",
        value=0.9,
        low=0.8,
        high=0.95,
        n=70,
        patients=70,
    )
    model = TrainedModel(
        **like.model_dump(include={"run", "parts", "policy", "training"}),
        name="fresh",
        sha256="ab" * 32,
        card=card(),
        started_from="scratch",
        labels_from="the table",
        results=(found,),
        notes=(),
    )
    run = Run(id=model.run, operation="train", started_at="", finished_at=like.created_at)
    asked = {"data": "films", "weights": "ID-0042/start.pt", "intended_use": "", "seed": 0}
    pdf = tmp_path / "training.pdf"
    with closing(Workspace(tmp_path)) as workspace:
        workspace.runs.add(run, json.dumps(asked), model.model_dump_json())
        _, order = _report_of(workspace, ExportReport(run=model.run, out=pdf))
    (signed,) = write_training_report(order)
    pdf.write_bytes(signed.content)
    printed = " ".join(pdf_text(pdf))
    assert "90.0% (80.0 to 95.0), n = 70" in printed
    assert model.sha256 in printed
    assert "overread train --data films --weights FILE --seed 0 --name NEW_NAME" in printed
