import json
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from scipy.special import expit, logit, ndtr
from sklearn.metrics import balanced_accuracy_score

from overread import Session
from overread.domain.columns import Coded
from overread.domain.errors import InputError
from overread.domain.results import Results
from overread.domain.scores import UNKNOWN
from overread.repair.tool_cases import ToolCases
from overread.repair.tool_changes import Weighing
from support.deployed import stock_tool

FIRST, SINCE, DAYS = date(2024, 1, 1), "2024-07-01", 182
SEPARATION = 1.25


def simulated(size=2000, shift=-1.25, separation=SEPARATION, finding="Mass", on="AB", seed=0):
    """Binormal scores, flagged from 0.5. In the second half-year they move, or lose their edge."""
    chance = np.random.default_rng(seed)
    late, scanner = np.repeat([False, True], size), chance.choice(["A", "B"], 2 * size)
    truth = chance.random(2 * size) < 0.2
    evidence = chance.normal((2 * truth - 1) * np.where(late, separation, SEPARATION))
    evidence += shift * (late & np.isin(scanner, list(on)))
    results = Results.build(
        accession=[f"ACC{at:06}" for at in range(2 * size)],
        finding=[finding] * (2 * size),
        day=FIRST.toordinal() + DAYS * late + np.arange(2 * size) % DAYS,
        flag=evidence >= 0,
        score=expit(evidence),
        scanner=scanner,
    )
    return results, truth


def true_accuracy(threshold, shift=-1.25):
    cut = logit(threshold) - shift
    return (ndtr(SEPARATION - cut) + ndtr(SEPARATION + cut)) / 2


@pytest.fixture
def tool(tmp_path):
    sessions = []

    def stocked(results, truth, labelled=None, chosen_by=None, **profile):
        stock_tool(tmp_path / "w", "chest", results, **profile)
        sessions.append(session := Session(tmp_path / "w"))
        rows = np.flatnonzero(np.ones(len(truth)) if labelled is None else labelled)
        lines = [
            f"{results.accession.at(at)},{results.finding.at(at)},{truth[at]:d}" for at in rows
        ]
        (table := tmp_path / "labels.csv").write_text(
            "\n".join(["accession,finding,label", *lines])
        )
        session.run("labels add", tool="chest", table=table, chosen_by=chosen_by)
        return session

    yield stocked
    for each in sessions:
        each.close()


def repaired(session, name="fix", **options):
    return session.run("repair", tool="chest", name=name, **options)


def outcomes(result):
    return {at["kind"]: at["outcome"] for at in result["gate"]["checks"]}


def proposed(result):
    return next(at for at in result["trials"] if at["remedy"] == result["remedy"])["thresholds"]


def balanced(result, population):
    return next(at for at in result["gate"]["changes"] if at["population"] == population)


def covers(figure, value):
    return figure["low"] <= value <= figure["high"]


def test_a_threshold_that_suits_the_new_scores_passes_only_if_the_old_are_gone(tool):
    results, truth = simulated()
    session = tool(results, truth)
    decline = session.run("decline", tool="chest", current="2024-07..2024-12")
    before = session.run("tool show", name="chest")
    result = repaired(session)
    threshold = proposed(result)["Mass"]
    assert true_accuracy(threshold) > ndtr(SEPARATION) - 0.015
    assert covers(balanced(result, "new")["change"], true_accuracy(threshold) - true_accuracy(0.5))
    on_old = balanced_accuracy_score(truth[:2000], results.score[:2000] >= threshold)
    assert balanced(result, "old")["after"]["value"] == pytest.approx(on_old)
    found = outcomes(result)
    assert (found["gain"], found["forgetting"]) == ("passed", "failed")
    assert (found["audit"], result["accepted"]) == ("not_applicable", False)
    flags = round(1000 * (results.score[2000:] >= threshold).mean())
    assert f"would raise {flags} (" in result["gate"]["summary"]
    assert "--lasting-change" in result["gate"]["summary"]
    assert "AUROC fell" not in result["gate"]["summary"]
    assert all("weights" in at["not_tried"] for at in result["trials"][3:])
    assert decline["run"] in " ".join(result["notes"])
    assert "ACC0" not in json.dumps(result)
    assert "counts as a patient of its own" in " ".join(result["notes"])

    lasting = repaired(session, "lasting", from_decline=decline["run"], lasting_change=True)
    assert (lasting["accepted"], proposed(lasting)) == (True, proposed(result))
    assert "holds on the old" not in lasting["gate"]["headline"]
    assert any(at["kind"] == "forgetting" and at["shown"] for at in lasting["gate"]["worse"])
    assert session.run("tool show", name="chest") == before
    with pytest.raises(InputError, match="'lasting'"):
        repaired(session, "lasting")


