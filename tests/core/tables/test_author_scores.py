import numpy as np
import pytest

from overread.domain.errors import InputError
from overread.tables.author_scores import read_author_scores
from support.builders import card, facts

IMAGES = {file: facts(file) for file in ("a/1.png", "a/2.png")}


def read(tmp_path, text, model=None):
    (table := tmp_path / "scores.csv").write_text(text)
    return read_author_scores(table, model or card(), IMAGES)


@pytest.mark.parametrize(
    "text",
    [
        "file,pneumonia\n1.png,0.25\n2.png,0.8",
        "file;Pneumonia\nC:\\x\\a\\1.png;0,25\nC:\\x\\a\\2.png;0,8\nother.png;0,1",
        "Image Index,pneumonia,prob_Pneumonia\n1.png,1,0.25\n2.png,0,0.8",
        "file,pneumonia,score\n1.png,1,25%\n2.png,0,80%",
        "file,prob_0,prob_1\n1.png,0.75,0.25\n2.png,0.2,0.8",
        f"file,logit_normal,logit_pneumonia\n1.png,{np.log(3)},0\n2.png,1,{1 + np.log(4)}",
    ],
)
def test_each_usual_layout_gives_the_same_scores(tmp_path, text):
    scores = read(tmp_path, text)
    assert scores.files == [["a/1.png"], ["a/2.png"]]
    assert scores.values[:, scores.labels.index(1)] == pytest.approx([0.25, 0.8])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,pneumonia\n1.png,1\n2.png,0", "labels or calls, not scores"),
        ("file,pneumonia\n1.png,25\n2.png,80", "scores up to 80"),
        ("file,pneumonia\n1.png,-2.5\n2.png,3.1", "only some labels"),
        ("file,pneumonia\n1.png,high\n2.png,0.3", "'high' on line 2"),
        ("file,pneumonia\n1.png,0.2\n1.png,0.3", "scores differ"),
        ("file,effusion\n1.png,0.2", "no column of scores for pneumonia"),
        ("file,score,prob\n1.png,0.2,0.3", "could each hold"),
        ("file,pneumonia\n9.png,0.2", "No row"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_blank_score_is_left_out_and_not_taken_for_zero(tmp_path):
    scores = read(tmp_path, "file,pneumonia,x\n1.png,,a\n2.png,0.83,b")
    assert (scores.files, scores.rounding) == ([["a/2.png"]], 0.005)
    assert "blank in 1 row" in " ".join(scores.notes)
