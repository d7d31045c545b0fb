import csv
import io
import json
import shutil
import subprocess
from datetime import date, timedelta

import pytest
from pypdf import PdfReader

from overread import InputError
from support import governed
from support.certificates import export, issue
from support.dated_site import beside
from support.pdf import everything_in_pdf, pdf_text

FIRST = date.today() - timedelta(140)
CRITERION = {"tool": "T", "require": ["sensitivity>=0.6"]}


@pytest.fixture
def own(session, tmp_path):
    with beside(session, tmp_path / "workspace") as opened:
        yield opened


@pytest.fixture
def labels(own, tmp_path):
    """Of a tool whose results run up to yesterday."""
    return governed.add_tool(own, tmp_path, first=FIRST)


@pytest.fixture
def summary(own):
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


def test_author_and_approver_sign_a_report_that_holds_its_figures(own, tmp_path):
    labels = governed.add_tool(own, tmp_path)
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
        assert f"{number}{chapter}" in second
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


@pytest.mark.parametrize("change", ["version", "threshold", "given threshold", "upgrade"])
def test_a_pass_lapses_when_the_tool_is_another(change, own, labels, summary, tmp_path):
    test = {"tool": "T", "labels": labels, "require": ["sensitivity>=0.6"]}
    own.run("accept", **test)
    assert summary().verdict == "holds"
    if change == "version":
        later = tmp_path / "later.csv"
        later.write_text(f"accession,study_date,version,finding,score\nX1,{FIRST},2.0,Nodule,0.1")
        own.run("results import", file=later, tool="T")
    elif change == "threshold":
        own.run("tool set", name="T", finding=["Nodule=0.95"])
    elif change == "upgrade":
        own.run("event add", tool="T", date=date.today(), kind="upgrade", text="New software")
    else:
        own.run("accept", **test, threshold=0.2)
    found = summary()
    assert found.verdict != "holds"
    assert change.split()[-1] in line(found, "acceptance").outdated


def add_days(own, folder, rows, header="accession,study_date,scanner,version,finding,score"):
    (folder / "more.csv").write_text("\n".join([header, *rows]))
    own.run("results import", file=folder / "more.csv", tool="T", threshold=0.5)


def test_a_pass_on_one_finding_does_not_speak_for_another(own, labels, summary, tmp_path):
    add_days(own, tmp_path, [f"{governed.ACCESSION}0,{FIRST},CT0,1.0,Bleed,0.1"])
    own.run("accept", **CRITERION, labels=labels)
    assert "1 of its 2 findings had no criterion tested" in summary().headline
    assert summary().verdict != "holds"


def test_a_subgroup_that_fails_reaches_the_headline(own, labels, summary, tmp_path):
    add_days(own, tmp_path, [f"N{at},{FIRST},Old unit,1.0,Nodule,0.1" for at in range(12)])
    labels.write_text("\n".join([labels.read_text(), *(f"N{at},1" for at in range(12))]))
    assert own.run("accept", **CRITERION, labels=labels)["verdict"] == "pass"
    assert "a subgroup misses a criterion" in summary().headline
    assert (
        "Old unit misses a criterion: sensitivity for Nodule is 0.0%"
        in line(summary(), "subgroups").text
    )


def test_a_blind_review_that_misses_the_bar_overrules_a_pass(own, labels, summary, tmp_path):
    own.run("accept", **CRITERION, labels=labels)
    add_days(own, tmp_path, [f"N{at},{date.today()},CT0,1.0,Nodule,{at < 8:d}" for at in range(60)])
    period = f"{date.today()}..{date.today()}"
    for item in own.run("review draw", tool="T", flagged=8, unflagged=20, period=period)["items"]:
        own.run("review answer", tool="T", item=item["item"], answer="present")
    assert (summary().verdict, line(summary(), "review").verdict) == ("breaks", "breaks")


def test_a_decline_outlasts_a_test_of_earlier_studies_and_its_closed_alert(own, labels, summary):
    def days(first, last):
        return f"{FIRST + timedelta(first)}..{FIRST + timedelta(last)}"

    # In the last 40 days, three more studies in ten had the finding, all of them missed.
    lines = labels.read_text().splitlines()
    for number in range(1000, governed.STUDIES):
        if number % 10 in (1, 2, 3):
            lines[number + 1] = f"{governed.ACCESSION}{number},1"
    labels.write_text("\n".join(lines))
    declined = own.run("decline", tool="T", labels=labels, chosen_by="flag", current=days(100, 139))
    for alert in declined["alerts"]:
        own.run("alert close", tool="T", alert=alert, note="Told the vendor")
    earlier = own.run("decline", tool="T", reference=days(0, 49), current=days(50, 99))
    assert (declined["verdict"], earlier["verdict"] != "declined") == ("declined", True)
    assert line(summary(), "decline").run == declined["run"]
    assert "closed alert has not ended" in line(summary(), "monitoring").text


def test_a_tool_that_is_added_again_starts_without_a_past(own, labels, tmp_path):
    own.run("tool remove", name="T", yes=True)
    own.run("tool add", name="T")
    own.run("committee", tool="T", out=tmp_path / "new.pdf")
    history = PdfReader(tmp_path / "new.pdf").attachments["history.csv"][0].decode("utf-8-sig")
    assert [at["action"] for at in csv.DictReader(io.StringIO(history))] == ["tool add"]


def test_a_later_narrow_audit_does_not_hide_a_break(own, site, summary, tmp_path):
    own.run("model add", file=site.weights, name="disc")
    own.run("data add", folder=site.folder, name="site", labels=site.table)
    subject = {"model": "disc", "data": "site", "metric": ["auroc"]}
    broken = own.run("audit", **subject, shift=["gaussian_noise=0.2"])
    assert own.run("audit", **subject, shift=["brightness=1.01"])["verdict"] != broken["verdict"]
    assert line(summary("disc"), "audit").run == broken["run"]
    own.run("committee", tool="disc", out=tmp_path / "disc.pdf")
    assert broken["headline"] in pdf_text(tmp_path / "disc.pdf")[0]
    assert b"MRN7" not in everything_in_pdf((tmp_path / "disc.pdf").read_bytes())

    card = tmp_path / "other.toml"
    card.write_text(site.weights.with_suffix(".toml").read_text().replace("= 0.5", "= 0.7"))
    own.run("model add", file=site.weights, card=card, name="disc", new_version=True, yes=True)
    assert line(summary("disc"), "audit").outdated == "It audited version 1."
