"""The one door through which a model file becomes a network."""

import contextlib
import dataclasses
import posixpath
import zipfile
from pathlib import Path

import safetensors.torch

from overread_models.card import ModelCard
from overread_models.checkpoints import StateDict, WeightSet, weight_sets
from overread_models.containers import open_archive
from overread_models.errors import EXPORT_ADVICE, ModelError, damaged
from overread_models.exported import read_exported
from overread_models.formats import format_of
from overread_models.inert_pickle import StandIn, read_pickle
from overread_models.input_shapes import check_depth
from overread_models.model_files import ModelFiles, find_model
from overread_models.monai_cards import describe_bundle
from overread_models.monai_config import Bundle
from overread_models.monai_networks import architecture_named, can_be_built, defined_network
from overread_models.network import Hints, Network
from overread_models.pickled_modules import network_from_module
from overread_models.state_dicts import fill, misfits, network_from_tensors
from overread_models.torchscript import read_torchscript
from overread_models.xrv import xrv_network


def load_network(path: Path, card: ModelCard) -> Network:
    """Refuses if the card leaves open anything that would change the scores."""
    network = open_network(path, Hints.of(card))
    check_depth(network, card.input.depth)
    if network.questions:
        raise ModelError(" ".join(network.questions.values()))
    return network


def open_network(path: Path, hints: Hints) -> Network:
    """Its questions may be open, and then only the shape of its outputs means anything."""
    files = find_model(path)
    kind = format_of(files.content, files.main)
    if kind == "archive":
        raise ModelError(f"{files.main} is an archive inside an archive. Unpack it first.")
    archive = open_archive(files.content) if files.content.startswith(b"PK\x03\x04") else None
    configs = {name: files.container.read(name) for name in files.configs}
    if archive and kind == "torchscript":
        network, configs = read_torchscript(archive), configs or _embedded_configs(archive)
    elif archive and kind == "exported":
        network = read_exported(archive)
    elif kind == "onnx":
        from overread_models.onnx_graphs import read_onnx

        network = read_onnx(files.content, files.read_beside, hints)
    else:
        network = _from_checkpoint(files, kind == "safetensors", Bundle(configs), hints)
    if configs:
        describe_bundle(network, Bundle(configs))
        where = f", in {files.main}" if files.configs else ""
        network.format = f"MONAI bundle ({network.format}{where})"
    elif (path.parent.parent / "configs" / "metadata.json").is_file():
        network.notes.append(
            "The file lies in a MONAI bundle. Add the bundle's folder to use its settings."
        )
    return network


def _embedded_configs(archive: zipfile.ZipFile) -> dict[str, bytes]:
    """MONAI's export puts a bundle's configuration inside the TorchScript file."""
    wanted = ("extra/metadata.json", "extra/inference.json")
    found = {at: archive.read(at) for at in archive.namelist() if at.partition("/")[2] in wanted}
    return found if any(b"network_data_format" in each for each in found.values()) else {}


def _from_checkpoint(files: ModelFiles, is_safe: bool, bundle: Bundle, hints: Hints) -> Network:
    content = _read_safetensors(files.content) if is_safe else read_pickle(files.content)
    if isinstance(definition := bundle.get("network_def") or bundle.get("network"), dict):
        if architecture := architecture_named(definition):
            hints = dataclasses.replace(hints, architecture=architecture)
        elif can_be_built(definition) or not hints.architecture:
            return defined_network(definition, content)
    found = weight_sets(content)
    chosen, sure = _choose(found, hints.loading.weights)
    network = xrv_network(chosen, posixpath.basename(files.main), hints)
    if network is None and isinstance(chosen.content, StandIn):
        network = network_from_module(chosen.content)
    elif network is None:
        assert isinstance(chosen.content, dict)
        kind = "safetensors" if is_safe else "PyTorch state dict"
        network = None if chosen.beside else _module_for(chosen.content, found)
        network = network or network_from_tensors(chosen.content, chosen.beside, hints, kind)
    if chosen.name:
        network.format += f", under '{chosen.name}'"
    if len(found) > 1:
        several = f"The checkpoint holds {len(found)} sets of weights: {_listed(found)}."
        how = f'under [loading] on the card, as in weights = "{found[-1].name}".'
        if not sure:
            network.questions["loading.weights"] = f"{several} Name the one to use {how}"
        else:
            network.stated["loading.weights"] = hints.loading.weights or chosen.name
            network.notes.append(f"{several} '{chosen.name}' is used. Another can be named {how}")
    return network


def _module_for(state: StateDict, found: list[WeightSet]) -> Network | None:
    """A module pickled beside its tensors records what they do not, such as a changed stride."""
    for each in found:
        if isinstance(each.content, StandIn):
            with contextlib.suppress(ModelError):
                network = network_from_module(each.content)
                if not misfits(network.module.state_dict(), state):
                    fill(network.module, state)
                    return network
    return None


def _read_safetensors(content: bytes) -> object:
    try:
        return safetensors.torch.load(content)
    except Exception as error:
        raise damaged("safetensors file") from error


def _choose(found: list[WeightSet], wanted: str | None) -> tuple[WeightSet, bool]:
    """The set to load, and whether it is the only one that could be meant."""
    if not found:
        raise ModelError(f"No model weights were found in the file. {EXPORT_ADVICE}")
    if wanted is None:
        # An average of the weights is an extra that the card has to ask for.
        fitting = [each for each in found if not each.is_averaged] or found
        # Scripts often pickle the network, or parts of it, beside the tensors that they load.
        fitting = [each for each in fitting if isinstance(each.content, dict)] or fitting
        return fitting[0], len(fitting) == 1
    fitting = [each for each in found if each.name == wanted] or [
        each for each in found if each.answers_to(wanted)
    ]
    if len(fitting) != 1:
        raise ModelError(
            f"The card asks for the weights '{wanted}', but the checkpoint holds {_listed(found)}. "
            "Correct weights under [loading]."
        )
    return fitting[0], True


def _listed(found: list[WeightSet]) -> str:
    return ", ".join(f"'{each.name}'" for each in found[:8])
