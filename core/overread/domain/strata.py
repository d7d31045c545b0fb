"""The ways in which a tool's studies can be divided."""

from typing import Literal

import numpy as np

from overread.domain.columns import Coded
from overread.domain.results import Results

Factor = Literal["scanner", "site", "version", "patient_class", "sex", "age"]
FACTOR_TITLES: dict[Factor, str] = {
    "scanner": "Scanner",
    "site": "Site",
    "version": "Version",
    "patient_class": "Patient class",
    "sex": "Sex",
    "age": "Age",
}
NOT_STATED = "not stated"
AGE_BANDS = ("0-17", "18-39", "40-64", "65-79", "80+")
BAND_STARTS = (18, 40, 65, 80)


def strata(results: Results, factor: Factor) -> Coded:
    """Each row's stratum, by the name that the user sees."""
    if factor == "age":
        bands = np.digitize(results.age, BAND_STARTS)
        codes = np.where(np.isnan(results.age), len(AGE_BANDS), bands)
        return Coded(codes, (*AGE_BANDS, NOT_STATED))
    column: Coded = getattr(results, factor)
    names = Coded.of(value or NOT_STATED for value in column.values)
    return Coded(names.codes[column.codes], names.values)
