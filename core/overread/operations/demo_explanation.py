"""The demo's counterfactuals: a few flagged phantoms, with their consolidation taken away."""

from overread.domain.explanation_wording import headline
from overread.operations.explaining.explaining import explain
from overread.operations.explaining.requests import Explain
from overread.operations.explaining.stored import explanations_listed, stored_explanation
from overread.operations.operation import Context

_CASES = 3
# Phantoms are simple, and the demo must be quick.
_PRIOR_STEPS = 150


def ensure_explanation(context: Context, model: str, data: str) -> str:
    for known in reversed(explanations_listed(context.workspace)):
        if (known.model, known.data) == (model, data):
            return headline(stored_explanation(context.workspace, known.run))
    request = Explain(model=model, data=data, limit=_CASES, prior_steps=_PRIOR_STEPS)
    return headline(context.run(explain, request))
