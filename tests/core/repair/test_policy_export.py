"""`overread policy`, and the audit's recommendations, which must agree with it."""

import json

import pytest

from overread import Session
from overread.cli.main import main
from overread.domain.errors import InputError
from overread.domain.runs import Run
from overread.operations.listing import ShowAudit, show_audit
from overread.operations.printing import lines
from overread.store.workspace import Workspace
from support.repairs import made_up_repair

SHIFTS = ["brightness=0.05", "inverted_polarity"]


@pytest.fixture(scope="module")
def audit(session):
    return session.run("audit", model="disc", data="site", shift=SHIFTS, no_probes=True)


def test_an_audit_recommends_what_is_exported(session, audit):
    policy = session.run("policy", run=audit["run"])
    for listed in (audit["augmentations"], policy["shifts"]):
        assert [(at["shift"], at["low"], at["high"]) for at in listed] == [("brightness", 0.05, 1)]
    assert "v2.ColorJitter(brightness=(0.05, 1))" in policy["code"]
    assert "Model: disc, audited on site" in policy["code"]
    shown = "\n".join(lines(session.execute(show_audit, ShowAudit(run=audit["run"]))))
    assert "Brightness (×0.05 to 1)" in shown
    assert f"overread policy {audit['run']}" in shown


def test_a_shift_that_changes_meaning_is_left_out_unless_allowed(session, audit):
    usual = session.run("policy", run=audit["run"])
    assert [at["shift"] for at in usual["left_out"]] == ["inverted_polarity"]
    assert "RandomInvert" not in usual["code"]
    both = ["inverted_polarity", "horizontal_flip"]
    allowed = session.run("policy", run=audit["run"], allow_shift=both)
    assert "v2.RandomInvert(" in allowed["code"]
    assert [note.split()[0] for note in allowed["notes"]] == ["horizontal_flip"]


def test_the_command_prints_the_code_or_writes_it(session, audit, tmp_path, capsys):
    command = ["policy", audit["run"], "--workspace", str(session.workspace)]
    assert main(command, None) == 0
    printed = capsys.readouterr().out
    out = tmp_path / "new" / "policy.py"
    assert main([*command, "--out", str(out), "--json"], None) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["out"], answer["code"]) == (str(out), out.read_text(encoding="utf-8"))
    assert printed.index("Chance") < printed.index(answer["code"])


def test_only_its_own_unedited_file_is_replaced(session, audit, tmp_path):
    out = tmp_path / "policy.py"
    first = session.run("policy", run=audit["run"], out=out)["code"]
    session.run("policy", run=audit["run"], out=out, allow_shift=["inverted_polarity"])
    assert "RandomInvert" in out.read_text(encoding="utf-8")
    edited = (first.replace("0.05, 1", "0.5, 1"), first + "mine = 1\n")
    for content in (b"", b"mine = 1\n", b"\xff\xfe", *map(str.encode, edited)):
        out.write_bytes(content)
        with pytest.raises(InputError, match="did not write it or it was edited"):
            session.run("policy", run=audit["run"], out=out)
        assert out.read_bytes() == content
    with pytest.raises(InputError, match=r"does not end in \.py"):
        session.run("policy", run=audit["run"], out=tmp_path / "labels.csv")


def test_a_repair_gives_the_policy_that_it_used(tmp_path):
    used, without = made_up_repair(), made_up_repair(new_data=True, run="from-new-data")
    with Session(tmp_path) as session:
        for repair in (used, without):
            run = Run(id=repair.run, operation="repair", started_at="", finished_at="")
            Workspace(tmp_path).runs.add(run, "{}", repair.model_dump_json())
        assert "RandomLevel(any_crop, 0.7, 0.7)" in session.run("policy", run=used.run)["code"]
        for asked, cause in (
            ({"run": used.run, "allow_shift": ["horizontal_flip"]}, used.policy.audit),
            ({"run": without.run}, "has no policy"),
            ({"run": "nothing"}, "no audit or repair 'nothing'"),
        ):
            with pytest.raises(InputError, match=cause):
                session.run("policy", **asked)
