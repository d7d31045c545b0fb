from overread.domain.plan import AuditPlan
from overread.domain.sections import Section
from overread.domain.wording import CHOOSER_WORDS

_CAPTION = (
    "The critic holds the proposal against the selection rules, the data and like descriptions. "
    "Where it is disputed, the mediator weighs that with the language model's opinion."
)


def debate_section(plan: AuditPlan) -> Section:
    rows = [
        (
            f"{at.about.capitalize()}, {at.round}",
            at.speaker.capitalize(),
            at.text,
            CHOOSER_WORDS[at.by],
        )
        for at in plan.debate
    ]
    return Section("The debate", ("Round", "Who", "Said", "By"), (1.2, 1.2, 7, 1.5), rows, _CAPTION)
