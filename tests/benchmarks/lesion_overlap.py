"""Edits of chest phantoms, whose lesion is known, and so is the same film without it.

python tests/benchmarks/lesion_overlap.py FOLDER [FIRST_SEED]
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from repair_bench import add_data, model_named, write_table

from overread import Session
from overread.demo.classifier import train_classifier
from overread.demo.phantom import chest_phantom

SIZE, TO_LEARN_FROM, TESTED = 192, 160, 50


def prepare(session, folder, first):
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for at in range(TO_LEARN_FROM + TESTED):
        tested, file = at >= TO_LEARN_FROM, f"{first + at}.png"
        image = chest_phantom(first + at, finding=tested or at % 2, size=SIZE).image
        Image.fromarray(np.rint(image * 255).astype(np.uint8)).save(folder / file)
        split = "test" if tested else "train"
        rows.append({"file": file, "consolidation": int(tested or at % 2), "split": split})
    write_table(folder / "labels.csv", rows)
    add_data(session, folder.name, folder)
    if not model_named(session, "phantom"):
        list(train_classifier(folder.parent, seed=0))
        session.run(
            "model add", file=folder.parent / "phantom-classifier.safetensors", name="phantom"
        )


def marks(case):
    before, after = (
        np.asarray(Image.open(case[at]).convert("L")) / 255 for at in ("original", "counterfactual")
    )

    def shrunk(values):
        image = Image.fromarray(values.astype(np.float32))
        return np.asarray(image.resize(before.shape, Image.BILINEAR))

    seed = int(Path(case["file"]).stem)
    ill, well = (chest_phantom(seed, finding=at, size=SIZE) for at in (True, False))
    lesion, change = shrunk(ill.lesion) > 0.5, np.abs(after - before)
    most_changed = change >= np.sort(change, axis=None)[-lesion.sum()]
    return {
        "The lesion's share of the lungs": ill.lesion.sum() / ill.lungs.sum(),
        "Its share of the change": change[lesion].sum() / change.sum(),
        "Dice of the lesion and as many most changed pixels": most_changed[lesion].mean(),
        "The most changed pixel is in it": lesion.flat[change.argmax()],
        "Its brightness that was removed": (before - after)[lesion].sum()
        / (before - shrunk(well.image))[lesion].sum(),
    }


def main(folder, first=7000):
    name = f"phantoms-{first}"
    with Session(folder / "workspace", assistant="none") as session:
        prepare(session, folder / name, first)
        for generator in (None, "transplant"):
            asked = {"split": "test", "generator": generator, "unmarked": True}
            made = session.run("explain", model="phantom", data=name, out=folder / "edits", **asked)
            found = [marks(case) for case in made["cases"] if case["counterfactual"]]
            print(f"{generator or 'Both'}: {len(found)} credible of {len(made['cases'])}")
            for key in found[0] if found else ():
                print(f"  {key}: {np.mean([each[key] for each in found]):.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
