"""The shortcut checks of data: real packs, false findings, intervals, copies and cost.

    python tests/benchmarks/shortcuts.py [packs] [shuffled] [chance] [copies] [cost]

shortcut_models.py measures the probes.
"""

import io
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import special

sys.path.insert(0, str(Path(__file__).parents[1]))
from overread import Session
from overread.domain.cases import Case, ImageFacts
from overread.domain.picture import Picture
from overread.domain.traits import FINGERPRINT
from overread.imaging.traits import image_traits
from overread.operations.shortcuts.commands import CheckShortcuts, check_shortcuts
from overread.operations.shortcuts.examining import examine_overlap, examine_traits
from overread.shortcuts import association
from overread.shortcuts.copies import near_pairs
from overread.shortcuts.targets import Target, with_any_finding
from overread.store.workspace import Workspace
from support.shared import SHARED

CHESTS = ("cxr-nih", "cxr-pneumonia", "cxr-tb")
SEED = 5


def packs():
    with tempfile.TemporaryDirectory() as folder, Session(Path(folder)) as session:
        for pack in (*CHESTS, "ct-lung", "histo-pcam"):
            source = SHARED / "data" / pack
            session.run("data add", folder=source, name=pack, labels=source / "labels.csv")
            checked = session.execute(check_shortcuts, CheckShortcuts(data=pack))
            print(pack, checked.headline)
            for finding in checked.findings:
                print(f"  {finding.title}. {finding.evidence}")


def shuffled():
    """Real traits, with each patient's label dealt to another."""
    generator = np.random.default_rng(SEED)
    with tempfile.TemporaryDirectory() as folder, Session(Path(folder)) as session:
        for pack, column in (("cxr-tb", "tuberculosis"), ("cxr-nih", "Effusion")):
            source = SHARED / "data" / pack
            session.run("data add", folder=source, name=pack, labels=source / "labels.csv")
            cases = Workspace(Path(folder)).datasets.cases(pack)
            traits = {
                at.image.sha256: image_traits(_picture(Image.open(source / at.file).convert("L")))
                for at in cases
            }
            names = [at.patient for at in cases]
            _, first, patients = np.unique(names, return_index=True, return_inverse=True)
            labels = np.array([int(cases[at].cells[column]) for at in first])
            false = 0
            for _ in range(200):
                targets = [Target(column, generator.permutation(labels)[patients])]
                checks = examine_traits(cases, traits, targets, patients, 0, modality="other")[0]
                false += any(at.verdict == "predicts" for at in checks)
            print(f"{pack}, shuffled: a trait predicts in {false} of 200")


