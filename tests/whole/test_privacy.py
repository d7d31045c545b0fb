"""Identifiers are planted wherever a hospital has them, and sought wherever data leaves."""

import io
import os
import re
import shutil
from pathlib import Path
from zipfile import ZipFile

import pydicom
import pytest
from reportlab.pdfgen.canvas import Canvas

from overread import InputError, OverreadError, Session
from overread.audit.llm_planner import plan_with_model
from overread.jobs.language_orders import PlanWithModel
from overread.jobs.workers import Workers
from overread.operations.assistant import AssistantStatus
from overread.operations.operation import Request, operation
from support.faulty_tasks import Misbehave
from support.language import ScriptedModel
from support.pdf import everything_in_pdf
from support.shared import ROOT

NAME, PATIENT, ACCESSION, BORN = "ZZSURNAME", "ZZMRN", "ZZACCESSION", "19010203"
PLANTED = (NAME, PATIENT, ACCESSION, BORN, "1901-02-03")
CONTEXT = "mobile units, a miss is worse than a false flag"


def planted_in(content):
    # Lower case too, and UTF-16 as in a PDF's metadata. Text may be broken over lines.
    flat = re.sub(rb"[\s\0]", b"", content).lower()
    return {token for token in PLANTED if token.lower().encode() in flat}


def plant(site, root):
    folder, rows = (
        root / f"{NAME} export",
        [f"Accession Number,Patient ID,Name,nodule,{NAME} notes"],
    )
    for number, (file, truth) in enumerate(list(site.truth.items())[:60]):
        image = pydicom.dcmread(site.folder / file)
        patient, accession = f"{PATIENT}{number // 2}", f"{ACCESSION}{number}"
        image.PatientID = image.OtherPatientIDs = patient
        image.AccessionNumber = image.StudyID = accession
        image.PatientName = image.ReferringPhysicianName = f"{NAME}^{number // 2}"
        image.PatientBirthDate = BORN
        for keyword in ("StudyDescription", "SeriesDescription", "ImageComments", "Manufacturer"):
            setattr(image, keyword, f"{NAME} {patient}")
        image.ViewPosition = image.BodyPartExamined = NAME
        path = folder / f"{NAME}_{patient}" / accession / f"{patient}.dcm"
        path.parent.mkdir(parents=True)
        image.save_as(path)
        rows.append(f"{accession},{patient},{NAME},{truth},seen {NAME} {BORN}")
    (folder / f"{NAME} cut short.dcm").write_bytes(path.read_bytes()[:-900])
    (folder / f"{NAME} letter.txt").write_text(NAME)
    table = root / f"{NAME} labels.csv"
    table.write_text("\n".join([*rows, f"{ACCESSION}999,{PATIENT}999,{NAME},1,no image"]))
    (root / f"{NAME} bad.csv").write_text("\n".join([*rows, f"{ACCESSION}1,{PATIENT},,{NAME},"]))
    return folder, table


@pytest.fixture
def prompts(monkeypatch):
    """The planner runs in this process, on a model that keeps all that it is sent."""
    sent, stream = [], Workers.stream

    class Listening(ScriptedModel):
        def ask(self, messages, schema):
            sent.append(repr((messages, schema)))
            return super().ask(messages, schema)

        def weigh(self, messages, field, choice):
            sent.append(repr((messages, field, choice)))
            return super().weigh(messages, field, choice)

    def stream_or_plan(workers, order, job):
        if isinstance(order, PlanWithModel):
            return iter(list(plan_with_model(order.brief, Listening()))[-1:])
        return stream(workers, order, job)

    installed = AssistantStatus(path=Path("scripted.gguf"), unavailable=None)
    monkeypatch.setattr("overread.operations.planning.chosen_assistant", lambda _: installed)
    monkeypatch.setattr(Workers, "stream", stream_or_plan)
    return sent


