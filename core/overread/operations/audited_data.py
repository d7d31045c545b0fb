"""An account of the files, studies and labels behind an audit."""

import hashlib
import json

from overread.domain.audit_run import AuditedData
from overread.domain.record import Integers
from overread.domain.scores import Reference
from overread.operations.audit_request import AuditSubject
from overread.operations.score_gathering import Gathered
from overread.operations.selection import Selection
from overread.operations.studies import Studies


def audited_data(
    request: AuditSubject,
    selection: Selection,
    gathered: Gathered,
    studies: Studies,
    reference: Reference | None,
    patients: Integers,
    truth: Integers,
) -> AuditedData:
    dataset, images = selection.dataset, gathered.selection.cases
    hashes = [sorted(images[at].image.sha256 for at in members) for members in studies]
    rows = sorted(zip(hashes, patients.tolist(), truth.tolist(), strict=True))
    source = "not used" if request.no_labels else "none that fit this model and these images"
    return AuditedData(
        name=dataset.name,
        split=request.split,
        repair_part=("test" if request.for_gate else "selection") if request.only else None,
        sha256=hashlib.sha256(json.dumps(rows).encode()).hexdigest(),
        label_table_sha256=dataset.label_table_sha256,
        label_source=reference.source if reference else source,
        label_column=request.label_column,
        files_skipped=len(dataset.skipped),
        files_refused=len(dataset.refused),
        outside_split=dataset.added - len(selection.positions) - len(selection.excluded),
        inclusion=dataset.inclusion,
        excluded=len(selection.excluded),
        unreadable=gathered.unreadable,
        images=len(images),
        volumes=sum(case.image.slices > 1 for case in images),
        per_image=request.per_image,
        cases=len(studies),
        labelled=reference.labelled if reference else 0,
        patients=int(patients.max()) + 1,
        without_patient_id=sum(not images[members[0]].patient_known for members in studies),
    )
