"""Counterfactuals of the shared checkpoint, measured again from their files.

    python tests/benchmarks/counterfactuals.py FOLDER remove|add [IMAGES [SPLIT]]

Scores, SSIM and disturbances are made here with plain torch, SciPy and Pillow. The second
classifiers are fitted to `train`, and have no say in any edit. Edits that FOLDER holds are reused.
"""

import io
import json
import sys
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image
from repair_bench import SHARED, Exam, add_data, model_named, rows_of
from scipy import ndimage
from torchvision.transforms import v2

from overread import Session
from overread.domain.explanation import Edit
from overread.explain.checks import Goal, Proposal, best_of, measured
from overread.explain.explainer import shares_of
from overread.explain.filters import in_bytes
from overread.explain.judge import Judge
from overread.explain.regions import feathered
from overread.inference.scorer import open_scorer
from overread_models.card_file import read_card
from overread_models.loading import load_network

PACK, WEIGHTS = SHARED / "data/cxr-pneumonia", SHARED / "models/pneumonia-resnet18.pth"
CARD = read_card(WEIGHTS.with_suffix(".toml"))
MEAN, STD = (torch.tensor(at).view(1, 3, 1, 1) for at in (CARD.input.mean, CARD.input.std))
SECOND_STEPS, CONTROLS = 130, 20
SECONDS = {
    "mobilenetv3_large_100.ra_in1k": v2.Identity(),
    "resnet18.a1_in1k": v2.Compose(
        [v2.RandomResizedCrop(224, (0.35, 1)), v2.ColorJitter(0.2, 0.2)]
    ),
}


def grey(path):
    return np.asarray(Image.open(path).convert("L").resize((224, 224), Image.BILINEAR)) / 255


def scores(network, images):
    with torch.no_grad():
        batches = torch.tensor(np.array(images)).float()[:, None].split(8)
        return torch.cat([network((at - MEAN) / STD).softmax(1)[:, 1] for at in batches]).numpy()


def ssim(one, other):
    def local(values):
        return ndimage.uniform_filter(values, 7)[3:-3, 3:-3]

    a, b = local(one), local(other)
    spread, both = local(one**2 + other**2) - a * a - b * b, local(one * other) - a * b
    tone = (2 * a * b + 1e-4) / (a * a + b * b + 1e-4)
    return (tone * (2 * both * 49 / 48 + 9e-4) / (spread * 49 / 48 + 9e-4)).mean()


def blur_and_jpeg(image):
    file = io.BytesIO()
    blurred = np.rint(ndimage.gaussian_filter(image, 1) * 255).astype(np.uint8)
    Image.fromarray(blurred).save(file, "JPEG", quality=75)
    return grey(file)


def turn_and_gamma(image, gamma):
    """Neither the search nor the selection uses either."""
    return ndimage.rotate(image, 2, reshape=False, mode="nearest").clip(0, 1) ** gamma


def second_classifier(folder, name):
    torch.manual_seed(11)
    network = timm.create_model(name, pretrained=True, num_classes=2)
    network.to(memory_format=torch.channels_last).get_classifier().weight.data *= 0.01
    if not (path := folder / f"{name}.pt").exists():
        train = Exam.of(PACK, rows_of(PACK, "train"), "pneumonia", CARD)
        classes = torch.tensor(train.classes)
        optimiser = torch.optim.AdamW(network.parameters(), fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-4, SECOND_STEPS)
        for _ in range(SECOND_STEPS):
            drawn = torch.multinomial(1 / classes.bincount()[classes], 16)
            images = torch.stack([SECONDS[name](each) for each in train.images[drawn]])
            outputs = network((images / 255 - MEAN) / STD)
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(outputs, classes[drawn]).backward()
            optimiser.step()
            schedule.step()
        torch.save(network.state_dict(), path)
    network.load_state_dict(torch.load(path))
    return network.eval()


def with_real_lungs(image, lungs, row):
    """Another patient's, stretched to fit and pasted in: what a perfect edit of lungs would do."""
    (own,), (theirs,) = (
        ndimage.find_objects(mask.astype(int))
        for mask in (lungs, grey(PACK / row["lung_mask"]) > 0.5)
    )
    scale = [(b.stop - b.start) / (a.stop - a.start) for a, b in zip(own, theirs, strict=True)]
    offset = [b.start - a.start * by for a, b, by in zip(own, theirs, scale, strict=True)]
    laid = ndimage.affine_transform(grey(PACK / row["file"]), scale, offset, mode="nearest")
    rim = ndimage.binary_dilation(lungs, iterations=10) & ~lungs
    laid = (laid * image[rim].mean() / laid[rim].mean()).clip(0, 1)
    return image + ndimage.gaussian_filter(lungs.astype(float), 2) * (laid - image)


def by_number_of_candidates(cases):
    for number in (1, 3, 5):
        shares, chosen = shares_of(number, {"prior", "transplant"}), []
        for case in cases:
            edits = [Edit(**at) for at in case["candidates"]]
            edits = [at for at in edits if at.strength <= shares.get(at.generator, 0)]
            chosen.append(edits[best_of(edits)])
        rows = [(at.credible, at.cpg * at.credible, at.ssim, at.sip) for at in chosen]
        print(f"N = {number}: CFR, CPG, SSIM, SIP", np.mean(rows, axis=0).round(3))


