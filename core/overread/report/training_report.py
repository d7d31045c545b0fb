"""The PDF of a model that was trained here."""

from reportlab.platypus import Flowable

from overread.domain import repair_tables, wording
from overread.domain.signature import Signer
from overread.domain.trained import TrainedModel
from overread.report.closing import signed_record
from overread.report.document import build_pdf
from overread.report.layout import text
from overread.report.learning import curve_part, part_rows, repetition
from overread.report.sections import set_section

_CAUTION = (
    "The test patients come from the same data set as those that it learnt from. These figures do "
    "not show how it does on other scanners or at other sites: audit it, and test it there."
)
_DUTIES = (
    "A hospital that uses its own model on patients can be its manufacturer in law. Ask your "
    "regulatory lead first."
)


def training_pdf(model: TrainedModel, command: str, finished_at: str, signer: Signer) -> bytes:
    story: list[Flowable] = [
        text("OVERREAD  ·  TRAINING REPORT", "kicker"),
        text(f"Training of {model.name}", "title"),
        *map(text, model.summary.splitlines()),
        text(f"It {wording.decision_rule(model.card)}."),
    ]
    for section in model.sections():
        story += set_section(section)
    story += [curve_part(model.training), text("Read with care", "heading")]
    story += [text(note, "bullet") for note in (*model.notes, _CAUTION, _DUTIES)]
    story += set_section(repair_tables.training_settings(model.training))
    rows: list[tuple[str, str | Flowable]] = [
        ("Trained", wording.local_time(finished_at)),
        ("Weights", text(model.sha256, "mono")),
        *part_rows(model.parts),
    ]
    story += [*repetition(command), signed_record(rows, signer)]
    return build_pdf(story, f"Training of {model.name}", f"Training {model.run}")
