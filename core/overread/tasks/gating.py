from collections.abc import Iterator

from overread.domain.gate import Gate
from overread.jobs.gate_orders import JudgeCandidate
from overread.jobs.job import Progress
from overread.repair.gate import judge


def judge_candidate(order: JudgeCandidate) -> Iterator[Gate | Progress]:
    yield Progress("Judging the candidate")
    yield judge(order)
