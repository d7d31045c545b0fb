"""Lessons on the made-up department's images, for tests that train in their own process."""

from contextlib import contextmanager

import numpy as np

from overread.domain.policy import Policy
from overread.domain.sources import Part, Source
from overread.domain.training import TrainingSettings
from overread.imaging.read import Reader
from overread.jobs.training_orders import Examples, Lesson
from overread.store.files import sha256_of
from overread.training.batches import Batches
from overread.training.examples import Images
from overread.training.loop import Trainer
from overread.training.pupil import Pupil
from overread.training.scoring import Sitting
from overread_models.card_file import read_card


def examples_of(site, files, *, wrong=False):
    hashes = [sha256_of(site.folder / file) for file in files]
    sources = tuple(
        Source(folder=site.folder, sha256=sha256, parts=(Part(file=file, sha256=sha256),))
        for file, sha256 in zip(files, hashes, strict=True)
    )
    truth = np.array([[site.truth[file] ^ wrong] for file in files])
    return Examples(sources, truth, np.arange(len(files)), np.arange(len(files)))


def lesson_of(site, folder, *, wrong_new=False, policy=None, device="cpu", **settings):
    """With `wrong_new`, there are new cases, whose labels contradict the old ones."""
    folder.mkdir(exist_ok=True)
    files = list(site.truth)
    fit, select = {"old": examples_of(site, files[:40])}, {"old": examples_of(site, files[40:52])}
    if wrong_new:
        fit["new"] = examples_of(site, files[52:92], wrong=True)
    usual = {"steps": 6, "batch_size": 8, "learning_rate": 1e-3, "checks": 1}
    return Lesson(
        weights=site.weights,
        card=read_card(site.weights.with_suffix(".toml")),
        fit=fit,
        select=select,
        policy=policy or Policy(),
        settings=TrainingSettings(**usual | settings),
        device=device,
        folder=folder,
    )


def outcome_of(steps):
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


@contextmanager
def training_of(lesson):
    """The pupil, and the generator that trains it."""
    pupil = Pupil(lesson)
    with Reader() as reader:
        images = Images(reader, lesson.card)
        batches = Batches(lesson, images, pupil.device)
        yield (
            pupil,
            Trainer(lesson, pupil, batches, Sitting(lesson, images, lesson.select, 99)).train({}),
        )


def trained(lesson):
    """The weights that were kept, and the record of the training."""
    with training_of(lesson) as (pupil, steps):
        training = outcome_of(steps)
        return pupil.weights(), training
