import csv
import io
import json
from datetime import date

import pytest

from overread import Session
from overread.domain.errors import InputError
from overread.operations.declining.latest import latest_decline, latest_reviews
from overread.report.decline_section import decline_section
from overread.report.document import build_pdf
from overread.report.fonts import register_fonts
from overread.store.workspace import Workspace
from support.labelled import label_table, stock_half_years
from support.pdf import pdf_text

HALVES = {"reference": "2024-01..2024-06", "current": "2024-07..2024-12"}


class Site:
    def __init__(self, folder, **design):
        self.folder = folder
        self.studies = stock_half_years(folder / "w", **design)
        self.session = Session(folder / "w")

    def run(self, command, **arguments):
        return self.session.run(command, tool="chest", **arguments)

    def table(self, keep=lambda number, truth, flag: True, **more):
        kept = {name: at for name, at in self.studies.items() if keep(int(name[1:]), *at)}
        return label_table(self.folder / "labels.csv", kept, **more)

    def alerts(self):
        return [at for at in self.run("monitor")["alerts"] if at["kind"] == "performance"]


@pytest.fixture
def tool(tmp_path):
    sites = []
    yield lambda **design: sites.append(Site(tmp_path, **design)) or sites[-1]
    for each in sites:
        each.session.close()


def sensitivities(result):
    return [result["results"][0][side]["value"] for side in HALVES]


def test_a_decline_names_its_finding_and_raises_one_alert(tool):
    site = tool(others=["Effusion"])
    result = site.run("decline", labels=site.table(findings=("mass", "effusion")), **HALVES)
    rows = {(at["finding"], at["metric"]): at for at in result["results"]}
    mass = rows["Mass", "sensitivity"]
    assert [mass[side]["value"] for side in HALVES] == pytest.approx([0.85, 0.6])
    assert (result["verdict"], mass["verdict"]) == ("declined", "declined")
    assert rows["Effusion", "sensitivity"]["verdict"] == "no_decline_shown"
    assert rows["Mass", "specificity"]["current"]["value"] == pytest.approx(0.9)
    assert "A00" not in json.dumps(result)

    again = site.run("decline", reference_version="1", current_version="2")
    (alert,) = site.alerts()
    assert result["alerts"] == again["alerts"] == [alert["id"]]
    assert alert["finding"] == "Mass"
    assert "2024-07-01" < alert["date"] < "2024-10-01"
    assert "85.0% to 60.0%" in alert["message"]
    site.run("alert close", alert=alert["id"], note="Rolled back", by="Lead")
    site.run("decline", **HALVES)
    assert [at["status"] for at in site.alerts()] == ["closed"]


def test_no_decline_says_what_could_have_been_detected_and_is_no_praise(tool):
    site = tool(sensitivities=(0.5, 0.5))
    result = site.run("decline", labels=site.table())
    assert (result["verdict"], site.alerts()) == ("no_decline_shown", [])
    assert result["current"]["first"] == "2024-07-01"
    assert "would show a fall in sensitivity of about 14." in result["summary"]
    assert "does not show that the tool performs well" in result["summary"]


def test_labels_may_come_early_late_corrected_and_uncertain(tool):
    site = tool()
    site.run("labels add", table=site.table(lambda number, *_: number < 1000))
    assert site.run("decline", **HALVES)["verdict"] == "too_few_cases"
    added = site.run("labels add", table=site.table())
    assert (added["added"], added["duplicates"], added["replaced"]) == (1000, 1000, 0)

    # Half of the 80 current misses become uncertain.
    missed = [name for name, at in list(site.studies.items())[1000:] if at == (True, 0)]
    table = site.folder / "later.csv"
    table.write_text("accession,mass\nZ1,1\n" + "".join(f"{at},uncertain\n" for at in missed[::2]))
    added = site.run("labels add", table=table)
    assert (added["replaced"], added["labels"][0]["waiting"]) == (40, 1)
    result = site.run("decline", **HALVES)
    assert sensitivities(result) == pytest.approx([0.85, 120 / 160])
    present, absent = result["readings"]
    assert [sensitivities(at)[1] for at in (present, absent)] == pytest.approx([0.6, 0.75])
    assert any("40 uncertain labels" in note for note in result["notes"])


