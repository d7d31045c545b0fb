import shutil

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from overread.comparison.matching import answers, one_reference, shared_findings
from overread.comparison.summary import headline, summary
from overread.domain.comparison import Calls, PairedCalls
from overread.domain.errors import ApprovalRequired, InputError
from overread.domain.plan import CLEAN, Condition
from overread.jobs.comparison_orders import CompareCalls
from overread.operations.comparing.showing import ShowComparison, show_comparison
from overread.operations.drifting.study_results import version_name
from overread.operations.listing import list_contents
from overread.operations.operation import Request
from overread.operations.printing import lines
from overread.tasks.comparison import compare_calls
from overread_models.card import ModelCard
from support.site import CARD


def calls(truth, missed, false):
    """Wrong on the given positions of each class."""
    flags = truth == 1
    flags[np.flatnonzero(truth == 1)[list(missed)]] = False
    flags[np.flatnonzero(truth == 0)[list(false)]] = True
    return flags


def compare(truth, a, b, patients=None, label="nodule"):
    a, b = np.atleast_2d(a), np.atleast_2d(b)
    shifted = [Condition(shift="rotation", level=at) for at in range(1, len(a))]
    pair = PairedCalls(label, truth, Calls(a, a[0] * 1.0), Calls(b, b[0] * 1.0))
    patients = np.arange(len(truth)) if patients is None else patients
    conditions = dict.fromkeys([CLEAN, *shifted], True)
    *_, judged = compare_calls(CompareCalls((pair,), conditions, patients, 0.05, 0, 1000))
    return judged


def card(task, *labels, **more):
    return ModelCard(task=task, labels=labels, input={"size": 32}, **more)


TRUTH = np.repeat([1, 0], 200)


def test_a_difference_is_mcnemars_and_is_told_per_thousand():
    verdict, cells = compare(TRUTH, calls(TRUTH, range(4), []), calls(TRUTH, range(2, 22), []))
    found = cells[0].of("sensitivity")
    assert (found.only_a_right, found.only_b_right, found.difference.n) == (18, 2, 200)
    assert found.difference.value == pytest.approx(0.08)
    assert found.p_value == pytest.approx(stats.binomtest(18, 20).pvalue)
    assert headline(cells, verdict, ("new", "old")) == (
        "On unchanged images, new is better: it has 80 fewer missed cases and as many false flags "
        "per 1,000"
    )


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (([], []), (range(20), []), "a_better"),
        (([], range(20)), ([], []), "b_better"),
        (([], range(20)), (range(20), []), "trade"),
        # Five false flags against none fail the exact test, at p = 0.06.
        (([], range(5)), (range(20), []), "likely_trade"),
        (([], range(12)), (range(20), range(12, 20)), "a_better_in_part"),
        ((range(20), range(12, 20)), ([], range(12)), "b_better_in_part"),
        ((range(9), range(9)), (range(9), range(9)), "similar"),
        ((range(20), []), (range(20, 40), []), "inconclusive"),
    ],
)
def test_verdicts(a, b, expected):
    assert compare(TRUTH, calls(TRUTH, *a), calls(TRUTH, *b)).verdict == expected


def test_agreement_on_a_handful_or_on_one_class_is_not_likeness():
    for truth in (np.repeat([1, 0], 10), np.zeros(400, dtype=int)):
        assert compare(truth, truth == 1, truth == 1).verdict == "inconclusive"


