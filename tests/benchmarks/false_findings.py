"""How often a whole audit accuses a model that nothing changes: shifts, subgroups and shortcuts.

python tests/benchmarks/false_findings.py [RUNS] [STUDIES_PER_PATIENT]

An audit is of 200 studies that have the images' traits and the sex, age and view of real patients
of cxr-nih, and made-up labels, scanners and columns. The model's score ignores all of them but the
label. Every radiograph shift at every default level, and every probe's edit, only draws part of its
noise again: decisions flip, as often one way as the other. Cells stop early.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from scipy import special

sys.path.insert(0, str(Path(__file__).parents[1]))
from overread.domain import catalogue
from overread.domain.cases import Case, ImageFacts
from overread.domain.picture import Picture
from overread.domain.plan import AuditPlan
from overread.domain.traits import MARKS
from overread.imaging.traits import image_traits
from overread.operations.shortcuts.examining import examine_overlap, examine_traits
from overread.shortcuts.findings import shortcut_findings
from overread.shortcuts.probe_plan import draw_studies, run_probes
from overread.shortcuts.probes import Bench
from overread.shortcuts.targets import card_targets
from support.builders import analyse, card
from support.shared import SHARED
from support.subgrouped import examined

STUDIES, PREVALENCE, ACCURACY = 200, 0.4, 0.85
OF_THE_PATIENT = 0.5
"""The share of a score's noise, and of a shift's, that a patient's studies have in common."""
KEPT = 0.9
"""The correlation of a score's noise before and after a change."""
PACK = SHARED / "data/cxr-nih"
CONDITIONS = [
    (shift.name, level)
    for shift in catalogue.shifts().values()
    if "radiograph" in shift.modalities
    for level in shift.levels
]


def draw_cases(generator, table, each):
    own = table[table.groupby("patient_id").file.transform("size") >= each]
    people = generator.choice(own.patient_id.unique(), STUDIES // each, replace=False)
    rows = own[own.patient_id.isin(people)].sample(frac=1, random_state=generator)
    cases = []
    for patient, studies in rows.groupby("patient_id").head(each).groupby("patient_id"):
        lasting = {
            "site": generator.choice(["North", "South"], p=(0.7, 0.3)),
            "smoker": generator.choice(["yes", "no", ""]),
            "bmi": f"{generator.normal(26, 4):.1f}",
        }
        for row in studies.itertuples():
            image = ImageFacts(
                sha256=row.file,
                is_dicom=True,
                colour=False,
                scaling="window",
                rows=int(generator.choice([2048, 2500, 3000])),
                columns=2500,
                sex=row.sex,
                age_years=row.age,
                view=row.view,
                scanner=generator.choice(["ROOM1", "ROOM2", "MOBILE1"], p=(0.5, 0.3, 0.2)),
            )
            cells = lasting | {"ward": generator.choice(list("ABCDE")), "visit": str(row.follow_up)}
            cases.append(
                Case(
                    file=row.file,
                    image=image,
                    patient=str(patient),
                    patient_known=True,
                    cells=cells,
                )
            )
    return cases


def audit(generator, cases, traits):
    patients = np.unique([case.patient for case in cases], return_inverse=True)[1]

    def noise(shared=OF_THE_PATIENT):
        of_patient, own = generator.normal(size=(2, STUDIES))
        return shared**0.5 * of_patient[patients] + (1 - shared) ** 0.5 * own

    truth = 1 * (noise(0.8) < special.ndtri(PREVALENCE))
    signal, luck = special.ndtri(ACCURACY) * (2 * truth - 1), noise()

    def changed():
        return signal + KEPT * luck + (1 - KEPT**2) ** 0.5 * noise()

    before = signal + luck
    scores, seed = special.expit(before), int(generator.integers(2**31))
    targets = card_targets(card(), truth[:, None], np.column_stack([1 - scores, scores]))
    checks, _ = examine_traits(cases, traits, targets, patients, seed, modality="radiograph")
    drawn = draw_studies(before >= 0, patients, patients >= 0, seed)
    bench = Bench(
        lambda edits: np.array([[changed()[int(edit.image)]] for edit in edits]),
        ("pneumonia",),
        [str(at) for at in drawn],
        before[drawn, None],
        np.array([traits[cases[at].file][MARKS] for at in drawn]),
    )
    probes = run_probes(bench, 0, checks, modality="radiograph", colour=False, mask_column=None)
    overlap = examine_overlap(cases, set(traits), traits, {}).summary
    others = (
        *shortcut_findings(checks, probes, overlap, AuditPlan().tolerance),
        *examined(cases, truth, scores).findings,
    )
    shifted = {condition: special.expit(changed()) for condition in CONDITIONS}
    return analyse(truth, scores, shifted, patients=patients, order=seed, others=others).findings


def main(runs=200, *sizes):
    table = pd.read_csv(PACK / "labels.csv")
    traits = {
        file: image_traits(Picture(np.asarray(Image.open(PACK / file).convert("L"), "f4") / 255))
        for file in table.file
    }
    for each in sizes or (1, 4):
        generator, kinds, false = np.random.default_rng([2026, each]), Counter(), 0
        for _ in range(runs):
            found = {at.kind for at in audit(generator, draw_cases(generator, table, each), traits)}
            kinds.update(found)
            false += bool(found)
        print(f"{each} a patient, {len(CONDITIONS)} cells: a false finding in {false} of {runs}")
        print(f"  by kind: {dict(kinds)}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