def test_na_in_a_later_table_leaves_a_definite_label(tool):
    site = tool(size=100)
    (table := site.folder / "later.csv").write_text("accession,mass\nA00001,1\nA00002,0\n")
    site.run("labels add", table=table)
    table.write_text("accession,mass\nA00001,#N/A\nA00002,0\nA00003,NA\n")
    added = site.run("labels add", table=table)
    assert (added["replaced"], *(added["labels"][0][at] for at in ("present", "uncertain"))) == (
        0,
        1,
        1,
    )
    assert "Kept 1 earlier label" in added["warnings"][-1]


def test_an_alert_is_dated_neither_by_unlabelled_months_nor_by_early_bad_luck(tool):
    site = tool()
    # Four of five cases labelled in August were missed, and no more are labelled until October.
    names = [at for at in list(site.studies)[1000:] if site.studies[at][0]]
    missed, caught = ([at for at in names if site.studies[at][1] == flag] for flag in (0, 1))
    early = [at for at in missed if at >= "A01200"][:4] + [at for at in caught if at >= "A01200"][
        :1
    ]
    numbers = {int(at[1:]) for at in early}
    table = site.table(lambda number, *_: number < 1000 or number in numbers or number >= 1500)
    site.run("decline", labels=table, chosen_by="truth", reference="..2024-06")
    (alert,) = site.alerts()
    assert "2024-08-01" < alert["since"] < "2024-09-01" < "2024-10-01" < alert["date"]


def test_a_table_that_comes_before_all_its_results_waits_for_them(tool):
    site = tool(size=100)
    table = site.folder / "early.csv"
    table.write_text("accession,mass\na00300,1\na00301,0\n")
    assert site.run("labels add", table=table)["labels"][0]["waiting"] == 2
    stock_half_years(site.folder / "w", size=200)
    assert site.run("labels list")["labels"][0]["waiting"] == 0


def test_labels_mostly_of_flagged_studies_are_weighted_and_say_so(tool):
    site = tool(size=2100, sensitivities=(0.6, 0.6))
    table = site.table(lambda number, truth, flag: flag or number % 7 == 0)
    result = site.run("decline", labels=table, **HALVES)
    # As counted, it would be 252 of 276.
    assert sensitivities(result) == pytest.approx([0.6, 0.6], abs=0.02)
    assert "picked at random" in result["caution"]
    assert site.run("decline", chosen_by="flag", **HALVES)["caution"] is None


def test_na_for_unread_studies_does_not_flatter_sensitivity(tool):
    site = tool(size=2100, sensitivities=(0.6, 0.6))
    rows = (
        f"{name},{int(truth) if flag or int(name[1:]) % 7 == 0 else '#N/A'}\n"
        for name, (truth, flag) in site.studies.items()
    )
    (table := site.folder / "lookup.csv").write_text("accession,mass\n" + "".join(rows))
    result = site.run("decline", labels=table, **HALVES)
    assert sensitivities(result) == pytest.approx([0.6, 0.6], abs=0.02)
    assert any("taken as unread" in note for note in result["notes"])


def test_a_case_control_table_is_asked_about_before_it_is_believed(tool):
    site = tool(size=2100)
    table = site.table(lambda number, truth, flag: truth or number % 7 == 0)
    result = site.run("decline", labels=table, **HALVES)
    assert "sensitivity 85.0% to 60.0%" in result["caution"]
    result = site.run("decline", chosen_by="truth", **HALVES)
    assert sensitivities(result) == pytest.approx([0.85, 0.6])
    assert (result["caution"], result["results"][2]["current"]["value"]) == (None, None)


@pytest.mark.parametrize("chosen", [lambda _, truth, flag: flag, lambda _, truth, flag: truth])
def test_one_sided_labels_are_never_a_pass_or_an_alert(tool, chosen):
    site = tool()
    result = site.run("decline", labels=site.table(chosen), **HALVES)
    assert sensitivities(result) == [None, None]
    assert (result["verdict"], result["alerts"]) == ("too_few_cases", [])


