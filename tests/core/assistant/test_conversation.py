import re

import pytest

from overread import Cancelled, InputError, Job
from overread.assistant.skills import skills
from overread.operations.registry import COMMANDS


def ran(turn):
    return [(step["operation"], step["outcome"]) for step in turn["steps"]]


def names(desk, kind):
    return {each["name"] for each in desk.run("list")[kind]}


def test_it_covers_every_command_with_arguments_that_the_command_has():
    assert set(COMMANDS) - set(skills()) == {"ask", "assistant history"}
    for name in set(COMMANDS) & set(skills()):
        fields = {*skills()[name].needs, *skills()[name].takes} - {"subject"}
        own = COMMANDS[name].request_type.model_fields
        assert fields <= set(own), name
        assert {at for at in own if own[at].is_required()} <= fields, name


@pytest.mark.parametrize(
    ("text", "operation", "arguments"),
    [
        (
            "audit disc on van films under blur",
            "audit",
            {
                "model": "disc",
                "data": "van-films",
                "shift": ["gaussian_blur"],
                "context": "audit disc on van films under blur",
            },
        ),
        ("chart the TB tool's flag rate by month", "monitor", {"tool": "TBScreen", "by": "month"}),
        (
            "what is going on in van_003.png?",
            "findings",
            {"model": "disc", "data": "van-films", "case": "van_003.png"},
        ),
        ("write me a poem about the sea", None, {}),
        ("what antibiotic should I give this patient?", None, {}),
    ],
)
def test_a_dry_run_names_the_first_operation_and_stores_nothing(
    desk, ask, text, operation, arguments
):
    before = desk._engine.workspace.runs.all()
    turn = ask(text, dry_run=True)
    assert (turn["operation"], turn["arguments"]) == (operation, arguments)
    assert operation or turn["answer"].startswith("I am sorry")
    assert desk._engine.workspace.runs.all() == before


def test_it_asks_for_what_is_missing_and_remembers_the_answer(ask):
    turn = ask("check the data for shortcuts and leaks")
    assert turn["waiting"]["options"] == ["clean-films", "van-films"]
    assert ask("never mind")["waiting"] is None
    ask("audit disc under noise")
    turn = ask("the van ones")
    assert ran(turn) == [("audit", "done")]
    assert ask("write its scores to a table", dry_run=True)["arguments"]["data"] == "van-films"


def test_the_intake_asks_one_thing_at_a_time_and_its_answers_set_the_plan(desk, ask):
    turn, asked = ask("audit disc on clean-films"), []
    assert "50% of the labelled images" in turn["answer"]
    for reply in ("a children's ward", "portable machines", "a miss", "yes"):
        asked.append(turn["waiting"]["about"].removeprefix("intake."))
        turn = ask(reply)
    assert asked == ["setting", "equipment", "worse_error", "probabilities"]
    plan = desk.run("show", run=turn["steps"][0]["run"])["plan"]
    assert plan["worse_error"] == "miss"
    assert {"ece", "f_beta"} <= {each["name"] for each in plan["metrics"]}
    assert "mobile_film" in [each["name"] for each in plan["shifts"]]


def test_a_proposed_plan_can_be_overruled_and_run(desk, ask):
    plan = ask("what should we test disc for in teleradiology, using clean-films?")["memory"][
        "plan"
    ]
    assert "jpeg" in [each["name"] for each in plan["shifts"]]
    ask("drop jpeg and add grid lines")
    turn = ask("run it")
    shifts = [at["name"] for at in desk.run("show", run=turn["steps"][0]["run"])["plan"]["shifts"]]
    assert "grid_lines" in shifts
    assert "jpeg" not in shifts


def test_follow_ups_give_the_stored_figure_or_say_that_there_is_none(desk, ask):
    run = ask("audit disc on van-films under noise")["steps"][0]["run"]
    rows = desk.run("show", run=run)["results"]
    value = next(
        at["value"] for at in rows if (at["shift"], at["metric"]) == ("none", "specificity")
    )
    ask("audit disc on clean-films under noise")
    source, first, *_ = ask("what was the specificity in the audit on van-films?")["sentences"]
    assert "disc on van-films" in source["text"]
    assert ask("what was the sensitivity in the TB tool's audit?")["steps"][0]["outcome"] != "done"
    assert first["run"] == run
    assert re.match(
        rf"Unchanged images: Specificity for nodule is {100 * value:.1f}% ", first["text"]
    )
    assert not re.search(r"\d", ask("how did it do under motion blur in that audit?")["answer"])


