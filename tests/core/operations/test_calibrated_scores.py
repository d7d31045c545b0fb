import csv

import pytest

from overread_models.card_file import build_card, card_text, read_card
from overread_models.errors import ModelError

LINE = {"slope": 2.0, "intercept": -1.0986122886681098}
"""It squares the odds, and divides them by three."""


def test_a_calibration_is_read_back_and_moves_the_scores(session, site, tmp_path):
    plain = read_card(site.weights.with_suffix(".toml"))
    (finding,) = plain.findings
    card = build_card(plain.model_dump(exclude_unset=True) | {"calibration": {finding: LINE}})
    (tmp_path / "card.toml").write_text(card_text(card))
    assert read_card(tmp_path / "card.toml") == card != plain

    def scores(model):
        session.run("score", model=model, data="site", out=(out := tmp_path / f"{model}.csv"))
        with out.open() as table:
            return [float(row[finding]) for row in csv.DictReader(table)]

    session.run("model add", file=site.weights, name="leaning", card=tmp_path / "card.toml")
    before, after = scores("disc"), scores("leaning")
    session.run("model remove", name="leaning", yes=True)
    assert after == pytest.approx([p**2 / (p**2 + 3 * (1 - p) ** 2) for p in before], rel=1e-4)
    assert after != pytest.approx(before, rel=0.1)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"normal": LINE}, "names no label that is flagged"),
        ({"bleed": {"slope": -1}}, "greater than 0"),
        ({"bleed": {"offset": 1}}, "not a known key"),
    ],
)
def test_a_calibration_that_would_be_wrong_or_unread_is_refused(table, cause):
    fields = {"task": "binary", "labels": ["normal", "bleed"], "input": {"size": 32}}
    with pytest.raises(ModelError, match=cause):
        build_card(fields | {"calibration": table})
