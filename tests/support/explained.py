"""The disc site, ready to be explained."""

import numpy as np
import torch
from PIL import Image

from overread.explain.judge import Judge
from overread.inference.scorer import open_scorer
from overread_models.card_file import read_card

QUICK = {"model": "disc", "data": "site", "prior_steps": 60}


def stock(session, site, folder):
    """The site's own table has no split to learn from."""
    table = folder / "labels.csv"
    table.write_text(site.table.read_text().replace(",val", ",train"))
    session.run("model add", file=site.weights, name="disc")
    session.run("data add", folder=site.folder, name="site", labels=table)


def judge_of(site):
    card = read_card(site.weights.with_suffix(".toml"))
    return Judge(card, open_scorer(site.weights, card, "cpu"))


def disc_in(image):
    return image - image[:, :1] > 0.07


def a_case(site, *, finding):
    """Its file, and its image as a batch of one."""
    file = next(name for name, truth in site.truth.items() if truth == finding)
    return file, torch.tensor(site.images[file], dtype=torch.float32)[None, None]


def read_png(path):
    return np.asarray(Image.open(path)) / 255


def plain_score(site, image):
    batch = ((torch.tensor(image).float() - 0.4) / 0.1).expand(1, 3, -1, -1)
    with torch.no_grad():
        return float(site.network(batch).softmax(1)[0, 1])
