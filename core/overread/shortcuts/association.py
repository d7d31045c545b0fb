"""How well a value tells two classes apart, with patients as the independent units.

A data set has hundreds of these figures, so they are in closed form and draw nothing at random.
"""

import math

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.record import Booleans, Floats, Integers
from overread.metrics.paired_shares import mean_gain

FEWEST_PATIENTS = 5
_Z = 1.959964
_FOLDS = 5
_RIDGE = 0.1


def ranks(values: Floats) -> Floats:
    """From 0 to 1: the share of the values that each exceeds, with ties counting half."""
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2)[position] / len(values))


def auroc(
    values: Floats, present: Booleans, patients: Integers, *, fitted: bool = False
) -> Estimate:
    """DeLong's variance, summed by patient as Obuchowski does, in a Wilson interval.

    Under cross-validation each pair of patients meets twice, which near chance doubles it.
    """
    n, people = len(values), _count(patients)
    sides = (_count(patients[present]), _count(patients[~present]))
    if min(sides) < FEWEST_PATIENTS:
        why = f"fewer than {FEWEST_PATIENTS} patients on one side"
        return Estimate(n=n, patients=people, not_estimable=why)
    position = np.unique(values, return_inverse=True)[1]
    ill, well = (np.bincount(position, side) / side.sum() for side in (present, ~present))
    beats, beaten = well.cumsum() - well / 2, 1 - ill.cumsum() + ill / 2
    value = min(1.0, max(0.0, float(ill @ beats)))
    influence = np.where(
        present,
        (beats[position] - value) / present.sum(),
        (beaten[position] - value) / (~present).sum(),
    )
    # Part of an imaginary patient on each side keeps a perfect result from having no width.
    variance = (np.bincount(patients, influence) ** 2).sum() + sum(0.15 / at**2 for at in sides)
    variance *= 2 if fitted else 1
    shrunk = (value * min(sides) + 0.5) / (min(sides) + 1)
    pull = _Z**2 * variance / (shrunk * (1 - shrunk))
    middle = (value + pull / 2) / (1 + pull)
    half = math.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    low, high = max(0.0, min(value, middle - half)), min(1.0, max(value, middle + half))
    return Estimate(value=value, low=low, high=high, n=n, patients=people)


def mapped(estimate: Estimate, scale: float, offset: float) -> Estimate:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return estimate
    low, high = sorted(scale * at + offset for at in (estimate.low, estimate.high))
    return estimate.model_copy(
        update={"value": scale * estimate.value + offset, "low": low, "high": high}
    )


def gap(events: Booleans, group: Booleans, patients: Integers) -> Estimate:
    """The share of events in the group, less that in the rest."""
    return mapped(auroc(events.astype(float), group, patients), 2, -1)


def z_scores(columns: Floats, present: Booleans, patients: Integers) -> Floats:
    """For each column: how far beyond chance it is higher in the class than outside it."""
    centred, label = columns - columns.mean(axis=0), present - present.mean()
    by_patient = np.array([np.bincount(patients, column * label) for column in centred.T])
    # Either variance alone is too small somewhere: the first for a rare trait of a rare class,
    # the second when patients have several studies.
    variance = np.maximum((by_patient**2).sum(axis=1), (centred**2).sum(axis=0) * label.var())
    return np.asarray(by_patient.sum(axis=1) / np.sqrt(np.maximum(variance, 1e-12)))


def upper_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2


def cross_validated(columns: Floats, present: Booleans, patients: Integers, seed: int) -> Floats:
    """Each study's value under a ridge regression that saw nothing of its patient's labels."""
    people = np.unique(patients, return_inverse=True)[1]
    shuffled = np.random.default_rng(seed).permutation(people.max() + 1)
    dealt = shuffled[np.argsort(np.bincount(people, present)[shuffled] > 0, kind="stable")]
    folds = (np.argsort(dealt) % _FOLDS)[people]
    scaled = (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-9)
    values = np.zeros(len(present))
    for fold in range(_FOLDS):
        seen, label = scaled[folds != fold], present[folds != fold]
        spread = seen.T @ seen + _RIDGE * len(seen) * np.eye(scaled.shape[1])
        weights = np.linalg.solve(spread, seen.T @ (label - label.mean()))
        values[folds == fold] = scaled[folds == fold] @ weights
    return values


def best_cut(values: Floats, present: Booleans) -> Booleans:
    """The studies above the one cut that parts the classes best."""
    position = np.unique(values, return_inverse=True)[1]
    ill, well = (np.bincount(position, side).cumsum() / side.sum() for side in (present, ~present))
    return np.asarray(position > (well - ill).argmax())


def sign_test(differences: Floats) -> float:
    """The chance of so many rises, were a fall as likely."""
    rises, moved = int((differences > 0).sum()), int((differences != 0).sum())
    return float(sum(math.comb(moved, at) for at in range(rises, moved + 1)) / 2**moved)


def paired_gain(treated: Booleans, control: Booleans) -> Estimate:
    """Events with the treatment less those with its control, one pair for each patient."""
    return mean_gain(treated.astype(int) - control, np.arange(len(treated)), _Z)


def _count(patients: Integers) -> int:
    return int(np.count_nonzero(np.bincount(patients)))
