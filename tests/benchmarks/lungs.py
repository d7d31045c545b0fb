"""The shipped segmenter against the published masks of patients that it never saw.

python tests/benchmarks/lungs.py [ADULTS.png]   # also draws it on adults, who have no masks
"""

import sys

import numpy as np
from PIL import Image
from repair_bench import SHARED, rows_of

from overread.domain.case_pictures import outlined
from overread.domain.picture import Picture
from overread.explain.anatomy import Outliner
from overread.imaging.frame import plain_frame
from overread.operations.explaining.segmenters import segmenter_for

SEGMENTER = segmenter_for("lungs", None)
OUTLINER = Outliner(SEGMENTER.file, SEGMENTER.card)


def grey(path):
    return np.asarray(Image.open(path).convert("L"), np.float32) / 255


def lungs_in(image):
    anatomy = OUTLINER.outline(plain_frame(image, Picture(image), "full_range"), None)
    return anatomy.mask[0, 0].numpy() > 0 if anatomy else np.zeros(image.shape, bool)


def main():
    pack = SHARED / "data/cxr-pneumonia"
    for split in ("audit", "test"):
        overlaps = []
        for row in (at for at in rows_of(pack, split) if at["lung_mask"]):
            found, truth = lungs_in(grey(pack / row["file"])), grey(pack / row["lung_mask"]) > 0.5
            overlaps.append(2 * (found & truth).sum() / (found.sum() + truth.sum()))
        print(
            f"{split}: Dice {np.mean(overlaps):.3f} on {len(overlaps)}, least {min(overlaps):.2f}"
        )
    for name in ("cxr-nih", "cxr-tb", "ct-lung", "histo-pcam"):
        files = sorted((SHARED / "data" / name / "images").iterdir())
        files = files[:: len(files) // 100][:100]
        print(f"{name}: lungs found in {sum(lungs_in(grey(at)).any() for at in files)} of 100")
    if sys.argv[1:]:
        files = sorted((SHARED / "data/cxr-nih/images").iterdir())[::100][:18]
        tiles = [outlined(Picture(at), lungs_in(at)).values for at in map(grey, files)]
        sheet = np.vstack([np.hstack(tiles[at : at + 6]) for at in (0, 6, 12)])
        Image.fromarray((sheet * 255).astype(np.uint8)).save(sys.argv[1])


if __name__ == "__main__":
    main()
