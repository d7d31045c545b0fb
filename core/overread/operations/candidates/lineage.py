"""A tool's versions, with the decisions that made them."""

from dataclasses import dataclass
from typing import Self

from overread.domain.audit_run import AuditedModel
from overread.domain.candidates import Decision
from overread.domain.tools import ModelVersion
from overread.store.workspace import Workspace

APPROVE, ROLL_BACK = "candidate approve", "model rollback"


def is_same(one: ModelVersion | AuditedModel, other: ModelVersion | AuditedModel) -> bool:
    """A new threshold changes only the card, so the weights alone do not tell."""
    return one.sha256 == other.sha256 and one.card == other.card


def stored_decisions(workspace: Workspace) -> list[Decision]:
    """Oldest first."""
    runs = [at for at in reversed(workspace.runs.all()) if at.operation in (APPROVE, ROLL_BACK)]
    return [workspace.runs.result(at.id, at.operation, Decision) for at in runs]


@dataclass(frozen=True)
class Lineage:
    versions: list[ModelVersion]
    decisions: list[Decision]
    """Without those about an earlier model of this name, which was removed."""

    @classmethod
    def of(cls, workspace: Workspace, name: str, decisions: list[Decision]) -> Self:
        versions = workspace.tools.versions(name)
        made = {(at.version, at.sha256, at.added_at) for at in versions}
        return cls(
            versions,
            [
                at
                for at in decisions
                if at.tool == name
                and (
                    not at.current or (at.current.version, at.current.sha256, at.decided_at) in made
                )
            ],
        )

    def maker(self, version: int) -> Decision | None:
        return next(
            (at for at in self.decisions if at.current and at.current.version == version), None
        )

    def origin(self, version: int) -> int:
        """The version that this one restores, or else itself."""
        decision = self.maker(version)
        return self.origin(decision.restored) if decision and decision.restored else version

    def is_withdrawn(self, model: ModelVersion) -> bool:
        """A rollback left these weights and card, and no later decision brought them back."""
        for decision in reversed(self.decisions):
            if decision.current and is_same(decision.current, model):
                return False
            if decision.restored and decision.previous and is_same(decision.previous, model):
                return not is_same(model, self.versions[-1])
        return False

    def fallback(self) -> ModelVersion | None:
        """What the current weights and card replaced, passing over all that was withdrawn."""
        current = self.versions[-1]
        earlier = reversed(self.versions[: self.origin(current.version) - 1])
        return next(
            (at for at in earlier if not (is_same(at, current) or self.is_withdrawn(at))), None
        )
