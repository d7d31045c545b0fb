from collections.abc import Iterator

from overread.jobs.job import Progress
from overread.jobs.starting_orders import FetchWeights, Published, Start, WriteStart
from overread.training.published import fetch_published
from overread.training.starting import start_network


def fetch_weights(order: FetchWeights) -> Iterator[Published | Progress]:
    yield from fetch_published(order)


def write_start(order: WriteStart) -> Iterator[Start | Progress]:
    yield Progress("Building the network")
    yield start_network(order)
