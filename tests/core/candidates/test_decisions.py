import sqlite3
from contextlib import closing
from datetime import date

import pytest

from overread import Session
from overread.domain.errors import ApprovalRequired, Damaged, InputError
from overread.domain.repair import REGULATORY_WARNING
from overread.domain.tools import Learnt
from overread.operations.candidates.requests import ShowCandidate
from overread.operations.candidates.showing import show_candidate
from overread.operations.listing import list_contents
from overread.operations.operation import Request
from overread.operations.printing import lines
from overread.store import decisions
from overread.store.workspace import Workspace
from support.builders import card
from support.candidates import stock_model, stock_repair

LEAD = "Lead radiologist"


class Department:
    def __init__(self, session):
        self.session, self.run, self.folder = session, session.run, session.workspace

    def repair(self, name="mended", verdict="accepted", **model):
        made = stock_model(self.folder, name, **{"content": name.encode()} | model)
        stock_repair(self.folder, "chest", name, verdict)
        return made

    def approve(self, name="mended", **more):
        return self.run("candidate approve", yes=True, name=name, **{"by": LEAD} | more)

    def roll_back(self, name="chest", **more):
        return self.run("model rollback", yes=True, name=name, by="Head of department", **more)

    def standing(self, name="mended"):
        return self.run("candidate show", name=name)["standing"]

    def versions(self):
        with closing(Workspace(self.folder)) as workspace:
            return workspace.tools.versions("chest")

    def weights(self):
        return [at.weights.read_bytes().decode() for at in self.versions()]

    def events(self):
        tools = self.run("list")["tools"]
        return next(at["events"] for at in tools if at["name"] == "chest")


@pytest.fixture
def here(tmp_path):
    stock_model(tmp_path, "chest")
    with Session(tmp_path) as session:
        yield Department(session)


def test_approval_adds_a_version_a_decision_and_an_event(here):
    learnt = Learnt(fit={"a", "b"}, select={"c"})
    made = here.repair(model_card=card(thresholds={"pneumonia": 0.7}), learnt=learnt)
    assert here.standing() == "waiting"
    decided = here.approve(note="Agreed in committee.")
    assert here.weights() == ["first", "mended"]
    assert here.versions()[-1].card == made.card
    assert decided["warning"] == REGULATORY_WARNING
    (event,) = here.events()
    assert (event["id"], event["date"]) == (decided["event"], str(date.today()))
    shown = here.session.execute(show_candidate, ShowCandidate(name=decided["repair"]))
    assert (shown.standing, shown.approval.by) == ("approved", LEAD)
    printed = "\n".join(lines(shown))
    assert "Agreed in committee." in printed
    assert "stays as it is" not in printed
    here.run("model remove", yes=True, name="mended")
    assert here.standing() == "approved"
    with closing(Workspace(here.folder)) as workspace:
        assert workspace.tools.learnt(workspace.tools.get("chest")) == learnt
        assert workspace.tools.learnt(workspace.tools.get("chest@1")) == Learnt()


def test_the_warning_comes_before_approval(here):
    here.repair()
    with pytest.raises(ApprovalRequired) as refusal:
        here.run("candidate approve", name="mended", by=LEAD)
    assert REGULATORY_WARNING in str(refusal.value)
    assert here.weights() == ["first"]


@pytest.mark.parametrize("person", ["", " \t", "-", "\u200b"])
def test_someone_must_be_named(here, person):
    here.repair()
    with pytest.raises(InputError, match="name of the person"):
        here.approve(by=person)


def test_a_rejected_candidate_is_never_approved(here):
    here.repair(verdict="rejected")
    with pytest.raises(InputError, match="can never be approved"):
        here.approve(despite="We need it.")
    assert (here.standing(), here.weights(), here.events()) == ("rejected", ["first"], [])


def test_an_inconclusive_one_needs_a_reason_which_is_kept(here):
    here.repair(verdict="inconclusive")
    with pytest.raises(InputError, match="--despite REASON"):
        here.approve(despite="  ")
    here.approve(despite="No more cases exist.")
    shown = here.session.execute(show_candidate, ShowCandidate(name="mended"))
    assert "inconclusive: No more cases exist." in "\n".join(lines(shown))


def test_of_two_candidates_only_one_is_approved_and_only_once(here):
    here.repair()
    here.repair("rival")
    here.approve()
    with pytest.raises(InputError, match=f"already approved, by {LEAD}"):
        here.approve()
    with pytest.raises(InputError, match="another version since"):
        here.approve("rival")
    assert (here.standing("rival"), here.weights()) == ("superseded", ["first", "mended"])


@pytest.mark.parametrize(
    ("name", "standing"), [("mended", "removed"), ("chest", "superseded")], ids=str
)
def test_the_same_name_and_weights_with_another_threshold_are_another_model(here, name, standing):
    here.repair()
    here.run("model remove", yes=True, name=name)
    assert here.standing() == "removed"
    content = b"first" if name == "chest" else b"mended"
    stock_model(here.folder, name, content, card(thresholds={"pneumonia": 0.1}))
    assert here.standing() == standing
    with pytest.raises(InputError, match="cannot be approved"):
        here.approve()


