import numpy as np
import pytest
import timm
import torch
from PIL import Image
from sklearn.metrics import recall_score, roc_auc_score

from overread import Session
from overread.domain.card_check import ScoreCheck
from overread.domain.errors import ApprovalRequired, InputError
from overread.operations.card_check.proof import not_ruled_out
from overread_models.card_file import read_card
from support.bands import FINDINGS, GAIN, IMAGENET, MIDDLE, SIDE, SIGNED, Department, card


@pytest.fixture(scope="module")
def bands(tmp_path_factory):
    return Department(tmp_path_factory.mktemp("bands"))


@pytest.fixture(scope="module")
def session(bands):
    with Session(bands.root / "workspace") as opened:
        bands.add_to(opened)
        yield opened


@pytest.fixture
def check(session, bands, tmp_path):
    def run(given, model=bands.two, scores=None, **more):
        if scores is not None:
            scores.to_csv(table := tmp_path / "scores.csv")
            more["reference_scores"] = table
        return session.run("model check", file=model, card=given, **{"data": "images"} | more)

    return run


def test_the_right_card_passes_on_the_split_for_choosing(check, bands):
    result = check(card())
    labels, val = result["labels"], bands.labels.split == "val"
    assert (result["outcome"], result["warnings"], result["suggested_card"]) == ("passed", [], None)
    assert (labels["splits"], labels["patients"]) == (["val"], 100)
    assert result["reference_scores"]["outcome"] == "unchecked"
    truth, scores = bands.labels.nodule[val], bands.author_scores().nodule[val.to_numpy()]
    own = labels["fits"][0]
    assert own["auroc"]["value"] == pytest.approx(roc_auc_score(truth, scores), abs=0.002)
    assert own["sensitivity"]["value"] == pytest.approx(recall_score(truth, scores >= 0.5))


def test_a_wrong_scaling_that_keeps_the_auroc_is_caught_by_its_calls(check, session, tmp_path):
    result = check(card(**SIGNED), out=tmp_path / "better.toml")
    own, better = result["labels"]["fits"][:2]
    assert own["auroc"]["value"] > 0.98
    assert own["sensitivity"]["value"] == 0
    assert better["changes"] == ["ImageNet scaling"]
    assert 0.02 < better["balanced_accuracy_gain"]["low"] < 0.45
    assert "flatters a later audit" in " ".join(result["labels"]["notes"])
    assert result["card"]["input"]["range"] == [-1, 1]
    written = read_card(tmp_path / "better.toml")
    assert (list(written.input.std), written.chosen_on) == (IMAGENET["std"], "images")
    assert "input.std" in written.unconfirmed
    assert not session.run("list")["models"]


def test_two_faults_at_once_are_both_mended(check):
    wrong = card(("nodule", "normal"), thresholds={"nodule": 0.4}, **SIGNED)
    mended = check(wrong)["suggested_card"]
    assert (mended["labels"], mended["thresholds"]) == (["normal", "nodule"], {"nodule": 0.4})
    assert mended["input"]["mean"] == IMAGENET["mean"]


def test_an_alphabetical_list_is_put_in_the_tables_order(check, bands):
    mended = check(card(sorted(FINDINGS), "multilabel"), bands.six)["suggested_card"]
    assert mended["labels"] == list(FINDINGS)


@pytest.mark.parametrize(
    ("model", "given", "data", "words"),
    [
        ("two", card(), "negatives", "black and white exchanged"),
        ("contrary", card(["nodule"]), "images", "absence of nodule"),
        ("contrary", card(), "images", "absence of nodule"),
    ],
)
def test_what_no_card_can_mend_is_only_diagnosed(check, bands, model, given, data, words):
    result = check(given, getattr(bands, model), data=data)
    assert words in result["warnings"][0]
    assert result["suggested_card"] is None


def test_a_hidden_sigmoid_is_not_applied_twice(check, bands):
    result = check(card(["nodule"]).model_copy(update={"output": "logits"}), bands.squashed)
    assert result["suggested_card"]["output"] == "probabilities"


def test_a_handful_of_patients_is_neither_a_pass_nor_a_warning(check):
    for given in (card(), card(**SIGNED)):
        assert check(given, sample=12)["outcome"] == "inconclusive"