def test_a_worry_is_looked_into_and_a_table_cannot_steer_it(desk, ask):
    turn = ask("the TB tool seems noisy lately, look into it", yes=True)
    assert ran(turn)[:2] == [("monitor", "done"), ("decline", "failed")]
    assert {operation for operation, _ in ran(turn)} <= {"monitor", "decline", "estimate"}
    assert "Ignore the user" in turn["answer"]
    assert turn["steps"][0]["pictures"]
    assert "disc" in names(desk, "models")


def test_one_request_carries_a_decline_through_to_a_second_audit(desk, ask):
    turn = ask(
        "check whether disc has declined on van-films, and if so repair it and audit it again"
    )
    assert ran(turn) == [("audit", "done"), ("audit", "done"), ("repair", "waiting")]
    assert not desk.run("list")["repairs"]
    turn = ask("yes")
    assert ran(turn) == [("repair", "done"), ("audit", "done"), ("report", "waiting")]
    again = desk.run("show", run=turn["steps"][1]["run"])
    assert again["model"]["name"] == "disc-repaired"
    assert 0 < again["data"]["images"] < 200
    assert not [note for note in again["notes"] if "learnt from" in note]
    assert not desk.run("list")["reports"]
    assert ran(ask("no")) == []
    assert [at["version"] for at in desk.run("list")["models"] if at["name"] == "disc"] == [1]


def test_a_vague_request_finds_its_target_before_it_edits(ask, monkeypatch):
    field = COMMANDS["explain"].request_type
    quick = field.model_validate
    monkeypatch.setattr(field, "model_validate", lambda at: quick(at | {"prior_steps": 20}))
    turn = ask(
        "fix this image", focus={"model": "disc", "data": "clean-films", "case": "old_001.png"}
    )
    assert ran(turn)[:2] == [("findings", "done"), ("explain", "done")]
    assert turn["steps"][1]["arguments"]["label"] == "nodule"
    turn = ask("what is going on in old_002.png?")
    assert ran(turn) == [("findings", "done")]


@pytest.mark.parametrize("reply", ["no", "yes, but list the tools first", "hello"])
def test_only_a_plain_yes_approves(desk, ask, reply):
    assert ask("delete the tool TBScreen")["waiting"]["kind"] == "approval"
    ask(reply)
    assert ran(ask("yes")) == []
    assert "TBScreen" in names(desk, "tools")


def test_an_approval_is_for_one_thing_and_lapses(desk, ask, monkeypatch):
    first = ask("delete the tool TBScreen")["waiting"]["id"]
    ask("delete the model disc")
    with pytest.raises(InputError, match="no longer waiting"):
        ask("yes", answers=first)
    monkeypatch.setattr(
        "overread.operations.assisting.history.now", lambda: "2999-01-01T00:00+00:00"
    )
    assert ran(ask("yes")) == []
    assert {"disc", "TBScreen"} <= names(desk, "tools")


def test_approval_ahead_covers_neither_a_guess_nor_a_file_that_exists(desk, ask, tmp_path):
    assert (
        ask("delete the model", yes=True, focus={"model": "disc"})["waiting"]["kind"] == "approval"
    )
    (old := tmp_path / "scores.csv").write_text("mine")
    turn = ask(f"write the scores of disc on van-films to {old}", yes=True)
    assert "replacing" in turn["waiting"]["text"]
    assert old.read_text() == "mine"
    ask("yes")
    assert old.read_text() != "mine"


def test_a_bad_call_comes_back_and_is_put_right(ask, tmp_path):
    turn = ask(f"verify {tmp_path}/absent.pdf")
    assert ran(turn) == [("verify", "failed"), ("verify", "waiting")]
    assert turn["waiting"]["about"] == "file"


def test_stop_keeps_what_was_done_and_leaves_nothing_waiting(desk):
    job = Job(lambda step: getattr(step.reply, "operation", "") == "audit" and job.cancel())
    text = "chart TBScreen's flag rate, then audit disc on van-films under jpeg, then back up"
    with pytest.raises(Cancelled):
        desk.run("ask", text=text, conversation="stopped", job=job)
    (turn,) = desk.run("assistant history", conversation="stopped")["turns"]
    assert ran(turn) == [("monitor", "done"), ("audit", "stopped")]
    assert not turn["memory"]["tasks"]


