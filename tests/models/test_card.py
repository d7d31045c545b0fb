import re
import tomllib

import pytest

from overread_models.card import ModelCard
from overread_models.card_file import read_card
from overread_models.errors import ModelError
from support.builders import card
from support.site import CARD


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_card_as_notepad_saves_it(tmp_path, encoding):
    text = f'intended_use = "Röntgen"\nauthor = "kept"\n{CARD}'.replace("\n", "\r\n")
    (path := tmp_path / "card.toml").write_bytes(text.encode(encoding))
    read = read_card(path)
    assert (read.intended_use, read.author, read.input.std) == ("Röntgen", "kept", (0.1,))


@pytest.mark.parametrize(
    "text",
    [
        re.sub(r'"(.*?)"', r"“\1”", CARD),
        re.sub(r'"(.*?)"', r"„\1“", CARD),
        re.sub(r'"(.*?)"', "\u2018\\1’", CARD),
        CARD.replace(" ", "\u00a0"),
        CARD.replace(", ", ","),
        CARD.replace("nodule = ", "Nodule = "),
        f"```toml{CARD}```\n",
    ],
    ids=["curly", "German", "single", "no-break", "tight", "capital", "fenced"],
)
def test_a_card_pasted_from_a_document(tmp_path, text):
    (path := tmp_path / "card.toml").write_text(text, encoding="utf-8")
    assert read_card(path) == ModelCard(**tomllib.loads(CARD))


def test_typography_inside_text_is_kept(tmp_path):
    text = f'intended_use = "The “wet” read – [0,5, 1]" # it’s [0,5, 1]\n{CARD}'
    (path := tmp_path / "card.toml").write_text(text.replace("0.4", "−0.4"), encoding="utf-8")
    read = read_card(path)
    assert (read.intended_use, read.input.mean) == ("The “wet” read – [0,5, 1]", (-0.4,))


def test_notepads_hidden_ending(tmp_path):
    (tmp_path / "card.toml.txt").write_text(CARD)
    assert read_card(tmp_path / "card.toml").labels == ("normal", "nodule")


@pytest.mark.parametrize(("label", "encoding"), [("норма", "cp1251"), ("正常", "cp932")])
def test_another_code_page_is_not_read_as_western(tmp_path, label, encoding):
    (path := tmp_path / "card.toml").write_text(CARD.replace("normal", label), encoding=encoding)
    with pytest.raises(ModelError, match="unknown encoding"):
        read_card(path)


def test_the_authors_own_keys_survive_the_workspace(tmp_path):
    text = f'released = 2024-03-01\nweights = "a.pth"\n{CARD}\n[training]\nsize = 5000\n'
    (path := tmp_path / "card.toml").write_text(text)
    read = read_card(path)
    assert (read.released, read.training) == ("2024-03-01", {"size": 5000})
    assert ModelCard.model_validate_json(read.model_dump_json()) == read


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[thresholds]", "[threshold]", "Did you mean 'thresholds'"),
        ("[input]\n", "", "Move it under"),
        ("mean =", "means =", r"'means' under \[input\].* Did you mean 'mean'"),
        ("mean =", "colour =", "'input.colour' is not a known key"),
        ("[thresholds]\n", "", r"'nodule' under \[input\]. Move it under \[thresholds\]"),
        ("nodule = 0.5", 'output = "probabilities"', "'output' .* above the first"),
        ("nodule = 0.5", "nodule = 0.5\nrange = [0, 255]", r"'range' .* under \[input\]"),
        ("mean =", "[preprocessing]\nmean =", r"under \[preprocessing\]. Move it under \[input"),
        ("[thresholds]", "[operating_points]", "not read. Give 'thresholds'"),
        ("task =", 'output_type = "probabilities"\ntask =', "not read. Give 'output'"),
        ("std = [0.1]", "std = [0.1]\nstd = [0.2]", r"twice, .* line 11 \(std = \[0.2"),
        ("[thresholds]", "[input]", "gives a key twice"),
        ("nodule = 0.5", "nodule = 0.5\nNodule = 0.2", "two thresholds"),
        ("mean = [0.4]", "mean = [0,4, 0]", "'0,4' on line 9, .* one number or two"),
        ("mean = [0.4]", "mean = [0,4,0.4]", "'0,4' on line 9"),
        ("mean = [0.4]", "mean = [0,485; 0,456; 0,406]", "decimal point"),
        ("mean = [0.4]", 'channels = "3"', "1 or 3, without quotes"),
        ("task =", 'study = "mean"\ntask =', r"Move it under \[pooling\]"),
        ("nodule = 0.5", '[loading]\noutput = "probabilities"', "only under .* above the first"),
        ("mean = [0.4]", "mean = (0.4)", "square brackets"),
        ("mean = [0.4]", "transform_input = True", "small letters"),
        ("nodule = 0.5", "lung nodule = 0.5", "line 13 .* in quotes"),
        ('"normal", ', '"no”, “ne", ', "straight quotes around each label"),
        ('["normal", "nodule"]', '"normal, nodule"', "'labels' should be a list"),
        (CARD, "# nothing", "is empty"),
        (CARD, "{\\rtf1 task}", "word processor"),
        (CARD, "a = " + "[" * 5000, "too deeply"),
        ("nodule = 0.5", "nodul = 0.5", "names none of the labels"),
        ("nodule = 0.5", "nodule = 50", "less than 1"),
        ("nodule = 0.5", "nodule = 0,5", "decimal point"),
        ("std = [0.1]", "std = [0]", "greater than 0"),
        ("mean = [0.4]", "mean = [0,4]", "mean has 2 values"),
        ('"normal", ', '"normal", "mass", ', "one or two labels"),
        ('task = "binary"', "", "'task' is missing"),
    ],
    ids=lambda value: value[:30],
)
def test_a_slip_in_a_card_is_named(tmp_path, old, new, cause):
    (path := tmp_path / "card.toml").write_text(CARD.replace(old, new), encoding="utf-8")
    with pytest.raises(ModelError, match=cause):
        read_card(path)


@pytest.mark.parametrize(
    ("labels", "thresholds", "finding"),
    [
        (("cat", "dog"), {}, "dog"),
        (("cat", "dog"), {"cat": 0.3}, "cat"),
        (("pneumonia", "Normal"), {}, "pneumonia"),
        (("fracture", "no_fracture"), {}, "fracture"),
        (("covid", "noncovid"), {}, "covid"),
        (("TB+", "TB-"), {}, "TB+"),
        (("normal", "nodule"), {}, "nodule"),
        (("pneumonia",), {}, "pneumonia"),
    ],
)
def test_which_label_a_binary_model_flags(labels, thresholds, finding):
    assert card(labels=labels, thresholds=thresholds).findings == (finding,)
