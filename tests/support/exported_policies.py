"""Runs exported policies as their reader would: in a process where Overread cannot be imported.

Given a folder, it reads `asked.pt` and the policies there, and writes `answers.pt`.
"""

import importlib
import pickle
import sys
from pathlib import Path

import torch
from PIL import Image


def same_draws(module, pixels, seed):
    """A shift's first draw is the first from that seed."""
    if hasattr(module, "Chance"):

        def begin(self, slices):
            self.slices = slices
            torch.manual_seed(seed)

        module.Chance.__init__ = begin
    return module.policy(pixels)


def repeated(module, pixels, times):
    torch.manual_seed(0)
    return torch.stack([module.policy(pixels) for _ in range(times)])


def trained_on(module, pixels):
    return module.train_transform(pixels)


def opened(module, path):
    with Image.open(path) as image:
        return module.train_transform(image)


def seeded(module, pixels, seeds):
    results = []
    for seed in seeds:
        # As a spawned DataLoader worker receives it.
        transform = pickle.loads(pickle.dumps(module.train_transform))
        torch.manual_seed(seed)
        results.append(transform(pixels))
    return results


def answer(folder):
    sys.path.insert(0, str(folder))
    answers = {}
    for key, (name, question, *given) in torch.load(folder / "asked.pt").items():
        try:
            answers[key] = globals()[question](importlib.import_module(name), *given)
        except Exception as error:
            answers[key] = repr(error)
    torch.save(answers, folder / "answers.pt")


if __name__ == "__main__":
    sys.modules.update(dict.fromkeys(("overread", "overread_models", "overread_resources")))
    answer(Path(sys.argv[1]))
