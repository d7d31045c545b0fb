from overread.domain.audit_run import Audit
from overread.domain.sources import Source
from overread.store.workspace import Workspace


def example_images(workspace: Workspace, audit: Audit) -> dict[str, Source]:
    dataset = workspace.datasets.find(audit.data.name)
    if dataset is None:
        return {}
    wanted = {example.image for finding in audit.findings for example in finding.examples}
    return {
        case.image.sha256: case.source(dataset.folder)
        for case in workspace.datasets.cases(dataset.name)
        if case.image.sha256 in wanted and not case.image.burned_in_text
    }
