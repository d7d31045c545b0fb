import csv
from contextlib import closing
from datetime import date, timedelta

import pytest

from overread import InputError, Session
from overread.cli.main import main
from overread.domain.errors import ApprovalRequired
from overread.domain.inventory import Profile
from overread.domain.results import Labels, Results
from overread.store.workspace import Workspace
from support.builders import card
from support.deployed import stock_tool
from support.stocked import held, stock_by_hand

DAY = date(2025, 3, 3).toordinal()
RESULTS = Results.build(
    accession=["ZZ1", "ZZ2", "ZZ3", "ZZ3"],
    finding=["Nodule", "Nodule", "Nodule", "Mass"],
    version=["1", "2", "2", "2"],
    day=[DAY, DAY + 1, DAY + 7, DAY + 7],
    flag=[1, 0, -1, 0],
    score=[0.9, 0.3, 0.4, 0.1],
)
PROFILE = {
    "vendor": "Example",
    "versions": ["1", "2"],
    "intended_use": "Adults.\nFrontal views.",
    "findings": {"Nodule": 0.5, "Mass": None},
    "owner": "Chest lead",
    "go_live": "2025-03-03",
    "review_date": "2026-03-03",
    "stop_rule": "Stop below 80%",
    "positives_only": True,
    "calibrated": True,
}


@pytest.fixture
def run(tmp_path):
    with Session(tmp_path / "workspace") as session:
        given = {key: at for key, at in PROFILE.items() if key not in ("versions", "findings")}
        lists = {"tool_version": ["1", "2"], "finding": ["Nodule=0.5", "Mass"]}
        session.run("tool add", name="T", **given, **lists)
        yield session.run


def profile(run):
    shown = run("tool show", name="T")
    return {field: shown[field] for field in Profile.model_fields}


@pytest.mark.parametrize(
    ("given", "changed"),
    [
        ({"owner": " New\u3000lead "}, {"owner": "New lead"}),
        ({"vendor": ""}, {"vendor": ""}),
        ({"tool_version": ["3", "1"]}, {"versions": ["2", "3", "1"]}),
        ({"clear": ["versions"], "tool_version": ["3"]}, {"versions": ["3"]}),
        ({"clear": ["go_live", "calibrated"]}, {"go_live": None, "calibrated": False}),
        ({"finding": ["nodule", "MASS=0"]}, {"findings": {"Nodule": 0.5, "Mass": 0}}),
        ({"finding": ["Nodule="], "drop_finding": ["mass"]}, {"findings": {"Nodule": None}}),
    ],
)
def test_only_what_is_given_changes(run, given, changed):
    run("tool set", name="T", **given)
    assert profile(run) == PROFILE | changed


