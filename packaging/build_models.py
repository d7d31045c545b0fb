"""The model pack: a language model and the embedder, for a PC that cannot download them."""

import os
import shutil
from pathlib import Path

from build_archive import write_checksums
from dev_console import SetupError, say

from overread import OverreadError, Session
from overread_models import embedder_files
from overread_models.downloads import language_models
from overread_resources import read_toml

_APACHE = Path(__file__).with_name("licences") / "Apache-2.0.txt"


def build_pack(source: str, pack: Path, work: Path) -> None:
    os.environ["OVERREAD_HOME"] = str(work)
    try:
        with Session(work / "workspace") as session:
            model = Path(session.run("assistant install", source=source)["path"])
            embedder = Path(session.run("assistant install", source=embedder_files.FOLDER)["path"])
    except OverreadError as error:
        raise SetupError(str(error)) from error
    shutil.rmtree(pack, ignore_errors=True)
    (pack / embedder.name).mkdir(parents=True)
    shutil.copyfile(model, pack / model.name)
    for name in (embedder_files.NETWORK, embedder_files.TOKENIZER):
        shutil.copyfile(embedder / name, pack / embedder.name / name)
    (pack / "LICENCES.txt").write_text(_licences(model.name), encoding="utf-8")
    write_checksums(pack)
    say(f"{pack}: carry this folder beside the archive.")


def _licences(file_name: str) -> str:
    known = next((at for at in language_models().values() if at.file_name == file_name), None)
    terms = f"from {known.repository}, {known.licence}" if known else "under its maker's licence"
    embedder = read_toml("catalogue/embedder.toml")["repository"]
    return (
        f"{file_name}: {terms}.\n{embedder_files.FOLDER}: from {embedder}, Apache-2.0.\n\n"
        + _APACHE.read_text(encoding="utf-8")
    )
