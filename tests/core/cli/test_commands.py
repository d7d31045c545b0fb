import io
import json
import sqlite3
from contextlib import closing

import pytest

from overread.cli.main import main
from overread.operations.registry import COMMANDS

AUDIT = "audit --model disc --data site"


class NoDisplay:
    def unavailable(self):
        return "There is no display."


@pytest.fixture
def overread(session, site, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OVERREAD_WORKSPACE", str(session.workspace))
    (tmp_path / "empty").mkdir()
    (tmp_path / "junk.bin").write_text("Not what it should be.")

    def run(line):
        card = site.weights.with_suffix(".toml")
        status = main(line.format(site=site, card=card).split(), NoDisplay())
        return status, *capsys.readouterr()

    return run


def stored(workspace):
    with closing(sqlite3.connect(workspace / "workspace.sqlite")) as database:
        return list(database.iterdump()), sorted(workspace.rglob("*"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "no display"),
        ("adit", "invalid choice"),
        ("model", "required"),
        ("score --model disc", "required: --data, --out"),
        ("model add nowhere.pth --name m", "nowhere.pth cannot be read"),
        ("model add junk.bin --name m", "junk.bin is damaged"),
        ("model add junk.bin --name m --card {card}", "junk.bin is damaged"),
        ("model add {site.weights} --name m --card junk.bin", "not valid TOML"),
        ("model remove disc", "--yes"),
        ("data add nowhere --name d", "does not exist"),
        ("data add empty --name d", "is empty"),
        ("data add . --name d", "no usable image"),
        ("data add {site.folder} --name site", "already a data set"),
        ("data add {site.folder} --name d --labels junk.bin", "no header row"),
        ("data render junk.bin --out x.png", "not a DICOM"),
        ("score --model disc --data site --out {site.table}", "label table"),
        ("audit --model dsic --data site", "no model named 'dsic'. This workspace has:"),
        (f"{AUDIT} --split audit", "It has: test, val"),
        (f"{AUDIT} --shift gausian_noise", "Did you mean gaussian_noise?"),
        (f"{AUDIT} --shift jpeg=0", "from 1 to 100"),
        (f"{AUDIT} --shift jpeg=high", "not a list of numbers"),
        (f"{AUDIT} --shift jpeg=nan", "not a list of numbers"),
        (f"{AUDIT} --shift vertical_flip=1", "takes no level"),
        (f"{AUDIT} --metric auc", "Did you mean auroc?"),
        (f"{AUDIT} --metric f_beta=0", "beta of f_beta"),
        (f"{AUDIT} --tolerance 10", "less than 1"),
        (f"{AUDIT} --label-column effusion", "It has: nodule"),
        (f"{AUDIT} --plan junk.bin", "is not a plan"),
        (f"{AUDIT} --report empty", "is a folder"),
        (f"{AUDIT} --report r.pdf --signing-key junk.bin", "PKCS#12"),
        ("plan --context ward --assistant junk.bin", "GGUF"),
        ("demo --no-window --assistant junk.bin", "GGUF"),
        (f"{AUDIT} --report {'long' * 80}.pdf", "too long"),
        ("assistant install huge", "default or small"),
        ("report 7 --out r.pdf", "no audit named '7'"),
        ("verify nowhere.pdf", "no file"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(overread, session, line, cause):
    before = stored(session.workspace)
    status, out, err = overread(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert stored(session.workspace) == before


def test_with_json_an_error_is_an_object_too(overread):
    status, out, _ = overread("--json show 7")
    assert (status, list(json.loads(out))) == (2, ["error"])


def test_one_changed_byte_fails_verification(overread, tmp_path):
    status, out, _ = overread(f"{AUDIT} --shift gaussian_noise=0.2 --exhaustive --report r.pdf")
    assert status == 0
    assert ". Image noise (SD 0.2): the model" in out
    assert f"Report: {tmp_path / 'r.pdf'}" in out
    for line, trusted in (("verify r.pdf", True), ("verify r.pdf --workspace elsewhere", False)):
        status, out, _ = overread(f"{line} --json")
        assert (status, json.loads(out)["intact"], json.loads(out)["trusted"]) == (0, True, trusted)
    content = bytearray((tmp_path / "r.pdf").read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "r.pdf").write_bytes(content)
    status, out, _ = overread("verify r.pdf")
    assert (status, out.splitlines()[0]) == (1, "Unchanged: NO")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("catalogue", "gaussian_noise"),
        ("list", "site: 120 images in 120 studies, 120 labelled (joined by accession number)"),
        ("settings", "Theme: dark"),
        ("plan --context mobile --assistant none", "rules. The language model is turned off."),
    ],
)
def test_results_are_printed_for_people(overread, line, words):
    status, out, _ = overread(line)
    assert status == 0
    assert words in out


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(overread, capsys, command):
    with pytest.raises(SystemExit, match="0"):
        overread(f"{command} --help")
    assert "--workspace" in capsys.readouterr().out


def test_a_chat_answers_each_line_and_remembers(overread, monkeypatch, tmp_path):
    typed = "what does sensitivity mean?\n\nback up the workspace to x.zip\nquit\nhello\n"
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    status, out, _ = overread(f"chat --workspace {tmp_path / 'own'}")
    assert status == 0
    assert "Sensitivity: " in out
    assert (tmp_path / "x.zip").is_file()
    _, out, _ = overread(f"assistant history --json --workspace {tmp_path / 'own'}")
    assert [turn["operation"] for turn in json.loads(out)["turns"]] == ["catalogue", "backup"]
