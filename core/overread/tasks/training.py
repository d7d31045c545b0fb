from collections.abc import Iterator

from overread.domain.errors import InputError
from overread.imaging.read import Reader
from overread.jobs.job import Progress
from overread.jobs.training_orders import Trained, TrainNetwork
from overread.training.batches import Batches
from overread.training.examples import Images, why_not_learnable
from overread.training.limits import within_limits
from overread.training.loop import Trainer
from overread.training.pupil import Pupil
from overread.training.scoring import MOST_TO_SELECT_ON, Sitting


def train_network(order: TrainNetwork) -> Iterator[Trained | Progress]:
    lesson = order.lesson
    yield Progress("Preparing the network")
    pupil = Pupil(lesson)
    if reason := why_not_learnable(lesson) or pupil.why_unchangeable():
        raise InputError(f"The model cannot be trained. {reason}")
    with Reader() as reader, within_limits(pupil.device, lesson.settings.batch_size):
        images = Images(reader, lesson.card)
        selection = Sitting(lesson, images, lesson.select, MOST_TO_SELECT_ON)
        trainer = Trainer(lesson, pupil, Batches(lesson, images, pupil.device), selection)
        training = yield from trainer.train({})
    yield Trained(pupil.save("trained"), pupil.card, training, images.unreadable)
