"""Choosing studies by scanner, site, version, patient class, sex and age."""

from collections.abc import Iterable, Mapping

import numpy as np

from overread.domain.errors import InputError
from overread.domain.results import Results
from overread.domain.strata import AGE_BANDS, FACTOR_TITLES, NOT_STATED, Factor, strata
from overread.domain.wording import join
from overread.monitor.denominator import once_each

_VALUES_LISTED = 20


def known_strata(results: Results) -> dict[Factor, tuple[str, ...]]:
    """Commonest first, and ages in their own order."""
    known = {}
    for factor in FACTOR_TITLES:
        column = strata(results, factor)
        counts = np.bincount(column.codes, minlength=len(column.values))
        order = range(len(AGE_BANDS) + 1) if factor == "age" else np.argsort(-counts, kind="stable")
        known[factor] = tuple(column.values[code] for code in order if counts[code])
    return known


def read_filters(
    texts: Iterable[str], known: Mapping[Factor, tuple[str, ...]]
) -> dict[Factor, str]:
    filters: dict[Factor, str] = {}
    for text in texts:
        name, _, wanted = (part.strip() for part in text.partition("="))
        factor = next((each for each in FACTOR_TITLES if each == name.lower()), None)
        if factor is None or not wanted or factor in filters:
            raise InputError(
                f"'{text}' is not a filter. Write FIELD=VALUE, once at most for each of "
                f"{join(list(FACTOR_TITLES))}."
            )
        values = known[factor]
        alike = [value for value in values if value.casefold() == wanted.casefold()]
        if wanted not in values and len(alike) != 1:
            there = f"There is: {', '.join(values[:_VALUES_LISTED])}."
            if values == (NOT_STATED,):
                there = "The results do not state it."
            raise InputError(
                f"No study has the {FACTOR_TITLES[factor].lower()} '{wanted}'. {there}"
            )
        filters[factor] = wanted if wanted in values else alike[0]
    return filters


def selected(results: Results, filters: Mapping[Factor, str], split: Factor | None) -> Results:
    """A study that several versions read counts once, unless the version is what is asked for."""
    if split != "version" and "version" not in filters:
        results = once_each(results)
    for factor, value in filters.items():
        results = results[strata(results, factor).equals(value)]
    return results
