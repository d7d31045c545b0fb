"""Header values of one frame, wherever the object keeps them."""

from pydicom import Dataset
from pydicom.multival import MultiValue


def functional_group(dataset: Dataset, keyword: str, frame: int) -> Dataset:
    """An enhanced object keeps in a functional group what others keep at the top level."""
    for name, index in (
        ("PerFrameFunctionalGroupsSequence", frame),
        ("SharedFunctionalGroupsSequence", 0),
    ):
        if dataset.get(name) and (found := dataset[name][index].get(keyword)):
            group: Dataset = found[0]
            return group
    return dataset


def numbers(dataset: Dataset, keyword: str) -> tuple[float, ...]:
    value = dataset.get(keyword)
    values = value if isinstance(value, MultiValue | list) else [value]
    return tuple(float(each) for each in values if each not in (None, ""))


def first_number(dataset: Dataset, keyword: str) -> float | None:
    return next(iter(numbers(dataset, keyword)), None)