@pytest.mark.parametrize(
    ("command", "given", "message"),
    [
        ("tool add", {}, "already a tool"),
        ("tool set", {}, "Nothing to change"),
        ("tool set", {"name": "t", "owner": "x"}, "This workspace has: T"),
        ("tool set", {"go_live": "03/04/2025"}, "year-month-day"),
        ("tool set", {"go_live": "0"}, "year-month-day"),
        ("tool set", {"go_live": "2025-02-30"}, "no day 2025-02-30"),
        ("tool set", {"review_date": "0025-02-03"}, "between 1990"),
        ("tool set", {"owner": "x", "finding": ["Nodule=0,5"]}, "not a number"),
        ("tool set", {"finding": ["Nodule=nan"]}, "not a number"),
        ("tool set", {"finding": ["Nodule=0_5"]}, "not a number"),
        ("tool set", {"finding": ["=0.5"]}, "names no finding"),
        ("tool set", {"finding": ["Nodule=1", "nodule=2"]}, "twice"),
        ("tool set", {"drop_finding": ["Effusion"]}, "It lists Nodule and Mass"),
        ("tool set", {"stop_rule": "a\0"}, "cannot be shown"),
        ("tool add", {"name": "New", "finding": ["A=high"]}, "not a number"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(run, tmp_path, command, given, message):
    before = held(tmp_path / "workspace")
    with pytest.raises(InputError, match=message):
        run(command, **{"name": "T", **given})
    assert held(tmp_path / "workspace") == before


def test_every_change_is_kept_with_what_it_replaced(run):
    at_first = run("tool show", name="T")["history"]
    run("tool set", name="T", finding=["Nodule=0.50000001"], owner="Chest lead")
    run("tool set", name="T", clear=["stop_rule"])
    history = run("tool show", name="T")["history"]
    assert history[:-2] == at_first
    assert [(at["field"], at["finding"], at["before"], at["after"]) for at in history[-2:]] == [
        ("findings", "Nodule", "threshold 0.5", "threshold 0.50000001"),
        ("stop_rule", None, "Stop below 80%", ""),
    ]


def test_a_new_threshold_says_which_results_it_reaches(run, tmp_path):
    stock_tool(tmp_path / "workspace", "T", RESULTS)
    saved = run("tool set", name="T", finding=["NODULE=50", "Effusion"])
    assert saved["findings"] == {"Nodule": 50, "Effusion": None}
    kept, decided, scale, unheard = saved["warnings"]
    assert "does not rewrite stored flags, so nothing changes for 2 results" in kept
    assert "for 1 result; the new threshold decides" in decided
    assert "from 0.3 to 0.9" in scale
    assert "No stored result is for Effusion" in unheard
    assert run("tool show", name="T")["versions_seen"] == [
        {"version": "1", "studies": 1, "first": "2025-03-03", "last": "2025-03-03"},
        {"version": "2", "studies": 2, "first": "2025-03-04", "last": "2025-03-10"},
    ]


def test_a_checkpoints_card_speaks_where_the_profile_is_silent(run, tmp_path):
    stated = card().model_copy(update={"intended_use": "Screening"})
    (label,) = stated.findings
    with closing(Workspace(tmp_path / "workspace")) as workspace:
        workspace.tools.add("M", workspace.blobs.put(b"weights"), stated, "timm", 1)
    shown = run("tool show", name="M")
    assert (shown["intended_use"], shown["intended_use_from_card"]) == ("Screening", True)
    assert shown["findings"] == {label: stated.threshold(label)}
    assert shown["findings_from_card"] == [label]
    own = run("tool set", name="M", intended_use="Triage", finding=[f"{label.upper()}=0.7"])
    assert (own["intended_use"], own["findings"]) == ("Triage", {label.upper(): 0.7})
    assert not own["intended_use_from_card"]
    assert not own["findings_from_card"]


def test_the_register_marks_overdue_reviews_and_holds_no_formula(run, tmp_path):
    run("tool set", name="T", review_date=date.today())
    run("tool add", name="=1+1", owner="放射科", review_date=date.today() - timedelta(1))
    run("tool list", csv=tmp_path / "r.csv")
    with (tmp_path / "r.csv").open(encoding="utf-8-sig", newline="") as stream:
        late, due = csv.DictReader(stream)
    assert (late["tool"], late["owner"], late["review_overdue"]) == ("'=1+1", "放射科", "yes")
    assert (due["intended_use"], due["review_overdue"]) == (PROFILE["intended_use"], "no")
    assert due["findings"] == "Nodule (threshold 0.5); Mass (no threshold)"


def test_events_are_logged_once_in_order_and_can_be_removed(run):
    later = {"tool": "T", "date": "2025-06-01", "kind": "upgrade", "text": "Version 2"}
    key = run("event add", **later)["id"]
    run("event add", **later)
    run("event add", tool="T", date="2025-04-01", text="Ward moved")
    assert [at["text"] for at in run("tool show", name="T")["events"]] == [
        "Ward moved",
        "Version 2",
    ]
    assert run("event remove", tool="T", id=key)["text"] == "Version 2"
    assert [at["text"] for at in run("tool show", name="T")["events"]] == ["Ward moved"]
    with pytest.raises(InputError, match="has no event"):
        run("event remove", tool="T", id=key)


def test_removal_asks_first_then_takes_all_but_runs_and_reports(tmp_path):
    folder, name = stock_by_hand(tmp_path, "a"), "model a"
    stock_tool(folder, name, RESULTS)
    with closing(Workspace(folder)) as workspace, workspace.tool_files.changing(name) as file:
        file.write("labels", Labels.build(accession=["ZZ1"], value=[1]))
    with Session(folder) as session:
        with pytest.raises(ApprovalRequired, match="4 results, 1 label and its weights"):
            session.run("tool remove", name=name)
        assert b"ZZ1" in (folder / "workspace.sqlite").read_bytes()
        session.run("tool remove", name=name, yes=True)
        assert session.run("tool list")["tools"] == []
        assert session.run("tool add", name=name)["holdings"]["results"] == 0
    assert b"ZZ1" not in (folder / "workspace.sqlite").read_bytes()
    assert set(held(folder)[1].values()) == {b"scores a", b"pdf a"}


def test_the_commands_print_for_a_person(tmp_path, capsys):
    def printed(words):
        assert main([*words.split(), "--workspace", str(tmp_path)], None) == 0
        return capsys.readouterr().out

    stock_tool(tmp_path, "T", RESULTS)
    assert "Warning: Nodule" in printed("tool set T --finding Nodule=0.5 --review-date 2020-01-01")
    assert "New scanner: CT2" in printed(
        "event add --tool T --date 2025-03-05 --kind scanner --text CT2"
    )
    assert "Nodule: threshold 0.5" in printed("tool show T")
    assert "2020-01-01 (overdue)" in printed("tool list")
    assert "T: 4 results, 2025-03-03 to 2025-03-10" in printed("list")
    assert "4 results and 1 event" in printed("tool remove T --yes")