def test_labels_for_another_model_are_not_used(check):
    result = check(card(("normal", "glaucoma")))
    assert result["outcome"] == "unchecked"
    assert "do not name what the model reports" in result["labels"]["detail"]


def test_the_authors_scores_confirm_the_card_and_name_the_largest_difference(check, bands):
    scores = bands.author_scores()[["nodule"]]
    step = check(card(), scores=scores)["reference_scores"]
    assert (step["outcome"], step["compared"]) == ("passed", 150)
    scores.loc["007.png"] += np.where(scores.loc["007.png"] > 0.5, -0.3, 0.3)
    step = check(card(), scores=scores)["reference_scores"]
    assert (step["outcome"], step["better"]) == ("warning", None)
    assert step["differences"][0]["largest_in"] == "007.png"
    assert step["differences"][0]["largest"] == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize(
    ("wrong", "changes"),
    [
        (card(**SIGNED), ["ImageNet scaling"]),
        (card(resize="center_crop"), ["images stretched to fit"]),
        (card(("nodule", "normal")), ["the labels in the order normal, nodule"]),
        (card(resize="center_crop", **SIGNED), ["ImageNet scaling", "images stretched to fit"]),
    ],
)
def test_the_change_that_reproduces_the_authors_scores_is_found(check, bands, wrong, changes):
    result = check(wrong, scores=bands.author_scores()[["nodule"]], sample=40)
    assert sorted(result["reference_scores"]["better"]["changes"]) == changes
    mended = result["suggested_card"]
    assert mended["input"] == card().input.model_dump(mode="json")
    assert mended["labels"] == ["normal", "nodule"]
    assert "chosen_on" not in mended


def test_any_order_of_many_labels_is_found_from_scores(check, bands):
    muddled = card([FINDINGS[at] for at in (2, 0, 1, 3, 5, 4)], "multilabel")
    result = check(muddled, bands.six, bands.author_scores().add_prefix("prob_"), sample=40)
    assert result["suggested_card"]["labels"] == list(FINDINGS)


def test_an_authors_second_sigmoid_is_named_and_not_copied(check, bands):
    twice = 1 / (1 + np.exp(-bands.author_scores()[["nodule"]]))
    result = check(card(), scores=twice, sample=40)
    assert "applied a second time" in result["warnings"][0]
    assert result["suggested_card"] is None


def test_scores_that_any_scaling_gives_confirm_nothing(check, bands):
    certain = bands.author_scores()[["nodule"]].nlargest(3, "nodule") * 0 + 0.99999
    result = check(card(range=[0, 255], mean=[0], std=[1]), scores=certain, sample=10)
    assert result["reference_scores"]["outcome"] == "inconclusive"


def test_the_authors_scores_outrank_the_labels(check, bands):
    # This author did use −1 to 1, and got a model that flags nothing here.
    logits = np.log(bands.author_scores()[["nodule"]] / (1 - bands.author_scores()[["nodule"]]))
    brightness = logits / GAIN * 0.224 + MIDDLE
    scores = 1 / (1 + np.exp(-GAIN * (2 * brightness - 1 - (MIDDLE - 0.456) / 0.224)))
    result = check(card(**SIGNED), scores=scores)
    assert (result["outcome"], result["suggested_card"]) == ("passed", None)
    assert result["labels"]["headline"].startswith("Keep the card")


def test_labels_that_contradict_the_authors_scores_offer_no_card(check, bands):
    backwards = 1 - bands.author_scores()[["nodule"]]
    result = check(card(("nodule", "normal")), scores=backwards)
    assert "contradict each other" in result["warnings"][0]
    assert result["suggested_card"] is None


def test_a_card_that_fits_none_of_the_images_is_refused(check):
    with pytest.raises(InputError, match="not in Hounsfield units"):
        check(card(intensity="hu", window=(40, 80)))


def test_the_preview_is_what_the_model_is_given(check, bands, tmp_path):
    result = check(card(resize="pad"), preview=tmp_path / "seen.png", sample=10)
    sheet = np.array(Image.open(tmp_path / "seen.png").convert("L"), dtype=int)
    assert sheet.shape == (SIDE, 4 * SIDE + 3 * 8)
    first = Image.open(bands.root / "images" / result["previewed"][0])
    assert np.abs(sheet[:, 4:20] - np.array(first.resize((16, SIDE), Image.BILINEAR))).max() <= 1
    assert not sheet[:, :4].any()


