"""Cases that belong together, but that their table or folders tell apart."""

from collections.abc import Iterable, Iterator, Sequence

from overread.domain.cases import Case


def conflicts(cases: Sequence[Case], label_columns: Sequence[str]) -> Iterator[str]:
    in_splits = [case for case in cases if case.split]
    checks = {
        "Exact copies of a file that has other labels": (
            (case, case.image.sha256, tuple(case.cells.get(at, "") for at in label_columns))
            for case in cases
            if case.cells
        ),
        "Images whose patient, study or exact copy is also in another split": (
            (case, case.patient, case.split.casefold()) for case in in_splits
        ),
        "Images whose study UID another patient has too, so that they count as another study": (
            (case, case.image.study_uid, case.patient)
            for case in cases
            if case.image.is_dicom and case.image.study_uid
        ),
    }
    for words, rows in checks.items():
        if files := _unlike_the_first(rows):
            yield f"{words}: {len(files):,}, the first being {files[0]}."


def _unlike_the_first(rows: Iterable[tuple[Case, str, object]]) -> list[str]:
    first: dict[str, object] = {}
    return [case.file for case, group, value in rows if first.setdefault(group, value) != value]
