import csv

import pytest
from sklearn.metrics import recall_score, roc_auc_score

from overread.domain.errors import Cancelled, InputError
from overread.jobs.job import Job
from overread.operations.session import Session
from overread_models.card import ModelCard
from overread_models.card_file import card_text, read_card


def test_a_cancelled_training_goes_on_and_gives_a_model_like_any_other(site, tmp_path):
    table = tmp_path / "labels.csv"
    table.write_text(site.table.read_text().replace(",val", ",train"))
    job = Job(lambda at: at.curve and (at.fraction or 0) > 0.1 and job.cancel())
    asked = {"data": "site", "architecture": "test_resnet", "name": "own", "augment": ["none"]}
    with Session(tmp_path / "workspace") as session:
        session.run("data add", folder=site.folder, name="site", labels=table)
        with pytest.raises(Cancelled):
            session.run("train", job=job, steps=120, batch_size=8, learning_rate=0.005, **asked)
        (stopped,) = session.run("unfinished list")["jobs"]
        trained = session.run(stopped["operation"], **stopped["request"])
        assert not session.run("unfinished list")["jobs"]
        session.run("score", model="own", data="site", split="test", out=tmp_path / "scores.csv")
        with pytest.raises(InputError, match="already a model"):
            session.run("train", **asked)
    assert trained["training"]["resumed_from"] > 0
    assert [part["patients"] for part in trained["parts"]] == [34, 6, 20]

    with (tmp_path / "scores.csv").open() as stream:
        scores = {row["file"]: float(row["nodule"]) for row in csv.DictReader(stream)}
    truth, values = [site.truth[file] for file in scores], list(scores.values())
    results = {row["metric"]: row for row in trained["results"]}
    assert results["auroc"]["value"] == pytest.approx(roc_auc_score(truth, values))
    assert results["auroc"]["value"] > 0.9
    found = recall_score(truth, [value >= 0.5 for value in values])
    assert (results["sensitivity"]["value"], results["sensitivity"]["n"]) == (found, 20)

    card = ModelCard(**trained["card"])
    assert (card.modality, card.input.size, card.findings) == ("radiograph", (32, 32), ("nodule",))
    assert trained["card"]["training"]["data_set"] == "site"
    (tmp_path / "card.toml").write_text(card_text(card))
    assert read_card(tmp_path / "card.toml") == card
    assert "MRN" not in str(trained)
