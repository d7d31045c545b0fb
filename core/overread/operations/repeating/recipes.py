"""For each kind of run: what must be pinned to repeat it, and which parts are its figures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from overread.domain.errors import InputError

Json = dict[str, Any]
# The stored plan holds what these led to, so no language model is asked again.
_PLANNED: Json = {"shift": (), "scenario": (), "metric": (), "require": ()}
_PLANNED |= {"target": None, "target_split": None}


@dataclass(frozen=True)
class Recipe:
    pinned: Callable[[Json], Json]
    """From the stored result, the arguments whose defaults would now mean something else."""
    figures: tuple[str, ...]
    inputs: dict[str, str]
    """By title, where the result says what it was made from."""


def _version(model: Json) -> str:
    return f"{model['name']}@{model['version']}"


def _audit(result: Json) -> Json:
    if result["data"].get("repair_part"):
        raise InputError("A repair chose the cases of this run. Repeat that repair instead.")
    return _PLANNED | {"plan": result["plan"], "model": _version(result["model"])}


def _comparison(result: Json) -> Json:
    first, second = (result[side]["model"] for side in "ab")
    return _audit(result | {"model": first}) | {"against": _version(second), "from_audit": None}


def _acceptance(result: Json) -> Json:
    criteria = (check["criterion"] for check in result["criteria"])
    require = dict.fromkeys(
        f"{at['finding']}:" * bool(at["finding"])
        + f"{at['metric']}{at['comparator']}{at['bar']:.20f}"
        for at in criteria
    )
    return {"require": tuple(require)} | (
        {"tool_version": result["version"]} if result["version"] else {}
    )


def _decline(result: Json) -> Json:
    """Left open, its periods would take in the studies that have come since."""
    sides = ((side, result[side]) for side in ("reference", "current"))
    return {
        side: f"{at['first']}..{at['last']}"
        for side, at in sides
        if at["first"] and at["last"] and not at["version"]
    }


def _repair(result: Json) -> Json:
    return _anew(result) | ({"model": _version(result["original"])} if result["original"] else {})


def _anew(result: Json) -> Json:
    return {"name": f"Repeat of {result['run']}"}


RECIPES = {
    "audit": Recipe(
        _audit,
        ("verdict", "results", "cells", "breaking_points", "subgroups", "shortcuts"),
        {"the model": "model", "the images or their labels": "data.sha256"},
    ),
    "accept": Recipe(
        _acceptance,
        ("verdict", "criteria", "results", "flow", "local", "subgroups", "comparison"),
        {"the labels": "labels.fingerprint", "the threshold": "decision_rule"},
    ),
    "monitor": Recipe(
        lambda result: {"as_of": result["tool"]["holdings"]["last"]},
        ("periods", "baselines"),
        {"the tool's results": "tool.holdings", "its thresholds": "tool.profile.findings"},
    ),
    "decline": Recipe(_decline, ("verdict", "results"), {"the labelled studies": "counts"}),
    "drift": Recipe(
        lambda result: {},
        ("verdict", "differences"),
        {"the reference images": "reference", "the current images": "current"},
    ),
    "compare-models": Recipe(
        _comparison,
        ("verdict", "cells", "breaking_points"),
        {"a model": "a.model", "the other": "b.model", "the images or labels": "data.sha256"},
    ),
    "compare-data": Recipe(
        lambda result: {"afresh": True},
        ("outcome", "shifts", "explained", "p_value"),
        {"the images": "fingerprint"},
    ),
    "shortcuts": Recipe(
        lambda result: {}, ("traits", "probes", "overlap"), {"the number of studies": "studies"}
    ),
    "explain": Recipe(
        lambda result: {"model": f"{result['model']}@{result['version']}"},
        ("summary", "cases"),
        {"the model": "model_sha256", "the eligible cases": "eligible"},
    ),
    "train": Recipe(_anew, ("results",), {"the cases": "parts"}),
    "repair": Recipe(
        _repair,
        ("accepted", "before", "after", "gate"),
        {"the model": "original", "the cases": "parts"},
    ),
}