def test_twenty_studies_of_two_patients_are_two_patients():
    a, b = calls(TRUTH, [], []), calls(TRUTH, range(20), [])
    verdict, cells = compare(TRUTH, a, b, patients=np.arange(400) // 10)
    assert (verdict, cells[0].of("sensitivity").p_value) == ("inconclusive", pytest.approx(0.5))


def test_a_long_plan_raises_the_bar_for_shifts_but_not_for_unchanged_images():
    a, b = (np.tile(calls(TRUTH, range(missed), []), (21, 1)) for missed in (0, 8))
    unchanged, shifted, *_ = (cell.of("sensitivity") for cell in compare(TRUTH, a, b).cells)
    assert unchanged.p_adjusted == pytest.approx(2 / 2**8 * 2 * 2)
    assert shifted.p_adjusted == pytest.approx(2 / 2**8 * 40 * 2)
    assert (unchanged.verdict, shifted.verdict) == ("a_better", "inconclusive")


def test_the_headline_says_when_shifts_tell_another_story():
    right = calls(TRUTH, [], [])
    verdict, cells = compare(TRUTH, [right, calls(TRUTH, range(60), [])], [right, right])
    assert "everyday shifts, old makes fewer" in headline(cells, verdict, ("new", "old"))
    assert "where old has 300 fewer missed cases" in summary(cells, ("new", "old"))


def test_to_miss_normal_is_a_false_flag():
    a, b = calls(TRUTH, [], []), calls(TRUTH, range(20), [])
    verdict, cells = compare(TRUTH, a, b, label="normal")
    assert "100 fewer false flags" in headline(cells, verdict, ("new", "old"))


def test_without_labels_neither_is_better():
    steady = calls(TRUTH, [], [])
    unsteady = [calls(TRUTH, range(20), []), calls(TRUTH, range(120), [])]
    verdict, cells = compare(np.full(400, -1), [steady, steady], unsteady)
    assert {verdict, *(cell.verdict for cell in cells)} == {"unlabelled"}
    assert cells[0].agreement.value == pytest.approx(0.95)
    assert cells[1].of("flip_rate").difference.value == pytest.approx(-0.25)
    assert "disagree on 50 per 1,000" in headline(cells, verdict, ("new", "old"))


def test_findings_are_matched_by_name_and_not_by_position():
    a = card("multilabel", "Pleural_Effusion", "tumour", "hernia")
    b = card("multilabel", "tumor", "pleural effusion", thresholds={"pleural effusion": 0.2})
    assert [(at.a, at.b) for at in shared_findings(a, b, ["Tumour=tumor"])] == [
        ("Pleural_Effusion", "pleural effusion"),
        ("tumour", "tumor"),
    ]
    scores, truth = np.array([[[0.9, 0.1], [0.1, 0.3]]]), np.array([[1, 0], [0, 1]])
    found, known = answers(b, scores, truth, "pleural effusion", opposite=False)
    assert (found.flags.tolist(), known.tolist()) == ([[False, True]], [0, 1])
    with pytest.raises(InputError, match="does not pair"):
        shared_findings(a, b, ["tumor=tumour"])


def test_models_that_share_only_normal_are_refused():
    a, b = card("multiclass", "normal", "tb"), card("multiclass", "normal", "covid")
    with pytest.raises(InputError, match="share no finding"):
        shared_findings(a, b)


def test_a_threshold_on_normal_is_turned_round():
    a = card("binary", "normal", "tb", thresholds={"normal": 0.8})
    (shared,) = shared_findings(a, card("binary", "TB", "Normal"))
    assert (shared.label, shared.opposite) == ("TB", "a")
    scores, truth = np.array([[[0.9, 0.1], [0.7, 0.3], [0.1, 0.9]]]), np.array([[1], [0], [-1]])
    found, known = answers(a, scores, truth, shared.a, opposite=True)
    assert (found.flags.tolist(), known.tolist()) == ([[False, True, True]], [0, 1, -1])


def test_labels_that_the_two_cards_read_differently_are_dropped():
    truth, conflicts = one_reference(np.array([1, -1, 0, 1]), np.array([1, 0, -1, 0]))
    assert (truth.tolist(), conflicts) == ([1, 0, 0, -1], 1)


def test_two_versions_are_audited_compared_and_signed(session, site, tmp_path):
    plain = site.plain_scores()
    truth, scores = np.array([site.truth[at] for at in plain]), np.array(list(plain.values()))
    ill = np.sort(scores[truth == 1])
    strict = float(ill[29] + ill[30]) / 2
    second = shutil.copy(site.weights, tmp_path / "strict.pth")
    second.with_suffix(".toml").write_text(CARD.replace("= 0.5", f"= {strict}"))
    session.run("model add", file=site.weights, name="twin")
    with pytest.raises(ApprovalRequired):
        session.run("model add", file=second, name="twin", new_version=True)
    session.run("model add", file=second, name="twin", new_version=True, yes=True)
    options = {"model": "twin", "data": "site", "metric": ["f1"]}
    options["shift"] = ["gaussian_noise=0.1", "hue=0.1"]
    for against, why in (("twin@2", "Both are version 2"), ("twin@3", "It has: 1, 2")):
        with pytest.raises(InputError, match=why):
            session.run("compare-models", against=against, **options)
    pdf = tmp_path / "compared.pdf"
    result = session.run("compare-models", against="twin@1", report=pdf, **options)

    sensitivity, _, auroc = result["cells"][0]["differences"]
    assert sensitivity["difference"]["value"] == pytest.approx(0.5 - (ill >= 0.5).mean())
    assert (sensitivity["difference"]["n"], sensitivity["difference"]["patients"]) == (60, 30)
    assert sensitivity["verdict"] == "b_better"
    assert auroc["a"]["value"] == pytest.approx(roc_auc_score(truth, scores))
    audits = [session.run("show", run=result[side]["audit"]) for side in "ab"]
    assert [each["model"]["version"] for each in audits] == [2, 1]
    assert audits[1]["plan"] == result["plan"]
    assert [cell["shift"] for cell in result["cells"][1:]] == ["gaussian_noise"], "hue, on grey"
    listed = "\n".join(lines(session.execute(list_contents, Request())))
    assert f"{result['b']['audit']}  twin, version 1, on site" in listed
    names = {version_name(session._engine.workspace.tools.get(f"twin@{at}")) for at in (1, 2)}
    assert len(names) == 2, "the monitor must see a change of threshold"
    assert all(each["provenance"]["exhaustive"] for each in audits)
    assert session.run("verify", file=pdf)["intact"]
    stored = session.execute(show_comparison, ShowComparison(run=result["run"]))
    assert "twin@1 is better" in next(lines(stored))

    with pytest.raises(InputError, match="only removed together"):
        session.run("model remove", name="twin@1", yes=True)
    session.run("model remove", name="twin", yes=True)
    with pytest.raises(InputError, match="no model named 'twin@1'"):
        session.run("audit", model="twin@1", data="site")
