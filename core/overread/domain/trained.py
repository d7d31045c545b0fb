"""A model that was trained here: from what, how it went, and how it does on held-out patients."""

from collections import defaultdict
from collections.abc import Iterator

from overread.domain.audit import Estimate
from overread.domain.policy import Policy
from overread.domain.record import Record
from overread.domain.sections import Section, section_lines
from overread.domain.training import Part, Role, Training
from overread.domain.wording import capitalised, count, figure, intensity_text, join, label_text
from overread_models.card import ModelCard

HELD_OUT_METRICS = {
    "sensitivity": "Cases found (sensitivity)",
    "specificity": "Rightly cleared (specificity)",
    "balanced_accuracy": "Balanced accuracy",
    "auroc": "AUROC",
}
_USES: dict[Role, str] = {"fit": "Fitting", "select": "Selection", "test": "Test"}
_TASKS = {"binary": "binary", "multiclass": "multi-class", "multilabel": "multi-label"}


class HeldOutResult(Estimate):
    split: str | None
    """None if Overread set the patients aside itself."""
    label: str | None
    """None for a figure over all the classes of a multi-class model."""
    metric: str


class TrainedModel(Record):
    run: str
    name: str
    sha256: str
    card: ModelCard
    started_from: str
    labels_from: str
    results: tuple[HeldOutResult, ...]
    parts: tuple[Part, ...]
    policy: Policy
    training: Training
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        card, training = self.card, self.training
        steps = training.curve.points[-1].step
        early = f" of {training.settings.steps:,}, as it had stopped improving"
        resumed = f" It was resumed at step {training.resumed_from or 0:,}."
        shifts = join([label_text(each.shift) for each in self.policy.shifts]) or "none"
        return (
            f"Trained '{self.name}', a {_TASKS[card.task]} {card.architecture}, from "
            f"{self.started_from}. It reports {join(list(map(label_text, card.findings)))}, and "
            f"learnt that from {self.labels_from}.\n"
            f"Input: {' x '.join(map(str, card.input.shape))}. {intensity_text(card.input)}. "
            f"Augmentation: {shifts}.\n"
            f"It took {count(steps, 'step')}{early * training.stopped_early}, in "
            f"{training.seconds:,.0f} s on {training.device} ({training.precision}). The weights "
            f"of step {training.best_step:,} did best on the selection cases, and were kept."
            + resumed
            * bool(training.resumed_from)
        )

    def sections(self) -> list[Section]:
        splits = dict.fromkeys(row.split for row in self.results)
        return [self._cases(), *map(self._figures, splits)]

    def lines(self) -> Iterator[str]:
        yield self.summary
        for section in self.sections():
            yield from section_lines(section)
        yield ""
        yield from (f"Note: {note}" for note in self.notes)
        yield f"Run: {self.run}"

    def _cases(self) -> Section:
        header = ("Used for", "Split", "Studies", "Patients")
        rows = [
            (_USES[at.role], at.split or "made here", f"{at.studies:,}", f"{at.patients:,}")
            for at in self.parts
        ]
        title = f"Cases of '{self.parts[0].data}'"
        return Section(title, header, (1, 1, 1, 1), rows, "No patient is in two parts.")

    def _figures(self, split: str | None) -> Section:
        cells: dict[str | None, dict[str, str]] = defaultdict(dict)
        for row in (each for each in self.results if each.split == split):
            shown = "no such cases" if row.value is None else figure(row, row.metric)
            cells[row.label][row.metric] = f"{shown}, n = {row.n:,}"
        rows = [
            (
                capitalised(label_text(label or "all classes")),
                *(own.get(metric, "") for metric in HELD_OUT_METRICS),
            )
            for label, own in cells.items()
        ]
        return Section(
            "On held-out patients" + (f": split '{split}'" if split else ""),
            ("Finding", *HELD_OUT_METRICS.values()),
            (2, 3, 3, 3, 3),
            rows,
            "With 95% intervals, resampled by patient.",
        )