def controls(cases, direction):
    """An attack, and the chosen edit upside down, through the product's own checks."""
    judge, outcomes = Judge(CARD, open_scorer(WEIGHTS, CARD, "cpu")), {"PGD": [], "Sham": []}
    for case in cases[:CONTROLS]:
        image, edited = (
            torch.tensor(grey(case[at])).float()[None, None]
            for at in ("original", "counterfactual")
        )
        region = torch.tensor(ndimage.binary_closing(edited[0, 0] != image[0, 0], iterations=4))
        region = region.float()[None, None]
        goal, attacked = Goal(judge, "pneumonia", direction, image, region, None), image.clone()
        for _ in range(10):
            lead = goal.sign * judge.traced_leads(attacked.requires_grad_(), "pneumonia").sum()
            step = torch.autograd.grad(lead, attacked)[0].sign() * region * 2 / 255
            attacked = (attacked + step).clamp(image - 8 / 255, image + 8 / 255).detach()
        sham = image + feathered(region) * (edited - image).flip(2)
        for name, each in (("PGD", attacked), ("Sham", sham)):
            edit = measured(goal, judge.scores(image), Proposal("prior", 1, in_bytes(each)))
            outcomes[name].append((edit.flips, edit.credible))
    for name, rows in outcomes.items():
        print(f"{name}: of {len(rows)}, flips and credible", np.sum(rows, axis=0))


def main(folder, direction, limit=100, split="audit"):
    kept = folder / f"{direction}-{split}-{limit}.json"
    if not kept.exists():
        with Session(folder / "workspace", assistant="none") as session:
            if not model_named(session, "pneumonia"):
                session.run("model add", file=WEIGHTS, name="pneumonia")
            add_data(session, "cxr", PACK)
            asked = {"direction": direction, "split": split, "limit": limit, "unmarked": True}
            made = session.run("explain", model="pneumonia", data="cxr", out=folder, **asked)
        kept.write_text(json.dumps(made))
    made = json.loads(kept.read_text())
    cases = made["cases"]
    print(f"From {kept}, made {made['created_at']}. Not tried: {made['unreadable']}")
    print(made["examples"], f"{np.mean([at['seconds'] for at in cases]):.1f} s a case")
    by_number_of_candidates(cases)
    found = [case for case in cases if case["counterfactual"]]
    before, after = ([grey(at[key]) for at in found] for key in ("original", "counterfactual"))
    first = load_network(WEIGHTS, CARD).module

    def flipped(network, images):
        return (scores(network, images) >= 0.5) == (direction == "add")

    gains = np.abs(scores(first, after) - scores(first, before))
    print(f"From the files, of {len(cases)}: CFR {flipped(first, after).sum() / len(cases):.3f}")
    print(f"CPG {gains.sum() / len(cases):.3f}")
    print(f"Of the {len(found)} credible: SSIM {np.mean(list(map(ssim, before, after))):.3f}")
    changes = np.abs(np.array(after) - before)
    masks = {row["file"]: row["lung_mask"] for row in rows_of(PACK) if row["lung_mask"]}
    inside = [
        change[grey(PACK / masks[case["file"]]) > 0.5].sum() / change.sum()
        for case, change in zip(found, changes, strict=True)
        if case["file"] in masks
    ]
    print(f"SIP {changes.mean():.3f}; inside the lungs {np.mean(inside):.1%} of {len(inside)}")
    turned = {f"gamma {at}": partial(turn_and_gamma, gamma=at) for at in (1.15, 0.87)}
    for name, disturb in ({"blur and JPEG": blur_and_jpeg} | turned).items():
        edits, plain = (flipped(first, list(map(disturb, at))).mean() for at in (after, before))
        print(f"Under {name}, {edits:.1%} of the edits flip, and {plain:.1%} of the originals")
    others = [row for row in rows_of(PACK, "train") if row["lung_mask"]]
    others = cycle(row for row in others if int(row["pneumonia"]) == (direction == "add"))
    masked = [at for at, case in enumerate(found) if case["file"] in masks]
    pasted = [
        with_real_lungs(before[at], grey(PACK / masks[found[at]["file"]]) > 0.5, next(others))
        for at in masked
    ]
    seconds = {name: second_classifier(folder, name) for name in SECONDS}
    for name, network in ({"The first": first} | seconds).items():
        agreed = ~flipped(network, before)
        edits, real = flipped(network, after)[agreed], flipped(network, pasted)[agreed[masked]]
        same = flipped(network, after)[masked][agreed[masked]]
        print(f"{name}: edits flip {edits.sum()} of {len(edits)}")
        print(f"  Of {len(real)} with masks, edits flip {same.sum()} and real lungs {real.sum()}")
    print(
        "Chosen:",
        np.unique([at["candidates"][at["best"]]["generator"] for at in found], return_counts=True),
    )
    controls(found, direction)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:4]), *sys.argv[4:5])
