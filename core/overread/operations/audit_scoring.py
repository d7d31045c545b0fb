"""Scoring an audit's plan: every study, or as many as settle each cell."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from overread.audit.stopping import Sampler, usual_share
from overread.domain.plan import AuditPlan
from overread.domain.record import Booleans, Integers
from overread.domain.scores import Scores, flags
from overread.operations.operation import Context
from overread.operations.score_gathering import SCORING, Gathered, ScoreTable
from overread.operations.studies import Studies, study_scores

_ORDER_STREAM = 7


@dataclass(eq=False)
class AuditScoring:
    context: Context
    table: ScoreTable
    plan: AuditPlan
    studies: Studies
    whole: list[int]
    """The studies that have all their images. The others will be left out, so settle nothing."""
    truth: Integers | None
    """Studies x findings."""
    seed: int
    exhaustive: bool
    _shown: float = 0.0
    _used: Booleans | None = None

    @property
    def passes_at_most(self) -> int:
        return self.table.passes_for(~self._nothing())

    @property
    def passes_likely(self) -> int:
        if self._scores_everything:
            return self.passes_at_most
        if not any(self.table.passes_for(wanted) for wanted, _ in self._steps()):
            return 0
        skipped = (1 - self._usual_share) * self.table.slices
        baseline, *shifted = self.table.passes_by_condition(~self._nothing()).tolist()
        return int(baseline + sum(max(0, round(each - skipped)) for each in shifted))

    def run(self) -> Gathered:
        for wanted, likely_after in self._steps():
            self._fill(wanted, likely_after)
        return self.table.gathered(self._used)

    @property
    def _scores_everything(self) -> bool:
        return self.exhaustive or not self.plan.shifts or not self.studies

    @property
    def _usual_share(self) -> float:
        # Without labels, the sizes of the two classes are not known yet.
        halves = np.arange(len(self.studies))[:, None] % 2
        return usual_share(halves if self.truth is None else self.truth, self.plan)

    def _steps(self) -> Iterator[tuple[Booleans, float]]:
        """What to score next, with the passes likely to follow. Score each before asking again."""
        if self._scores_everything:
            yield ~self._nothing(), 0
            return
        passes_a_study = self.table.slices / len(self.studies)
        classes = self.truth
        if classes is None:
            likely = self._usual_share * self.table.slices * (len(self.plan.conditions) - 1)
            yield self._baseline(), likely
            classes = self._calls(np.arange(len(self.studies)))[0].astype(np.int8)
        sampler = self._sampler(classes)
        while not sampler.finished:
            studies, shifted = sampler.next_studies()
            wanted = self._nothing()
            for study, column in zip(studies, shifted.T, strict=True):
                wanted[:, self.studies[study]] = np.r_[True, column][:, None]
            baseline_left = self.table.passes_for(self._baseline() & ~wanted)
            yield wanted, baseline_left + sampler.likely_left() * passes_a_study
            sampler.look(studies, self._calls(studies), self._lost(studies))
        yield self._baseline(), 0
        study_of_case = np.empty(len(self.table.cases), dtype=int)
        for study, members in enumerate(self.studies):
            study_of_case[members] = study
        used = sampler.used()
        self._used = None if used.all() else used[:, study_of_case]

    def _sampler(self, classes: Integers) -> Sampler:
        cases = self.table.cases
        patients = np.unique([cases[at[0]].patient for at in self.studies], return_inverse=True)[1]
        # By content, so that the names and the order of the files change nothing.
        hashes = [sorted(cases[at].image.sha256 for at in members) for members in self.studies]
        by_content = sorted(self.whole, key=lambda at: (hashes[at], patients[at], *classes[at]))
        generator = np.random.default_rng([self.seed, _ORDER_STREAM])
        order = generator.permutation(np.array(by_content, dtype=int))
        return Sampler(classes, patients, order, self.plan, labelled=self.truth is not None)

    def _calls(self, studies: Integers) -> Booleans:
        card, members = self.table.model.version.card, [self.studies[at] for at in studies]
        cases = [case for each in members for case in each]
        place = {case: at for at, case in enumerate(cases)}
        scores = Scores(("",) * len(cases), (), self.table.values(cases))
        local = [[place[case] for case in each] for each in members]
        return flags(card, study_scores(card, scores, local).values)

    def _lost(self, studies: Integers) -> Booleans:
        readable = self.table.readable
        return np.array([not readable[self.studies[at]].all() for at in studies], dtype=bool)

    def _fill(self, wanted: Booleans, likely_after: float) -> None:
        total = self.table.passes + self.table.passes_for(wanted) + likely_after

        def report() -> None:
            self._shown = max(self._shown, self.table.passes / max(total, 1))
            if self.table.passes:
                self.context.job.report(SCORING, self._shown)
            else:
                # A stage of its own, or loading the model would inflate the time left.
                self.context.job.report("Starting the model")

        self.table.fill(wanted, report)

    def _nothing(self) -> Booleans:
        return np.zeros((len(self.plan.conditions), len(self.table.cases)), dtype=bool)

    def _baseline(self) -> Booleans:
        wanted = self._nothing()
        wanted[0] = True
        return wanted