def simulated(generator, studies, findings):
    """Traits and labels both run in patients, and have nothing to do with each other."""
    patients = np.unique(generator.integers(0, studies // 2, studies), return_inverse=True)[1]

    def lasting(*shape):
        own = generator.normal(size=(studies, *shape))
        return 0.9 * generator.normal(size=(studies, *shape))[patients] + 0.44 * own

    rows = lasting(FINGERPRINT.start).astype("f4")
    rows[:, 11:] = np.maximum(rows[:, 11:] - 1.5, 0)
    prints = generator.standard_normal((studies, 256), dtype="f4")
    rows = np.hstack([rows, prints / np.linalg.norm(prints, axis=1, keepdims=True)])
    cases = [
        Case(
            file=str(at),
            patient=str(patients[at]),
            patient_known=True,
            image=ImageFacts(
                sha256=str(at),
                is_dicom=True,
                colour=False,
                scaling="window",
                rows=2000 + round(100 * height),
                columns=2000,
                view="AP" if view > 0.5 else "PA",
                sex="MF"[sex > 0],
                age_years=50 + 10 * age,
                scanner=str(round(scanner)),
            ),
        )
        for at, (height, view, sex, age, scanner) in enumerate(lasting(5).tolist())
    ]
    truth = (lasting(findings) > np.linspace(0.3, 2, findings)).astype(int)
    scores = 2 * truth + lasting(findings) - 1
    targets = [
        Target(f"f{at}", truth[:, at], scores[:, at], scores[:, at] > 0) for at in range(findings)
    ]
    traits = {str(at): row for at, row in enumerate(rows)}
    return cases, traits, with_any_finding(targets, several=True), patients


def chance():
    generator = np.random.default_rng(SEED)
    for findings, audits in ((1, 1000), (14, 200)):
        runs = (
            examine_traits(*simulated(generator, 200, findings), 0, modality="radiograph")[0]
            for _ in range(audits)
        )
        false = sum(any(at.verdict == "predicts" for at in checks) for checks in runs)
        print(f"{findings} finding(s), 200 studies: a trait predicts in {false} of {audits} audits")
    patients = np.arange(200) // 2
    for true in (0.5, 0.7, 0.95):
        covered = 0
        for _ in range(2000):
            present = (generator.random(100) < 0.3)[patients]
            values = 0.8 * generator.normal(size=100)[patients] + 0.6 * generator.normal(size=200)
            found = association.auroc(
                values + present * 2**0.5 * special.ndtri(true), present, patients
            )
            covered += found.low <= true <= found.high
        print(f"AUROC {true}: covered in {covered / 20:.1f}% of 2,000")
    covered = 0
    for _ in range(500):
        present = (generator.random(100) < 0.3)[patients]
        columns = 0.8 * generator.normal(size=(100, 8))[patients] + 0.6 * generator.normal(
            size=(200, 8)
        )
        values = association.cross_validated(columns, present, patients, 0)
        found = association.auroc(values, present, patients, fitted=True)
        covered += found.low <= 0.5 <= found.high
    print(f"Fitted, true AUROC 0.5: covered in {covered / 5:.1f}% of 500")


def _picture(image, low=0.0, high=1.0, gamma=1.0):
    return Picture((np.asarray(image, "f4") / 255) ** gamma, low, high)


def _saved(image, quality):
    image.save(stream := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(stream)


CHANGES = {
    "JPEG quality 75": lambda at: _picture(_saved(at, 75)),
    "JPEG quality 30": lambda at: _picture(_saved(at, 30)),
    "half size": lambda at: _picture(at.resize((at.width // 2, at.height // 2))),
    "stretched to 600 px": lambda at: _picture(at.resize((600, 600))),
    "gamma 0.6": lambda at: _picture(at, gamma=0.6),
    "window of 80%": lambda at: _picture(at, 0.1, 0.9),
    "window of 60%": lambda at: _picture(at, 0.2, 0.8),
    "2% cropped from each side": lambda at: _picture(at.crop((5, 5, at.width - 5, at.height - 5))),
}


def copies():
    files = [at for pack in CHESTS for at in sorted((SHARED / "data" / pack / "images").iterdir())]

    def fingerprint(file, change=_picture):
        return image_traits(change(Image.open(file).convert("L")))[FINGERPRINT]

    originals = np.array([fingerprint(file) for file in files])
    print(f"{len(files):,} chests: {len(near_pairs(originals))} pairs")
    chosen = np.random.default_rng(SEED).choice(len(files), 200, replace=False).tolist()
    for name, change in CHANGES.items():
        found = near_pairs(
            np.vstack([originals, [fingerprint(files[at], change) for at in chosen]])
        )
        planted = {(at, len(files) + number) for number, at in enumerate(chosen)}
        print(f"  {name}: {len(found & planted)} of 200 found, {len(found - planted)} other pairs")


def cost():
    generator = np.random.default_rng(SEED)
    for side in (256, 2048):
        picture, began = Picture(generator.random((side, side), "f4")), time.process_time()
        for _ in range(200):
            image_traits(picture)
        print(f"Traits at {side} px: {(time.process_time() - began) * 5:.2f} ms")
    for studies, findings in ((473, 1), (473, 14), (5000, 1), (50_000, 1)):
        cases, traits, targets, patients = simulated(generator, studies, findings)
        began = time.process_time()
        examine_traits(cases, traits, targets, patients, 0, modality="radiograph")
        examine_overlap(cases, set(traits), traits, {})
        print(f"{studies:,} studies, {findings} finding(s): {time.process_time() - began:.2f} s")


if __name__ == "__main__":
    for part in (packs, shuffled, chance, copies, cost):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
