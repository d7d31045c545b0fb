"""Adding a model through the operation and a real worker."""

import shutil

import numpy as np
import pandas as pd
import pytest
import torch

from overread.domain.errors import InputError
from support.networks import plain_card, save_external_onnx, tiny


def test_a_model_of_several_files_outlives_its_source(session, tmp_path):
    (source := tmp_path / "source").mkdir()
    network = tiny(outputs=64)
    save_external_onnx(network, source / "model.onnx")
    torch.save(network, tmp_path / "whole.pt")
    model = plain_card("multilabel", tuple(f"finding {at}" for at in range(64)))
    with pytest.raises(InputError, match=r"needs a model card.*its labels"):
        session.run("model add", file=source / "model.onnx", name="parts")
    added = [
        session.run("model add", file=source / "model.onnx", name="parts", card=model)
        for _ in range(2)
    ]
    session.run("model add", file=tmp_path / "whole.pt", name="whole", card=model)
    shutil.rmtree(source)
    tables = []
    for name in ("parts", "whole"):
        session.run("score", model=name, data="site", out=tmp_path / "scores.csv")
        session.run("model remove", name=name, yes=True)
        tables.append(pd.read_csv(tmp_path / "scores.csv")[list(model.labels)].to_numpy())
    assert (added[0]["format"], added[0]["sha256"]) == ("ONNX", added[1]["sha256"])
    assert np.abs(tables[0] - tables[1]).max() < 1e-4
