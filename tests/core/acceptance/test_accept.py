import csv
from datetime import date

import numpy as np
import pytest

from overread import Session
from overread.domain.errors import InputError
from overread.domain.results import Labels, Results
from overread.store.workspace import Workspace
from support.deployed import stock_tool
from support.pdf import pdf_text
from support.shared import shared

STUDIES = [f"ZQX{number:05}" for number in range(400)]
TRUTH = np.arange(400) % 2
FIRST_DAY = date(2025, 1, 1).toordinal()


def version(name, missed, finding="Effusion"):
    """It misses the first positives, all of which are from the mobile unit."""
    flags = TRUTH & (np.arange(400) >= 2 * missed)
    return Results.build(
        accession=STUDIES,
        finding=[finding] * 400,
        version=[name] * 400,
        flag=flags,
        score=0.2 + 0.1 * TRUTH + 0.5 * flags,
        day=FIRST_DAY + np.arange(400) // 10,
        scanner=["<b>Mobile</b>"] * 40 + ["Room 1"] * 360,
    )


def write_labels(path, order=range(400)):
    lines = [f"{STUDIES[at]},{TRUTH[at]},PTQ{at // 2},{'AB'[at % 3 > 0]}" for at in order]
    path.write_text("\n".join(["accession,truth,mrn,ward", *lines]))
    return path


@pytest.fixture
def opened(tmp_path):
    stock_tool(tmp_path / "w", "tool", Results.joined([version("2.10", 12), version("2.9", 60)]))
    with Session(tmp_path / "w") as session:
        yield session


@pytest.fixture
def accept(opened, tmp_path):
    usual = {"tool": "tool", "labels": write_labels(tmp_path / "labels.csv")}
    return lambda **arguments: opened.run("accept", **{**usual, **arguments})


def sensitivity(answer):
    found = next(at for at in answer["results"] if at["metric"] == "sensitivity")
    return found["value"], found["n"]


def test_one_version_is_tested_and_no_study_counts_twice(accept):
    latest = accept()
    assert (latest["verdict"], latest["version"], sensitivity(latest)) == (
        None,
        "2.10",
        (0.94, 200),
    )
    assert latest["local"][0]["studies_per_day"] == 10
    assert sensitivity(accept(tool_version="2.9")) == (0.7, 200)
    assert sensitivity(accept(tool_version="all"))[1] == 200
    assert sensitivity(accept(threshold=0.25)) == (1, 200)


def test_the_worst_criterion_gives_the_verdict(accept):
    met, unsettled, missed = "sensitivity>=0.85", "sensitivity>=0.93", "sensitivity>=0.99"
    verdicts = [
        accept(require=at)["verdict"] for at in (met, [met, unsettled], [unsettled, missed])
    ]
    assert verdicts == ["pass", "inconclusive", "fail"]


def test_it_says_whether_the_criteria_came_before_the_studies(opened, accept, tmp_path):
    def origin(studies, **arguments):
        found = accept(labels=write_labels(tmp_path / "some.csv", studies), **arguments)
        assert ("not fixed" in found["headline"]) == bool(found["criteria_origin"]["caveat"])
        keys = ("timing", "version", "studies_tested_before")
        return tuple(found["criteria_origin"][key] for key in keys), found["summary"]

    opened.run("criteria set", tool="tool", require=["sensitivity>=0.95"])
    assert origin(range(200))[0] == ("beforehand", 1, 0)
    opened.run("criteria set", tool="tool", require=["sensitivity>=95%"])
    assert origin(range(200), require=["Sensitivity >= 95%"])[0] == ("beforehand", 1, 200)
    timing, summary = origin(range(200), require=["sensitivity>=0.8"])
    assert timing == ("with_labels", None, 200)
    assert "not the fixed criteria, which are: Sensitivity ≥ 95%" in summary
    opened.run("criteria set", tool="tool", require=["sensitivity>=0.8"])
    timing, summary = origin(range(1, 300))
    assert timing == ("afterwards", 2, 199)
    assert "required Sensitivity ≥ 95% (verdict: fail)" in summary
    assert origin(range(200, 400))[0] == ("beforehand", 2, 100)