def test_a_sample_chosen_by_flag_is_weighted_back(tool):
    results, truth = simulated(size=12_000)
    read = np.random.default_rng(1).random(len(truth)) < np.where(results.flag, 0.8, 0.08)
    result = repaired(tool(results, truth, read, "flag"), since=SINCE, remedy=["recalibration"])
    threshold, gain = proposed(result)["Mass"], balanced(result, "new")
    # Unweighted, the sample makes the tool's sensitivity of 50% look like 90%.
    assert covers(gain["before"], true_accuracy(0.5))
    assert covers(gain["after"], true_accuracy(threshold))
    assert logit(threshold) == pytest.approx(-1.25, abs=0.2)
    line = result["trials"][2]["calibration"]["Mass"]
    assert (line["slope"], line["intercept"]) == pytest.approx((2.5, 3.125 + logit(0.2)), abs=0.4)
    assert outcomes(result)["calibration"] != "not_applicable"


def test_intervals_hold_the_true_gain_in_small_reviews():
    gain, held = true_accuracy(0.25) - true_accuracy(0.5), []
    for seed in range(40):
        chance = np.random.default_rng(seed)
        truth = chance.random(3000) < 0.1
        score = expit(chance.normal((2 * truth - 1) * SEPARATION - 1.25))
        weight = np.where(score >= 0.5, 2, 30)
        names = np.arange(3000)
        cases = ToolCases.build(
            accession=names,
            patient=names,
            truth=truth,
            flag=score >= 0.5,
            score=score,
            weight=weight,
        )[chance.random(3000) < 1 / weight]
        weighing = Weighing(cases, {"": 0.25}, seed)
        found = weighing.changes(weighing.decisions(), "new", "")[0]
        expected = balanced_accuracy_score(
            cases.truth, cases.score >= 0.25, sample_weight=cases.weight
        )
        assert found.after.value == pytest.approx(expected)
        held.append(found.change.low <= gain <= found.change.high)
    assert np.mean(held) >= 0.9


def test_a_fall_in_auroc_is_said_to_be_past_mending(tool):
    result = repaired(tool(*simulated(shift=0, separation=0.5)), since=SINCE, lasting_change=True)
    assert not result["accepted"]
    assert "No one threshold or recalibration" in result["gate"]["summary"]


def test_a_change_on_one_scanner_is_named_and_can_be_mended_alone(tool):
    session = tool(*simulated(size=3000, shift=-1.5, on="B"))
    summary = repaired(session, since=SINCE)["gate"]["summary"]
    assert '--scanner "B"' in summary
    assert "--lasting-change" not in summary, "one threshold for both scanners gains nothing"
    result = repaired(session, "b", since=SINCE, scanner="B", lasting_change=True)
    assert result["accepted"]
    assert true_accuracy(proposed(result)["Mass"], -1.5) > ndtr(SEPARATION) - 0.02
    approved = session.run("candidate approve", name="b", by="Lead radiologist", yes=True)
    assert "only for the scanner B" in " ".join(approved["advice"])


def test_scores_out_of_a_hundred_get_a_threshold_on_their_own_scale(tool):
    results, truth = simulated()
    session = tool(replace(results, score=(100 * results.score).round()), truth)
    result = session.run("repair", model="chest", name="fix", since=SINCE)
    assert true_accuracy(proposed(result)["Mass"] / 100) > ndtr(SEPARATION) - 0.02
    assert "not probabilities" in result["trials"][2]["not_tried"]
    with pytest.raises(InputError, match="not probabilities"):
        repaired(session, "other", remedy=["recalibration"])


def test_scores_of_different_versions_are_never_mixed(tool):
    results, truth = simulated()
    session = tool(replace(results, version=Coded(np.repeat([0, 1], 2000), ["1", "2"])), truth)
    for name, options in (("since", {"since": SINCE}), ("whole", {})):
        result = repaired(session, name, **options)
        assert (result["accepted"], result["only_for"]) == (True, "version 2")
        assert outcomes(result)["forgetting"] == "not_applicable"
        assert sum(at["studies"] for at in result["parts"]) == 2000
    assert "one population" in " ".join(result["notes"])
    assert not repaired(session, "first", tool_version="1")["accepted"]


def test_no_patient_is_in_two_parts(tool):
    results, truth = simulated()
    patients = Coded.of(f"P{at % 500}" for at in range(4000))
    parts = repaired(tool(replace(results, patient_id=patients), truth), since=SINCE)["parts"]
    fit, select, test, old = (at["patients"] for at in parts)
    assert (fit + select + test, old) == (500, test)


