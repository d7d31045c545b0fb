import pytest

from overread_models.card_file import read_card
from overread_models.errors import ModelError
from support.builders import card
from support.site import CARD


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_card_as_notepad_saves_it(tmp_path, encoding):
    text = f'intended_use = "Röntgen"\nauthor = "kept"\n{CARD}'.replace("\n", "\r\n")
    (path := tmp_path / "card.toml").write_bytes(text.encode(encoding))
    read = read_card(path)
    assert (read.intended_use, read.author, read.input.std) == ("Röntgen", "kept", (0.1,))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[thresholds]", "[threshold]", "Did you mean 'thresholds'"),
        ("[input]\n", "", "Move it under"),
        ("mean =", "means =", "'input.means' is not a known key"),
        ("nodule = 0.5", "nodul = 0.5", "names none of the labels"),
        ("nodule = 0.5", "nodule = 50", "less than 1"),
        ("nodule = 0.5", "nodule = 0,5", "decimal point"),
        ("std = [0.1]", "std = [0]", "greater than 0"),
        ("mean = [0.4]", "mean = [0,4]", "mean has 2 values"),
        ('"normal", ', '"normal", "mass", ', "one or two labels"),
        ('task = "binary"', "", "'task' is missing"),
    ],
)
def test_a_slip_in_a_card_is_named(tmp_path, old, new, cause):
    (path := tmp_path / "card.toml").write_text(CARD.replace(old, new))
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
