"""What a reader must know before trusting the figures. Alike notes of several findings merge."""

from collections.abc import Iterator

from overread.acceptance.cases import ONLY_FLAGS_SENT
from overread.acceptance.figures import Figures
from overread.acceptance.selection import CHOSEN_BY_FLAG
from overread.acceptance.subgroups import MOST_GROUPS, factors_of
from overread.domain.acceptance import Local


def sample_notes(figures: Figures, local: Local) -> Iterator[str]:
    cases = figures.cases
    if cases.analysed.any() and not cases.decided.any():
        yield (
            "The tool has scores but no threshold, so missed cases and false flags cannot be "
            "counted. Give the threshold at which it is deployed (--threshold)."
        )
    if cases.unseen_misses == ONLY_FLAGS_SENT:
        yield (
            "Every result is a flag, and many labelled studies have none. If the tool sends only "
            "positives, record that and add a list of all exams (`overread results exams`)."
        )
    elif cases.unseen_misses:
        yield (
            "Only flagged studies are labelled, so missed cases cannot be seen. Label studies "
            "that were chosen without regard to the tool's result."
        )
    elif cases.spoilt == CHOSEN_BY_FLAG:
        yield (
            "The weighting takes the flagged and the unflagged studies as each picked at random. "
            "The counts of labelled studies are not weighted, so they understate the missed cases "
            "where flags were favoured."
        )
    elif cases.selection:
        yield (
            "Say how the studies were chosen (--chosen-by): 'flag' if at random among the flagged "
            "and among the unflagged, or 'truth' if the tool's result played no part."
        )
    elif cases.is_untypical and cases.decided.any() and local.prevalence_from == "sample":
        yield (
            "The labelled studies are not typical of the tool's others, so PPV, NPV and the daily "
            "figures need the local prevalence (--prevalence)."
        )
    if not figures.obstacle("auroc") and (cases.analysed & ~cases.scored).any():
        yield "Some analysed studies have no score, and are left out of AUROC and calibration."
    if local.volume_from == "results" and not len(cases.flags_elsewhere) and cases.decided.any():
        yield (
            "Every result is labelled, so the results may be only a test set, and the daily "
            "volume too low. If so, give the real one (--studies-per-day)."
        )
    if cases.said.patient_id.equals("").all():
        yield (
            "No patient ids are given, so each study counts as a patient. If patients recur, "
            "the intervals are too narrow."
        )
    for factor, column in factors_of(figures, {}).items():
        if len(column[cases.analysed].used()) > MOST_GROUPS:
            yield f"There are no subgroups by {factor}, which has over {MOST_GROUPS} values."