def fail_in_every_way(session, root, folder, table):
    for command, arguments in [
        ("data add", {"folder": root / f"{NAME} nowhere", "name": "d"}),
        ("data add", {"folder": folder, "name": "d", "labels": root / f"{NAME} bad.csv"}),
        ("data render", {"file": folder / f"{NAME} cut short.dcm", "out": root / "x.png"}),
        ("audit", {"model": "m", "data": "site", "label_column": "Name"}),
        ("audit", {"model": NAME, "data": "site"}),
        ("verify", {"file": root / f"{NAME}.pdf"}),
        ("restore", {"file": table}),
    ]:
        with pytest.raises(InputError) as refusal:
            session.run(command, **arguments)
        assert planted_in(str(refusal.value).encode()), "The user's own message names the cause."

    for what in ("raise", "die", "fill the disk"):

        @operation("score", recorded=True)
        def go_wrong(context, request: Request, what=what):
            context.workers.ask(Misbehave(what, quoting=NAME), context.job)

        with pytest.raises(OverreadError):
            session.execute(go_wrong, Request())


def test_no_identifier_reaches_a_report_log_prompt_or_bundle(site, tmp_path, prompts, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)
    root = tmp_path / f"{NAME} {PATIENT}"
    folder, table = plant(site, root)
    with Session(root / f"{NAME} workspace") as session:
        session.run("model add", file=site.weights, name="m")
        added = session.run("data add", folder=folder, name="site", labels=table)
        assert (added["added"], len(added["refused"]), len(added["skipped"])) == (60, 1, 1)
        session.run("data add", folder=folder, name=f"{NAME} as a name")
        zipped = shutil.make_archive(root / f"{NAME} export", "zip", root, folder.name)
        session.run("data add", folder=zipped, name="zipped")
        subject = {"model": "m", "data": "site"}
        session.run("score", **subject, out=root / f"{NAME}.csv")
        assert session.run("plan", **subject, context=CONTEXT)["planner"] == "llm"
        next(folder.rglob(f"{PATIENT}7.dcm")).unlink()
        audit = {**subject, "context": CONTEXT, "shift": ["gaussian_noise=0.2"]}
        assert session.run("audit", **audit, report=root / f"{NAME} 1.pdf")["data"]["unreadable"]
        unlabelled = session.run("audit", **audit | {"data": "zipped"})
        fail_in_every_way(session, root, folder, table)
        shutil.rmtree(folder)
        Path(zipped).unlink()
        session.run("report", run=unlabelled["run"], out=root / f"{NAME} 2.pdf")
        session.run("committee", tool="m", out=root / f"{NAME} 3.pdf")
        assert planted_in(repr(session.run("doctor", quick=True)).encode())
        listed = session.run("support", out=root / f"{NAME}.zip")["contents"]

    with ZipFile(root / f"{NAME}.zip") as bundle:
        bundled = {name: bundle.read(name) for name in bundle.namelist()}
    assert list(bundled) == [each["file"] for each in listed]
    log = b"".join(path.read_bytes() for path in session.workspace.glob("logs/*"))
    reports = {path.name: everything_in_pdf(path.read_bytes()) for path in root.glob("*.pdf")}
    # Each of these holds what it should, so that finding nothing in it means something.
    assert len(reports) == 3
    assert b"Typical failures" in reports[f"{NAME} 1.pdf"]
    assert "mobile units" in "".join(prompts)
    assert b'"source folder"' in bundled["doctor.json"]
    for text in (log, bundled["log.jsonl"]):
        assert all(word in text for word in (b"KeyError", b"faulty_tasks:misbehave", b"signal:9"))
    outputs = {**bundled, **reports, "log": log, "prompts": "".join(prompts).encode()}
    assert {name: found for name, text in outputs.items() if (found := planted_in(text))} == {}


@pytest.mark.parametrize(
    "write",
    [
        lambda canvas: canvas.drawString(9, 9, NAME),
        lambda canvas: canvas.setTitle(f"\N{SNOWMAN} {NAME}"),
        lambda canvas: canvas.addLiteral(f"% {NAME}"),
    ],
)
def test_the_search_finds_what_a_pdf_hides(write):
    canvas = Canvas(buffer := io.BytesIO(), pageCompression=True)
    write(canvas)
    canvas.showPage()
    canvas.save()
    assert planted_in(everything_in_pdf(buffer.getvalue())) == {NAME}
