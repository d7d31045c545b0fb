from collections.abc import Iterator

from overread.domain import shortcut_wording as words
from overread.domain.audit import Finding
from overread.domain.shortcuts import Overlap
from overread.domain.wording import count, join


def overlap_findings(overlap: Overlap) -> Iterator[Finding]:
    leak = "If the model learnt from one of those splits, its figures on another are too good."
    if overlap.shared_patients:
        yield Finding(
            kind="data",
            subject="shared_patients",
            label=None,
            verdict="caution",
            title=f"Splits share {count(overlap.shared_patients, 'patient')}",
            message=leak,
            evidence=words.shared_text(overlap),
            remedy="Split by patient, so that all of a patient's studies are in one split.",
        )
    if groups := overlap.exact_groups + overlap.near_groups:
        parts = ["A picture that occurs twice is counted twice."]
        if overlap.near_groups:
            parts.append(
                "A near copy was saved again or re-windowed, or is the next slice of a scan."
            )
        if overlap.groups_across_splits:
            parts.append(f"Copies lie in different splits. {leak}")
        if overlap.conflicting_groups:
            parts.append("Where copies have conflicting labels, one of the labels is wrong.")
        yield Finding(
            kind="data",
            subject="duplicates",
            label=None,
            verdict="caution",
            title=f"Duplicates: {count(groups, 'image')} with a copy in another study",
            message=" ".join(parts),
            evidence=f"{words.copies_text(overlap)} The first is "
            f"{join(list(overlap.copies[0].cases[:3]))}.",
            remedy="Keep one of each. The data checks (`overread shortcuts`) name the files.",
        )