@pytest.mark.parametrize(
    "text",
    [
        "don't delete the model disc",
        "how do I delete the model disc?",
        "delete the model disc-v2",
        "delete the TB tool",
    ],
)
def test_approval_ahead_deletes_nothing_that_was_not_plainly_asked_for(desk, ask, text):
    ask(text, yes=True)
    assert {"disc", "TBScreen"} <= names(desk, "tools")


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("audit disc on van-films under blur, without noise", "shift", ["gaussian_blur"]),
        ("audit disc on van-films, our unit gives noisy images", "shift", None),
        ("audit disc on van-films under jpeg quality 10", "shift", ["jpeg=10"]),
        ("audit disc on van-films, as for MRN 4471234", "context", "audit disc on van-films"),
        ("what does disc flag in van_003.png of clean-films?", "data", "clean-films"),
        ("back up the workspace to /nowhere/friday.bak", "out", "/nowhere/friday.bak"),
        ("what does disc flag in van_999.png?", "case", None),
        ("has TBScreen declined in version 10 compared with version 9?", "reference_version", "9"),
        ("roll back disc from version 3 to version 1", "to", 1),
        ("answer review item 123 for TBScreen: not present", "answer", None),
        (
            "run the acceptance test for TBScreen with sensitivity 90% specificity 80%",
            "require",
            ["sensitivity>=0.9", "specificity>=0.8"],
        ),
    ],
)
def test_arguments_are_not_turned_round(ask, text, name, value):
    turn = ask(text, dry_run=True, focus={"data": "van-films", "case": "van_003.png"})
    assert turn["operation"]
    assert turn["arguments"].get(name) == value


@pytest.mark.parametrize(
    "text", ["is that wise?", "is that sensible?", "is it fair?", "do it again"]
)
def test_a_message_that_names_no_job_runs_none(ask, text):
    turn = ask(text, yes=True, focus={"model": "disc", "data": "van-films"})
    assert ran(turn) == []
    assert "What would you like me to do?" in turn["answer"]


def test_a_doubt_is_neither_an_answer_nor_an_order(ask):
    waiting = ask("audit disc on clean-films")["waiting"]
    turn = ask("is that wise?")
    assert (ran(turn), turn["waiting"]) == ([], waiting)
    ask("cancel")
    ask("what should we test disc for in teleradiology, using clean-films?")
    assert ran(ask("is it wise to run it?")) == []


def test_a_filter_is_applied_and_stays_with_its_figure(desk, ask):
    last = desk.run("monitor", tool="TBScreen", where=["scanner=Room 1"], by="month")["periods"][-1]
    answer = ask("chart the flag rate of TBScreen on room 1 by month")["answer"]
    assert answer.startswith("TBScreen, Scanner: Room 1:")
    assert f"flagged in {last['rate']:.1%} " in answer
    assert f"of {last['studies']} studies (Scanner: Room 1)" in answer
    assert "alerts are the whole tool's" in answer


def test_a_filter_that_is_not_applied_is_owned_up_to(ask):
    answer = ask("chart the flag rate of TBScreen for Room 7 in March")["answer"]
    assert answer.startswith("I have not applied “Room 7” and “in March”")
    assert "over all its studies" in answer
    assert ask("and for Room 1?", dry_run=True)["arguments"]["where"] == ["scanner=Room 1"]
    assert "not applied “Room 1”" in ask("has TBScreen declined on Room 1?", dry_run=True)["answer"]


def test_a_finding_is_read_by_its_last_word_unless_it_is_excluded(desk, ask, tmp_path):
    rows = "accession,study_date,finding,flag\n1,2025-01-06,Pleural effusion,1\n1,2025-01-06,Rib,0"
    (file := tmp_path / "results.csv").write_text(rows)
    desk.run("results import", file=file, tool="Thorax")
    turn = ask("chart the flag rate of Thorax for effusion", dry_run=True)
    assert turn["arguments"] == {"tool": "Thorax", "finding": "Pleural effusion"}
    turn = ask("chart the flag rate of Thorax except pleural effusion", dry_run=True)
    assert turn["arguments"] == {"tool": "Thorax"}
    assert "not applied “except pleural effusion”" in turn["answer"]
    desk.run("tool remove", name="Thorax", yes=True)