def test_damaged_weights_are_not_approved(here):
    here.repair().weights.write_bytes(b"other")
    with pytest.raises(Damaged):
        here.approve()


def test_a_failure_while_storing_leaves_nothing(here, monkeypatch):
    def fail(*_):
        raise sqlite3.ProgrammingError("stopped")

    here.repair()
    monkeypatch.setattr(decisions, "insert_run", fail)
    with pytest.raises(sqlite3.ProgrammingError):
        here.approve()
    assert (here.standing(), here.weights(), here.events()) == ("waiting", ["first"], [])


def test_a_bad_place_for_the_report_stops_the_approval(here, tmp_path):
    here.repair()
    with pytest.raises(InputError, match=r"\.pdf"):
        here.approve(report=tmp_path / "record.txt")
    assert here.standing() == "waiting"


def test_rollbacks_go_ever_further_back_and_never_flip(here):
    for name in ("mended", "again"):
        here.repair(name)
        here.approve(name)
    assert here.standing() == "superseded"
    with pytest.raises(ApprovalRequired):
        here.run("model rollback", name="chest", by=LEAD)
    assert here.roll_back()["restored"] == 2
    assert (here.standing(), here.standing("again")) == ("approved", "rolled_back")
    assert here.roll_back()["restored"] == 1
    with pytest.raises(InputError, match="--to VERSION"):
        here.roll_back()
    assert here.weights() == ["first", "mended", "again", "mended", "first"]
    assert len(here.events()) == 4
    with pytest.raises(InputError, match="--to 3"):
        here.approve("again")
    here.roll_back(to=3)
    assert (here.standing(), here.standing("again")) == ("rolled_back", "approved")
    with pytest.raises(InputError, match="no earlier version"):
        here.roll_back()


def test_a_rollback_passes_over_a_withdrawn_version_and_restores_the_card(here):
    here.repair(content=b"first", model_card=card(thresholds={"pneumonia": 0.7}))
    here.approve()
    here.roll_back()
    stock_model(here.folder, "chest", b"vendor's update")
    assert here.roll_back()["current"]["card"]["thresholds"] == {}
    with pytest.raises(InputError, match="no earlier version"):
        here.roll_back()


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "only ever had one"),
        ({"to": 1}, "already the current"),
        ({"to": 7}, "no version '7'"),
        ({"name": "mended"}, "It is a candidate"),
        ({"name": "chest@1"}, "with --to 1"),
        ({"name": "vendor"}, "holds no weights"),
        ({"name": "knee"}, "no model named"),
    ],
)
def test_a_rollback_that_cannot_be(here, asked, message):
    here.repair()
    here.run("tool add", name="vendor")
    with pytest.raises(InputError, match=message):
        here.roll_back(**asked)


def test_a_decision_outlasts_its_tool_and_says_nothing_of_a_namesake(here):
    here.repair()
    here.approve()
    here.run("tool remove", yes=True, name="chest")
    for content in (b"one", b"two"):
        stock_model(here.folder, "chest", content)
    shown = here.run("candidate show", name="mended")
    assert (shown["standing"], shown["decisions"][0]["by"]) == ("removed", LEAD)


def test_a_candidate_is_not_listed_as_a_model_or_a_tool(here):
    here.repair()
    printed = "\n".join(lines(here.session.execute(list_contents, Request())))
    before, _, after = printed.partition("Candidates")
    assert "chest" in before
    assert "mended" not in before
    assert "mended, a repair of chest: waiting for approval" in after
    assert [at["name"] for at in here.run("tool list")["tools"]] == ["chest"]


def test_a_rejected_candidate_is_no_baseline_for_another_repair(here):
    here.repair(verdict="rejected")
    with pytest.raises(InputError, match="Repair 'chest' instead"):
        here.run("repair", model="mended@1", data="films", name="laundered")


def test_a_restored_backup_holds_the_standings_decisions_and_weights(here, tmp_path_factory):
    here.repair(learnt=Learnt(fit={"a"}))
    here.approve()
    here.roll_back()
    here.repair("worse", "rejected")
    here.repair("next")
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    here.run("backup", out=elsewhere / "backup.zip")
    with Session(elsewhere / "workspace") as session:
        session.run("restore", file=elsewhere / "backup.zip", yes=True)
        there = Department(session)
        assert there.run("candidate list") == here.run("candidate list")
        with pytest.raises(InputError, match="can never be approved"):
            there.approve("worse")
        there.approve("next")
        assert there.weights() == ["first", "mended", "first", "next"]
    with closing(Workspace(there.folder)) as workspace:
        assert workspace.tools.learnt(workspace.tools.get("chest@2")).fit == {"a"}
