"""Putting models and finished repairs straight into a workspace."""

import json
from contextlib import closing

from overread.domain.audit_run import AuditedModel
from overread.domain.runs import Run
from overread.store.workspace import Workspace
from support.builders import card
from support.repairs import made_up_repair


def stock_model(folder, name, content=b"first", model_card=None, **more):
    """As its next version."""
    with closing(Workspace(folder)) as workspace:
        sha256, version = workspace.blobs.put(content), len(workspace.tools.versions(name)) + 1
        return workspace.tools.add(name, sha256, model_card or card(), "timm", 1, version, **more)


def stock_repair(folder, tool, candidate, verdict="accepted", request=None, **fields):
    """Of the tool's current version. It has weights if there is a model of the candidate's name."""
    with closing(Workspace(folder)) as workspace:
        models = [workspace.tools.find(name) for name in (tool, candidate)]
        original, gated = (AuditedModel.of(at) if models[1] else None for at in models)
        repair = made_up_repair(
            verdict,
            weights=gated is not None,
            run=f"20260302-{len(workspace.runs.all()):06x}",
            tool=tool,
            candidate=candidate,
            original=original,
            candidate_model=gated,
            **fields,
        )
        at = repair.created_at
        run = Run(id=repair.run, operation="repair", started_at=at, finished_at=at)
        asked = request or {"model": tool, "data": "chest-films", "name": candidate, "seed": 0}
        workspace.runs.add(run, json.dumps(asked), repair.model_dump_json())
        return repair