def test_findings_are_repaired_together_but_for_one_with_too_few_labels(tool):
    each = [simulated(), simulated(shift=1.25, finding="Edema", seed=1), simulated(finding="Rare")]
    truth = np.concatenate([each[0][1], each[1][1], np.arange(4000) % 400 == 0])
    session = tool(Results.joined([at for at, _ in each]), truth)
    result = repaired(session, since=SINCE, lasting_change=True)
    assert proposed(result) == pytest.approx({"Mass": expit(-1.25), "Edema": expit(1.25)}, abs=0.1)
    mean = balanced(result, "new")
    assert (mean["label"], mean["change"]["n"]) == (None, result["parts"][2]["studies"])
    assert "Left as it is: Rare: too few labels" in " ".join(result["notes"])
    assert list(proposed(repaired(session, "one", finding="edema"))) == ["Edema"]


def test_old_studies_without_labels_leave_forgetting_open(tool):
    results, truth = simulated()
    result = repaired(tool(results, truth, np.arange(4000) >= 2000), since=SINCE)
    assert (result["gate"]["verdict"], outcomes(result)["gain"]) == ("inconclusive", "passed")


def test_labels_that_may_have_been_chosen_by_the_truth_must_be_explained(tool):
    results, truth = simulated()
    session = tool(results, truth, truth | (np.arange(4000) % 8 == 0))
    with pytest.raises(InputError, match="--chosen-by"):
        repaired(session, since=SINCE)
    result = repaired(session, since=SINCE, chosen_by="truth")
    assert covers(balanced(result, "new")["before"], true_accuracy(0.5))
    assert "how common" in result["trials"][2]["not_tried"]


@pytest.mark.parametrize(
    ("spoil", "labelled", "message"),
    [
        (lambda at: {"score": at.score * np.nan}, None, "flags but no scores"),
        (lambda at: {"flag": at.flag * 0 + UNKNOWN}, None, "no flags and no threshold"),
        (lambda at: {"score": np.where(at.flag, at.score, np.nan)}, None, "have no score"),
        (lambda at: {"flag": at.flag * 0 + 1}, None, "every result is flagged"),
        (lambda at: {}, lambda at: at.flag == 1, "no fair sample of the unflagged"),
        (lambda at: {}, lambda at: np.arange(len(at)) % 20 == 0, "too few labels"),
    ],
)
def test_results_that_cannot_support_a_repair_are_refused(tool, spoil, labelled, message):
    results, truth = simulated(size=300)
    session = tool(replace(results, **spoil(results)), truth, labelled and labelled(results))
    with pytest.raises(InputError, match=message):
        repaired(session)


def test_a_feed_of_positives_alone_is_refused(tool):
    results, truth = simulated(size=50)
    exams = Results.build(accession=results.accession, day=results.day)
    flagged = results.flag == 1
    with pytest.raises(InputError, match="only positive results"):
        repaired(tool(results[flagged], truth[flagged], exams=exams, positives_only=True))


def test_a_proposal_that_adds_to_what_declined_says_so(tool):
    results, truth = simulated(shift=0.6)
    strict = replace(results, flag=(results.score >= expit(1.2)).astype(np.int8))
    summary = repaired(tool(strict, truth), since=SINCE)["gate"]["summary"]
    assert "The decline was more false flags for Mass, and this proposal adds" in summary


def test_a_warning_about_the_label_table_does_not_name_its_file(tool, tmp_path):
    session = tool(*simulated(size=1000))
    table = tmp_path / "ID-0042.csv"
    header, *rows = (tmp_path / "labels.csv").read_text().splitlines()
    table.write_text("\n".join([f"{header},note", *(f"{at},read" for at in rows[1:]), rows[0]]))
    assert table.name in " ".join(session.run("labels add", tool="chest", table=table)["warnings"])
    assert "ID-0042" not in json.dumps(repaired(session, labels=table))


def test_options_that_mean_nothing_are_refused(tool):
    session = tool(*simulated(size=50))
    for options, message in (
        ({"steps": 5, "data": "chests"}, "--steps and --data"),
        ({"remedy": ["fine_tuning"]}, "--remedy fine_tuning"),
        ({"since": SINCE, "from_decline": "1"}, "Give one"),
        ({"from_decline": "1"}, "no test for decline"),
        ({"since": "2030-01-01"}, "no flagged or unflagged result"),
        ({"scanner": "C"}, "name (A and B|B and A)"),
        ({"tool_version": "9"}, "version '9'"),
    ):
        with pytest.raises(InputError, match=message):
            repaired(session, **options)
