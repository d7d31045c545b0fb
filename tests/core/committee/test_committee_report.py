import csv
import io
import json
import shutil
import subprocess

import pytest
from pypdf import PdfReader

from overread import InputError
from support import governed
from support.certificates import export, issue
from support.dated_site import beside
from support.pdf import everything_in_pdf, pdf_text


@pytest.fixture
def own(session, tmp_path):
    with beside(session, tmp_path / "workspace") as opened:
        yield opened


@pytest.fixture
def labels(own, tmp_path):
    return governed.add_tool(own, tmp_path)


@pytest.fixture
def summary(own, monkeypatch):
    """Page one's content, without the cost of a PDF."""
    from overread.committee.summary import summarise
    from overread.operations.committee.gathering import gather
    from overread.operations.operation import Request, operation

    def of(tool="T"):
        @operation("summary")
        def summing(context, request: Request):
            return summarise(gather(context, tool), "")

        return own.execute(summing, Request())

    return of


def line(summary, source):
    return next(at for at in summary.evidence if at.source == source)


def test_author_and_approver_sign_a_report_that_holds_its_figures(own, labels, tmp_path):
    own.run("criteria set", tool="T", require=["sensitivity>=0.6"])
    own.run("accept", tool="T", labels=labels)
    root = issue("Test hospital root", usage="key_cert_sign")
    author, chair = (export(issue(at, root), tmp_path / f"{at}.p12") for at in ("Author", "Chair"))
    out, decision = tmp_path / "committee.pdf", "To keep it <b>in use</b> & review in March."
    signing = {"out": out, "key_password": "secret"}
    written = own.run(
        "committee", tool="T", decision=decision, paper="letter", signing_key=author, **signing
    )
    assert own.run("verify", file=out)["awaiting"] == ["approver"]
    with pytest.raises(InputError, match="Author is the author"):
        own.run("countersign", file=out, signing_key=author, **signing)
    with pytest.raises(InputError, match="workstation key names none"):
        own.run("countersign", file=out, **signing)
    approved = own.run("countersign", file=out, signing_key=chair, note="Minute 4", **signing)
    assert (approved["intact"], approved["trusted"], approved["awaiting"]) == (True, False, [])
    roles = [(at["name"], at["role"]) for at in approved["signers"]]
    assert roles == [("Author", "author"), ("Chair", "approver")]
    with pytest.raises(InputError, match="Chair has already approved"):
        own.run("countersign", file=out, signing_key=chair, **signing)

    first, second, *rest = pdf_text(out)
    for words in (decision, governed.OWNER, governed.STOP_RULE, "1 Mar 2099", "Sensitivity ≥ 60%"):
        assert words in first
    assert "80.0% (72.4 to 86.3), n = 140" in first  # scipy's binomtest(112, 140), exact
    assert "Studies of 6 Jan to 25 May 2025" in first
    reader = PdfReader(out)
    assert [float(side) for side in reader.pages[0].mediabox[2:]] == [612, 792]
    assert not any(page.images for page in reader.pages), "Charts are vectors."
    assert "False flags, of studies without the finding" in " ".join(rest)
    # The contents name the page on which each chapter really begins.
    for chapter in ("Monitoring", "Change history"):
        place = next(
            at for at in reader.outline if not isinstance(at, list) and at.title == chapter
        )
        number = reader.get_destination_page_number(place) + 1
        assert f"{number} {chapter}" in second.replace(". ", "").replace(" .", "")
        assert chapter in pdf_text(out)[number - 1]

    attached = {name: files[0] for name, files in reader.attachments.items()}
    assert sorted(attached) == written["attachments"]
    rows = csv.DictReader(io.StringIO(attached["acceptance.csv"].decode("utf-8-sig")))
    assert float(next(at for at in rows if at["metric"] == "sensitivity")["value"]) == 0.8
    results = json.loads(attached["results.json"])
    assert results["acceptance"]["flow"][0]["missed"] == governed.MISSED
    assert sum(at["flagged"] for at in results["monitoring"]["periods"]) == 112
    assert own.run("history", seal=results["history"]["seal"])["seal_found"]
    everything = everything_in_pdf(out.read_bytes())
    for secret in (governed.ACCESSION, governed.PATIENT, tmp_path.name):
        assert secret.encode() not in everything

    if shutil.which("pdfsig"):
        said = subprocess.run(["pdfsig", out], capture_output=True, text=True).stdout
        assert said.count("Signature is Valid") == 2
        shown = subprocess.check_output(["pdftotext", "-l", "1", out, "-"], text=True)
        assert "Note: Minute 4" in shown


