"""Whether `compare-data` recovers shifts that were planted in other patients' images.

python tests/benchmarks/real_shift.py [planted] [null] [real] [--seed 1] [--halves 40]

Shifts are planted by Pillow and NumPy at each file's own resolution, and saved as PNG.
"""

import argparse
import csv
import io
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from scipy import stats

sys.path.insert(0, str(Path(__file__).parents[1]))

from overread import Session
from overread.domain import catalogue
from overread.domain.real_shift_wording import share_text
from overread.imaging.read import Reader
from overread.imaging.survey import source_of_file
from overread.jobs.real_shift_orders import ExplainDifference
from overread.operations.real_shift.comparing import DataCompared
from overread.shifts.apply import SHIFTS
from overread.tasks.real_shift import explain_difference
from overread_models.card import InputSpec
from support.shared import SHARED

# Each pack's modality, and the input size at which it is compared.
PACKS = {
    "cxr-nih": ("radiograph", 224),
    "cxr-tb": ("radiograph", 224),
    "ct-lung": ("ct", 224),
    "histo-pcam": ("histology", 96),
}
PATIENTS, IN_A_NULL_HALF = 200, 100
PLANTED = (
    ("cxr-nih", {"zoom_in": 0.9}),
    ("cxr-nih", {"gamma": 1.3}),
    ("cxr-nih", {"rotation": 8}),
    ("cxr-nih", {"gaussian_noise": 0.03}),
    ("cxr-tb", {"zoom_out": 0.85}),
    ("cxr-tb", {"contrast": 0.75}),
    ("cxr-tb", {"gaussian_blur": 1.5}),
    ("cxr-tb", {"jpeg": 30}),
    ("ct-lung", {"zoom_in": 0.75}),
    ("ct-lung", {"brightness": 0.8}),
    ("ct-lung", {"vertical_flip": None}),
    ("histo-pcam", {"saturation": 1.4}),
    ("histo-pcam", {"hue": 0.04}),
    ("histo-pcam", {"zoom_in": 0.6}),
    ("cxr-nih", {"zoom_in": 0.8, "brightness": 0.8}),
    ("cxr-nih", {"gamma": 0.7, "gaussian_blur": 1.2}),
    ("cxr-tb", {"rotation": -10, "gaussian_noise": 0.02}),
    ("ct-lung", {"rotation": 12, "contrast": 0.7}),
    ("histo-pcam", {"brightness": 0.85, "gaussian_blur": 1}),
)
PLANTED_IN_THE_DATA = (("cxr-nih", {"gaussian_noise": 0.04}), ("cxr-tb", {"zoom_in": 0.8}))


def plant(image, name, level, side, generator):
    width, height = image.size
    match name:
        case "zoom_in":
            x, y = (round(length * (1 - level) / 2) for length in image.size)
            return image.crop((x, y, width - x, height - y))
        case "zoom_out":
            x, y = (round(length * (1 / level - 1) / 2) for length in image.size)
            return ImageOps.expand(image, (x, y))
        case "rotation":
            return image.rotate(level, Image.Resampling.BICUBIC)
        case "vertical_flip":
            return ImageOps.flip(image)
        case "gamma":
            return image.point(lambda grey: round(255 * (grey / 255) ** level))
        case "brightness" | "contrast" | "saturation":
            kind = "Color" if name == "saturation" else name.title()
            return getattr(ImageEnhance, kind)(image).enhance(level)
        case "hue":
            hue, *others = image.convert("HSV").split()
            turned = hue.point(lambda at: round(at + 255 * level) % 256)
            return Image.merge("HSV", (turned, *others)).convert("RGB")
        case "gaussian_blur":
            return image.filter(ImageFilter.GaussianBlur(level * width / side))
    # Resizing would change the level of these two, so they are planted at the input size.
    image = image.resize((side, side), Image.Resampling.BILINEAR)
    if name == "jpeg":
        image.save(file := io.BytesIO(), "JPEG", quality=level)
        return Image.open(file)
    noisy = generator.normal(np.asarray(image), 255 * level)
    return Image.fromarray(noisy.round().clip(0, 255).astype(np.uint8))


def patients(pack, generator):
    """One file for each, in a random order."""
    with (SHARED / "data" / pack / "labels.csv").open() as table:
        files = {row.get("patient_id", row["file"]): row["file"] for row in csv.DictReader(table)}
    return [SHARED / "data" / pack / at for at in generator.permutation(list(files.values()))]


