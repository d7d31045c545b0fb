"""The scores of a finished audit, as an archive of plain arrays."""

import io

import numpy as np

from overread.domain.plan import Condition
from overread.domain.record import Integers
from overread.domain.scores import Scores


def pack_scores(scores: Scores, truth: Integers) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(
        buffer,
        images=np.array(scores.images),
        conditions=np.array([condition.model_dump_json() for condition in scores.conditions]),
        values=scores.values,
        truth=truth,
    )
    return buffer.getvalue()


def unpack_scores(content: bytes) -> tuple[Scores, Integers]:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        conditions = tuple(map(Condition.model_validate_json, arrays["conditions"].tolist()))
        scores = Scores(tuple(arrays["images"].tolist()), conditions, arrays["values"])
        return scores, arrays["truth"]