def test_an_episode_ends_when_later_studies_are_as_before(tool):
    site = tool(size=2000)
    site.run("decline", labels=site.table(), reference="..2024-06", current="2024-07..2024-09")
    site.run("decline", reference="..2024-06", current="2024-10..")
    assert [at["until"] for at in site.alerts()] == [None]
    stock_half_years(site.folder / "w", size=2000, sensitivities=(0.85, 0.85))
    site.run("decline", reference="..2024-06", current="2024-10..")
    assert [at["until"] for at in site.alerts()] == ["2024-10-01"]


def test_the_report_gives_the_test_and_the_review_and_names_no_study(tool):
    site = tool()
    site.run("decline", labels=site.table(), **HALVES)
    site.run("review draw", flagged=1, unflagged=0)
    site.run("review answer", item="R1-001", answer="present", by="Reader")
    workspace = Workspace(site.folder / "w")
    with workspace.tool_files.reading("chest") as file:
        now, in_june = (
            (latest_decline(file, day), latest_reviews(file, day))
            for day in (None, date(2024, 6, 30))
        )
    workspace.close()
    assert in_june == (None, ())
    assert "A0" not in repr(now)
    register_fonts()
    text = " ".join(pdf_text(io.BytesIO(build_pdf(list(decline_section(*now)), "", ""))))
    assert "Declined: more missed cases" in text
    assert "Sensitivity 85.0% (79.6 to 89.4) n = 200 60.0% (53.1 to 66.6) n = 200" in text
    assert "Sensitivity not estimable: no unflagged study" in text


def test_slips_are_named(tool):
    site = tool(size=100)
    with pytest.raises(InputError, match="no labels"):
        site.run("decline")
    site.run("labels add", table=site.table())
    for arguments, message in (
        ({"reference": "2024-01..2024-08", "current": "2024-07.."}, "must end before"),
        ({"reference": "2023", "current": "2024"}, "reference set .* holds no"),
        ({"current": "July"}, "not a period"),
        ({"finding": "nodule"}, "no results for the finding"),
        ({"current_version": "2"}, "two different versions"),
    ):
        with pytest.raises(InputError, match=message):
            site.run("decline", **arguments)


def test_a_blind_worksheet_goes_out_and_its_answers_are_weighted_back(tool):
    site, sizes = tool(), {"flagged": 40, "unflagged": 100, "period": HALVES["current"], "seed": 5}
    drawn = site.run("review draw", **sizes)
    assert (drawn["flagged_studies"], drawn["unflagged_studies"]) == (200, 800)
    assert {item["flagged"] for item in drawn["items"]} == {None}
    site.run("review export", out=(sheet := site.folder / "sheet.csv"))
    with pytest.raises(InputError, match="may hold answers"):
        site.run("review export", out=sheet)
    header, *rows = csv.reader(sheet.read_text("utf-8-sig").splitlines())
    assert header == ["item", "accession", "study_date", "finding", "answer", "reader"]
    known = [site.studies[row[1]] for row in rows]
    flags = [flag for _, flag in known]
    assert sum(flags) == 40
    assert 10 < sum(flags[:70]) < 30

    for row, (truth, _) in zip(rows, known, strict=True):
        row[4] = "yes" if truth else "A"
    rows[0][4], rows[1][1] = "perhaps later", rows[2][1]
    sheet.write_text("\n".join(map(";".join, [header, *reversed(rows)])))
    read = site.run("review import", file=sheet, by="Reader")
    assert (read["added"], [at["line"] for at in read["refused"]]) == (138, [140, 141])
    assert site.run("review show")["items"][5]["flagged"] is None
    for number, (truth, _) in enumerate(known[:2], 1):
        site.run("review answer", item=f"r1-{number}", answer="present" if truth else "absent")

    review = site.run("review show")
    caught, missed = 5 * known.count((True, 1)), 8 * known.count((True, 0))
    estimates = {name: at["value"] for name, at in review["estimates"].items()}
    assert estimates["sensitivity"] == pytest.approx(caught / (caught + missed))
    assert estimates["missed_per_1000"] == pytest.approx(missed)
    assert [item["flagged"] for item in review["items"]] == flags
    assert site.run("decline", **HALVES)["counts"][1]["unflagged_labelled"] == 100
    again = site.run("review draw", **sizes)
    first, second = ([item["accession"] for item in at["items"]] for at in (drawn, again))
    assert first == second