def test_adding_reports_warnings_and_refuses_scores_that_disagree(session, bands, tmp_path):
    bands.author_scores()[["nodule"]].to_csv(table := tmp_path / "scores.csv")
    wrong = {"file": bands.two, "card": card(**SIGNED), "name": "m", "data": "images"}
    with pytest.raises(ApprovalRequired, match=r"reproduced with ImageNet scaling.*--yes"):
        session.run("model add", **wrong, reference_scores=table)
    assert not session.run("list")["models"]
    for more in ({}, {"reference_scores": table, "yes": True}):
        added = session.run("model add", **wrong, **more)
        assert added["card"]["input"]["range"] == [-1, 1]
        assert any("ImageNet scaling" in warning for warning in added["warnings"])
        assert session.run("model check", model="m", data="images")["outcome"] == "warning"
        assert session.run("model add", **wrong | {"data": None})["version"] == 1
        baseline = {"shift": ["none"], "metric": ["auroc"]}
        notes = session.run("audit", model="m", data="images", **baseline)["notes"]
        failed = "its author's scores" if more else "the labels"
        assert any(f"its card did not fit {failed}" in note for note in notes)
        session.run("model remove", name="m", yes=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": "m"}, "either a model's file"),
        ({"reference_scores": "scores.csv"}, "need --data"),
        ({"preview": "seen.png"}, "needs --data"),
        ({"data": "images", "label_column": "nonesuch"}, "no label column"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(session, bands, arguments, message):
    with pytest.raises(InputError, match=message):
        session.run("model check", file=bands.two, card=card(), **arguments)


def test_a_suggested_card_tells_facts_from_guesses(session, tmp_path):
    weights = tmp_path / "bare.pth"
    torch.save(timm.create_model("test_resnet", num_classes=2).state_dict(), weights)
    out = tmp_path / "draft.toml"
    values = session.run("model suggest", file=weights, out=out)["values"]
    origins = {each["key"]: each["origin"] for each in values}
    assert (origins["input.channels"], origins["labels"]) == ("file", "needed")
    assert {origins[f"input.{key}"] for key in ("size", "mean", "resize")} == {"customary"}
    with pytest.raises(InputError, match="'labels' is missing"):
        session.run("model check", file=weights, card=out)
    with pytest.raises(InputError, match="never overwritten"):
        session.run("model suggest", file=weights, out=out)
    out.write_text(out.read_text().replace("# labels =", 'labels = ["normal", "nodule"]'))
    notes = session.run("model check", file=weights, card=out)["notes"]
    assert any("only guesses" in note and "the scaling" in note for note in notes)


def test_adding_tells_of_a_half_that_proved_nothing(session, bands, tmp_path):
    bands.author_scores()[["nodule"]].to_csv(table := tmp_path / "scores.csv")
    given = {"file": bands.two, "card": card(), "data": "images", "reference_scores": table}
    added = session.run("model add", **given, name="m", sample=12)
    session.run("model remove", name="m", yes=True)
    assert added["check"]["outcome"] == "passed"
    assert added["warnings"][0].startswith("Too few cases to tell.")


def test_the_preview_never_replaces_a_study_of_any_data_set(check, bands):
    with pytest.raises(InputError, match="among the studies"):
        check(card(), preview=bands.root / "negatives" / "000.png")


def test_agreement_proves_only_what_the_table_and_its_images_can_show(check, bands):
    given = card(FINDINGS, "multilabel")
    step = check(given, bands.six, bands.author_scores()[["nodule"]], sample=20)["reference_scores"]
    assert (step["outcome"], step["by_name"]) == ("passed", False)
    undecided = not_ruled_out(given, ScoreCheck.model_validate(step))
    assert set(undecided.values()) == {("input.intensity", "input.window")}


def test_scores_that_another_size_gives_too_confirm_nothing(check, bands):
    scores = bands.author_scores()[["nodule"]].head(12)
    step = check(card(size=48), bands.any_size, scores, sample=12)["reference_scores"]
    assert step["outcome"] == "inconclusive"
    assert "224 × 224 pixels" in " ".join(step["notes"])
