"""Which of a message's numbers is the accession number."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from overread.domain.messages import Report


def shared_fields(reports: Sequence[Report]) -> set[str]:
    """A field whose values most patients share holds something other than accession numbers."""
    patients: dict[tuple[str, str], set[str]] = defaultdict(set)
    for report in reports:
        for number in report.numbers[:-1]:
            patients[number].add(report.study.patient_id)
    shared: Counter[str] = Counter()
    for (where, _), owners in patients.items():
        shared[where] += len(owners) if len(owners) > 2 else -len(owners)
    return {where for where, lead in shared.items() if lead > 0}


def renumbered(reports: Sequence[Report], shared: set[str]) -> Iterator[Report]:
    for report in reports:
        fit = tuple(number for number in report.numbers if number[0] not in shared)
        if fit and fit[0] != report.numbers[0]:
            note = f"Patients share the values of {report.numbers[0][0]}, so {fit[0][0]} was used."
            study = replace(report.study, accession=fit[0][1])
            report = replace(report, study=study, numbers=fit, notes=(*report.notes, note))
        yield report
