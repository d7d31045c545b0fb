"""What an audit recommends to the model's author: the very policy that a repair trains with."""

from overread.domain import catalogue
from overread.domain.audit import Augmentation
from overread.domain.audit_run import Audit
from overread.domain.policy import PolicyShift
from overread.repair.policy import policy_from_audit


def with_augmentations(audit: Audit) -> Audit:
    """A policy also follows falls that may be chance, which alone are no ground for advice."""
    shifts = policy_from_audit(audit).shifts if audit.advice else ()
    return audit.model_copy(update={"augmentations": tuple(map(_augmentation, shifts))})


def _augmentation(entry: PolicyShift) -> Augmentation:
    info = catalogue.shift(entry.shift)
    levels = info.range_text(entry.low, entry.high)
    return Augmentation(
        shift=info.name,
        low=entry.low,
        high=entry.high,
        transform=info.transform,
        text=f"{info.title} ({levels})" if levels else info.title,
    )
