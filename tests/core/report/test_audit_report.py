import json
import shlex
import shutil
import subprocess

import pytest
from pypdf import PdfReader

from overread.cli.parser import build_parser
from overread.domain.audit_run import Audit
from overread.domain.wording import number
from overread.operations.listing import ShowAudit, show_audit
from overread.operations.printing import lines
from support.pdf import pdf_text

CONTEXT = "Röntgen <b>&amp; Отделение 急诊 ≥ 2 \U0001f9b4 " + "and a long description " * 300


@pytest.fixture(scope="module")
def reported(session, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "audit.pdf"
    shifts = ["gaussian_noise=0.005,0.2", "vertical_flip", "rotation=-5"]
    request = {"model": "disc", "data": "site", "shift": shifts, "context": CONTEXT, "seed": 5}
    request |= {"require": ["nodule:specificity>=0.6"], "probes": True}
    return session.run("audit", **request, worse_error="false_flag", report=path), path


def test_page_one_holds_the_verdict_the_top_finding_and_the_signer(reported):
    audit, path = reported
    finding = audit["findings"][0]
    first, second, *_ = pdf_text(path)
    for words in (
        audit["headline"],
        finding["title"],
        finding["message"],
        "generated, not a person",
    ):
        assert words in first
    assert "The plan and its reasons" in second


def test_it_has_every_section_and_the_disclaimer_on_each_page(reported):
    audit, path = reported
    pages = pdf_text(path)
    assert all("not a medical device" in page for page in pages)
    sections = ["Where it breaks", "Breaking points", "Example images", "Recommendations"]
    sections += ["Limits", "To repeat", f"of {audit['provenance']['scores_possible']} possible"]
    hashes = [audit["model"]["sha256"], audit["data"]["sha256"]]
    reasons = [metric["reason"] for metric in audit["plan"]["metrics"]]
    for words in (*sections, *hashes, *reasons, "simulations", "torch"):
        assert words in " ".join(pages)


def test_the_printed_command_repeats_the_audit(session, reported):
    audit, path = reported
    command = " ".join(pdf_text(path)).split("Command overread ")[1].split(" Signer")[0]
    arguments = vars(build_parser().parse_args(shlex.split(command)))
    again = session.run(arguments.pop("command"), **arguments)
    assert (again["results"], again["findings"]) == (audit["results"], audit["findings"])
    for choice in ("worse_error", "floors", "probes"):
        assert again["plan"][choice] == audit["plan"][choice]


def test_an_audit_stored_before_subgroups_and_shortcuts_still_opens(session, reported):
    stored = session.run("show", run=reported[0]["run"])

    def less(record, *keys):
        return {key: value for key, value in record.items() if key not in keys}

    earlier = less(stored, "breaking_points", "subgroups", "shortcuts") | {
        "findings": [less(at, "kind") for at in stored["findings"] if at["kind"] == "shift"],
        "advice": [less(at, "title") for at in stored["advice"] if at["shift"] == "gaussian_noise"],
        "provenance": less(stored["provenance"], "exhaustive", "scores_possible"),
    }
    printed = "\n".join(lines(Audit.model_validate_json(json.dumps(earlier))))
    assert earlier["findings"][0]["message"] in printed
    assert "Run it again to have those checks" in printed


def test_users_text_stays_text_in_embedded_fonts(reported):
    _, path = reported
    assert "Röntgen <b>&amp; Отделение 急诊 ≥ 2 [U+1F9B4]" in pdf_text(path)[0]
    fonts = [
        font for page in PdfReader(path).pages for font in page["/Resources"]["/Font"].values()
    ]
    assert all("/FontFile2" in font["/FontDescriptor"] for font in fonts)


def test_no_identifier_or_path_reaches_the_report(reported, site):
    text = " ".join(pdf_text(reported[1]))
    assert "case " in text
    for planted in ("PLANTED", "MRN7", "00880", str(site.folder.parent)):
        assert planted not in text


def test_images_can_be_left_out(session, reported, tmp_path):
    audit, path = reported
    session.run("report", run=audit["run"], out=tmp_path / "bare.pdf", no_images=True)
    counts = [
        sum(len(page.images) for page in PdfReader(each).pages)
        for each in (path, tmp_path / "bare.pdf")
    ]
    pairs = sum(min(2, len(at["examples"])) for at in audit["findings"] if at["kind"] == "shift")
    assert counts[0] - counts[1] == 2 * pairs > 0


def test_the_terminal_gives_the_breaking_point_in_real_units(session, reported):
    audit = session.execute(show_audit, ShowAudit(run=reported[0]["run"]))
    (cell,) = (at for at in audit.cells if at.level == 0.2)
    printed = "\n".join(lines(audit)).split("Breaking points\n")[1].splitlines()
    row = next(line for line in printed if "Image noise" in line)
    worst, least = (f"{round(-1000 * at):,}" for at in (cell.change.low, cell.change.high))
    assert "at SD 0.2" in row
    assert "not met" in row
    assert f"({least} to {worst})" in row
    assert row.endswith(f" {cell.change.n}")


def test_a_level_settled_early_is_printed_with_its_own_n(reported):
    audit, path = reported
    text = " ".join(pdf_text(path))
    sampled = next(
        at for at in audit["results"] if at["level"] == 0.2 and at["metric"] == "sensitivity"
    )
    assert sampled["n"] < 60
    assert f"n = {sampled['n']} with," in text.split("Under each shift")[1]
    assert "(n = 60)" not in text
    assert "nan" not in text.lower().split()


@pytest.mark.skipif(not shutil.which("pdfsig"), reason="poppler's pdfsig is not installed.")
def test_poppler_finds_the_signature_valid(reported):
    printed = subprocess.run(["pdfsig", reported[1]], capture_output=True, text=True).stdout
    assert "Signature is Valid" in printed
    assert "Total document signed" in printed


@pytest.mark.parametrize(
    ("value", "text"), [(1, "100.0"), (0.9996, "99.96"), (0.999999, "99.99"), (-0.00001, "0.0")]
)
def test_nearly_all_is_not_rounded_to_all(value, text):
    assert number(value, percent=True) == text
