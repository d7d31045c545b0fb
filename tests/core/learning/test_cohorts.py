from itertools import combinations

import pytest

from overread.domain.errors import InputError
from overread.domain.inventory import Profile
from overread.domain.tools import Learnt, ModelVersion
from overread.operations.learning.cohorts import cohorts_of, kept_apart
from overread.operations.learning.marks import learnt_notes
from overread.operations.learning.registering import keep, require_free_name
from support.builders import card
from support.cohorts import context_of, row, rows, stock

MASS = card(labels=("normal", "mass"))


def parted(engine, data="d", model=MASS, **options):
    return cohorts_of(context_of(engine), data, model, population="old", **options)


def files(cohort):
    return {case.file for case in cohort.selection.cases}


def sizes(cohorts):
    return [(part.split, part.studies) for part in cohorts.parts]


def noted(cohorts, words):
    return any(words in note for note in cohorts.notes)


def kept(engine, name, cohorts, ancestor=None, model=MASS):
    facts = {"version": 1, "library": "timm", "parameters": 1, "added_at": "", "weights": "."}
    version = ModelVersion(name=name, sha256="0" * 64, card=model, **facts)
    return keep(context_of(engine), version, [cohorts.fit, cohorts.select], ancestor)


def test_given_splits_are_used_as_they_are_however_they_are_spelt(engine):
    given = rows(9, "Training", "a") + rows(6, "VALID", "b") + rows(5, "test", "c")
    stock(engine, given + rows(4, "audit", "e") + rows(2, "", "f"))
    cohorts = parted(engine)
    assert sizes(cohorts) == [("Training", 9), ("VALID", 6), ("audit", 4), ("test", 5)]
    assert noted(cohorts, "2 images of 'd' with no split")
    assert sizes(parted(engine, test_split="TEST"))[2:] == [("test", 5)]
    misused = parted(engine, test_split="val")
    assert misused.parts == cohorts.parts
    assert noted(misused, "cannot be the test")
    with pytest.raises(InputError, match="no split named 'other'"):
        parted(engine, test_split="other")


def test_missing_parts_come_from_train_alone(engine):
    stock(engine, rows(120, "train") + rows(9, "test", "t"))
    assert sizes(parted(engine)) == [("train", 102), (None, 18), ("test", 9)]
    stock(engine, rows(120, "train") + rows(9, "val", "v"), "other")
    cohorts = parted(engine, "other")
    assert sizes(cohorts) == [("train", 90), ("val", 9), (None, 30)]
    assert noted(cohorts, "no split for testing")


def test_an_own_split_is_stratified_and_ignores_the_order_of_the_rows(engine):
    stock(engine, rows(300))
    stock(engine, rows(300)[::-1], "reversed")
    cohorts = parted(engine)
    counts = [(part.studies, part.present["mass"]) for part in cohorts.parts]
    assert counts == [(180, 60), (45, 15), (75, 25)]
    assert list(map(files, parted(engine, "reversed").all)) == list(map(files, cohorts.all))


