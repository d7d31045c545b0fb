from contextlib import closing

import numpy as np
import pytest

from overread import InputError
from overread.language.vision import VisionModel
from support.dated_site import beside
from support.explained import a_case, stock
from support.vision import small_vision_model


def test_the_answer_follows_the_image():
    with closing(VisionModel(*small_vision_model())) as model:
        for name, colour in (("red", (220, 0, 0)), ("blue", (0, 0, 220))):
            pixels = np.full((48, 64, 3), colour, np.uint8)
            *_, reply = model.look(pixels, "What colour is this <__media__> image? One word.")
            assert name in reply.lower()


def test_a_draft_is_kept_apart_from_the_answer(site, session, tmp_path, monkeypatch):
    model, projector = small_vision_model()
    monkeypatch.setenv("OVERREAD_HOME", str(tmp_path / "home"))
    asked = {"model": "disc", "data": "site", "case": a_case(site, finding=True)[0]}
    with beside(session, tmp_path / "workspace") as own:
        stock(own, site, tmp_path)
        with pytest.raises(InputError, match="is not the image projector"):
            own.run("vision install", file=model, projector=model)
        plain = own.run("question", **asked)
        assert (plain["draft"], plain["why_no_draft"]) == (None, "No vision model is installed.")

        own.run("vision install", file=model, projector=projector)
        drafted = own.run("question", **asked, text="Is this image in colour?")
        assert drafted["draft"]["by"] == model.stem
        assert drafted["draft"]["text"]
        assert drafted["answer"] == plain["answer"]

        (tmp_path / "home/vision-model/projector").write_bytes(b"damaged")
        damaged = own.run("question", **asked)
        assert (damaged["answer"], damaged["draft"]) == (plain["answer"], None)
        assert "damaged" in damaged["why_no_draft"]
        assert own.run("vision remove", yes=True)["path"] is None
