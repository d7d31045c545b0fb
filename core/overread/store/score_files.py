"""The scores of a finished audit, as an archive of plain arrays."""

import io
from typing import Any

import numpy as np

from overread.domain.plan import Condition
from overread.domain.record import Integers
from overread.domain.scores import Scores


def pack_scores(scores: Scores, truth: Integers) -> bytes:
    buffer = io.BytesIO()
    pooled: dict[str, Any] = {}
    if scores.deciding is not None:
        pooled = {"members": np.array(scores.members), "deciding": scores.deciding}
    if scores.used is not None:
        pooled["used"] = scores.used
    np.savez_compressed(
        buffer,
        images=np.array(scores.images),
        conditions=np.array([condition.model_dump_json() for condition in scores.conditions]),
        values=scores.values,
        truth=truth,
        **pooled,
    )
    return buffer.getvalue()


def unpack_scores(content: bytes) -> tuple[Scores, Integers]:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        conditions = tuple(map(Condition.model_validate_json, arrays["conditions"].tolist()))
        images = tuple(arrays["images"].tolist())
        members = tuple(arrays["members"].tolist()) if "members" in arrays else ()
        deciding, used = arrays.get("deciding"), arrays.get("used")
        return Scores(images, conditions, arrays["values"], members, deciding, used), arrays[
            "truth"
        ]
