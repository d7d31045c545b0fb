"""What a model flags in an image, and where its evidence lies."""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

from overread.domain.grounding import GroundedFinding, MapKind
from overread.explain.box_to_mask import filled
from overread.explain.filters import resized
from overread.explain.judge import Judge
from overread.explain.measures import share_outside
from overread.explain.places import places_of
from overread.explain.reading import Seen
from overread.explain.saliency import grad_cams, occlusions
from overread_models.card import means_no_finding

_MOST_LOOKED_FOR = 5
_FEWEST_CELLS = 5
"""On a side of a Grad-CAM map. A coarser one cannot tell zones apart."""


@dataclass(frozen=True, eq=False)
class Maps:
    """Above 0 for what speaks for a label, and below for what speaks against it."""

    grad_cam: Tensor | None
    occlusion: Tensor | None
    kind: MapKind
    """The one that places the finding."""

    @property
    def best(self) -> Tensor:
        found = self.grad_cam if self.kind == "grad_cam" else self.occlusion
        assert found is not None
        return found.cpu()


def grounded(
    judge: Judge, image: Tensor, seen: Seen, asked: Sequence[str], *, both_maps: bool = False
) -> tuple[tuple[GroundedFinding, ...], dict[str, Maps]]:
    """Every finding, the furthest past its threshold first. Those that are flagged or asked for
    are looked for."""
    card, scores = judge.card, judge.scores(image)
    names = sorted(card.findings, key=lambda name: -judge.leads(scores, name)[0])
    flagged = [name for name in names if judge.flagged(scores, name)[0]]
    abnormal = [name for name in flagged if not means_no_finding(name)]
    wanted = list(dict.fromkeys([*asked, *abnormal[:_MOST_LOOKED_FOR]]))
    cams = grad_cams(judge, image, wanted)
    is_fine = bool(cams and min(cams[0].shape[2:]) >= _FEWEST_CELLS)
    cams = cams and [resized(each, image.shape[2:]) for each in cams]
    covered = occlusions(judge, image, wanted) if wanted and (both_maps or not is_fine) else None
    kind: MapKind = "grad_cam" if is_fine else "occlusion"
    maps = {
        name: Maps(cams[at] if cams else None, covered[at] if covered else None, kind)
        for at, name in enumerate(wanted)
    }
    findings = []
    for name in names:
        finding = GroundedFinding(
            label=name,
            score=float(judge.of(scores, name)[0]),
            threshold=None if card.task == "multiclass" else card.threshold(name),
            flagged=name in flagged,
        )
        findings.append(_placed(finding, maps[name], seen) if name in maps else finding)
    return tuple(findings), maps


def _placed(finding: GroundedFinding, maps: Maps, seen: Seen) -> GroundedFinding:
    evidence, anatomy = (
        maps.best.clamp(min=0) * filled(seen.image, seen.framing.whole),
        seen.anatomy,
    )
    places = places_of(evidence, anatomy, seen.framing)
    outside = share_outside(evidence, anatomy.mask) if anatomy and places else None
    return finding.model_copy(
        update={"map": maps.kind, "places": places, "outside_anatomy": outside}
    )