def compare(pack, data, target, seed):
    modality, side = PACKS[pack]
    suited = [at for at in SHIFTS if modality in catalogue.shift(at).modalities]
    with Reader() as reader:
        sources = {
            name: tuple(source_of_file(reader, file)[0] for file in files)
            for name, files in (("data", data), ("target", target))
        }
    order = ExplainDifference(sources, PATIENTS, InputSpec(size=side), modality, suited, seed)
    *_, explained = explain_difference(order)
    return explained.difference


def told(found):
    named = [
        f"{at.name} {at.level} ({at.low} to {at.high})"
        + "".join(f" [or {rival.shift}]" for rival in at.rivals)
        for at in found.shifts
    ]
    return f"{', '.join(named)} on the {found.applied_to}, {share_text(found.explained)}"


def planted(options, folder):
    generator = np.random.default_rng(options.seed)
    counts, errors, covered, seconds = {}, [], [], []
    for pack, truth in (*PLANTED, *PLANTED_IN_THE_DATA):
        files = patients(pack, generator)
        clean, spoilt = files[:PATIENTS], []
        for at, file in enumerate(files[PATIENTS : 2 * PATIENTS]):
            image = Image.open(file)
            for name, level in truth.items():
                image = plant(image, name, level, PACKS[pack][1], generator)
            spoilt.append(folder / f"{at}.png")
            image.save(spoilt[-1], compress_level=1)
        backward = (pack, truth) in PLANTED_IN_THE_DATA
        began = time.process_time()
        found = compare(pack, *((spoilt, clean) if backward else (clean, spoilt)), options.seed)
        seconds.append(time.process_time() - began)
        print(f"{pack} {truth}{' in the data' * backward}: {told(found)}", flush=True)
        named = {at.name: at for at in found.shifts}
        right_way = found.applied_to == ("target" if backward else "data")
        kind = "in the data" if backward else "pairs" if len(truth) > 1 else "single"
        is_right = right_way and set(list(named)[: len(truth)]) == set(truth)
        counts.setdefault(f"{kind}, named first", []).append(is_right)
        counts.setdefault("with a further shift named", []).append(len(named) > len(truth))
        for name, level in truth.items():
            if right_way and name in named and level is not None:
                error = abs(named[name].level - level) / catalogue.shift(name).severity(level)
                errors.append(error)
                covered.append(named[name].low <= level <= named[name].high)
    for name, outcomes in {**counts, "level within its interval": covered}.items():
        print(f"{name}: {sum(outcomes)} of {len(outcomes)}")
    print(f"error of the level: median {np.median(errors):.0%}, worst {max(errors):.0%}")
    print(f"CPU seconds: median {np.median(seconds):.0f}, most {max(seconds):.0f}")


def null(options, folder):
    generator, found = np.random.default_rng(options.seed), []
    for pack in PACKS:
        for seed in range(options.halves):
            files = patients(pack, generator)[: 2 * IN_A_NULL_HALF]
            found.append(compare(pack, files[::2], files[1::2], seed))
    for name, wrong in (
        ("a difference", sum(at.outcome != "no_difference" for at in found)),
        ("a shift", sum(bool(at.shifts) for at in found)),
    ):
        low, high = stats.binomtest(wrong, len(found)).proportion_ci()
        print(f"null halves with {name}: {wrong} of {len(found)} ({low:.1%} to {high:.1%})")


def real(options, folder):
    whole, cropped = "cxr-pneumonia", "cxr-pneumonia-cropped"
    trials = [
        *({"data": whole, "target": cropped, "seed": options.seed + at} for at in range(3)),
        {"data": whole, "target": cropped, "split": "audit", "modality": None},
        {"data": cropped, "target": whole},
        {"data": whole, "target": whole, "split": "train", "target_split": "audit"},
        {"data": whole, "target": whole, "split": "train", "target_split": "test"},
    ]
    with Session(folder / "workspace") as session:
        for pack in (whole, cropped):
            root = SHARED / "data" / pack
            session.run("data add", folder=root, name=pack, labels=root / "labels.csv")
        for trial in trials:
            found = DataCompared(
                **session.run("compare-data", **({"modality": "radiograph"} | trial))
            )
            print(f"{trial}: {found.outcome}, {told(found)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["planted", "null", "real"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--halves", type=int, default=40, help="of each pack")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.parts:
            {"planted": planted, "null": null, "real": real}[part](arguments, Path(scratch))
