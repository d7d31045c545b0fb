from contextlib import closing
from datetime import date

import pytest

from overread import Session
from overread.domain.errors import InputError
from overread.domain.repair import Trial
from overread.domain.results import Results
from overread.domain.scores import UNKNOWN
from overread.store.workspace import Workspace
from support.candidates import stock_repair
from support.deployed import stock_tool

TOOL = "Chest AI"


def stock(folder, flags):
    results = Results.build(
        accession=["1", "2", "3"],
        finding=["pneumonia"] * 3,
        day=[date(2026, 1, 5).toordinal()] * 3,
        score=[0.2, 0.6, 0.95],
        flag=flags,
    )
    stock_tool(folder, TOOL, results, findings={"pneumonia": 0.5})


def approve(session, name, **more):
    return session.run("candidate approve", yes=True, name=name, by="Lead radiologist", **more)


@pytest.mark.parametrize("sends_flags", [True, False])
def test_approval_changes_no_flag_and_says_what_to_ask(tmp_path, sends_flags):
    flags = [0, 1, 1] if sends_flags else [UNKNOWN] * 3
    stock(tmp_path, flags)
    stock_repair(tmp_path, TOOL, "higher", only_for="version 2.1")
    with Session(tmp_path) as session:
        advice = " ".join(approve(session, "higher")["advice"])
        with pytest.raises(InputError, match="no weights"):
            session.run("model export", name="higher", out=tmp_path / "out")
    assert "flag pneumonia from a score of 0.91 (only for version 2.1)" in advice
    assert "overread event add --tool 'Chest AI'" in advice
    assert ("--finding pneumonia=0.91" in advice) == sends_flags
    assert ("3 past results" in advice) != sends_flags
    with closing(Workspace(tmp_path)) as workspace, workspace.tool_files.reading(TOOL) as file:
        assert file.results().flag.tolist() == flags
        tool = file.tool()
    assert (tool.profile.thresholds, tool.has_model) == ({"pneumonia": 0.5}, False)
    assert "not yet in effect" in tool.events[0].text


def test_a_proposal_supersedes_only_those_for_the_same_studies(tmp_path):
    stock(tmp_path, [0, 1, 1])
    for name, only_for in (("first", ""), ("rival", ""), ("mobile", "scanner M1")):
        stock_repair(tmp_path, TOOL, name, only_for=only_for)
    with Session(tmp_path) as session:
        approve(session, "first")
        stock_repair(tmp_path, TOOL, "later")
        approve(session, "later")
        listed = session.run("candidate list")["candidates"]
    assert {at["candidate"]: at["standing"] for at in listed} == {
        "first": "superseded",
        "rival": "superseded",
        "mobile": "waiting",
        "later": "approved",
    }


def test_a_proposal_that_moves_nothing_is_not_approved(tmp_path):
    stock(tmp_path, [0, 1, 1])
    stock_repair(tmp_path, TOOL, "none", "inconclusive", trials=(Trial(remedy="threshold"),))
    with Session(tmp_path) as session, pytest.raises(InputError, match="nothing to approve"):
        approve(session, "none", despite="To try it.")
