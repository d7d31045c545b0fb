"""The studies behind a point on the chart. It names patients, so it is never recorded."""

from datetime import date

import numpy as np

from overread.domain.results import Results
from overread.monitor.selection import read_filters, selected
from overread.operations.monitoring.charting import Selection
from overread.operations.monitoring.subject import subject
from overread.operations.operation import Context, operation


class PeriodStudies(Selection):
    """For one line of a split chart, put its stratum in `where`."""

    start: date
    end: date


@operation("monitor studies")
def period_studies(context: Context, request: PeriodStudies) -> Results:
    """A period's results: flagged first, then by date."""
    known = subject(context.workspace, request.tool)
    results = selected(known.dated, read_filters(request.where, known.strata), request.split_by)
    results = results[
        (results.day >= request.start.toordinal()) & (results.day <= request.end.toordinal())
    ]
    if request.finding:
        results = results.of_finding(known.stored.findings(request.finding)[0])
    return results[np.lexsort((results.day, results.flag != 1))]