def test_an_own_split_keeps_patients_and_copies_together(engine):
    # Patients 2n and 2n + 1 have two images each, and one of them in common.
    listed = [
        row(f"{at}.png", f"p{at // 2}", content=f"c{at // 4}" * (at % 2), mass=at // 4 % 2)
        for at in range(160)
    ]
    stock(engine, listed)
    cohorts = parted(engine)
    families = [{int(file[:-4]) // 4 for file in files(each)} for each in cohorts.all]
    assert sum(part.images for part in cohorts.parts) == 160
    assert not any(one & other for one, other in combinations(families, 2))


def test_a_patient_or_image_in_two_splits_stays_in_the_earlier(engine):
    leaks = [
        row("again.png", "a0", "val", mass=1),
        row("copy.png", "x", "test", content="d/b1.png", mass=0),
        row("of-the-same-patient.png", "x", "test", mass=0),
    ]
    stock(engine, rows(6, "train", "a") + rows(6, "val", "b") + rows(6, "test", "c") + leaks)
    cohorts = parted(engine)
    assert sizes(cohorts) == [("train", 6), ("val", 6), ("test", 6)]
    assert noted(cohorts, "2 studies of 1 patient who")


def test_what_cannot_be_used_is_left_out_and_counted(engine):
    def view(file, accession, **cells):
        return row(file, accession, "train", header={"accession": accession}, **cells)

    more = [view("front.png", "A", mass=1), view("side.png", "A"), view("blank.png", "B", mass="")]
    more += [view("changed.png", "C", mass=1), view("its-side.png", "C", mass=1)]
    folder = stock(engine, rows(4, "train") + rows(4, "val", "v") + rows(4, "test", "t") + more)
    (folder / "changed.png").write_text("another")
    cohorts = parted(engine)
    examples = cohorts.fit.examples()
    assert examples.truth[:, 0].tolist() == [1, 0, 0, 1, 1, 1]
    assert examples.studies.tolist() == examples.patients.tolist() == [0, 1, 2, 3, 4, 4]
    assert (cohorts.fit.part.studies, cohorts.fit.part.present) == (5, {"mass": 3})
    assert noted(cohorts, "1 image without a label")
    assert noted(cohorts, "2 images that cannot be used")
    assert not noted(cohorts, ".png")


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        (rows(9, "val") + rows(9, "test", "t"), "no split named 'train'"),
        (rows(30, "train") + rows(1, "test", "t"), "testing .split 'test'. have no study without"),
        (rows(30, every=100), "have no study with mass"),
        ([row(f"{at}.png", "one", mass=at % 2) for at in range(30)], "are none"),
        ([row(f"{at}.png", mass="") for at in range(3)], "no labelled study"),
    ],
)
def test_data_that_cannot_be_parted_is_refused(engine, listed, message):
    stock(engine, listed)
    with pytest.raises(InputError, match=message):
        parted(engine)


def test_a_rare_finding_among_many_is_only_noted(engine):
    stock(engine, [row(f"{at}.png", mass=at % 2, hernia=int(at == 0)) for at in range(40)])
    cohorts = parted(engine, model=card("multilabel", ("mass", "hernia")))
    assert [part.present["hernia"] for part in cohorts.parts] == [1, 0, 0]
    assert noted(cohorts, "no study with hernia")
    assert noted(cohorts, "no patient id for 40 images")


def test_labels_for_one_finding_of_many_are_enough(engine):
    stock(engine, rows(40))
    cohorts = parted(engine, model=card("multilabel", ("hernia", "mass", "effusion")))
    assert sum(part.studies for part in cohorts.parts) == 40
    assert noted(cohorts, "no study labelled for hernia and labelled for effusion")
    stock(engine, rows(40, every=1), "alike")
    with pytest.raises(InputError, match="Each part needs every class"):
        parted(engine, "alike", card("multilabel", ("mass", "hernia")))


def test_a_cap_gives_its_surplus_to_the_test_only_in_an_own_split(engine):
    stock(engine, rows(300))
    capped = parted(engine, most_to_learn=150)
    counts = [(part.studies, part.present["mass"]) for part in capped.parts]
    assert counts == [(120, 40), (30, 10), (150, 50)]
    assert files(capped.fit) < files(parted(engine).fit)
    assert sizes(parted(engine, most_to_learn=290)) == [(None, 180), (None, 45), (None, 75)]
    stock(engine, rows(90, "train") + rows(6, "val", "v") + rows(9, "test", "t"), "given")
    assert [at for _, at in sizes(parted(engine, "given", most_to_learn=50))] == [44, 6, 9]


def test_a_patient_learnt_from_in_one_data_set_is_not_tested_in_the_other(engine):
    stock(engine, rows(6, "train", "a") + rows(6, "val", "b") + rows(6, "test", "c"))
    shared = [row("1.png", "c0", "train", mass=1), row("2.png", "b0", "test", mass=1)]
    shared += [row("3.png", "", "test", content="d/a1.png", mass=0)]
    others = rows(6, "train", "x") + rows(6, "val", "y") + rows(6, "test", "z")
    stock(engine, others + shared, "new")
    old, new = kept_apart(parted(engine), parted(engine, "new"))
    assert files(old.tests[0]) == {f"c{at}.png" for at in range(1, 6)}
    assert files(new.tests[0]) == {f"z{at}.png" for at in range(6)}
    assert noted(new, "is learnt from in 'd'")


def test_altered_copies_are_known_by_name_and_strangers_are_not(engine):
    stock(engine, rows(120, ids=False))
    stock(engine, rows(120, ids=False), "copies")
    stock(engine, rows(120, ids=False, every=2), "strangers")
    old, new = kept_apart(parted(engine), parted(engine, "copies", most_to_learn=30))
    assert files(new.tests[0]) == files(old.tests[0])
    assert len(files(old.tests[0])) == 30
    strangers = parted(engine, "strangers", most_to_learn=30)
    assert kept_apart(parted(engine), strangers)[1].parts == strangers.parts


def test_whom_a_model_learnt_from_is_not_tested_again_even_by_its_descendants(engine):
    stock(engine, rows(6, "train", "a") + rows(6, "val", "b") + rows(6, "test", "c"))
    first = kept(engine, "first", parted(engine))
    assert parted(engine, ancestor=first).parts == parted(engine).parts
    stock(engine, rows(6, "train", "x") + rows(6, "val", "y") + rows(6, "test", "z"), "second")
    moved = MASS.model_copy(update={"thresholds": {"mass": 0.3}})
    child = kept(engine, "child", parted(engine, "second"), first, moved)
    returning = [
        row(f"{split}-{patient}.png", patient, split, mass=1)
        for split, patient in (("val", "a0"), ("val", "b0"), ("test", "b1"), ("test", "x0"))
    ]
    fresh = rows(6, "train", "k") + rows(6, "val", "l") + rows(6, "test", "m")
    stock(engine, fresh + returning, "third")
    assert [at for _, at in sizes(parted(engine, "third", ancestor=child))] == [6, 7, 6]
    assert [at for _, at in sizes(parted(engine, "third", ancestor=first))] == [6, 7, 7]
    cases = engine.workspace.datasets.cases("third")
    assert "from 4 of 22 images" in learnt_notes(engine.workspace.tools.learnt(child), cases)[0]


def test_the_memory_follows_a_copy_and_goes_with_the_model(engine):
    stock(engine, rows(30))
    tools, model = engine.workspace.tools, kept(engine, "first", parted(engine))
    learnt = tools.learnt(model)
    assert "p1" not in learnt.model_dump_json()
    with pytest.raises(InputError, match="already a model"):
        require_free_name(engine.workspace, "first")
    tools.add("copy", model.sha256, model.card, "timm", 1)
    with engine.workspace.tool_files.changing("copy") as file:
        file.put("profile", Profile())
    tools.remove("first")
    assert tools.learnt(model) == learnt != Learnt()
    tools.remove("copy")
    assert engine.workspace.tool_files.find("copy")
    assert tools.learnt(model) == Learnt()
