"""The figures behind a committee report, as files. Only the fields named here go in, since a
stored run also holds file names."""

import json
from collections.abc import Sequence
from typing import Any

from overread.domain.committee import Dossier, Summary
from overread.domain.record import Record
from overread.domain.version import __version__
from overread.tables.writing import records_csv

FORMAT = 1
_OF_ANY_RUN = ("run", "created_at", "at", "verdict", "headline", "summary", "results")
_AUDIT_DATA = {"name", "split", "sha256", "label_source", "cases", "labelled", "patients"}


def attachments_of(dossier: Dossier, summary: Summary) -> dict[str, bytes]:
    test, monitoring, repair = dossier.acceptance, dossier.monitoring, dossier.repair
    audit = dossier.audits[0] if dossier.audits else None
    tables: dict[str, Sequence[Record]] = {
        "acceptance": test.results if test else (),
        "acceptance-subgroups": test.subgroups if test else (),
        "acceptance-flow": test.flow if test else (),
        "monitoring": monitoring.periods if monitoring else (),
        "decline": dossier.decline.results if dossier.decline else (),
        "audit": audit.results if audit else (),
        "audit-subgroups": audit.subgroups.figures if audit else (),
        "repair": repair.repair.gate.changes if repair else (),
        "history": dossier.deeds[::-1],
    }
    files = {f"{name}.csv": records_csv(type(at[0]), at) for name, at in tables.items() if at}
    results = json.dumps(_results(dossier, summary), ensure_ascii=False, indent=1)
    return {"results.json": results.encode()} | files


def _results(dossier: Dossier, summary: Summary) -> dict[str, Any]:
    test, repair = dossier.acceptance, dossier.repair
    tested = ("version", "criteria", "criteria_origin", "flow", "local", "subgroups", "labels")
    audits = [
        {
            **(_some(audit, "cells", "breaking_points", "notes") or {}),
            "version": audit.model.version,
            "weights": audit.model.sha256,
            "data": audit.data.model_dump(mode="json", include=_AUDIT_DATA),
            "subgroups": [at.model_dump(mode="json") for at in audit.subgroups.figures],
        }
        for audit in dossier.audits[:1]
    ]
    return {
        "format": FORMAT,
        "overread": __version__,
        "created_at": dossier.created_at,
        **summary.model_dump(mode="json"),
        "profile": dossier.entry.model_dump(mode="json"),
        "criteria": [at.model_dump(mode="json") for at in dossier.criteria],
        "acceptance": _some(test, *tested, "notes"),
        "monitoring": _some(dossier.monitoring, "status", "periods", "alerts", "triggers", "notes"),
        "decline": _some(dossier.decline, "reference", "current", "counts", "caution", "notes"),
        "reviews": [
            _some(at, "finding", "drawn", "answered", "estimates") for at in dossier.reviews
        ],
        "inputs": _some(dossier.drift, "differences"),
        "audit": audits[0] if audits else None,
        "explanations": [_some(at, "label", "version") for at in dossier.explanations],
        "repairs": [_some(at, "candidate", "remedy", "standing") for at in dossier.repairs],
        "gate": repair and _some(repair.repair.gate, "criteria", "checks", "changes", "worse"),
        "history": dossier.chain.model_dump(mode="json"),
    }


def _some(record: Record | None, *fields: str) -> dict[str, Any] | None:
    return record.model_dump(mode="json", include={*_OF_ANY_RUN, *fields}) if record else None