def test_a_tool_with_no_evidence_gets_a_report_that_says_so(own, tmp_path):
    own.run("tool add", name="New")
    written = own.run("committee", tool="New", out=tmp_path / "new.pdf")
    assert (written["verdict"], written["decision"]) == (
        "inconclusive",
        "To take note of the evidence on New.",
    )
    assert {at["verdict"] for at in written["evidence"]} == {None}
    assert "its missed cases are unknown" in pdf_text(tmp_path / "new.pdf")[0]
    assert "without a password" in " ".join(own.take_notices())


def test_an_earlier_failure_is_not_hidden_by_a_pass_of_an_easier_bar(own, labels, summary):
    own.run("criteria set", tool="T", require=["sensitivity>=0.95"])
    own.run("accept", tool="T", labels=labels)
    assert (summary().verdict, summary().decision) == (
        "breaks",
        "To take note of the evidence on T.",
    )
    own.run("accept", tool="T", labels=labels, require=["sensitivity>=0.5"])
    found = summary()
    assert found.verdict == "inconclusive"
    assert "criteria now in force" in line(found, "acceptance").outdated
    assert "Of 1 other acceptance test, 1 did not pass." in found.limits


@pytest.mark.parametrize("change", ["version", "threshold", "given threshold"])
def test_a_pass_lapses_when_the_tool_is_another(change, own, labels, summary, tmp_path):
    test = {"tool": "T", "labels": labels, "require": ["sensitivity>=0.6"]}
    own.run("accept", **test)
    assert summary().verdict == "holds"
    if change == "version":
        later = tmp_path / "later.csv"
        later.write_text("accession,study_date,version,finding,score\nX1,2025-05-26,2.0,Nodule,0.1")
        own.run("results import", file=later, tool="T")
    elif change == "threshold":
        own.run("tool set", name="T", finding=["Nodule=0.95"])
    else:
        own.run("accept", **test, threshold=0.2)
    found = summary()
    assert found.verdict != "holds"
    assert change.split()[-1] in line(found, "acceptance").outdated


def test_a_later_narrow_audit_does_not_hide_a_break(own, site, summary, tmp_path):
    own.run("model add", file=site.weights, name="disc")
    own.run("data add", folder=site.folder, name="site", labels=site.table)
    subject = {"model": "disc", "data": "site", "metric": ["auroc"]}
    broken = own.run("audit", **subject, shift=["gaussian_noise=0.2"])
    assert own.run("audit", **subject, shift=["brightness=1.01"])["verdict"] != broken["verdict"]
    assert line(summary("disc"), "audit").run == broken["run"]
    own.run("committee", tool="disc", out=tmp_path / "disc.pdf")
    assert broken["findings"][0]["title"] in pdf_text(tmp_path / "disc.pdf")[0]
    assert b"MRN7" not in everything_in_pdf((tmp_path / "disc.pdf").read_bytes())

    card = tmp_path / "other.toml"
    card.write_text(site.weights.with_suffix(".toml").read_text().replace("= 0.5", "= 0.7"))
    own.run("model add", file=site.weights, card=card, name="disc", new_version=True, yes=True)
    assert line(summary("disc"), "audit").outdated == "It audited version 1."
