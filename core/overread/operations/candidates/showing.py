from overread.domain.candidates import Candidate
from overread.operations.candidates.requests import CandidateList, ShowCandidate
from overread.operations.candidates.standing import find_candidate, repair_summaries
from overread.operations.operation import Context, Request, operation


@operation("candidate list")
def list_candidates(context: Context, request: Request) -> CandidateList:
    """List the candidates that repairs have made, and where each stands."""
    return CandidateList(candidates=tuple(repair_summaries(context.workspace)))


@operation("candidate show")
def show_candidate(context: Context, request: ShowCandidate) -> Candidate:
    """Show a repair again, with where its candidate stands and who decided what."""
    return find_candidate(context.workspace, request.name)
