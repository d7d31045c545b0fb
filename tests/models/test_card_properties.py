import tomllib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from overread_models.card import ModelCard, name_key
from overread_models.card_file import build_card, card_text, read_card
from overread_models.errors import ModelError

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
NAMES = st.text("abzÄé _-.'#=[]1", min_size=1, max_size=8).filter(name_key)
PLAIN_NOTE = st.just("Röntgen")
SHARES = st.integers(1, 999).map(lambda thousandths: thousandths / 1000)


@st.composite
def cards(draw, notes=PLAIN_NOTE):
    labels = draw(st.lists(NAMES, min_size=2, max_size=4, unique_by=name_key))
    channels = draw(st.sampled_from([1, 3]))
    per_channel = st.lists(SHARES, min_size=channels, max_size=channels)
    fields = {
        "architecture": "resnet18",
        "intended_use": draw(notes),
        "task": "multilabel",
        "labels": labels,
        "output": draw(st.sampled_from(["logits", "probabilities"])),
        "input": {
            "size": draw(st.lists(st.integers(8, 4096), min_size=2, max_size=2)),
            "channels": channels,
            "range": draw(st.sampled_from([[0, 1], [-1024, 1024], [0, 255]])),
            "mean": draw(per_channel),
            "std": draw(per_channel),
        },
        "thresholds": draw(st.dictionaries(st.sampled_from(labels), SHARES)),
        "author": draw(notes),
    }
    return build_card(fields)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("cards") / "card.toml"

    def saved_and_read(content):
        path.write_bytes(content)
        return read_card(path)

    return saved_and_read


@seeded
@given(cards(st.text(st.characters(codec="utf-8") | st.sampled_from("\"'“”\\\n#[0,5, ]"))))
def test_a_written_card_reads_back_equal(read, card):
    text = card_text(card)
    assert ModelCard(**tomllib.loads(text)) == card
    assert read(text.encode()) == card


@seeded
@given(
    cards(),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]),
    st.sampled_from(["\n", "\r\n", "\r", "  \r\n\r\n"]),
)
def test_no_way_of_saving_changes_a_card(read, card, encoding, ending):
    assert read(card_text(card).replace("\n", ending).encode(encoding)) == card


@seeded
@given(cards(), st.data())
def test_a_decimal_comma_never_passes(read, card, data):
    text = card_text(card)
    start = text.index("[input]")
    end = text.index("\n\n", start)
    points = [at for at in range(start, end) if text[at] == "."]
    chosen = data.draw(st.sets(st.sampled_from(points), min_size=1))
    slipped = "".join("," if at in chosen else letter for at, letter in enumerate(text))
    with pytest.raises(ModelError):
        read(slipped.encode())


@seeded
@given(cards(), st.data())
def test_a_line_in_the_wrong_place_is_refused_or_harmless(read, card, data):
    lines = card_text(card).splitlines()
    moved = lines.pop(data.draw(st.integers(0, len(lines) - 1)))
    lines.insert(data.draw(st.integers(0, len(lines))), moved)
    try:
        found = read("\n".join(lines).encode())
    except ModelError:
        return
    # [loading] has an output of its own, which is checked against the model file.
    assert found.model_copy(update={"loading": card.loading}) == card


@seeded
@given(cards(), st.integers(0, 400), st.integers(0, 20), st.binary(max_size=6))
def test_damage_never_ends_in_a_traceback(read, card, at, lost, noise):
    content = card_text(card).encode()
    try:
        found = read(content[:at] + noise + content[at + lost :])
    except ModelError:
        return
    assert read(card_text(found).encode()) == found
