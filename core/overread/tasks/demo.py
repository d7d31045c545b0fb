from collections.abc import Iterator

from overread.demo.classifier import train_classifier
from overread.demo.screenshots import write_screenshots
from overread.demo.studies import write_later_studies, write_studies
from overread.jobs.job import Progress
from overread.jobs.tasks import MakeDemoStudies, MakeLaterDemoStudies, TrainDemoModel

_SEED = 0


def make_studies(order: MakeDemoStudies) -> Iterator[Progress]:
    for written in write_studies(order.folder, order.count, _SEED):
        yield Progress("Drawing phantom radiographs", written / order.count)
    write_screenshots(order.folder / "DICOM")


def make_later_studies(order: MakeLaterDemoStudies) -> Iterator[Progress]:
    for written in write_later_studies(order.folder, order.count, _SEED + 1):
        yield Progress("Drawing phantoms from a new unit", written / order.count)


def train_model(order: TrainDemoModel) -> Iterator[Progress]:
    for fraction in train_classifier(order.folder, _SEED):
        yield Progress("Training the demo classifier", fraction)