def test_a_bar_lowered_on_the_command_line_is_named_but_a_repeat_is_not(accept):
    caveats = [
        accept(require=f"sensitivity>={bar}")["criteria_origin"]["caveat"]
        for bar in (0.93, 0.93, 0.85)
    ]
    assert caveats[:2] == ["", ""]
    assert "required Sensitivity ≥ 93% (verdict: inconclusive)" in caveats[2]


def test_uncertain_and_blank_labels_are_left_out_and_counted(accept, tmp_path):
    said = ["?"] * 6 + [""] * 18 + list(TRUTH[24:])
    table = tmp_path / "partial.csv"
    table.write_text("accession,truth\n" + "\n".join(map("{},{}".format, STUDIES, said)))
    answer = accept(labels=table)
    assert sensitivity(answer) == (1, 188)
    assert "uncertain label: 6 studies" in answer["summary"]
    assert "Left out for a blank label: 18 studies of 400." in answer["notes"]


def test_another_tool_is_compared_on_the_same_studies(accept, tmp_path):
    stock_tool(tmp_path / "w", "rival", version("", 2, "effusion"))
    found = accept(compare="rival")["comparison"]["differences"][0]
    assert (found["outcome"], found["only_other_right"]) == ("worse", 10)


def test_stored_labels_are_used_without_the_review_samples(accept, tmp_path):
    with pytest.raises(InputError, match="no stored labels"):
        accept(labels=None)
    workspace = Workspace(tmp_path / "w")
    with workspace.tool_files.changing("tool") as file:
        columns = {"finding": ["Effusion"] * 400, "source": [""] * 100 + ["queue"] * 300}
        file.write("labels", Labels.build(accession=STUDIES, value=TRUTH, **columns))
    workspace.close()
    assert sensitivity(accept(labels=None)) == (38 / 50, 50)


def test_silence_is_a_negative_for_a_feed_of_positives_with_an_exam_list(accept, tmp_path):
    results = version("1", 0)
    sent = results[(results.flag == 1) & (np.arange(400) % 10 != 1)]
    exams = Results.build(accession=STUDIES, day=results.day)
    stock_tool(tmp_path / "w", "quiet", sent, exams, positives_only=True)
    assert sensitivity(accept(tool="quiet")) == (0.8, 200)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"tool_version": "3"}, "It has 2.9 and 2.10"),
        ({"compare": "2.10"}, "the one under test"),
        ({"compare": "other"}, "neither a version"),
        ({"prevalence": "5"}, "between 0 and 1"),
        ({"threshold": "nan"}, "not a threshold"),
        ({"subgroup": "mrn"}, "identifies studies or patients"),
    ],
)
def test_bad_input_names_its_cause_and_counts_as_no_run(opened, accept, arguments, message):
    with pytest.raises(InputError, match=message):
        accept(**arguments)
    assert not opened.run("criteria show", tool="tool")["runs"]


def test_the_signed_report_can_be_written_again_and_names_no_patient(opened, accept, tmp_path):
    first, second = tmp_path / "first.pdf", tmp_path / "second.pdf"
    answer = accept(require="sensitivity>=0.85", compare="2.9", subgroup="Ward", report=first)
    opened.run("report", run=answer["run"], out=second)
    assert opened.run("verify", file=second)["intact"]
    text = " ".join(pdf_text(second))
    assert text == " ".join(pdf_text(first))
    for words in ("Pass", "94.0%", "not fixed beforehand", "Ward: B", "scanner <b>Mobile</b>"):
        assert words in text
    assert "ZQX" not in text
    assert "PTQ" not in text


def test_it_reproduces_the_published_aucs_of_chexnet(tmp_path):
    folder = shared("data/chexnet-scores")
    with Session(tmp_path) as session:
        session.run("results import", file=folder / "predictions.csv", tool="chexnet")
        answer = session.run("accept", tool="chexnet", labels=folder / "labels.csv")
    with (folder / "published_aucs.csv").open() as file:
        published = {row["label"]: float(row["auc"]) for row in csv.DictReader(file)}
    found = {at["label"]: at["value"] for at in answer["results"] if at["metric"] == "auroc"}
    assert len(found) == 14
    assert found == pytest.approx(published, abs=0.001)
