from collections.abc import Iterator

from overread.domain.messages import Harvest
from overread.feeds.messages.sr_reports import read_sr
from overread.imaging.faults import NotAnImage, UnusableImage, decoding
from overread.imaging.files import Files
from overread.jobs.message_orders import ReadReports


def read_reports(order: ReadReports) -> Iterator[Harvest]:
    with Files() as files:
        for file in order.files:
            harvest = Harvest()
            try:
                with decoding(), files.open(order.folder / file) as stream:
                    harvest.reports.append(read_sr(stream, file, order.choices))
            except NotAnImage as reason:
                harvest.skip(file, str(reason))
            except UnusableImage as reason:
                harvest.refuse(file, str(reason))
            yield harvest
